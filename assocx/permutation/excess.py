"""The excess of repeated associations over chance, by lag, with its noise."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..inference.jackknife import MIN_BLOCKS
from ..kernels.lags import EXPECTED, REPEATS, RESIGHTED
from ..lagged.bins import logarithmic_bins, pooled
from ..lagged.counts import LagCounts, association_counts
from ..study import Sightings
from ..study.blocks import automatic_blocks
from .reshape import kept_sightings

LEAST_BINS = 3
_BLOCKS = 12
_LONGEST_LAG = 500_000
_BINS_A_DOUBLING = 3
_PAIRS_A_BIN = 30
_MOST_CELL_PAIRS = 12_000_000
_RUNS = 60


@dataclass(frozen=True, eq=False)
class Excess:
    """By bin of lags: the share of resighted associates that are together again, beyond chance.

    Only pairs of which both were seen again count, so a death is not a parting.
    """

    lags: np.ndarray
    lag_weight: np.ndarray  # each lag's share of its bin
    bin_start: np.ndarray
    value: np.ndarray
    influence: np.ndarray  # (block, bin): its squares sum to the jackknife variance
    least_variance: np.ndarray
    random_variance: np.ndarray  # if all pairs associated at random
    chance: float

    @property
    def first_lags(self) -> np.ndarray:
        return self.lags[self.bin_start]

    @cached_property
    def variance(self) -> np.ndarray:
        return np.maximum(np.square(self.influence).sum(axis=0), self.least_variance)

    def standard_error(self, contrasts: np.ndarray, first: int = 0) -> np.ndarray:
        """Of weighted sums, along the last axis, of the bins from `first` on."""
        jackknife = np.square(contrasts @ self.influence[:, first:].T).sum(axis=-1)
        return np.sqrt(np.maximum(jackknife, contrasts**2 @ self.least_variance[first:]))

    def decay_curves(self, first: int) -> tuple[np.ndarray, np.ndarray]:
        """A grid of mean lives, and for each its decay from 1 over the bins from `first` on."""
        skipped = self.bin_start[first]
        after = self.lags[skipped:] - self.lags[skipped]
        life = np.geomspace(after[1] / 4, 10 * after[-1], 120)
        decayed = np.exp(-after / life[:, None]) * self.lag_weight[skipped:]
        return life, np.add.reduceat(decayed, self.bin_start[first:] - skipped, axis=1)


def excess_of(sightings: Sightings, shuffled: Sightings | None) -> Excess | None:
    """None if there are too few lags. With `shuffled`, its repeats are those of chance."""
    kept = _affordable(sightings)
    sightings = kept_sightings(sightings, kept)
    blocks = automatic_blocks(sightings, _BLOCKS)
    if blocks[-1] + 1 < MIN_BLOCKS:
        return None
    counts = association_counts(sightings, blocks, _LONGEST_LAG)
    lags, resighted = counts.lags[counts.resighted > 0], counts.resighted[counts.resighted > 0]
    if len(lags) < LEAST_BINS:
        return None
    narrow = logarithmic_bins(lags, int(_BINS_A_DOUBLING * np.log2((lags[-1] + 1) / lags[0])) + 1)
    bins = pooled(narrow, resighted, min(_PAIRS_A_BIN, resighted.sum() / 10))
    if len(bins) < LEAST_BINS:
        return None
    bin_start = np.array([members[0] for members in bins])
    value, influence, totals = _share(counts, lags[bin_start], shuffled is None)
    if shuffled is not None:
        null_counts = association_counts(kept_sightings(shuffled, kept), blocks, _LONGEST_LAG)
        null_value, null_influence, _ = _share(null_counts, lags[bin_start], False)
        value, influence = value - null_value, influence - null_influence
    chance = min(0.9, (totals[EXPECTED].sum() + 1) / resighted.sum())
    poisson = (totals[EXPECTED] + 1) / totals[RESIGHTED] ** 2
    # Repeats come in clumps, and the jackknife misses the noise of a bin within one block.
    clumping = max(1.0, float(np.median(np.square(influence).sum(axis=0) / poisson)) / 2)
    # Each pair is counted from both sides, and a shuffled draw has noise of its own.
    copies = 2 if shuffled is None else 4
    return Excess(
        lags=lags,
        lag_weight=resighted / np.repeat(totals[RESIGHTED], list(map(len, bins))),
        bin_start=bin_start,
        value=value,
        influence=influence,
        least_variance=clumping * poisson,
        random_variance=copies * (1 - chance) * poisson,
        chance=chance,
    )


def _affordable(sightings: Sightings) -> np.ndarray:
    """All the sightings, or in a very long study runs of periods scattered over it."""
    share = np.sqrt(_MOST_CELL_PAIRS / (np.square(sightings.periods_seen).sum() / 2))
    run = sightings.period.astype(np.int64) * _RUNS // sightings.n_periods
    # Multiples of the golden ratio leave no range of lags without a pair of runs.
    return run * (5**0.5 - 1) / 2 % 1 < max(share, 1 / 8)


def _share(counts: LagCounts, first_lags: np.ndarray, less_chance: bool) -> tuple[np.ndarray, ...]:
    """By bin: repeats over resighted associates, each block's influence on that, and the totals."""
    edges = np.append(np.searchsorted(counts.lags, first_lags), len(counts.lags))

    def binned(values: np.ndarray) -> np.ndarray:
        return np.stack([values[..., low:high].sum(axis=-1) for low, high in pairwise(edges)], -1)

    totals = binned(counts.totals)
    touching = totals[:, None] - binned(counts.without)
    resighted = np.maximum(totals[RESIGHTED], 1)
    value = (totals[REPEATS] - less_chance * totals[EXPECTED]) / resighted
    own = touching[REPEATS] - less_chance * touching[EXPECTED] - value * touching[RESIGHTED]
    return value, own / resighted, totals
