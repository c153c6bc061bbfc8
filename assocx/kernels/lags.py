"""Counts of repeated associations and identifications, by lag.

A cell is one animal in one period, as in `Presence`. `totals` is (lag, quantity), and `touching`
is (block, lag, quantity): the part of the totals that is lost when that block is left out.
"""

import numpy as np

from .jit import kernel

REPEATS, POTENTIAL, RESIGHTED, EXPECTED = range(4)
_WORD = 64


@kernel
def _bit_count(bits: np.uint64) -> np.int64:
    # LLVM turns this into one instruction.
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + ((bits >> np.uint64(2)) & pairs)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def count_associates(
    animal: np.ndarray,
    groups_start: np.ndarray,
    groups: np.ndarray,
    group_start: np.ndarray,
    member: np.ndarray,
    is_column: np.ndarray,
    columns_in_group: np.ndarray,
    met_in: np.ndarray,
    out: np.ndarray,
) -> None:
    """The distinct associates of each cell. `met_in`, by animal, starts at -1."""
    for cell in range(len(animal)):
        if groups_start[cell + 1] - groups_start[cell] == 1:
            out[cell] = columns_in_group[groups[groups_start[cell]]] - is_column[animal[cell]]
            continue
        met_in[animal[cell]] = cell
        for s in range(groups_start[cell], groups_start[cell + 1]):
            for m in range(group_start[groups[s]], group_start[groups[s] + 1]):
                if is_column[member[m]] and met_in[member[m]] != cell:
                    met_in[member[m]] = cell
                    out[cell] += 1


@kernel
def find_later_cells(
    start: np.ndarray, period: np.ndarray, step: np.ndarray, lag: int, out: np.ndarray
) -> None:
    """For each cell, the same animal's first cell at least `lag` later, or its cells' end."""
    for animal in range(len(start) - 1):
        later, end = start[animal], start[animal + 1]
        for cell in range(start[animal], end):
            while later < end and step[period[later]] - step[period[cell]] < lag:
                later += 1
            out[cell] = later


@kernel
def count_repeats(
    cells_start: np.ndarray,
    cells: np.ndarray,
    period: np.ndarray,
    groups_start: np.ndarray,
    groups: np.ndarray,
    is_column: np.ndarray,
    weight: np.ndarray,
    associates: np.ndarray,
    later_potential: np.ndarray,
    later_chance: np.ndarray,
    near: np.ndarray,
    far: np.ndarray,
    step: np.ndarray,
    block: np.ndarray,
    in_group: np.ndarray,
    in_period: np.ndarray,
    own_bit: np.ndarray,
    reached: np.ndarray,
    row: np.ndarray,
    totals: np.ndarray,
    touching: np.ndarray,
) -> None:
    """Pair each cell with the same animal's cells `near[cell]:far[cell]`.

    The animals of the earlier period get a bit each, 64 at a time, which is set in every later
    group and period that they appear in. A key's repeats are then one AND, whatever the group's
    size. `cells` lists each period's cells with group mates adjacent. `in_group`, `in_period`,
    `own_bit`, `reached` and `row` are zeroed scratch.
    """
    none = np.uint64(0)
    for earlier in range(len(step)):
        first, end = cells_start[earlier], cells_start[earlier + 1]
        n_reached = 0
        for i in range(first, end):
            cell = cells[i]
            amount = weight[cell] * associates[cell]
            if amount > 0:
                for later in range(near[cell], far[cell]):
                    added = amount * later_potential[later]
                    reached[n_reached] = period[later]
                    n_reached += (row[period[later], POTENTIAL] == 0) & (added > 0)
                    row[period[later], POTENTIAL] += added
        position = first
        while position < end and n_reached > 0:
            word_start, n_bits = position, 0
            while position < end and n_bits < _WORD:
                cell = cells[position]
                position += 1
                if is_column[cell] and near[cell] < far[cell]:
                    bit = np.uint64(1) << np.uint64(n_bits)
                    n_bits += 1
                    own_bit[cell] = bit
                    for s in range(groups_start[cell], groups_start[cell + 1]):
                        in_group[groups[s]] |= bit
                    for s in range(groups_start[near[cell]], groups_start[far[cell]]):
                        in_group[groups[s]] |= bit
                    for later in range(near[cell], far[cell]):
                        in_period[period[later]] |= bit
            for i in range(first, end):
                cell = cells[i]
                mine = none
                for s in range(groups_start[cell], groups_start[cell + 1]):
                    mine |= in_group[groups[s]]
                mine &= ~own_bit[cell]
                if mine == none or weight[cell] == 0:
                    continue
                key_weight = weight[cell]
                for later in range(near[cell], far[cell]):
                    again = in_group[groups[groups_start[later]]]
                    for s in range(groups_start[later] + 1, groups_start[later + 1]):
                        again |= in_group[groups[s]]
                    then, both = period[later], key_weight * weight[later]
                    resighted = both * _bit_count(in_period[then] & mine)
                    row[then, REPEATS] += both * _bit_count(again & mine)
                    row[then, RESIGHTED] += resighted * (later_potential[later] > 0)
                    row[then, EXPECTED] += resighted * later_chance[later]
            for i in range(word_start, position):
                cell = cells[i]
                if own_bit[cell] != none:
                    own_bit[cell] = none
                    for s in range(groups_start[cell], groups_start[cell + 1]):
                        in_group[groups[s]] = none
                    for s in range(groups_start[near[cell]], groups_start[far[cell]]):
                        in_group[groups[s]] = none
                    for later in range(near[cell], far[cell]):
                        in_period[period[later]] = none
        for i in range(n_reached):
            then = reached[i]
            lag = step[then] - step[earlier]
            apart = block[then] != block[earlier]
            for quantity in range(4):
                value = row[then, quantity]
                row[then, quantity] = 0
                totals[lag, quantity] += value
                touching[block[earlier], lag, quantity] += value
                touching[block[then], lag, quantity] += value * apart


@kernel
def count_pairs(
    step: np.ndarray,
    block: np.ndarray,
    size: np.ndarray,
    near: np.ndarray,
    far: np.ndarray,
    quantity: int,
    totals: np.ndarray,
    touching: np.ndarray,
) -> None:
    """Add the product of the sizes of each item and of the items `near[item]:far[item]`."""
    for earlier in range(len(step)):
        for later in range(near[earlier], far[earlier]):
            lag, value = step[later] - step[earlier], size[earlier] * size[later]
            totals[lag, quantity] += value
            touching[block[earlier], lag, quantity] += value
            if block[later] != block[earlier]:
                touching[block[later], lag, quantity] += value
