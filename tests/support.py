"""Small studies written as plain Python, for brute-force references."""

import os

import numpy as np
import pytest
from hypothesis import strategies as st

from assocx.study import build_study


def require(available, what):
    """Skip without an optional dependency, but fail in CI."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def study_of(groups, **fields):
    """A study from (time, members) or (time, members, key members); members are ids."""
    ids = sorted({animal for group in groups for animal in group[1]})
    rows = [
        (ids.index(animal), number, animal in group[-1])
        for number, group in enumerate(groups)
        for animal in group[1]
    ]
    individual, group, key = zip(*rows, strict=True)
    times = [group[0] for group in groups]
    return build_study(ids, individual, group, times, key=np.array(key), **fields)


@st.composite
def small_groups(draw, focal=False, animals="abcdefg", last_time=12, most=14):
    """Input for `study_of`, with lone animals, gaps, and animals in several groups a period."""
    groups = []
    for _ in range(draw(st.integers(1, most))):
        members = sorted(draw(st.sets(st.sampled_from(animals), min_size=1, max_size=5)))
        keys = sorted(draw(st.sets(st.sampled_from(members), min_size=1))) if focal else members
        groups.append((draw(st.integers(0, last_time)), members, keys))
    return groups
