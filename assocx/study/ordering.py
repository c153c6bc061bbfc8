"""Sorting of long arrays, by counting wherever that is possible."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..inference.tasks import run_tasks
from .sightings import offsets, run_starts

_PIECE = 2**16


class Arrangement(NamedTuple):
    """Sightings in the order of a study: groups by time, and each animal once in each group.

    Attributes:
        used: the groups that have members, in order. `group` is a position in it.
        repeats: the groups, as they were numbered, in which an animal was given more than once.
    """

    used: np.ndarray
    group: np.ndarray
    individual: np.ndarray
    key: np.ndarray
    repeats: np.ndarray


def pieces(n: int) -> list[slice]:
    """0..n-1 in parts that fit the processor's cache, where numpy is several times faster."""
    return [slice(start, start + _PIECE) for start in range(0, n, _PIECE)]


def whole_runs(values: np.ndarray) -> list[slice]:
    """As `pieces`, for sorted values: no value is in two of them."""
    cuts = np.unique([*np.searchsorted(values, values[::_PIECE]), len(values)])
    return [slice(*ends) for ends in pairwise(cuts)]


def is_sorted(values: np.ndarray) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def arrange(
    order: np.ndarray, group: np.ndarray, individual: np.ndarray, key: np.ndarray | None
) -> Arrangement:
    """Sort sightings, with the groups in that order. A repeat is key if any of it is.

    Arrays that are as a study needs them are not copied.
    """
    if is_sorted(order) and _in_order(group, individual, len(order)):
        group, individual = (part.astype(np.int32, copy=False) for part in (group, individual))
        key = np.ones(len(group), bool) if key is None else key.astype(bool)
        return Arrangement(order, group, individual, key, order[:0])
    # So that one sort orders by animal and "key first", and repeats are adjacent.
    member = individual.astype(np.int32, copy=False) << 1
    if key is not None:
        member |= ~key.astype(bool)
    member, start = by_group(member, group, len(order))
    size = np.diff(start).take(order)
    used, size = (order, size) if size.all() else (order[size > 0], size[size > 0])
    start, new_start = start.take(used), np.cumsum(size) - size

    def piece(groups: slice) -> tuple[np.ndarray, ...]:
        first, moved = new_start[groups.start], start[groups] - new_start[groups]
        rows = slice(first, first + size[groups].sum())
        packed = np.zeros(rows.stop - first, np.int64)
        packed[new_start[groups][1:] - first] = 1
        np.cumsum(packed, out=packed)  # the group of each row; np.repeat is far slower
        source = np.arange(first, rows.stop) + moved.take(packed) if moved.any() else rows
        packed += groups.start
        packed <<= 32
        packed |= member[source].astype(np.int64)
        return _sorted_once_each(packed)

    cuts = np.unique([*np.searchsorted(new_start, range(0, len(member), _PIECE)), len(used)])
    done = run_tasks(piece, [slice(*ends) for ends in pairwise(cuts)])
    group, individual, key, repeats = (np.concatenate(part) for part in zip(*done, strict=True))
    return Arrangement(used, group, individual, key, used[repeats])


def _in_order(group: np.ndarray, individual: np.ndarray, n_groups: int) -> bool:
    """The sightings are sorted, without repeats, and no group is empty."""
    for rows in pieces(len(group)):
        with_next = slice(rows.start, rows.stop + 1)
        rise, animal = np.diff(group[with_next]), individual[with_next]
        if not ((rise == 1) | ((rise == 0) & (animal[1:] > animal[:-1]))).all():
            return False
    return bool(group[0] == 0 and group[-1] == n_groups - 1)


def by_group(values: np.ndarray, group: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The values sorted by group; and where each group starts, and the last ends."""
    if is_sorted(group):
        start = np.flatnonzero(run_starts(group))
        return values, np.append(start, len(group)) if len(start) == n else offsets(group, n)
    if len(group) < _PIECE:
        return values[sorted_by(group)], offsets(group, n)
    from scipy.sparse import csc_array

    # To turn a sparse column into rows is to sort it by counting.
    rows = csc_array((values, group, np.array([0, len(group)], np.int32)), (n, 1)).tocsr()
    return rows.data, rows.indptr


def _sorted_once_each(packed: np.ndarray) -> tuple[np.ndarray, ...]:
    packed.sort(kind="stable")  # they are nearly in order, where this is much the faster
    first = run_starts(packed >> 1)
    repeats = packed[:0]
    if not first.all():
        packed, repeats = packed[first], packed[~first] >> 32
    low = packed.astype(np.int32)
    return (packed >> 32).astype(np.int32), low >> 1, (low & 1) == 0, repeats


def sorted_by(codes: np.ndarray, order: np.ndarray | None = None) -> np.ndarray:
    """The positions in `order`, stably sorted by their codes, which count from 0."""
    # numpy sorts 16-bit numbers by radix, several times faster than wider ones.
    for shift in range(0, max(1, int(codes.max(initial=0)).bit_length()), 16):
        digits = (codes >> shift if shift else codes).astype(np.uint16)
        step = np.argsort(digits if order is None else digits[order], kind="stable")
        order = step if order is None else order[step]
    assert order is not None
    return order


def time_order(times: np.ndarray) -> np.ndarray:
    """The positions that sort times stably."""
    values = times.view(np.int64) if times.dtype.kind == "M" else times
    if is_sorted(values):
        return np.arange(len(values), dtype=np.int32)
    if values.dtype != np.int64 or int(values.max()) - int(values.min()) >= 2**63:
        return np.argsort(values, kind="stable")
    low = values.min()
    unit = max(1, np.gcd.reduce(values[:: max(1, len(values) // 1000)] - low))
    n_steps = (values.max() - low) // unit + 1
    steps = np.empty(len(values), np.int32)
    for rows in pieces(len(values)):
        since = values[rows] - low
        steps[rows] = since // unit
        if n_steps >= 2**31 or (steps[rows] * unit != since).any():
            return np.argsort(values, kind="stable")
    if n_steps > len(values):  # too many to count one by one
        return sorted_by(steps)
    return by_group(np.arange(len(values), dtype=np.int32), steps, n_steps)[0]
