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
from ..association.moments import moment_sums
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


def _aligned_words(n_rows: int, n_words: int) -> np.ndarray:
    """Zeros that begin on a cache line, so that each fetch of the kernel takes only one."""
    room = np.zeros(n_rows * n_words + kernels.LANES, np.uint64)
    start = -(room.ctypes.data // room.itemsize) % kernels.LANES
    return room[start : start + n_rows * n_words].reshape(n_rows, n_words)


@dataclass(frozen=True, eq=False)
class PairSums:
    """`kernels.sum_indices` for one set of slots."""

    slots: kernels.Slots

    @classmethod
    def of(cls, sightings: Sightings, index: str, keeps_presence: bool) -> "PairSums":
        """Unless presence is kept, the denominators are right only where a group is a period."""
        by_group = sightings.rule.kind == "group" and not sightings.focal
        presence, n, lanes = sightings.presence, sightings.n_individuals, kernels.LANES
        block = presence.period // (64 * lanes)
        words, seen = np.zeros((n, 2), np.uint32), np.flatnonzero(sightings.periods_seen)
        if not by_group:
            words[seen, 0] = lanes * block[presence.start[seen]]
            words[seen, 1] = lanes * (block[presence.start[seen + 1] - 1] + 1)
        n_words = int(words.max())

        def bits(cells: Any, n_rows: int) -> np.ndarray:
            table = _aligned_words(n_rows, n_words)
            if table.size:
                period = presence.period[cells].astype(np.uint64)
                place = presence.individual[cells], period // 64
                np.bitwise_or.at(table, place, np.uint64(1) << period % 64)
            return table

        record = sightings.group_start + kernels.HEADER * np.arange(sightings.n_groups + 1)
        records = np.zeros(record[-1] + lanes, np.uint32)
        records[record[:-1] + 1] = sightings.group_period
        counter = PairCounter(sightings)
        one_group = keeps_presence and sightings.one_group_a_period and not sightings.focal
        slots = kernels.Slots(
            record=record.astype(np.uint32)[sightings.group],
            empty_records=records,
            animal_start=offsets(sightings.individual, n).astype(np.uint32),
            role=counter.role,
            times_key=counter.times_key(),
            seen=bits(slice(None), n),
            key=bits(presence.key, n * sightings.focal),
            words=words,
            formula=_INDEX_CODES[index],
            once_a_period=bool(by_group or one_group),
        )
        return cls(slots)

    def __call__(self, member: np.ndarray, matrix: np.ndarray = _NO_MATRIX) -> np.ndarray:
        slots, sums, n = self.slots, np.empty(6), len(self.slots.role)
        scratch = (
            slots.empty_records.copy(),
            np.empty(len(member), np.uint32),
            np.empty((2, 2 * n + kernels.LANES), np.uint32),
            np.zeros((4, n + 1), np.uint32),
            np.empty((3, n), np.int32),
        )
        kernels.sum_indices(member, slots, *scratch, sums, matrix)
        return sums


@dataclass(frozen=True, eq=False)
class _FixedEffort:
    """For draws that leave the denominators of the pairs never together as they are."""

    sums: PairSums
    n_pairs: int
    n_repeated: int
    # Where `d` is n_a + n_b - x, being together takes a pair seen once each below 2.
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
    value = x / d
    sums = [len(x), value.sum(), value @ value, np.nan, *moment_sums(x, d, census.excess)]
    return _standard(np.array(sums), census.n_pairs, census.n_repeated)


def counts_quickly(sightings: Sightings, keeps_presence: bool) -> bool:
    return keeps_presence or (sightings.rule.kind == "group" and not sightings.focal)


def standard_measure(sightings: Sightings, index: str, keeps_presence: bool) -> Measure:
    if not counts_quickly(sightings, keeps_presence):
        return _Recount(sightings, index, 5e5 + 20 * _cost(sightings))
    sums = PairSums.of(sightings, index, keeps_presence)
    census = pair_census(PairCounter(sightings, index))
    n_once = None
    if index == "twice_weight" or (index == "simple_ratio" and not sums.slots.seen.size):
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
