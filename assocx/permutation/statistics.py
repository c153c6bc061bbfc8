"""The statistics of one arrangement of animals in slots."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import xarray as xr

from ..association import PairCounter
from ..association.census import pair_census
from ..association.formulas import ratio
from ..errors import DataError
from ..inference.arguments import is_number
from ..inference.pvalues import Tail
from ..kernels import null_pairs as kernels
from ..study import Sightings
from ..study.sightings import offsets
from .reshape import with_members

TAILS: dict[str, Tail] = {
    "cv": "upper",
    "sd": "upper",
    "S": "upper",
    "mean": "lower",
    "nonzero": "lower",
}
_INDEX_CODES = {
    "simple_ratio": kernels.SIMPLE_RATIO,
    "half_weight": kernels.HALF_WEIGHT,
    "twice_weight": kernels.TWICE_WEIGHT,
    "square_root": kernels.SQUARE_ROOT,
}
_NO_MATRIX = np.empty((0, 0), np.float32)


class Measure(Protocol):
    """Statistics of the animals in the slots. `cost` is about the nanoseconds that one takes."""

    @property
    def cost(self) -> float: ...

    def __call__(self, member: np.ndarray) -> np.ndarray: ...


def _standard(sums: np.ndarray, n_pairs: float, n_repeated: float) -> np.ndarray:
    """The statistics in the order of TAILS, from the sums of `kernels.sum_indices`.

    S keeps the sign of its estimated square, since ties at 0 would leave its test no power.
    """
    n_together, total, squares, _, repeated, repeats = sums.tolist()
    if not n_pairs:
        return np.full(len(TAILS), np.nan)
    mean = total / n_pairs
    sd = max(0.0, squares / n_pairs - mean**2) ** 0.5
    s_squared = n_repeated * repeats / repeated**2 - 1 if repeated else np.nan
    s = math.copysign(abs(s_squared) ** 0.5, s_squared)
    return np.array([sd / mean if mean else np.nan, sd, s, mean, n_together / n_pairs])


def as_reported(values: np.ndarray, names: list[str]) -> np.ndarray:
    """Statistics along the last axis, with a negative S as 0."""
    return np.maximum(values, [0 if name == "S" else -np.inf for name in names])


def _cost(sightings: Sightings) -> float:
    sizes = np.diff(sightings.group_start)
    meetings = float(sizes @ (sizes - 1)) / 2
    return 10 * len(sightings.group) + meetings + 5 * min(meetings, len(sightings.ids) ** 2 / 2)


@dataclass(frozen=True, eq=False)
class PairSums:
    """`kernels.sum_indices` for one set of slots."""

    arrays: tuple[Any, ...]
    n_animals: int

    @classmethod
    def of(cls, sightings: Sightings, index: str, keeps_presence: bool) -> "PairSums":
        """Unless presence is kept, the denominators are right only where a group is a period."""
        by_group = sightings.rule.kind == "group" and not sightings.focal
        if by_group and index == "simple_ratio":
            index = "twice_weight"  # two animals are seen in one period only when together
        presence, n = sightings.presence, sightings.n_individuals
        n_words = (sightings.n_periods + 63) // 64 * (sightings.focal or index == "simple_ratio")
        words = np.zeros((n, 2), np.int32)
        seen = np.flatnonzero(sightings.periods_seen)
        words[seen, 0] = presence.period[presence.start[seen]] // 64
        words[seen, 1] = presence.period[presence.start[seen + 1] - 1] // 64 + 1

        def bits(cells: Any, n_rows: int) -> np.ndarray:
            table = np.zeros((n_rows, n_words), np.uint64)
            if table.size:
                period = presence.period[cells].astype(np.uint64)
                place = presence.individual[cells], period // 64
                np.bitwise_or.at(table, place, np.uint64(1) << period % 64)
            return table

        arrays = (
            sightings.group.astype(np.uint32),
            sightings.group_start.astype(np.uint32),
            sightings.group_period,
            offsets(sightings.individual, n).astype(np.uint32),
            PairCounter(sightings).role,
            sightings.periods_seen.astype(float),
            bits(slice(None), n),
            bits(presence.key, n * sightings.focal),
            words,
            _INDEX_CODES[index],
            by_group or (keeps_presence and sightings.one_group_a_period),
        )
        return cls(arrays, n)

    def __call__(self, member: np.ndarray, matrix: np.ndarray = _NO_MATRIX) -> np.ndarray:
        sums, work = np.empty(6), np.zeros((4, self.n_animals + 1), np.uint32)
        by_animal, placed = np.empty((2, len(member)), np.uint32)
        group_end = self.arrays[1].copy()
        kernels.sum_indices(member, *self.arrays, work, by_animal, placed, group_end, sums, matrix)
        return sums


@dataclass(frozen=True, eq=False)
class _FixedEffort:
    """For draws that leave the denominators of the pairs never together as they are."""

    sums: PairSums
    n_pairs: int
    n_repeated: int
    # With the twice-weight denominator, being together takes a pair seen once each below 2.
    n_once: float | None
    cost: float

    def __call__(self, member: np.ndarray) -> np.ndarray:
        sums = self.sums(member)
        regained = 0 if self.n_once is None else self.n_once - _once(sums)
        return _standard(sums, self.n_pairs, self.n_repeated + regained)


def _once(sums: np.ndarray) -> float:
    return sums[kernels.N_TOGETHER] - sums[kernels.N_REPEATED]


@dataclass(frozen=True, eq=False)
class _Recount:
    """For draws that move animals between periods, so that everything is counted again."""

    sightings: Sightings
    index: str
    cost: float

    def __call__(self, member: np.ndarray) -> np.ndarray:
        return standard_statistics(with_members(self.sightings, member), self.index)


def standard_statistics(sightings: Sightings, index: str) -> np.ndarray:
    census = pair_census(PairCounter(sightings, index))
    x, d = census.pairs.x, census.pairs.d
    value, twice = x / d, d >= 2
    repeats = value[twice] @ ((x[twice] - 1) / (d[twice] - 1))
    sums = [len(x), value.sum(), value @ value, twice.sum(), value[twice].sum(), repeats]
    return _standard(np.array(sums), census.n_pairs, census.n_repeated)


def counts_quickly(sightings: Sightings, keeps_presence: bool) -> bool:
    return keeps_presence or (sightings.rule.kind == "group" and not sightings.focal)


def standard_measure(sightings: Sightings, index: str, keeps_presence: bool) -> Measure:
    if not counts_quickly(sightings, keeps_presence):
        return _Recount(sightings, index, 5e5 + 20 * _cost(sightings))
    sums = PairSums.of(sightings, index, keeps_presence)
    census = pair_census(PairCounter(sightings, index))
    n_once = None
    if sums.arrays[-2] == kernels.TWICE_WEIGHT:
        n_once = _once(sums(sightings.individual.astype(np.uint32)))
    return _FixedEffort(sums, census.n_pairs, census.n_repeated, n_once, 2e4 + _cost(sightings))


@dataclass(frozen=True, eq=False)
class WithOwnStatistics:
    """The standard statistics, and then a user's functions of the matrix of indices."""

    standard: Measure
    functions: dict[str, Callable[[xr.DataArray], Any]]
    sightings: Sightings
    index: str

    @property
    def cost(self) -> float:
        return 1e6 + 20 * self.standard.cost + 50 * len(self.sightings.ids) ** 2

    def __call__(self, member: np.ndarray) -> np.ndarray:
        sightings, ids = with_members(self.sightings, member), self.sightings.ids
        labels = [("individual", ids[sightings.rows]), ("associate", ids[sightings.columns])]
        matrix = xr.DataArray(PairCounter(sightings, self.index).matrix(), labels)
        own = []
        for name, function in self.functions.items():
            value = np.asarray(function(matrix.copy()))
            if value.size != 1 or not is_number(value.item()):
                raise DataError(f"The statistic {name!r} must return one number, not {value!r}.")
            own.append(value.item())
        return np.append(self.standard(member), own)


@dataclass(frozen=True, eq=False)
class Gregariousness:
    """The spread among animals of their mean number of companions."""

    companions: np.ndarray  # by slot
    weight: np.ndarray  # by slot
    wanted: np.ndarray  # by animal

    @property
    def cost(self) -> float:
        return 3e4 + 8 * len(self.companions)

    def by_animal(self, member: np.ndarray) -> np.ndarray:
        n = len(self.wanted)
        return ratio(np.bincount(member, self.companions, n), np.bincount(member, self.weight, n))

    def __call__(self, member: np.ndarray) -> np.ndarray:
        means = self.by_animal(member)[self.wanted]
        return np.array([means.std() if len(means) else np.nan])
