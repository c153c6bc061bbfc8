"""Counts of repeated associations and identifications, by lag.

A cell is one animal in one period, as in `Presence`. `totals` is (lag, quantity), and `touching`
is (block, lag, quantity): the part of the totals that is lost when that block is left out.
The hot loops take unsigned positions, which spares numba its test for negative ones.
"""

import numpy as np

from .jit import kernel

REPEATS, POTENTIAL, RESIGHTED, EXPECTED = range(4)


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
    period_start: np.ndarray,
    group_start: np.ndarray,
    member_cell: np.ndarray,
    period: np.ndarray,
    groups_start: np.ndarray,
    groups: np.ndarray,
    is_column: np.ndarray,
    weight: np.ndarray,
    associates: np.ndarray,
    as_later: np.ndarray,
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
    size. `cells` lists each period's cells with group mates adjacent. `as_later` is (cell, 3): what
    a cell's repeats, potential and chance repeats are multiplied by when it is the later of two.
    The arrays from `in_group` to `row` are zeroed scratch.
    """
    none, one = np.uint64(0), np.uint64(1)
    for earlier in range(len(step)):
        position, end = cells_start[earlier], cells_start[earlier + 1]
        n_reached = none
        for i in range(position, end):
            cell = cells[i]
            amount = weight[cell] * associates[cell]
            if amount > 0:
                for later in range(np.uint64(near[cell]), np.uint64(far[cell])):
                    then, added = period[later], amount * as_later[later, 1]
                    before = row[then, POTENTIAL]
                    row[then, POTENTIAL] = before + added
                    if before == 0 and added > 0:
                        reached[n_reached] = then
                        n_reached += one
        while position < end and n_reached > none:
            word_start, bit = position, one
            while position < end and bit != none:
                cell = cells[position]
                position += 1
                first, stop = np.uint64(near[cell]), np.uint64(far[cell])
                if is_column[cell] and first < stop:
                    own_bit[cell] = bit
                    for s in range(groups_start[cell], groups_start[cell + one]):
                        in_group[groups[s]] |= bit
                    for s in range(groups_start[first], groups_start[stop]):
                        in_group[groups[s]] |= bit
                    for later in range(first, stop):
                        in_period[period[later]] |= bit
                    bit <<= one
            for group in range(period_start[earlier], period_start[earlier + 1]):
                if in_group[group] == none:
                    continue
                for member in range(group_start[group], group_start[group + 1]):
                    cell, mine, done = member_cell[member], none, False
                    for s in range(groups_start[cell], groups_start[cell + one]):
                        mine |= in_group[groups[s]]
                        done |= mine != none and groups[s] < group
                    mine &= ~own_bit[cell]
                    key_weight = weight[cell]
                    if done or mine == none or key_weight == 0:
                        continue
                    s = groups_start[near[cell]]
                    for later in range(np.uint64(near[cell]), np.uint64(far[cell])):
                        again, stop = in_group[groups[s]], groups_start[later + one]
                        s += one
                        while s < stop:
                            again |= in_group[groups[s]]
                            s += one
                        then = period[later]
                        both, chance = as_later[later, 0], as_later[later, 2]
                        resighted = key_weight * _bit_count(in_period[then] & mine)
                        row[then, REPEATS] += key_weight * both * _bit_count(again & mine)
                        row[then, RESIGHTED] += resighted * both
                        row[then, EXPECTED] += resighted * chance
            for i in range(word_start, position):
                cell = cells[i]
                if own_bit[cell] != none:
                    own_bit[cell] = none
                    for s in range(groups_start[cell], groups_start[cell + one]):
                        in_group[groups[s]] = none
                    for s in range(groups_start[near[cell]], groups_start[far[cell]]):
                        in_group[groups[s]] = none
                    for later in range(np.uint64(near[cell]), np.uint64(far[cell])):
                        in_period[period[later]] = none
        own_block = block[earlier]
        for j in range(n_reached):
            then = reached[j]
            lag, other_block = np.uint64(step[then] - step[earlier]), block[then]
            for quantity in range(4):
                value = row[then, quantity]
                row[then, quantity] = 0
                totals[lag, quantity] += value
                touching[own_block, lag, quantity] += value
                if other_block != own_block:
                    touching[other_block, lag, quantity] += value


@kernel
def count_resightings(
    step: np.ndarray,
    block: np.ndarray,
    lot: np.ndarray,
    near: np.ndarray,
    far: np.ndarray,
    totals: np.ndarray,
    touching: np.ndarray,
    by_lot: np.ndarray,
) -> None:
    """Pair each cell with the cells `near[cell]:far[cell]`. `by_lot` is (lot of animals, lag)."""
    for cell in range(len(step)):
        now, own_block, own_lot = step[cell], block[cell], lot[cell]
        for later in range(np.uint64(near[cell]), np.uint64(far[cell])):
            lag, other_block = np.uint64(step[later] - now), block[later]
            totals[lag, REPEATS] += 1
            touching[own_block, lag, REPEATS] += 1
            if other_block != own_block:
                touching[other_block, lag, REPEATS] += 1
            by_lot[own_lot, lag] += 1
