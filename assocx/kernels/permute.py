"""Samplers of permuted sightings. A slot is one place in one group; `member` says who fills it."""

import numpy as np

from .jit import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_HALF, _LOW = np.uint64(32), np.uint64(0xFFFFFFFF)


@kernel
def _scrambled(state: np.uint64) -> np.uint64:
    """SplitMix64; the caller adds _GOLDEN to the state."""
    z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def _below(state: np.uint64, n: np.uint64) -> np.uint64:
    """A uniform integer in 0..n-1."""
    z = _scrambled(state)
    return ((z >> _HALF) * n + ((z & _LOW) * n >> _HALF)) >> _HALF


@kernel
def shuffle_classes(
    animals: np.ndarray,
    class_start: np.ndarray,
    slot_position: np.ndarray,
    state: np.uint64,
    member: np.ndarray,
) -> None:
    """Shuffle each run of `animals` in place, and fill every slot from its position in them."""
    for run in range(len(class_start) - 1):
        first = np.uint64(class_start[run])
        for size in range(2, class_start[run + 1] - class_start[run] + 1):
            state += _GOLDEN
            i, j = first + np.uint64(size - 1), first + _below(state, np.uint64(size))
            animals[i], animals[j] = animals[j], animals[i]
    for slot in range(len(member)):
        member[slot] = animals[slot_position[slot]]


@kernel
def swap_members(
    member: np.ndarray,
    places: np.ndarray,
    window_start: np.ndarray,
    sweeps: float,
    state: np.uint64,
) -> int:
    """Try `sweeps` swaps a slot between groups, and return how many succeeded.

    A row of `places` is a slot, the first row and the size of its class, and the first slot and
    size of its group. A swap that would put an animal in a group twice still counts as a step,
    which keeps the chain symmetric.
    """
    done = 0
    for window in range(len(window_start) - 1):
        first = np.uint64(window_start[window])
        size = np.uint64(window_start[window + 1]) - first
        for _ in range(int(sweeps * size) + 1):
            state += _GOLDEN
            z = _scrambled(state)
            i = first + ((z >> _HALF) * (size) >> _HALF)
            j = places[i, 1] + ((z & _LOW) * places[i, 2] >> _HALF)
            s, t = places[i, 0], places[j, 0]
            a, b = member[s], member[t]
            here, there = np.uint64(places[i, 3]), np.uint64(places[j, 3])
            n_here, n_there = np.uint64(places[i, 4]), np.uint64(places[j, 4])
            clash = False
            for k in range(n_here):
                clash |= member[here + k] == b
            for k in range(n_there):
                clash |= member[there + k] == a
            member[s], member[t] = (a if clash else b), (b if clash else a)
            done += not clash
    return done


@kernel
def swap_members_by_table(
    member: np.ndarray,
    places: np.ndarray,
    window_start: np.ndarray,
    sweeps: float,
    state: np.uint64,
    slot_start: np.ndarray,
    slot_row: np.ndarray,
    taken: np.ndarray,
) -> int:
    """`swap_members`, with a table of who is in which group in place of a search.

    Animals are numbered from 0 within their window, and `slot_row` is where a slot's group
    begins in `taken`, which is zeroed scratch.
    """
    done = 0
    for window in range(len(window_start) - 1):
        first = np.uint64(window_start[window])
        size = np.uint64(window_start[window + 1]) - first
        for slot in range(np.uint64(slot_start[window, 0]), np.uint64(slot_start[window, 1])):
            taken[slot_row[slot] + member[slot]] = 1
        for _ in range(int(sweeps * size) + 1):
            state += _GOLDEN
            z = _scrambled(state)
            i = first + ((z >> _HALF) * (size) >> _HALF)
            j = places[i, 1] + ((z & _LOW) * places[i, 2] >> _HALF)
            s, t = places[i, 0], places[j, 0]
            a, b, here, there = member[s], member[t], slot_row[s], slot_row[t]
            # Without a branch, which could not be predicted: a failed swap rewrites what was.
            free = np.uint32(1) - (taken[here + b] | taken[there + a])
            change = (a ^ b) * free
            taken[here + a] = taken[there + b] = 0
            taken[here + (a ^ change)] = taken[there + (b ^ change)] = 1
            member[s], member[t] = a ^ change, b ^ change
            done += int(free)
        for slot in range(np.uint64(slot_start[window, 0]), np.uint64(slot_start[window, 1])):
            taken[slot_row[slot] + member[slot]] = 0
    return done


@kernel
def swap_partners(
    member: np.ndarray,
    places: np.ndarray,
    window_start: np.ndarray,
    sweeps: float,
    state: np.uint64,
    crowd: np.ndarray,
    linked: np.ndarray,
) -> int:
    """`swap_members` for groups that are pairs, none of which may be twice in a window.

    Animals are numbered from 0 within their window, which holds `crowd` of them. `linked` is
    zeroed scratch for the largest window's matrix, of which the upper triangle is used.
    """
    done = 0
    for window in range(len(window_start) - 1):
        first, end = np.uint64(window_start[window]), np.uint64(window_start[window + 1])
        n = np.uint64(crowd[window])
        for pair in places[first:end, 3]:
            a, b = member[pair], member[pair + np.uint32(1)]
            linked[min(a, b) * n + max(a, b)] = 1
        for _ in range(int(sweeps * (end - first)) + 1):
            state += _GOLDEN
            z = _scrambled(state)
            i = first + ((z >> _HALF) * (end - first) >> _HALF)
            j = places[i, 1] + ((z & _LOW) * places[i, 2] >> _HALF)
            s, t = places[i, 0], places[j, 0]
            a, b = member[s], member[t]
            mate_a = member[places[i, 3] + np.uint32(s == places[i, 3])]
            mate_b = member[places[j, 3] + np.uint32(t == places[j, 3])]
            new_a, new_b = min(a, mate_b) * n + max(a, mate_b), min(b, mate_a) * n + max(b, mate_a)
            if a != mate_b and b != mate_a and linked[new_a] | linked[new_b] == 0:
                linked[min(a, mate_a) * n + max(a, mate_a)] = 0
                linked[min(b, mate_b) * n + max(b, mate_b)] = 0
                linked[new_a] = linked[new_b] = 1
                member[s], member[t] = b, a
                done += 1
        for pair in places[first:end, 3]:
            a, b = member[pair], member[pair + np.uint32(1)]
            linked[min(a, b) * n + max(a, b)] = 0
    return done
