"""A study as the plain index arrays that kernels take."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..errors import NotEstimableError
from .periods import PeriodRule


class Presence(NamedTuple):
    """One cell for each animal in each period in which it was seen, by animal and then period."""

    start: np.ndarray  # int64: the cells of animal i are start[i]:start[i + 1]
    individual: np.ndarray  # int32, by cell
    period: np.ndarray  # int32, by cell
    key: np.ndarray  # bool, by cell: key in any of its groups
    groups_start: np.ndarray  # int64: cell c was in groups[groups_start[c]:groups_start[c + 1]]
    groups: np.ndarray  # int32, ascending within a cell
    cell: np.ndarray  # int32, by sighting


@dataclass(frozen=True, eq=False)
class Sightings:
    """The selected part of a study. The arrays are shared: never write to them.

    Sightings are sorted by group, and groups by time. No group or period is empty, and no animal
    is twice in a group; but a selected animal may have no sighting in the selected periods.
    """

    ids: np.ndarray  # text; every animal that is a row or a column
    rows: np.ndarray  # int32 positions in ids of the `individual` dimension: the key class
    columns: np.ndarray  # int32 positions in ids of the `associate` dimension
    individual: np.ndarray  # int32, by sighting
    group: np.ndarray  # int32, by sighting
    key: np.ndarray  # bool, by sighting: the animal's associates were being recorded
    group_period: np.ndarray  # int32, by group
    group_row: np.ndarray  # by group: its position on the Dataset's `group_row` dimension
    period_row: np.ndarray  # by period: its position on the Dataset's `period` dimension
    period_labels: np.ndarray  # by period
    step: np.ndarray  # int64, by period, ascending: a lag is a difference of steps
    rule: PeriodRule
    has_groups: bool  # False where the "groups" are only pairs and lone animals

    @property
    def n_individuals(self) -> int:
        return len(self.ids)

    @property
    def n_groups(self) -> int:
        return len(self.group_period)

    @property
    def n_periods(self) -> int:
        return len(self.step)

    @cached_property
    def square(self) -> bool:
        """Rows and columns are both `ids`, in that order."""
        return np.array_equal(self.rows, self.columns)

    @cached_property
    def focal(self) -> bool:
        """Some animals were recorded only as associates of key individuals."""
        return not self.key.all()

    @cached_property
    def is_row(self) -> np.ndarray:
        return np.bincount(self.rows, minlength=self.n_individuals) > 0

    @cached_property
    def is_column(self) -> np.ndarray:
        return np.bincount(self.columns, minlength=self.n_individuals) > 0

    @cached_property
    def period(self) -> np.ndarray:
        """int32, by sighting."""
        return self.group_period[self.group]

    @cached_property
    def group_start(self) -> np.ndarray:
        """int64: the sightings of group g are group_start[g]:group_start[g + 1]."""
        return offsets(self.group, self.n_groups)

    @cached_property
    def period_start(self) -> np.ndarray:
        """int64: the groups of period p are period_start[p]:period_start[p + 1]."""
        return offsets(self.group_period, self.n_periods)

    @cached_property
    def presence(self) -> Presence:
        # Sorting packed integers is several times faster than a stable argsort.
        packed = np.sort(self.individual.astype(np.int64) << 32 | np.arange(len(self.group)))
        order = packed & 0xFFFFFFFF
        individual, period = self.individual[order], self.period[order]
        opens_cell = run_starts(individual) | run_starts(period)
        first = np.flatnonzero(opens_cell)
        cell = np.empty(len(order), np.int32)
        cell[order] = np.cumsum(opens_cell) - 1
        key = np.zeros(len(first), bool)
        key[cell[self.key]] = True
        return Presence(
            start=offsets(individual[first], self.n_individuals),
            individual=individual[first],
            period=period[first],
            key=key,
            groups_start=np.append(first, len(order)),
            groups=self.group[order],
            cell=cell,
        )

    @cached_property
    def periods_seen(self) -> np.ndarray:
        """int64, by animal."""
        return np.diff(self.presence.start)

    @property
    def one_group_a_period(self) -> bool:
        """No animal is in two groups of one period."""
        return len(self.presence.period) == len(self.individual)

    def require_groups(self, what: str) -> None:
        if not self.has_groups:
            raise NotEstimableError(f"{what} needs whole groups, and this study records pairs.")


def offsets(labels: np.ndarray, n: int) -> np.ndarray:
    """Where each of the labels 0..n-1 starts once they are sorted, and where the last ends."""
    return np.concatenate(([0], np.cumsum(np.bincount(labels, minlength=n), dtype=np.int64)))


def run_starts(values: np.ndarray) -> np.ndarray:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def run_numbers(starts: np.ndarray) -> np.ndarray:
    """From a mask of where runs start: each row's run, as an int32 from 0."""
    run = np.cumsum(starts, dtype=np.int32)
    run -= 1
    return run


def renumber_runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For sorted values: the distinct ones, and each value's int32 position among them."""
    starts = run_starts(values)
    return values[starts], run_numbers(starts)


def slots(wanted: np.ndarray, n: int) -> np.ndarray:
    """For each of 0..n-1, its int32 position in `wanted`, or -1."""
    positions = np.full(n, -1, np.int32)
    positions[wanted] = np.arange(len(wanted))
    return positions
