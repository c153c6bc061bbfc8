"""Repeats and their potential by lag, with what each block of periods contributes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..errors import NotEstimableError, counted
from ..inference.tasks import run_tasks
from ..kernels import lags as kernels
from ..kernels.lags import EXPECTED, POTENTIAL, REPEATS, RESIGHTED
from ..study import Sightings
from ..study.sightings import offsets
from .keys import Keys, keys_of

NO_REPEATS = "There are no repeats at any lag, so the rate is 0 and no model can be fitted."
MAX_LAGS_TIMES_BLOCKS = 12_000_000
_PAIRS_A_TASK = 30_000_000
# What is left of a sum of weights after the same weights are taken away in another order.
_ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class LagCounts:
    """Counts at each lag that has any potential."""

    lags: np.ndarray  # int64, ascending
    totals: np.ndarray  # (quantity, lag)
    without: np.ndarray  # (quantity, block, lag): the totals with that block left out
    without_animals: np.ndarray | None = None  # (quantity, lot, lag): the same for lots of animals

    @classmethod
    def from_dense(cls, totals: np.ndarray, touching: np.ndarray) -> "LagCounts":
        """From the kernels' arrays, in which a lag is a position."""
        lags = np.flatnonzero(totals[:, POTENTIAL] > 0)
        kept = np.ascontiguousarray(totals[lags].T)
        without = np.ascontiguousarray(touching[:, lags].transpose(2, 0, 1))
        np.subtract(kept[:, None], without, out=without)
        without[without <= _ROUNDING * kept[:, None]] = 0
        # Rounding must not make a parting out of nothing, or more repeats than potential.
        for values in (kept, without):
            full = values[REPEATS] >= values[POTENTIAL] - _ROUNDING * kept[POTENTIAL]
            values[REPEATS][full] = values[POTENTIAL][full]
        return cls(lags, kept, without)

    @property
    def repeats(self) -> np.ndarray:
        return self.totals[REPEATS]

    @property
    def potential(self) -> np.ndarray:
        return self.totals[POTENTIAL]

    @property
    def resighted(self) -> np.ndarray:
        """Earlier associates that were seen at all in the later period."""
        return self.totals[RESIGHTED]

    @property
    def expected(self) -> np.ndarray:
        """Repeats expected if the animals seen in the later period associated at random."""
        return self.totals[EXPECTED]

    @cached_property
    def active_blocks(self) -> np.ndarray:
        """Whether each block contributes anything."""
        return (self.without != self.totals[:, None]).any(axis=(0, 2))

    @cached_property
    def replicates(self) -> np.ndarray:
        """`without`, for the active blocks."""
        return self.without if self.active_blocks.all() else self.without[:, self.active_blocks]

    @property
    def jackknives(self) -> list[np.ndarray]:
        """The replicates by block, and then any by lot of animals."""
        return [self.replicates] + ([] if self.without_animals is None else [self.without_animals])

    @property
    def n_blocks(self) -> int:
        return self.replicates.shape[1]


def association_counts(
    sightings: Sightings,
    blocks: np.ndarray | None = None,
    max_lag: int | None = None,
    standardized: bool = False,
    keys: Keys | None = None,
) -> LagCounts:
    """The counts behind the lagged association rate; `blocks` is from `period_blocks`."""
    presence, keys = sightings.presence, keys or keys_of(sightings)
    block, totals, touching = accumulators(sightings, blocks, max_lag, quantities=4)
    is_column = sightings.is_column[presence.individual]
    others = np.bincount(presence.period, is_column)[presence.period] - is_column
    potential = keys.weight * keys.associates if standardized else keys.weight
    chance = keys.weight * keys.associates / np.maximum(others, 1)
    as_later = np.column_stack([keys.weight * (potential > 0), potential, chance])
    cells = presence.cell[sightings.group == presence.groups[presence.groups_start[presence.cell]]]
    cells_start = offsets(presence.period, sightings.n_periods)

    def count(lags: tuple[int, int]) -> None:
        kernels.count_repeats(
            cells_start,
            unsigned(cells),
            sightings.period_start,
            sightings.group_start,
            unsigned(presence.cell),
            unsigned(presence.period),
            unsigned(presence.groups_start),
            unsigned(presence.groups),
            is_column,
            keys.weight,
            keys.associates,
            as_later,
            later_cells(sightings, lags[0]),
            later_cells(sightings, lags[1]),
            sightings.step,
            unsigned(block),
            np.zeros(sightings.n_groups, np.uint64),
            np.zeros(sightings.n_periods, np.uint64),
            np.zeros(len(cells), np.uint64),
            np.zeros(sightings.n_periods, np.uint32),
            np.zeros((sightings.n_periods, 4)),
            totals,
            touching,
        )

    words = len(sightings.group) / len(cells) + keys.associates.mean() / 64
    over_lag_ranges(count, len(totals), words * cell_pairs(sightings), "Lagged rate")
    return LagCounts.from_dense(totals, touching)


def accumulators(
    sightings: Sightings, blocks: np.ndarray | None, max_lag: int | None, quantities: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each period's block, and the zeroed totals and block shares that the kernels fill."""
    block = np.zeros(sightings.n_periods, np.int32) if blocks is None else blocks.astype(np.int32)
    span = int(sightings.step[-1] - sightings.step[0])
    n_lags, n_blocks = min(span, max_lag or span) + 1, int(block.max()) + 1
    require_room(n_lags, n_blocks)
    return block, np.zeros((n_lags, quantities)), np.zeros((n_blocks, n_lags, quantities))


def require_room(n_lags: int, n_blocks: int) -> None:
    if n_lags * n_blocks > MAX_LAGS_TIMES_BLOCKS:
        raise NotEstimableError(
            f"A span of {n_lags - 1:,} periods in {counted(n_blocks, 'jackknife block')} is too "
            f"much: their product is limited to {MAX_LAGS_TIMES_BLOCKS:,}. Use longer periods "
            "(set_period), a shorter max_lag, or longer blocks."
        )


def unsigned(positions: np.ndarray) -> np.ndarray:
    return positions.view(f"u{positions.itemsize}")


def cell_pairs(sightings: Sightings) -> float:
    return float(np.square(sightings.periods_seen).sum()) / 2


def later_cells(sightings: Sightings, lag: int) -> np.ndarray:
    presence = sightings.presence
    found = np.empty(len(presence.period), np.uint32)
    kernels.find_later_cells(presence.start, presence.period, sightings.step, lag, found)
    return found


def over_lag_ranges(
    count: Callable[[tuple[int, int]], None], n_lags: int, pairs: float, label: str
) -> None:
    """Tasks take a range of lags each, so they share the arrays without sharing an element."""
    shares = np.linspace(0, 1, int(pairs // _PAIRS_A_TASK) + 2)
    # Pairs of periods thin out towards the longest lag.
    edges = np.unique(np.rint(1 + (n_lags - 1) * (1 - np.sqrt(1 - shares))).astype(int))
    run_tasks(count, list(pairwise(edges.tolist())), label=label)
