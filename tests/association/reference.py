"""The definitions, by brute force over sets."""

import itertools
import math

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

import assocx as asx
from tests.support import small_groups, study_of

INDICES = ["simple_ratio", "half_weight", "twice_weight", "square_root"]


def pair_counts(groups, a, b, index="simple_ratio", weight=lambda time: 1):
    """x and d, from the input of `study_of`."""
    x = n_a = n_b = both = 0
    for time in {group[0] for group in groups}:
        today = [group for group in groups if group[0] == time]
        if not any(a in group[-1] or b in group[-1] for group in today):
            continue
        seen = {animal for group in today for animal in group[1]}
        x += weight(time) * any(a in group[1] and b in group[1] for group in today)
        n_a += weight(time) * (a in seen)
        n_b += weight(time) * (b in seen)
        both += weight(time) * (a in seen and b in seen)
    return x, {
        "simple_ratio": n_a + n_b - both,
        "half_weight": (n_a + n_b) / 2,
        "twice_weight": n_a + n_b - x,
        "square_root": math.sqrt(n_a * n_b),
    }[index]


def count_matrices(groups, rows, columns, index="simple_ratio", weight=lambda time: 1):
    counts = [
        [(0, 0) if a == b else pair_counts(groups, a, b, index, weight) for b in columns]
        for a in rows
    ]
    return np.moveaxis(np.array(counts, float), -1, 0)


def study_pairs(groups, rows, columns, contemporaries=False):
    """The unordered pairs of a seen row with a seen column."""
    times = {}
    for group in groups:
        for animal in group[1]:
            times.setdefault(animal, []).append(group[0])
    return [
        (a, b)
        for a, b in itertools.combinations(sorted(times), 2)
        if (a in rows and b in columns) or (b in rows and a in columns)
        if not contemporaries or (min(times[a]) <= max(times[b]) and min(times[b]) <= max(times[a]))
    ]


@st.composite
def selections(draw, focal=None):
    """A study after `.sel`, the groups of its periods, and its rows and columns."""
    groups = draw(small_groups(focal=draw(st.booleans()) if focal is None else focal, most=25))
    study = study_of(groups)
    ids = list(study["individual"].values)
    some = st.one_of(st.just(ids), st.lists(st.sampled_from(ids), min_size=1, unique=True))
    rows, columns, last = draw(some), draw(some), draw(st.integers(6, 12))
    groups = [group for group in groups if group[0] <= last]
    assume(any({*rows, *columns} & set(group[1]) for group in groups))
    return study.sel(individual=rows, associate=columns, period=slice(last)), groups, rows, columns


FOCAL = ["A01", "A02", "A03", "A04"]


def followed(study, focal=FOCAL):
    """What following only the `focal` animals would have recorded of a study."""
    table = asx.to_sightings(study)[["time", "group", "individual"]]
    table["key"] = table["individual"].isin(focal)
    return asx.from_sightings(table[table.groupby("group")["key"].transform("any")], key="key")


def without_times(study):
    return asx.from_sightings(asx.to_sightings(study)[["group", "individual"]])
