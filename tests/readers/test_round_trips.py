"""Random studies through every layout, and through saving and loading."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assocx as asx
from assocx.study import notes_of
from tests.readers.helpers import groups_of
from tests.support import small_groups, study_of

pytestmark = pytest.mark.filterwarnings("ignore::assocx.DataWarning")
IDS = ["007", "7", "Nan", "=1+1", "Žofie", "Old Ada", 'q"t']
suffixes = st.sampled_from([".csv", ".tsv", ".xlsx"])


@st.composite
def studies(draw, focal=False):
    groups = draw(small_groups(focal, IDS))
    if draw(st.booleans()):
        start = np.datetime64("2019-12-25")
        groups = [(start + time, *rest) for time, *rest in groups]
    return study_of(groups)


def long_table(study):
    return asx.to_sightings(study)


def lists(study):
    by_group = asx.to_sightings(study).groupby("group")
    return by_group.agg(time=("time", "first"), ids=("individual", lambda ids: ";".join(ids) + ";"))


def by_period(study):
    """A column for each group, headed by its time, since an animal can be in two at once."""
    matrix = asx.to_gbi(study)
    return matrix.mul(np.arange(2, len(matrix) + 2), axis=0).T.rename_axis(index="id")


def turned(study):
    matrix = asx.to_gbi(study).reset_index().astype(str)
    return matrix.set_axis([f"g{n}" for n in range(len(matrix))]).T.rename_axis(index="animal")


def pairs(study):
    rows = [
        (pd.Timestamp(time) if isinstance(time, str) else time, *pair)
        for time, members in groups_of(study)
        for pair in itertools.combinations_with_replacement(members, 2)
    ]
    return pd.DataFrame(rows, columns=["time", "id1", "id2"])


def detections(study):
    return asx.to_sightings(study).rename(columns={"group": "site"})


def through_file(folder, table, suffix, layout, **options):
    (path,) = asx.export_results(table, folder.getbasetemp() / f"round_trip{suffix}")
    return asx.read_sightings(path, layout, **options)


@pytest.mark.parametrize(
    ("layout", "tabulate", "options"),
    [
        ("long", long_table, {}),
        ("groups", lists, {"id_sep": ";"}),
        ("gbi", asx.to_gbi, {"time": "time"}),
        ("gbi", turned, {"time": "time"}),
        ("individual_by_period", by_period, {}),
        ("detections", detections, {"window": 0, "chain": True}),
    ],
)
@given(study=studies(), suffix=suffixes)
def test_groups_survive(tmp_path_factory, layout, tabulate, options, study, suffix):
    back = through_file(tmp_path_factory, tabulate(study), suffix, layout, **options)
    assert groups_of(back) == groups_of(study)


@given(study=studies(), suffix=suffixes)
def test_associations_survive_as_pairs(tmp_path_factory, study, suffix):
    for back in (
        through_file(tmp_path_factory, pairs(study), suffix, "dyads"),
        through_file(tmp_path_factory, detections(study), suffix, "detections", window=0),
        asx.from_array(study["associated"], study["seen"]),
    ):
        for name in ("associated", "seen", "individual", "period"):
            np.testing.assert_array_equal(back[name], study[name])


@given(study=studies(focal=True), suffix=suffixes)
def test_keys_and_findings_survive_saving(tmp_path_factory, study, suffix):
    read = through_file(tmp_path_factory, study, suffix, "long")
    path = tmp_path_factory.getbasetemp() / "round_trip.nc"
    asx.save_study(read, path)
    loaded = asx.load_study(path)
    pd.testing.assert_frame_equal(asx.to_sightings(loaded).drop(columns="label"), long_table(study))
    assert notes_of(loaded) == notes_of(read)
    assert loaded.attrs["understood"] == read.attrs["understood"]


@given(study=studies())
def test_frames_survive(study):
    assert groups_of(asx.from_gbi(asx.to_gbi(study))) == groups_of(study)
    assert groups_of(asx.from_sightings(asx.to_sightings(study))) == groups_of(study)
