"""Slow, plain versions of what the package computes."""

from collections import Counter
from itertools import combinations, permutations

import numpy as np


def groups_of(sightings):
    """(period, members, key members) of each group."""
    return tuple(
        (
            int(sightings.group_period[group]),
            frozenset(sightings.individual[sightings.group == group].tolist()),
            frozenset(sightings.individual[(sightings.group == group) & sightings.key].tolist()),
        )
        for group in range(sightings.n_groups)
    )


def pair_counts(groups, a, b):
    """Periods together, a seen, b seen and both seen, among those in which one was key."""
    counted = {period for period, _, keys in groups if a in keys or b in keys}
    with_a, with_b, together = (
        {period for period, members, _ in groups if wanted <= members} & counted
        for wanted in ({a}, {b}, {a, b})
    )
    return len(together), len(with_a), len(with_b), len(with_a & with_b)


def statistics(groups, index="simple_ratio"):
    """cv, sd, mean and nonzero; and S for the simple ratio."""
    counts = []
    for a, b in combinations(sorted(set().union(*(group[1] for group in groups))), 2):
        x, n_a, n_b, both = pair_counts(groups, a, b)
        d = {
            "simple_ratio": n_a + n_b - both,
            "half_weight": (n_a + n_b) / 2,
            "twice_weight": n_a + n_b - x,
            "square_root": (n_a * n_b) ** 0.5,
        }[index]
        if d:
            counts.append((x, d))
    x, d = np.array(counts, float).T
    found = {"sd": np.std(x / d), "mean": np.mean(x / d), "nonzero": np.mean(x > 0)}
    found["cv"] = found["sd"] / found["mean"] if x.any() else np.nan
    x, d = x[d > 1], d[d > 1]
    if index == "simple_ratio" and x.any():
        found["S"] = max(0, np.mean(x * (x - 1) / d / (d - 1)) / np.mean(x / d) ** 2 - 1) ** 0.5
    return found


def arrangements(groups):
    """Every way to fill groups of these sizes so that each animal is in as many as before."""
    pool = [animal for group in groups for animal in group]
    edges = np.cumsum([0, *map(len, groups)])
    found = {
        tuple(frozenset(order[edges[i] : edges[i + 1]]) for i in range(len(groups)))
        for order in set(permutations(pool))
    }
    return {filled for filled in found if list(map(len, filled)) == list(map(len, groups))}


def networks(pairs):
    """Every network in which each animal has as many associates as in this one."""
    degrees = Counter(animal for pair in pairs for animal in pair)
    return {
        frozenset(map(frozenset, chosen))
        for chosen in combinations(combinations(degrees, 2), len(pairs))
        if Counter(animal for pair in chosen for animal in pair) == degrees
    }
