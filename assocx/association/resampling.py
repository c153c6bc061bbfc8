"""Errors of the indices from reweighted periods.

A pair that was never together is 0 in every replicate, so only the others are followed.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..inference.jackknife import MIN_BLOCKS
from ..inference.tasks import batches, iter_tasks
from .formulas import ratio
from .pairs import PairCounter, Pairs

_SIGHTINGS_A_TASK = 200_000
_MOST_A_TASK = 50


def period_weights(block: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """How often each period is drawn, when blocks (numbered from 0) are drawn with replacement."""
    n = int(block.max()) + 1
    return np.bincount(generator.integers(n, size=n), minlength=n)[block].astype(float)


class Spread(NamedTuple):
    """By pair, the standard error; and what its square must be multiplied by to be unbiased."""

    se: np.ndarray
    correction: float


@dataclass(frozen=True, eq=False)
class Resampler:
    """Replicates of the `values` of `pairs`, which are sorted by a and then b.

    With `seeds` they are a bootstrap of blocks; without, each leaves out one block.
    """

    counter: PairCounter
    pairs: Pairs
    values: np.ndarray
    block: np.ndarray
    seeds: Sequence[np.random.SeedSequence] | None = None

    @property
    def n_blocks(self) -> int:
        return int(self.block.max()) + 1

    @property
    def n_replicates(self) -> int:
        return self.n_blocks if self.seeds is None else len(self.seeds)

    def weights(self, replicate: int) -> np.ndarray:
        if self.seeds is None:
            return self.block != replicate
        return period_weights(self.block, np.random.default_rng(self.seeds[replicate]))

    def replicates(self, executor: Executor | None = None) -> Iterator[np.ndarray]:
        """Batches of (replicate, pair), NaN where a pair has no index."""
        size = min(_SIGHTINGS_A_TASK // len(self.counter.sightings.group), _MOST_A_TASK)
        return iter_tasks(self._batch, batches(self.n_replicates, size), executor, "Resampling")

    def spread(self, executor: Executor | None = None) -> Spread:
        n_blocks = self.n_blocks
        if n_blocks < MIN_BLOCKS:
            return Spread(np.full(len(self.values), np.nan), np.nan)
        n, total, squares = np.zeros((3, len(self.values)))
        for batch in self.replicates(executor):
            change = batch - self.values
            n += (~np.isnan(change)).sum(axis=0)
            total += np.nansum(change, axis=0)
            squares += np.nansum(change**2, axis=0)
        squares = np.maximum(squares - ratio(total**2, n), 0)
        if self.seeds is not None:
            return Spread(np.sqrt(ratio(squares, n - 1)), n_blocks / (n_blocks - 1))
        # As in `jackknife_se`, an estimate that hangs on one block has no error.
        return Spread(np.where(n == n_blocks, np.sqrt(squares * (1 - 1 / n_blocks)), np.nan), 1.0)

    @cached_property
    def _keys(self) -> np.ndarray:
        return pair_keys(self.pairs)

    def _batch(self, replicates: range) -> np.ndarray:
        out = np.empty((len(replicates), len(self.values)))
        for row, replicate in zip(out, replicates, strict=True):
            weights = self.weights(replicate)
            pairs, values = self.counter.values(weights)
            known = self.counter.readiness(weights)
            row[:] = np.where(known[self.pairs.a] + known[self.pairs.b] > 0, 0, np.nan)
            row[np.searchsorted(self._keys, pair_keys(pairs))] = values
        return out


def pair_keys(pairs: Pairs) -> np.ndarray:
    return pairs.a.astype(np.int64) << 32 | pairs.b
