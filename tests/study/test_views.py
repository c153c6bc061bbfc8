import pickle
from itertools import permutations

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import assocx as asx
from assocx.study import attributes_of, build_study, sightings_of
from tests.support import small_groups, study_of

GROUPS = [(1, "ab"), (1, "c"), (4, "abc"), (5, "bd"), (5, "ad"), (9, "cd")]


@pytest.fixture
def study():
    return study_of(GROUPS).assign_coords(sex=("individual", ["F", "M", "F", "M"]))


def groups_of(study):
    s = sightings_of(study)
    return sorted(
        (s.step[s.group_period[g]], "".join(sorted(s.ids[s.individual[s.group == g]])))
        for g in range(s.n_groups)
    )


@given(small_groups(), st.data())
def test_views_and_arrays_follow_any_selection(groups, data):
    whole = study_of(groups)
    picks = {
        axis: data.draw(
            st.lists(st.sampled_from(whole[axis].values.tolist()), min_size=1, unique=True)
        )
        for axis in ("individual", "associate", "period")
    }
    study = whole.sel(picks)
    pairs = {(a, b, t) for t, members, _ in groups for a, b in permutations(members, 2)}
    seen = {(a, t) for t, members, _ in groups for a in members}
    rows, columns, periods = picks.values()
    assert study.associated.values.tolist() == [
        [[(a, b, t) in pairs for t in periods] for b in columns] for a in rows
    ]
    assert study.seen.values.tolist() == [[(a, t) in seen for t in periods] for a in rows]

    cut = [(t, "".join(a for a in m if a in rows + columns)) for t, m, _ in groups if t in periods]
    expected = sorted(group for group in cut if group[1])
    for version in (
        study,
        study.compute(),
        pickle.loads(pickle.dumps(study)),
        study.copy(deep=True),
    ):
        if not expected:
            with pytest.raises(asx.NotEstimableError):
                sightings_of(version)
            continue
        assert groups_of(version) == expected
        sightings = sightings_of(version)
        assert sightings.ids[sightings.rows].tolist() == rows
        assert sightings.ids[sightings.columns].tolist() == columns


@given(small_groups(focal=True))
def test_presence_lists_each_animals_periods_and_groups(groups):
    s = sightings_of(study_of(groups))
    p = s.presence
    for number, animal in enumerate(s.ids):
        cells = range(p.start[number], p.start[number + 1])
        times = sorted({t for t, members, _ in groups if animal in members})
        assert s.step[p.period[cells]].tolist() == times
        for cell, time in zip(cells, times, strict=True):
            own = [keys for t, members, keys in groups if t == time and animal in members]
            assert p.key[cell] == any(animal in keys for keys in own)
            listed = p.groups[p.groups_start[cell] : p.groups_start[cell + 1]]
            assert listed.tolist() == s.group[p.cell == cell].tolist()
            assert len(listed) == len(own)


@pytest.mark.parametrize(
    "harmless",
    [
        lambda s: s.sortby("period", ascending=False),
        lambda s: s.sortby("sex"),
        lambda s: s.transpose(),
        lambda s: s.where(s.sex == "F", drop=True),
        lambda s: s.sel(individual="a"),
        lambda s: xr.concat([s.isel(period=[0]), s.isel(period=[1, 2, 3])], "period", **DEFAULTS),
    ],
)
def test_what_the_table_can_follow_gives_the_right_groups(study, harmless):
    assert groups_of(harmless(study)) == sorted(GROUPS)


DEFAULTS = {"data_vars": "all", "coords": "different", "compat": "equals", "join": "outer"}


def edited(study):
    values = study.associated.values.copy()
    values[0, 3, 0] = True
    return study.assign(associated=study.associated.copy(data=values))


@pytest.mark.parametrize(
    "harmful",
    [
        lambda s: s.where(s.sex == "F"),
        lambda s: s.where(s.seen),
        edited,
        lambda s: s.assign(seen=~s.seen),
        lambda s: s.reindex(individual=["a", "zz"]),
        lambda s: s.reindex(individual=["a", "zz"], fill_value=0),
        lambda s: s.reindex(period=[1, 2, 4]),
        lambda s: s.isel(sighting_row=slice(3)),
        lambda s: s.compute().isel(sighting_row=slice(3)),
        lambda s: s.compute().isel(sighting_row=slice(None, None, -1)),
        lambda s: s.isel(group_row=[0]),
        lambda s: s.isel(individual=[0, 0]),
        lambda s: s.isel(period=[]),
        lambda s: s.shift(period=1),
        lambda s: s.roll(individual=1),
        lambda s: s.sum("period"),
        lambda s: s.drop_attrs(),
        lambda s: s.assign_coords(individual=list("wxyz")),
        lambda s: s.assign_coords(period=[4, 3, 2, 1]),
        lambda s: s.assign_coords(individual_key=s.individual_key + 7),
        lambda s: s.assign_coords(sighting_individual=s.sighting_individual - 1),
        lambda s: xr.concat([s, s], "period", **DEFAULTS),
        lambda s: xr.concat([s, study_of([(t + 20, g) for t, g in GROUPS])], "period", **DEFAULTS),
        lambda s: s.associated,
    ],
)
def test_what_it_cannot_follow_is_refused(study, harmful):
    changed = harmful(study)
    with pytest.raises(asx.DataError):
        sightings_of(changed)


def test_a_view_cannot_be_edited_in_place(study):
    with pytest.raises(asx.DataError, match="cannot be edited"):
        study.associated[0, 3, 0] = True
    with pytest.raises(ValueError, match="read-only"):
        study.associated.values[0, 3, 0] = True


def test_renamed_animals_and_moved_periods_are_followed(study):
    names = list("wxyz")
    moved = study.assign_coords(individual=names, associate=names, period=[1, 2, 3, 4])
    assert groups_of(moved)[-1] == (4, "yz")


def test_attributes_follow_their_animals(study):
    assert attributes_of(study.sel(individual=["d", "a"]))["sex"].dropna().to_dict() == {
        "d": "M",
        "a": "F",
    }


def test_a_huge_view_stays_lazy_and_says_what_to_select():
    n = 5000
    study = build_study(
        [f"a{i}" for i in range(n)], np.arange(n), np.arange(n) // 2, np.arange(n // 2)
    )
    assert "associated" in repr(study)
    assert study.associated.sel(individual="a0", period=0).values.sum() == 1
    with pytest.raises(asx.DataError, match="Select a part"):
        study.associated.load()
