"""The kernels against the definitions, with every jackknife replicate recounted."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocx.lagged import counts, intermediate
from assocx.lagged.counts import association_counts
from assocx.lagged.identification import LOTS, identification_counts, lots_of, stays_of
from assocx.lagged.intermediate import intermediate_counts
from assocx.lagged.keys import keys_of
from assocx.study import sightings_of
from tests.lagged.reference import Reference
from tests.support import small_groups, study_of


@st.composite
def cases(draw):
    groups = draw(small_groups(focal=draw(st.booleans()), animals="abcdef", last_time=9, most=24))
    ids = sorted({animal for group in groups for animal in group[1]})
    some = st.just(ids) | st.lists(st.sampled_from(ids), min_size=1, unique=True)
    rows, columns = draw(some), draw(some)
    sightings = sightings_of(study_of(groups).sel(individual=rows, associate=columns))
    size = sightings.n_periods
    blocks = np.array(draw(st.lists(st.integers(0, 3), min_size=size, max_size=size)))
    return groups, rows, columns, sightings, blocks, draw(st.none() | st.integers(1, 6))


def assert_same(lags, values, expected, max_lag):
    found = {lag: column for lag, column in zip(lags, values.T, strict=True) if column[1] > 0}
    assert list(found) == [lag for lag in expected if lag <= (max_lag or lag)]
    for lag, column in found.items():
        np.testing.assert_allclose(column, expected[lag], atol=1e-10)


def assert_replicates(found, case, count, cap=None):
    """`count` takes a Reference and the block left out, or None."""
    groups, rows, columns, sightings, blocks, max_lag = case
    assert_same(
        found.lags, found.totals, count(Reference(groups, rows, columns, cap), None), max_lag
    )
    for block in range(blocks.max() + 1):
        kept = [group for group in groups if group[0] not in sightings.step[blocks == block]]
        expected = count(Reference(kept, rows, columns, cap), block)
        # A replicate counts only at the lags that the whole study has.
        expected = {lag: value for lag, value in expected.items() if lag in found.lags}
        assert_same(found.lags, found.without[:, block], expected, max_lag)


@given(cases(), st.booleans(), st.none() | st.integers(1, 3))
def test_lagged_counts(case, standardized, cap):
    *_, sightings, blocks, max_lag = case
    found = association_counts(sightings, blocks, max_lag, standardized, keys_of(sightings, cap))
    assert_replicates(found, case, lambda reference, _: reference.lagged(standardized), cap)


@given(cases(), st.booleans(), st.none() | st.integers(1, 3))
def test_intermediate_counts(case, standardized, cap):
    *_, sightings, blocks, max_lag = case
    found = intermediate_counts(sightings, blocks, max_lag, standardized, keys_of(sightings, cap))
    assert_replicates(found, case, lambda reference, _: reference.intermediate(standardized), cap)


@given(cases())
def test_identification_counts(case):
    *_, sightings, blocks, max_lag = case
    found = identification_counts(sightings, blocks, max_lag)
    assert_replicates(found, case, lambda reference, _: reference.identification())

    seen = np.flatnonzero(sightings.is_row & (sightings.periods_seen > 0))
    lots, stays = lots_of(sightings, LOTS)[seen], stays_of(sightings, seen)
    assert (found.without_animals is None) == (len(set(lots)) < 3)
    for place, lot in enumerate(np.unique(lots) if len(found.jackknives) > 1 else []):
        expected = Reference(*case[:3]).identification(set(sightings.ids[seen[lots == lot]]))
        kept = stays[lots != lot].sum() / stays.sum()
        assert_same(found.lags, found.without_animals[:, place] * [[1], [kept]], expected, max_lag)


@pytest.mark.parametrize("standardized", [False, True])
def test_overlapping_herds_wider_than_a_word_in_many_tasks(monkeypatch, standardized):
    monkeypatch.setattr(counts, "_PAIRS_A_TASK", 500)
    monkeypatch.setattr(intermediate, "_CELLS_A_TASK", 500)
    rng, ids = np.random.default_rng(0), [f"a{number}" for number in range(170)]
    groups = [
        (time, list(rng.choice(ids, size, replace=False)))
        for time in (0, 1, 2, 4, 7, 8)
        for size in (100, 70, 9, 1)
    ]
    sightings = sightings_of(study_of(groups))
    ids, blocks, keys = sightings.ids, np.arange(6) // 2, keys_of(sightings, 20)
    case = groups, ids, ids, sightings, blocks, None
    found = association_counts(sightings, blocks, None, standardized, keys)
    assert_replicates(found, case, lambda reference, _: reference.lagged(standardized), 20)
    found = intermediate_counts(sightings, blocks, None, standardized, keys)
    assert_replicates(found, case, lambda reference, _: reference.intermediate(standardized), 20)
