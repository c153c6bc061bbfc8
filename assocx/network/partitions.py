"""Divide a network by modularity, and check the division on sightings that it did not see."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..association.formulas import ratio
from ..errors import NotEstimableError
from ..inference.pvalues import monte_carlo_pvalue
from ..inference.seeds import spawn_seeds
from ..inference.tasks import batches, run_tasks
from ..permutation.design import Design, NullModel
from ..permutation.reshape import kept_sightings
from ..study import Sightings
from ..study.sightings import renumber_runs
from .graph import Source, both_ways, strength_of
from .null import required_spacing
from .resampling import BLOCKS, stretches_of

_TIES_IN_ALL_TRIALS = 400_000
_MOST_TEST_SIGHTINGS = 20_000


class Modularity(NamedTuple):
    """What is maximised. Communities are numbered from 0 by size; -1 is an animal with no tie."""

    resolution: float = 1.0
    controlled: bool = False

    def weights(self, ties: sparse.csr_array) -> sparse.csr_array:
        if not self.controlled:
            return ties
        strength = strength_of(ties)
        scale = sparse.diags_array(1 / np.where(strength > 0, strength, 1))
        return (scale @ ties @ scale).tocsr()

    def of(self, ties: sparse.csr_array, labels: np.ndarray) -> float:
        """Newman's modularity among the animals that have a community."""
        pairs = self.weights(ties).tocoo()
        first, second = labels[pairs.row], labels[pairs.col]
        known = (first >= 0) & (second >= 0)
        first, second, weight = first[known], second[known], pairs.data[known]
        if not len(weight):
            return np.nan
        ends = np.bincount(np.append(first, second), np.tile(weight, 2)) / (2 * weight.sum())
        return float(weight[first == second].sum() / weight.sum() - self.resolution * ends @ ends)

    def best(self, ties: sparse.csr_array, seed: Any, most_trials: int = 1) -> np.ndarray:
        from graspologic_native import leiden_csr

        n = ties.shape[0]
        labels = np.full(n, -1)
        if ties.nnz == 0:
            return labels
        whole = both_ways(self.weights(ties))
        effort = _TIES_IN_ALL_TRIALS // ties.nnz
        # Leiden's randomness is on the scale of the weights, so they are given a mean of 1.
        _, found = leiden_csr(
            whole.indptr.astype(np.int64),
            whole.indices.astype(np.int32),
            whole.data / whole.data.mean(),
            n,
            resolution=self.resolution,
            iterations=int(np.clip(effort, 1, 2)),
            trials=int(np.clip(effort, 1, most_trials)),
            seed=int(np.random.default_rng(seed).integers(2**63)),
        )
        tied = np.flatnonzero(np.diff(whole.indptr))
        raw = [found[animal] for animal in tied.tolist()]
        _, first, codes, sizes = np.unique(
            raw, return_index=True, return_inverse=True, return_counts=True
        )
        labels[tied] = np.argsort(np.lexsort((first, -sizes)))[codes]
        return labels


class Splits(NamedTuple):
    firmness: np.ndarray
    modularity: float


def split_halves(
    source: Source, modularity: Modularity, labels: np.ndarray, seeds: list[np.random.SeedSequence]
) -> Splits:
    """Find communities in each half of the periods alone, for one random split a seed."""
    sightings = source.counter.sightings
    stretch, presence = stretches_of(sightings), sightings.presence

    def split(seed: np.random.SeedSequence) -> tuple[np.ndarray, np.ndarray, list[float]]:
        rng = np.random.default_rng(seed)
        sides = [rng.permutation(BLOCKS) % 2 for _ in range(stretch[-1] // BLOCKS + 1)]
        if stretch[-1] < BLOCKS:
            sides = [rng.permutation(stretch[-1] + 1) % 2]
        side = np.concatenate(sides)[stretch]
        halves = [source.ties(side == half) for half in (0, 1)]
        found = [modularity.best(ties, rng) for ties in halves]
        on_side = np.zeros((2, sightings.n_individuals), bool)
        on_side[side[presence.period], presence.individual] = True
        crossed = [modularity.of(halves[1 - half], found[half]) for half in (0, 1)]
        kept = _stays(labels, found[0]) & _stays(labels, found[1])
        return kept, (on_side[0] & on_side[1])[source.animals], crossed

    kept, possible, crossed = map(
        np.array, zip(*run_tasks(split, seeds, label="Splits"), strict=True)
    )
    # An animal missing from a half is no evidence of belonging, unless it never is in both.
    firmness = np.where(possible.any(axis=0) & (labels >= 0), kept.mean(axis=0), np.nan)
    return Splits(firmness, float(ratio(np.nansum(crossed), np.isfinite(crossed).sum())))


def _stays(labels: np.ndarray, found: np.ndarray) -> np.ndarray:
    """Whether each animal's own community holds most of the one in which it was found."""
    known = np.flatnonzero((labels >= 0) & (found >= 0))
    pair = found[known] * len(labels) + labels[known]
    _, cell, counts = np.unique(pair, return_inverse=True, return_counts=True)
    stays = np.zeros(len(labels), bool)
    stays[known] = counts[cell] > np.maximum(1, np.bincount(found[known])[found[known]] / 2)
    return stays


def held_out_pvalue(
    source: Source,
    modularity: Modularity,
    design: Design,
    asked_spacing: int | None,
    n_permutations: int,
    seed: np.random.SeedSequence,
) -> float:
    """Find communities in some periods, and test them by permuting the companions of others."""
    rng, windows = np.random.default_rng(seed), design.windows
    steps = windows.step[windows.group_period[design.whole.period_start[:-1]]]
    span = int(steps[-1] - steps[0]) + 1
    spacing = required_spacing(design, asked_spacing, rng)
    stretch = renumber_runs((steps - steps[0]) // min(3 * spacing - 2, -(-span // 2)))[1]
    every = 2 * int(np.ceil(len(windows.group) / 2 / spacing / _MOST_TEST_SIGHTINGS))
    held = (stretch % every == 1)[design.whole.period]
    if not held.any():
        raise NotEstimableError("The study has too few periods to hold some back for a test.")
    part = kept_sightings(windows, held)
    model = design.spaced_model(replace(design, windows=part).spaced(spacing), rng)
    tested = model.observed.step
    near = np.searchsorted(tested, steps + spacing) > np.searchsorted(tested, steps - spacing + 1)
    training = ~near if every == 2 else ~near & (stretch % 2 == 0)
    labels = np.full(windows.n_individuals, -1)
    labels[source.animals] = modularity.best(source.ties(training), rng, 5)
    if labels.max() < 1:
        raise NotEstimableError("The periods that were not held back show no division.")
    seeds = spawn_seeds(rng, n_permutations)
    tasks = [seeds[b.start : b.stop] for b in batches(n_permutations, 50)]
    null = np.concatenate(run_tasks(partial(_drawn, model, labels), tasks, label="Permutations"))
    observed = _excess(model.observed, labels)
    if np.ptp([observed, *null]) < 1e-12:
        raise NotEstimableError(
            "The periods held back say nothing of them: animals of different communities were not "
            "seen in the same ones."
        )
    return float(monte_carlo_pvalue(observed, null, "upper"))


def _drawn(model: NullModel, labels: np.ndarray, seeds: list[Any]) -> list[float]:
    return [_excess(model.sightings(seed), labels) for seed in seeds]


def _excess(sightings: Sightings, labels: np.ndarray) -> float:
    """The modularity of meetings, in which each animal's companions in a group count 1 in all."""
    label = labels[sightings.individual]
    group = sightings.group[label >= 0].astype(np.int64)
    label, n = label[label >= 0], labels.max() + 1
    others = np.bincount(group) - 1
    cells, counts = np.unique(group * n + label, return_counts=True)
    within = (counts * (counts - 1) / np.maximum(others[cells // n], 1)).sum()
    ends = np.bincount(label[others[group] > 0])
    total = max(1, ends.sum())
    return float(within / total - ends @ ends / total**2)
