"""What permutation tests measure on pairs of animals."""

import numpy as np

from .jit import kernel

SIMPLE_RATIO, HALF_WEIGHT, TWICE_WEIGHT, SQUARE_ROOT = range(4)
# Over the pairs ever together; the last three leave out pairs with a denominator below 2.
N_TOGETHER, SUM, SUM_OF_SQUARES, N_REPEATED, SUM_REPEATED, SUM_OF_REPEATS = range(6)
_ONE = np.uint64(1)
# Smaller chances are dropped from a distribution, since subnormal numbers are slow.
_NEGLIGIBLE = 1e-200


@kernel
def _set_bits(word: np.uint64) -> np.uint64:
    # LLVM recognises the sum of neighbouring bits as one instruction.
    word = word - (word >> _ONE & np.uint64(0x5555555555555555))
    mask = np.uint64(0x3333333333333333)
    word = (word & mask) + (word >> np.uint64(2) & mask)
    word = word + (word >> np.uint64(4)) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return word * np.uint64(0x0101010101010101) >> np.uint64(56)


@kernel
def sum_indices(
    member: np.ndarray,
    slot_group: np.ndarray,
    group_start: np.ndarray,
    group_period: np.ndarray,
    animal_start: np.ndarray,
    role: np.ndarray,
    times_seen: np.ndarray,
    seen: np.ndarray,
    key: np.ndarray,
    words: np.ndarray,
    index: int,
    one_group: bool,
    work: np.ndarray,
    by_animal: np.ndarray,
    placed: np.ndarray,
    group_end: np.ndarray,
    sums: np.ndarray,
    matrix: np.ndarray,
) -> None:
    """Sums of the index over the pairs that share a group when `member` fills the slots.

    `seen` and `key` hold a bit for each animal and period, within the range `words[animal]`;
    `key` is empty without focal data. `work` is zeroed scratch (4, animals + 1), and `group_end`
    a copy of `group_start`. `matrix`, unless empty, receives x for the later animal of each pair.
    """
    together, last_met, touched, filled = work[0], work[1], work[2], work[3]
    focal = len(key) > 0
    for a in range(len(role)):
        filled[a] = animal_start[a]
    for slot in range(len(member)):
        by_animal[filled[member[slot]]] = slot_group[slot]
        filled[member[slot]] += np.uint32(1)
    n_together = total = squares = n_repeated = repeated = repeats = 0.0
    # Each animal meets those already placed in its groups, so every pair is met from one side.
    for a in range(len(role)):
        n = np.uint64(0)
        for position in range(np.uint64(animal_start[a]), np.uint64(animal_start[a + 1])):
            group = by_animal[position]
            first, end = np.uint64(group_start[group]), np.uint64(group_end[group])
            if one_group and not focal:
                for k in range(first, end):
                    b = placed[k]
                    touched[n] = b
                    n += np.uint64(together[b] == 0)
                    together[b] += np.uint32(1)
            else:
                period = np.uint64(group_period[group])
                word, bit = period >> np.uint64(6), _ONE << (period & np.uint64(63))
                everyone = not focal or key[a, word] & bit != 0
                for k in range(first, end):
                    b = placed[k]
                    if everyone or key[b, word] & bit != 0:
                        touched[n] = b
                        n += np.uint64(together[b] == 0)
                        together[b] += np.uint32(last_met[b] != period + _ONE)
                        last_met[b] = period + _ONE
            placed[end] = a
            group_end[group] = end + _ONE
        wanted = (role[a] >> 1) | (role[a] & 1) << 1
        for k in range(n):
            b = touched[k]
            x = np.float64(together[b])
            together[b] = last_met[b] = 0
            if not role[b] & wanted:
                continue
            n_a, n_b, both = times_seen[a], times_seen[b], np.uint64(0)
            if focal:
                n_a = n_b = 0.0
                for w in range(seen.shape[1]):
                    counted = key[a, w] | key[b, w]
                    n_a += _set_bits(seen[a, w] & counted)
                    n_b += _set_bits(seen[b, w] & counted)
                    both += _set_bits(seen[a, w] & seen[b, w] & counted)
            elif index == SIMPLE_RATIO:
                low, high = max(words[a, 0], words[b, 0]), min(words[a, 1], words[b, 1])
                for v in range(np.uint64(low), np.uint64(high)):
                    both += _set_bits(seen[a, v] & seen[b, v])
            if index == SIMPLE_RATIO:
                d = n_a + n_b - np.int64(both)
            elif index == TWICE_WEIGHT:
                d = n_a + n_b - x
            else:
                d = (n_a + n_b) / 2 if index == HALF_WEIGHT else np.sqrt(n_a * n_b)
            value = x / d
            n_together += 1
            total += value
            squares += value * value
            if d >= 2:
                n_repeated += 1
                repeated += value
                repeats += value * (x - 1) / (d - 1)
            if len(matrix):
                matrix[a, b] = x
    sums[N_TOGETHER], sums[SUM], sums[SUM_OF_SQUARES] = n_together, total, squares
    sums[N_REPEATED], sums[SUM_REPEATED], sums[SUM_OF_REPEATS] = n_repeated, repeated, repeats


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
