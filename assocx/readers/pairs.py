"""Records of pairs, which may be tens of millions, as the sightings of a study."""

from typing import NamedTuple

import numpy as np

from ..study.ordering import by_group, is_sorted, pieces, time_order
from ..study.sightings import renumber_runs

ALONE = -1


class PairSightings(NamedTuple):
    """`source` is by record, in order of time. The others are by sighting."""

    source: np.ndarray
    animal: np.ndarray
    group: np.ndarray


def pair_sightings(records: list[np.ndarray], times: np.ndarray) -> PairSightings:
    """Put records in a study's own order, so that it need not sort or copy them.

    Args:
        records: int32 arrays with a row for each record: its position in `times`, an animal,
            and a later animal or ALONE. The list is emptied, to free its memory.
        times: the times that records refer to.
    """
    order = time_order(times)
    rank = np.empty(len(times), np.int32)
    rank[order] = renumber_runs(times[order])[1]
    table = np.concatenate(records)
    records.clear()
    when = rank[table[:, 0]]
    if not is_sorted(when):
        table = table.take(by_group(np.arange(len(when), dtype=np.int32), when, len(times))[0], 0)
    del when
    return PairSightings(table[:, 0].copy(), *pair_members(table[:, 1], table[:, 2]))


def pair_members(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The animal of each sighting, and its pair. Only `second` may be ALONE."""
    n = len(first) + np.count_nonzero(second != ALONE)
    animal, pair, end = np.empty(n, np.int32), np.empty(n, np.int32), 0
    for rows in pieces(len(first)):
        both = np.column_stack([first[rows], second[rows]]).ravel()
        present = np.flatnonzero(both != ALONE)
        filled = slice(end, end := end + len(present))
        animal[filled], pair[filled] = both.take(present), rows.start + (present >> 1)
    return animal, pair


def records(source: np.ndarray, first: np.ndarray, second: np.ndarray | int) -> np.ndarray:
    table = np.empty((len(source), 3), np.int32)
    table[:, 0], table[:, 1], table[:, 2] = source, first, second
    return table
