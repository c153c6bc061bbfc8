from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocx import preference_test, set_period
from assocx.permutation.thinning import spaced_sightings
from assocx.simulate import fission_fusion, whitehead_1995
from assocx.study import sightings_of, tables_of
from tests.support import small_groups, study_of


def results(runs, record=lambda study: study, test=None, **society):
    settings = {"n_individuals": 40, "n_groups": 8, "periods": 100} | society
    return [
        preference_test(
            record(fission_fusion(**settings, rng=run).study), 39, rng=run, **test or {}
        )
        for run in range(runs)
    ]


def rejected(found):
    return sum(result.verdict == "preference" for result in found)


@given(small_groups(focal=True, last_time=30, most=30), st.integers(2, 12))
def test_no_animal_is_kept_twice_within_the_spacing(groups, spacing):
    whole = sightings_of(study_of(groups))
    kept = spaced_sightings(whole, spacing)
    assert len(kept.individual)
    for animal in range(kept.n_individuals):
        steps = np.unique(kept.step[kept.period[kept.individual == animal]])
        assert (np.diff(steps) >= spacing).all()
    pairs = (
        set(zip(s.group_row[s.group], s.individual, s.key, strict=True)) for s in (kept, whole)
    )
    assert next(pairs) <= next(pairs)


def test_sparse_data_keep_far_more_than_one_period_in_each_spacing():
    whole = sightings_of(fission_fusion(400, 80, 400, group_detection=0.02, rng=1).study)
    assert len(spaced_sightings(whole, 20).individual) > 5 * len(whole.individual) / 20


@pytest.mark.parametrize("switch", [0.5, 0.2, 0.05])
def test_the_spacing_follows_the_life_of_casual_bonds(switch):
    life = -1 / (2 * np.log(1 - switch))
    spacings = [result.spacing or np.inf for result in results(5, switch=switch, periods=250)]
    assert 5 * life < np.median(spacings) < 9 * life


@pytest.mark.parametrize(
    "society",
    [
        {"switch": 0.5},
        {"switch": 0.2, "death": 0.02, "detection": (0.3, 0.9)},
        {"switch": 0.05, "periods": 150},
        {"switch": 0.2, "record": lambda study: set_period(study, 3)},
        {"switch": 0.2, "periods": 60, "record": lambda study: set_period(study, "group")},
    ],
)
def test_lasting_groups_are_not_preference_but_units_are(society):
    # A test of level 5% rejects more than 5 of 30 with a chance of 0.3%.
    found = results(30, **society)
    assert rejected(found) <= 5
    assert sum(result.classical_pvalues["S"] <= 0.05 for result in found) >= 25
    assert rejected(results(5, n_units=20, **society)) == 5


def test_deaths_are_not_partings():
    found = results(20, death=0.03, n_units=15)
    assert np.median([result.spacing or np.inf for result in found]) == 1
    assert rejected(results(30, death=0.03)) <= 5
    closed = results(5, death=0.03, test={"scheme": "groups", "spacing": 1})
    assert [result.verdict for result in closed] == ["nonrandom"] * 5


def test_a_short_study_of_lasting_groups_says_so():
    (result,) = results(1, switch=0.05, periods=20)
    assert (result.verdict, result.spacing) == ("too_short", None)
    assert result.pvalues.isna().all()
    assert result.classical_pvalues["cv"] == 1 / 40
    assert "too short" in str(result.summary())
    assert result.plot().get_legend().texts[1].get_text().startswith("observed (classical")


def test_constant_companions_are_found_on_the_schedule_of_whitehead_1995():
    found = [preference_test(whitehead_1995("e", run).study, 39, rng=run) for run in range(5)]
    assert rejected(found) >= 4


def test_strata_explain_what_they_hold_constant():
    clans = {"n_clans": 2, "switch": 0.3}
    assert rejected(results(5, **clans)) == 5
    assert rejected(results(30, test={"strata": "clan"}, **clans)) <= 5


DATED = {"n_individuals": 24, "n_groups": 6, "group_detection": 0.4, "start": "2021-01-01"}


def in_periods(period):
    return lambda study: set_period(study, period)


def as_hours(study):
    """Each day becomes an hour of round-the-clock records, in daily periods."""
    tables = tables_of(study)
    time = tables.groups["time"]
    hours = tables.groups.assign(time=time.min() + (time - time.min()) / 24)
    return replace(tables, groups=hours).build()


@pytest.mark.parametrize(
    "society",
    [
        {"periods": 150, "switch": 0.1, "record": in_periods("1M")},
        {"periods": 38, "switch": 0.3, "record": in_periods("1W")},
        {"periods": 149, "switch": 0.1, "record": in_periods(30), "start": None},
        {"periods": 144, "switch": 0.1, "record": as_hours},
    ],
)
def test_groups_that_span_the_boundary_of_long_periods_are_not_preference(society):
    # A test of level 5% rejects more than 8 of 60 with a chance of 0.3%.
    found = results(60, **DATED | society)
    assert rejected(found) <= 8
    assert 1 not in {result.spacing for result in found}
    assert sum(result.verdict == "too_short" for result in found) <= 15


def test_units_are_found_in_enough_long_periods():
    weekly = DATED | {"periods": 150, "switch": 0.3, "group_detection": 0.15}
    assert rejected(results(10, in_periods("1W"), n_units=12, **weekly)) >= 8


def test_long_periods_are_all_used_if_no_group_links_them():
    bouts = [day for day in range(1, 240) if 10 <= day % 30 < 20]
    for society in ({"periods": 240}, {"periods": bouts, "switch": 0.5}):
        found = results(9, in_periods("1M"), **DATED | society)
        assert np.median([result.spacing or np.inf for result in found]) == 1
