"""The null distribution of each pair's number of periods together.

A cell is one animal in one period. Two cells of a period are together with the chance
`chance[cell_row[one] + cell_class[other]]`.
"""

import numpy as np

from .jit import kernel

_ONE = np.uint64(1)
# Smaller chances are dropped from a distribution, since subnormal numbers are slow.
_NEGLIGIBLE = 1e-200


@kernel
def count_class_pairs(
    groups_start: np.ndarray,
    groups: np.ndarray,
    group_start: np.ndarray,
    slot_cell: np.ndarray,
    cell_key: np.ndarray,
    cell_row: np.ndarray,
    cell_class: np.ndarray,
    met_by: np.ndarray,
    table: np.ndarray,
) -> None:
    """Add each cell's associates to `table`, by the classes of the two. `met_by` starts at -1."""
    for cell in range(len(cell_key)):
        met_by[cell] = cell
        for position in range(groups_start[cell], groups_start[cell + 1]):
            for slot in range(group_start[groups[position]], group_start[groups[position] + 1]):
                other = slot_cell[slot]
                if met_by[other] != cell and (cell_key[cell] or cell_key[other]):
                    met_by[other] = cell
                    table[cell_row[cell] + cell_class[other]] += 1


@kernel
def sum_chances(
    first: int,
    cell_start: np.ndarray,
    cell_row: np.ndarray,
    peers: np.ndarray,
    peer_animal: np.ndarray,
    peer_class: np.ndarray,
    chance: np.ndarray,
    expected: np.ndarray,
    free: np.ndarray,
) -> None:
    """For the animals from `first` on (rows) and each later one: the expected periods together.

    The later animals of a cell's period are `peers[cell]`, a range in `peer_animal`. `free`
    marks the pairs whose number of periods together can vary.
    """
    for row in range(len(expected)):
        for cell in range(cell_start[first + row], cell_start[first + row + 1]):
            for peer in range(peers[cell, 0], peers[cell, 1]):
                p, b = chance[cell_row[cell] + peer_class[peer]], peer_animal[peer]
                expected[row, b] += p
                free[row, b] |= (p > 0) & (p < 1)


@kernel
def tail_chances(
    first: np.ndarray,
    second: np.ndarray,
    together: np.ndarray,
    cell_start: np.ndarray,
    cell_period: np.ndarray,
    cell_row: np.ndarray,
    cell_class: np.ndarray,
    chance: np.ndarray,
    cell_at: np.ndarray,
    now: np.ndarray,
    then: np.ndarray,
    out: np.ndarray,
) -> None:
    """The chances that each pair is together at least, and at most, as often as it was.

    Periods are independent trials with unequal chances. `now[k + 1]` is the chance of k periods
    together so far, kept for k from `low` to `high`. `cell_at`, by period, starts at -1.
    """
    for pair in range(len(first)):
        a, b, x = first[pair], second[pair], together[pair]
        if pair == 0 or a != first[pair - 1]:
            for cell in range(cell_start[a], cell_start[a + 1]):
                cell_at[cell_period[cell]] = cell
        low = high = 1
        now[1], beyond = 1.0, 0.0
        for cell in range(cell_start[b], cell_start[b + 1]):
            own = cell_at[cell_period[cell]]
            if own < cell_start[a] or own >= cell_start[a + 1]:
                continue
            p = chance[cell_row[own] + cell_class[cell]]
            now[low - 1] = now[high + 1] = 0.0
            if high == x + 1:
                beyond += now[high] * p
            else:
                high += 1
            for k in range(np.uint64(low), np.uint64(high + 1)):
                then[k] = now[k] * (1 - p) + now[k - _ONE] * p
            now, then = then, now
            while low < high and now[low] < _NEGLIGIBLE:
                low += 1
            while low < high and now[high] < _NEGLIGIBLE:
                high -= 1
            if now[low] < _NEGLIGIBLE:
                now[low] = 0.0
        at_most = 0.0
        for j in range(low, high + 1):
            at_most += now[j]
        out[0, pair] = max(beyond + (now[high] if high == x + 1 else 0.0), _NEGLIGIBLE)
        out[1, pair] = max(at_most, _NEGLIGIBLE)
