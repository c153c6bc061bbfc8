"""Which pairs were together more, or less, than the null model allows."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..association import PairCounter
from ..errors import NotEstimableError
from ..inference.pvalues import false_discovery_rate
from ..inference.tasks import batches, iter_tasks, run_tasks
from ..kernels import null_dyads as kernels
from ..study import Sightings
from ..study.sightings import offsets, run_starts
from .design import NullModel, states
from .reshape import with_members
from .runs import cost_of_draw, state_batches
from .samplers import cell_classes
from .statistics import PairSums, counts_quickly

MAX_SAMPLED_ANIMALS = 4_000
MAX_CLASS_PAIRS = 40_000_000
_MOST_LISTED = 1_000_000
_CELLS_A_TASK = 500_000
_STEPS_A_TASK = 2e8
# In units of cost, about a nanosecond each.
_BUDGET = 3e9
_COST_A_SIGHTING = 100


def dyad_table(
    model: NullModel, n: int | None, seed: Any, executor: Executor | None
) -> pd.DataFrame:
    """Every pair's p-value and q-value. `attrs["least_pvalue"]` is the floor that sampling sets."""
    if model.keeps_presence:
        a, b, together, expected, upper, lower, n_tests = _computed(model, seed)
        floor = 0.0
    else:
        a, b, together, expected, upper, lower, n = _sampled(model, n, seed, executor)
        n_tests, floor = len(a), 2 / (n + 1)
    pvalue = np.minimum(1, 2 * np.minimum(upper, lower))
    order = np.argsort(pvalue, kind="stable")
    sightings = model.observed
    turned = ~(sightings.is_row[a] & sightings.is_column[b])
    ids = pd.Index(sightings.ids, dtype="str")
    table = pd.DataFrame(
        {
            "individual": ids.take(np.where(turned, b, a)[order]),
            "associate": ids.take(np.where(turned, a, b)[order]),
            "together": together[order].astype(np.int64),
            "expected": expected[order],
            "pvalue": pvalue[order],
            "qvalue": false_discovery_rate(pvalue[order], n_tests),
        }
    )
    table.attrs = {"n_tests": int(n_tests), "least_pvalue": floor}
    return table


def judged(table: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """The table with its verdicts, and a note if sampling limits what could be found."""
    direction = np.where(table["together"] > table["expected"], 1, 2) * (table["qvalue"] <= alpha)
    verdicts = pd.Index(["neither", "preferred", "avoided"])
    table = table.assign(verdict=verdicts.take(direction.to_numpy()))
    floor, n_tests = table.attrs["least_pvalue"], table.attrs["n_tests"]
    needed = int(np.ceil(floor * n_tests / alpha))
    table.attrs["note"] = (needed > 1) * (
        f"No p-value can be below {floor:.2g}, so among {n_tests:,} pairs none is found unless "
        f"at least {needed:,} stand out together. In Python or R, "
        f"dyads(n_permutations={int(np.ceil(2 * n_tests / alpha))}) could find a single pair."
    )
    return table


def _wanted(sightings: Sightings, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    row, column = sightings.is_row, sightings.is_column
    return (row[first] & column[second]) | (column[first] & row[second])


def _class_chances(model: NullModel, seed: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The chance that two cells of one period are together: `chance[row[one] + kind[other]]`.

    The null treats all cells of a class alike, so it is the share of the pairs between their
    classes that are together. An exact shuffle keeps that share; a chain's is averaged.
    """
    observed, period = model.observed, model.observed.presence.period
    order, class_start = cell_classes(observed, model.slot_kind)
    size, class_period = np.diff(class_start), period[order[class_start[:-1]]]
    first_class = offsets(class_period, observed.n_periods)
    width = np.diff(first_class)[class_period]
    if width.sum() > MAX_CLASS_PAIRS:
        raise NotEstimableError(
            f"The periods hold {width.sum():,} pairs of kinds of animal, and pairs are tested for "
            f"at most {MAX_CLASS_PAIRS:,}. Use fewer strata, or fewer periods."
        )
    class_row = np.cumsum(width) - width
    local = np.arange(len(size)) - first_class[class_period]
    of_cell = np.empty(len(order), np.int64)
    of_cell[order] = np.repeat(np.arange(len(size)), size)
    row, kind = class_row[of_cell], local[of_cell]

    def count(sightings: Sightings) -> np.ndarray:
        cells, table = sightings.presence, np.zeros(width.sum())
        layout = (cells.groups_start, cells.groups, sightings.group_start, cells.cell, cells.key)
        kernels.count_class_pairs(*layout, row, kind, np.full(len(row), -1), table)
        return table

    together, n = count(observed), 0
    if model.mixing:
        cost = cost_of_draw(model) + _COST_A_SIGHTING * len(observed.group) + 2e5
        n = int(np.clip(_BUDGET / cost, 50, 1000))

        def count_draw(state: np.uint64) -> np.ndarray:
            return count(with_members(observed, model.sampler.draw(state)))

        for table in iter_tasks(count_draw, list(states(seed, n)), label="Pairs"):
            together += table
    one = np.repeat(np.arange(len(size)), width)
    other = np.arange(len(one)) - class_row[one] + first_class[class_period[one]]
    pairs = size[one] * (size[other] - (one == other))
    return together / np.maximum(pairs * (n + 1), 1), row, kind


def _computed(model: NullModel, seed: Any) -> tuple[Any, ...]:
    """Periods are permuted independently, so a pair's total is a sum of independent trials."""
    sightings, cells = model.observed, model.observed.presence
    chance, row, kind = _class_chances(model, seed)
    by_period = np.argsort(cells.period, kind="stable")
    peers = np.empty((len(row), 2), np.int64)
    peers[by_period, 0] = np.arange(1, len(row) + 1)
    peers[:, 1] = offsets(cells.period, sightings.n_periods)[cells.period + 1]
    layout = (cells.start, row, peers, cells.individual[by_period], kind[by_period], chance)
    met, n = PairCounter(sightings, "half_weight").together(), sightings.n_individuals
    met_start, everyone = offsets(met.a, n), np.arange(n)
    n_seen = np.count_nonzero(sightings.periods_seen)
    # A pair that never met, where that has a chance above a half, has a p-value of 1.
    least_expected = 0.5 if n_seen * (n_seen - 1) / 2 > _MOST_LISTED else 0.0

    def screen(batch: range) -> tuple[Any, ...]:
        expected, free = np.zeros((len(batch), n)), np.zeros((len(batch), n), bool)
        kernels.sum_chances(batch.start, *layout, expected, free)
        if not sightings.square:
            free &= _wanted(sightings, everyone[batch, None], everyone)
        part = slice(met_start[batch.start], met_start[batch.stop])
        together = np.zeros(free.shape, np.int32)
        together[met.a[part] - batch.start, met.b[part]] = met.x[part]
        listed = free & ((together > 0) | (expected >= least_expected))
        a, b = np.divmod(np.flatnonzero(listed), n)
        return a + batch.start, b, together[a, b], expected[a, b], [np.count_nonzero(free)]

    parts = run_tasks(screen, batches(n, _CELLS_A_TASK // n))
    a, b, together, expected, n_tests = map(np.concatenate, zip(*parts, strict=True))

    def tails(part: np.ndarray) -> np.ndarray:
        out, (now, then) = np.empty((2, len(part))), np.zeros((2, sightings.n_periods + 3))
        pairs, cell_at = (a[part], b[part], together[part]), np.full(sightings.n_periods, -1)
        chances = (cells.start, cells.period, row, kind, chance)
        kernels.tail_chances(*pairs, *chances, cell_at, now, then, out)
        return out

    steps = np.cumsum(sightings.periods_seen[b] * (5.0 + together))
    tasks = np.split(np.arange(len(a)), np.flatnonzero(run_starts(steps // _STEPS_A_TASK))[1:])
    upper, lower = np.concatenate(run_tasks(tails, tasks, label="Pairs"), axis=1)
    return a, b, together, expected, upper, lower, n_tests.sum()


@dataclass(frozen=True, eq=False)
class _Tally:
    """Counts, for each pair, the draws in which it was together as often as observed."""

    model: NullModel
    sums: PairSums | None
    cells: np.ndarray  # the pairs' positions in the flattened matrix

    def together(self, member: np.ndarray) -> np.ndarray:
        n = self.model.observed.n_individuals
        matrix = np.zeros((n, n), np.float32)
        if self.sums:
            self.sums(member, matrix)
        else:
            met = PairCounter(with_members(self.model.observed, member), "half_weight").together()
            matrix[met.b, met.a] = met.x
        return matrix.take(self.cells)

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        observed = self.together(self.model.observed.individual.astype(np.uint32))
        counts = np.zeros((3, len(observed)))
        for state in batch:
            x = self.together(self.model.sampler.draw(state))
            counts[0] += x
            counts[1] += x >= observed
            counts[2] += x <= observed
        return counts


def _sampled(
    model: NullModel, n: int | None, seed: Any, executor: Executor | None
) -> tuple[Any, ...]:
    sightings = model.observed
    if sightings.n_individuals > MAX_SAMPLED_ANIMALS:
        raise NotEstimableError(
            f"Without periods to permute within, pairs are tested for at most "
            f"{MAX_SAMPLED_ANIMALS:,} animals. Keep only those with some least number of sightings."
        )
    seen = np.flatnonzero(sightings.periods_seen)
    a, b = (seen[side] for side in np.triu_indices(len(seen), 1))
    wanted = _wanted(sightings, a, b)
    a, b = a[wanted], b[wanted]
    quick = counts_quickly(sightings, False)
    sums = PairSums.of(sightings, "half_weight", False) if quick else None
    tally = _Tally(model, sums, b * sightings.n_individuals + a)
    cost = cost_of_draw(model) + 20 * len(sightings.group) + 8 * len(a) + (3e4 if quick else 5e5)
    # Twice what lets one pair stand out at 5%, if that is affordable.
    n = n or int(np.clip(min(80 * len(a), _BUDGET / cost), 999, None))
    total, high, low = sum(iter_tasks(tally, state_batches(seed, n, cost), executor, "Pairs"))  # type: ignore[misc]
    together = tally.together(sightings.individual.astype(np.uint32))
    free = (high < n) | (low < n)
    columns = (a, b, together, total / n, (high + 1) / (n + 1), (low + 1) / (n + 1))
    return *(column[free] for column in columns), n
