"""Scans of detections that are sorted by place and time."""

import numpy as np

from .jit import kernel


@kernel
def window_ends(time: np.ndarray, opens_place: np.ndarray, window: float, end: np.ndarray) -> None:
    """For each detection, the first later one that is elsewhere or beyond the window."""
    stop = 0
    for i in range(len(time)):
        stop = max(stop, i + 1)
        while stop < len(time) and not opens_place[stop] and time[stop] - time[i] <= window:
            stop += 1
        end[i] = stop


@kernel
def find_pairs(
    order: np.ndarray,
    opens: np.ndarray,
    animal: np.ndarray,
    end: np.ndarray,
    met: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> int:
    """Each other animal that follows one within its window, once for each run of `order`.

    A run is one animal's detections in one block. Returns how many, or -1 if they do not fit.
    """
    found, run, scanned = 0, -1, 0
    for k in range(len(order)):
        i = order[k]
        if opens[k]:
            run += 1
            scanned = 0
            met[animal[i]] = run
        for j in range(max(scanned, i + 1), end[i]):
            if met[animal[j]] != run:
                met[animal[j]] = run
                if found == len(first):
                    return -1
                first[found], second[found] = i, j
                found += 1
        scanned = end[i]
    return found


@kernel
def join_chains(leader: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """Union-find in which each chain is led by its earliest detection."""
    for k in range(len(first)):
        a, b = first[k], second[k]
        while leader[a] != a:
            leader[a] = leader[leader[a]]
            a = leader[a]
        while leader[b] != b:
            leader[b] = leader[leader[b]]
            b = leader[b]
        leader[max(a, b)] = min(a, b)
