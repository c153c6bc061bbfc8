"""The sums behind a permutation test's statistics: the loop in which a test spends its time."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

from .jit import kernel

SIMPLE_RATIO, HALF_WEIGHT, TWICE_WEIGHT, SQUARE_ROOT = range(4)
# Over the pairs ever together; the last three leave out pairs with a denominator below 2.
N_TOGETHER, SUM, SUM_OF_SQUARES, N_REPEATED, SUM_REPEATED, SUM_OF_REPEATS = range(6)
# Elements are handled so many at a time, and arrays are padded to allow it.
LANES = 8
# A group's record in `placed`: how many members it holds so far, its period, and the members.
HEADER = 2
_ONE, _STEP = np.uint64(1), np.uint64(LANES)
intrinsic: Any = _intrinsic  # its annotations count the typing context as an argument


class Slots(NamedTuple):
    """What every permutation of some sightings has in common."""

    record: np.ndarray  # uint32, by slot: where its group's record begins
    empty_records: np.ndarray  # uint32
    animal_start: np.ndarray  # uint32: the running total of the animals' sightings
    role: np.ndarray  # int8, by animal: 1 for a row, plus 2 for a column
    times_key: np.ndarray  # float64, by animal
    seen: (
        np.ndarray
    )  # uint64 (animal, word): a bit for each period; no words if a group is a period
    key: np.ndarray  # the same for being key; empty without focal data
    words: np.ndarray  # uint32 (animal, 2): the range of its words that are not 0
    formula: int
    once_a_period: bool  # no pair can meet twice in a period, and every meeting counts


def _lanes(context: Any, builder: Any, kind: Any, array: Any, position: Any) -> Any:
    """A pointer to LANES elements of a contiguous array, from a flat position."""
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(data, [position]), vector.as_pointer())


@intrinsic
def _copy_lanes(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """target[at:at + LANES] = source[start:start + LANES], with no branch to mispredict."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = builder.load(_lanes(context, builder, source, *values[2:]), align=1)
        builder.store(block, _lanes(context, builder, target, *values[:2]), align=1)
        return context.get_dummy_value()

    return types.void(target, types.uint64, source, types.uint64), generate


@intrinsic
def _shared_bits(_: Any, one: Any, at: Any, other: Any, other_at: Any) -> Any:
    """The number of bits set in both of two runs of LANES words."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shared = builder.and_(
            builder.load(_lanes(context, builder, one, *values[:2]), align=1),
            builder.load(_lanes(context, builder, other, *values[2:]), align=1),
        )
        for name, result in (("ctpop", shared.type), ("vector.reduce.add", ir.IntType(64))):
            kind = ir.FunctionType(result, [shared.type])
            function = cgutils.get_or_insert_function(
                builder.module, kind, f"llvm.{name}.v{LANES}i64"
            )
            shared = builder.call(function, [shared])
        return shared

    return types.int64(one, types.uint64, other, types.uint64), generate


@kernel
def sum_indices(
    member: np.ndarray,
    slots: Slots,
    placed: np.ndarray,
    by_animal: np.ndarray,
    meetings: np.ndarray,
    work: np.ndarray,
    tallies: np.ndarray,
    sums: np.ndarray,
    matrix: np.ndarray,
) -> None:
    """Sums of the index over the pairs that share a group when `member` fills the slots.

    `placed` is a copy of the empty records, and `work` is zeroed scratch (4, animals + 1). Both
    rows of `meetings` have room for the animals and the largest group. `matrix`, unless empty,
    receives each x in the row of the later animal.
    """
    together, last_met, partners, filled = work[0], work[1], work[2], work[3]
    both, extra_a, extra_b = tallies[0], tallies[1], tallies[2]
    met, met_in, once_a_period = meetings[0], meetings[1], slots.once_a_period
    record, animal_start, role = slots.record, slots.animal_start, slots.role
    times_key, seen, key, words = slots.times_key, slots.seen, slots.key, slots.words
    formula, focal, width = slots.formula, len(key) > 0, np.uint64(seen.shape[1])
    for a in range(len(role)):
        filled[a] = animal_start[a]
    for slot in range(len(member)):
        by_animal[filled[member[slot]]] = record[slot]
        filled[member[slot]] += np.uint32(1)
    n_together = total = squares = n_repeated = repeated = repeats = 0.0
    # Each animal meets those already placed in its groups, so every pair is met from one side.
    for a in range(np.uint64(len(role))):
        position, end = np.uint64(animal_start[a]), np.uint64(animal_start[a + _ONE])
        n = np.uint64(0)
        while position < end:
            n_met = np.uint64(0)
            while position < end and n_met < len(role):
                group = np.uint64(by_animal[position])
                first, size = group + np.uint64(HEADER), np.uint64(placed[group])
                period, done = placed[group + _ONE], np.uint64(0)
                while True:
                    _copy_lanes(met, n_met + done, placed, first + done)
                    if not once_a_period:
                        for lane in range(_STEP):
                            met_in[n_met + done + lane] = period
                    done += _STEP
                    if done >= size:
                        break
                n_met += size
                placed[first + size], placed[group] = a, size + _ONE
                position += _ONE
            if once_a_period:
                for k in range(n_met):
                    b = met[k]
                    partners[n] = b
                    n += np.uint64(together[b] == 0)
                    together[b] += np.uint32(1)
                continue
            for k in range(n_met):
                b, when = met[k], np.uint64(met_in[k])
                word, bit = when >> np.uint64(6), _ONE << (when & np.uint64(63))
                if not focal or (key[a, word] | key[b, word]) & bit != 0:
                    partners[n] = b
                    n += np.uint64(together[b] == 0)
                    together[b] += np.uint32(last_met[b] != when + _ONE)
                    last_met[b] = when + _ONE

        for k in range(n):
            both[k] = 0 if width else together[partners[k]]
            extra_a[k] = extra_b[k] = 0
        # The loop over partners is innermost, so that many can be fetched at once.
        w, last = np.uint64(words[a, 0]), np.uint64(words[a, 1])
        while w < last:
            i = a * width + w
            if focal:
                for k in range(n):
                    j = partners[k] * width + w
                    both_key = _shared_bits(key, i, key, j)
                    only_a_key = _shared_bits(key, i, seen, j) - both_key
                    only_b_key = _shared_bits(seen, i, key, j) - both_key
                    both[k] += both_key + only_a_key + only_b_key
                    extra_a[k] += only_b_key
                    extra_b[k] += only_a_key
            else:
                for k in range(n):
                    both[k] += _shared_bits(seen, i, seen, partners[k] * width + w)
            w += _STEP

        wanted = (role[a] >> 1) | (role[a] & 1) << 1
        for k in range(n):
            b = partners[k]
            x = np.float64(together[b])
            together[b] = last_met[b] = 0
            if not role[b] & wanted:
                continue
            n_a, n_b = times_key[a] + extra_a[k], times_key[b] + extra_b[k]
            # As `denominator`, `excess_weight` and `moment_terms` of assocx.association.
            if formula == SIMPLE_RATIO:
                d = n_a + n_b - both[k]
                value = x / d
                mean, square = value, value * (x - 1) / (d - 1)
            else:
                if formula == TWICE_WEIGHT:
                    d, excess = n_a + n_b - x, 2 * (both[k] - x)
                else:
                    d = (n_a + n_b) / 2 if formula == HALF_WEIGHT else np.sqrt(n_a * n_b)
                    excess = (2 * both[k] - n_a - n_b) / 4
                one = max(0.5, 1 + excess / (d - 1))
                two = max(0.5, 1 + excess / (d - 2)) if d > 2 else 1.0
                value, mean = x / d, x / (d - 1 + one)
                square = min(x * (x - 1) / ((d - 2 + two) * (d - 2 + 2 * two)), mean * mean)
            n_together += 1
            total += value
            squares += value * value
            if d >= 2:
                n_repeated += 1
                repeated += mean
                repeats += square
            if len(matrix):
                matrix[a, b] = x
    sums[N_TOGETHER], sums[SUM], sums[SUM_OF_SQUARES] = n_together, total, squares
    sums[N_REPEATED], sums[SUM_REPEATED], sums[SUM_OF_REPEATS] = n_repeated, repeated, repeats
