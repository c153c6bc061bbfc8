"""Loops over a symmetric sparse network: animal i's ties are start[i]:start[i + 1], ascending."""

import numpy as np

from .jit import kernel

# Path lengths are sums of fractions, so equal ones may differ by rounding.
_SAME_LENGTH = 1e-10


@kernel
def triangle_sums(
    start: np.ndarray,
    other: np.ndarray,
    weight: np.ndarray,
    first: int,
    last: int,
    own: np.ndarray,
    out: np.ndarray,
) -> None:
    """Over each animal's triangles: its two weights in out[0], and all three multiplied in out[1].

    Only triangles whose highest animal is in first:last are added. `own` starts as zeros.
    """
    for i in range(first, last):
        for tie in range(start[i], start[i + 1]):
            own[other[tie]] = weight[tie]
        for tie in range(start[i], start[i + 1]):
            j, ij = other[tie], weight[tie]
            if j >= i:
                break
            thirds, weights = other[start[j] : start[j + 1]], weight[start[j] : start[j + 1]]
            for position in range(len(thirds)):
                k = thirds[position]
                if k >= j:
                    break
                if own[k] > 0:
                    ik, jk = own[k], weights[position]
                    out[0, i] += ij + ik
                    out[0, j] += ij + jk
                    out[0, k] += ik + jk
                    out[1, i] += ij * ik * jk
                    out[1, j] += ij * ik * jk
                    out[1, k] += ij * ik * jk
        for tie in range(start[i], start[i + 1]):
            own[other[tie]] = 0.0


@kernel
def add_path_shares(
    start: np.ndarray,
    other: np.ndarray,
    length: np.ndarray,
    distance: np.ndarray,
    nearest_first: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add each animal's share of the shortest paths from one source, given their lengths."""
    n_paths, share = np.zeros(len(out)), np.zeros(len(out))
    n_paths[nearest_first[0]] = 1.0
    for i in nearest_first:
        for tie in range(start[i], start[i + 1]):
            j = other[tie]
            if distance[i] < distance[j] and distance[i] + length[tie] <= distance[j] * (
                1 + _SAME_LENGTH
            ):
                n_paths[j] += n_paths[i]
    for position in range(len(nearest_first) - 1, 0, -1):
        i = nearest_first[position]
        for tie in range(start[i], start[i + 1]):
            j = other[tie]
            if distance[i] < distance[j] and distance[i] + length[tie] <= distance[j] * (
                1 + _SAME_LENGTH
            ):
                share[i] += n_paths[i] / n_paths[j] * (1 + share[j])
        out[i] += share[i]


@kernel
def add_repulsion(x: np.ndarray, y: np.ndarray, others: np.ndarray, out: np.ndarray) -> float:
    """Push each point from the `others`, as t-SNE does; return the sum of the closenesses."""
    total = 0.0
    for j in others:
        for i in range(len(x)):
            dx, dy = x[i] - x[j], y[i] - y[j]
            close = 1.0 / (1.0 + dx * dx + dy * dy)
            total += close
            out[0, i] += close * close * dx
            out[1, i] += close * close * dy
    return total - len(others)
