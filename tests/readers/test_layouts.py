import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xarray as xr

import assocx as asx
from assocx.study import attributes_of, group_attributes_of, sightings_of
from tests.readers.helpers import counts, groups_of, members_of, note, ratio

pytestmark = pytest.mark.filterwarnings("error")
STUDY = [("2019-07-14", ["Ada", "Bo"]), ("2019-07-14", ["Cy"]), ("2019-07-15", ["Ada", "Cy"])]
MEMBERS = sorted(members for _, members in STUDY)


@pytest.mark.parametrize(
    "lists",
    [("Ada Bo", " Cy", "Ada  Cy Ada"), ("Ada, Bo", "Cy,", "Cy,Ada"), ("Ada|Bo", "Cy", '"Ada\nCy"')],
)
def test_lists_of_ids(read, lists):
    text = "Date;Place;IDs / 14.07.2019;east;{} / 14.07.2019;west;{} / 15.07.2019;east;{} / ;;"
    study = read(text.format(*lists), "groups")
    assert groups_of(study) == STUDY
    assert ratio(study) == ratio(study, "Ada", "Cy") == 1 / 2
    assert group_attributes_of(study)["Place"].tolist() == ["east", "west", "east"]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("ids / Ada,Bo / Cy / Ada,Cy", {}, MEMBERS),
        ("day,id1,id2,id3 / 1,Ada,Bo, / 1,Cy / 2,Ada,,Cy", {}, MEMBERS),
        ("day,ids,, / 1,Ada,Bo, / 1,Cy,, / 2,Ada,,Cy", {}, MEMBERS),
        ("day,ids / 1,Ada+Bo / 1,Cy / 2,Ada+Cy", {"id_sep": "+"}, MEMBERS),
        ("day,ids / 1,Old Ada;Bo / 2,Old Ada", {}, [["Bo", "Old Ada"], ["Old Ada"]]),
        ("day,group,ids / 1,a,Ada Bo / 1,a,Cy", {"group": "group"}, [["Ada", "Bo", "Cy"]]),
        ("focal,ids / Ada,Bo / Cy, / Ada,Ada Cy", {"key": "focal"}, MEMBERS),
    ],
)
def test_other_ways_to_list_groups(read, text, options, expected):
    assert members_of(read(text, "groups", **options)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "date,place,Ada,Bo,Cy / 2019-07-14,e,1,1,0 / 2019-07-14,w,0,0,1 / 2019-07-15,e,1,0,1",
        "Ada,Bo,Cy,Date / x,X,,14/7/2019 / ,,x,14/7/2019 / x,,x,15/7/2019",
        ",date,Ada,Bo,Cy,total / 1,2019-07-14,TRUE,TRUE,FALSE,2 / 2,2019-07-14,F,F,T,1 / "
        "3,2019-07-15,TRUE,FALSE,TRUE,2 / Total,,2,1,2,5",
        "id,2019-07-14,2019-07-14,2019-07-15 / Ada,1,0,1 / Bo,1,0,0 / Cy,0,1.0,1",
        "animal,g1,g2,g3 / date,2019-07-14,2019-07-14,2019-07-15 / Ada,1,0,1 / Bo,1,0,0 / Cy,0,1,1",
    ],
)
def test_group_by_individual_either_way_round(read, text):
    assert groups_of(read(text, "gbi")) == STUDY


def test_a_matrix_that_reads_both_ways_is_asked_about(read):
    text = "id,sex,a,b,c / Ada,F,1,0,1 / Bo,M,1,0,0 / Cy,F,0,1,1"
    with pytest.raises(asx.DataError, match="transpose=True if the animals are 'Ada'"):
        read(text, "gbi")
    study = read(text, "gbi", transpose=True)
    assert members_of(study) == MEMBERS
    assert attributes_of(study)["sex"].tolist() == ["F", "M", "F"]


def test_a_gap_in_a_matrix_of_zeros_is_warned_of(read):
    with pytest.warns(asx.DataWarning, match="counted as 0, under 'Bo'"):
        assert members_of(read("Ada,Bo / 1,NA / 0,1", "gbi")) == [["Ada"], ["Bo"]]


MATRIX = np.array([[1, 1, 0], [0, 0, 1], [1, 0, 1]])
IDS, DATES = ["Ada", "Bo", "Cy"], ["2019-07-14", "2019-07-14", "2019-07-15"]
FRAME = pd.DataFrame(MATRIX, columns=IDS)


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (FRAME, {"time": DATES}),
        (FRAME, {"time": pd.Series(pd.to_datetime(DATES), index=[7, 3, 5])}),
        (FRAME.assign(date=DATES), {}),
        (FRAME.assign(when=DATES), {"time": "when"}),
        (FRAME.set_axis(pd.to_datetime(DATES)), {}),
        (FRAME.astype(bool).T, {"time": DATES, "transpose": True}),
        (FRAME.astype({"Ada": bool, "Bo": "Int64", "Cy": float}), {"time": DATES}),
        (FRAME.where(FRAME > 0), {"time": np.array(DATES, "M8[D]")}),
        (MATRIX.tolist(), {"time": DATES, "ids": IDS}),
        (scipy.sparse.csr_array(MATRIX), {"time": DATES, "ids": IDS}),
        (xr.DataArray(FRAME), {"time": DATES, "group_attributes": {"place": list("ewe")}}),
    ],
)
def test_from_gbi(matrix, options):
    assert groups_of(asx.from_gbi(matrix, **options)) == STUDY


def test_a_bare_matrix_keeps_its_order_and_has_a_period_for_each_group():
    study = asx.from_gbi(np.eye(11)[:10])
    assert study["individual"].values.tolist() == [str(n) for n in range(1, 12)]
    assert study.sizes["period"] == 10
    assert "'11'" in note(study, "never_seen").message


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        (FRAME, {"time": [1, 2]}, "each of its 3 groups"),
        (FRAME, {"time": "when"}, "no column 'when'"),
        (FRAME * 2, {}, "only 1 and 0"),
        (FRAME * 0, {}, "no animal as present"),
        (FRAME.assign(Cy=[0, 0.5, 1]), {}, "'Cy' there is '0.5' .row 2"),
        (FRAME.set_axis(["a", "b", "a"], axis=1), {}, "more than once: 'a'"),
        (MATRIX, {"ids": ["a"]}, "1 ids for 3 columns"),
        (MATRIX[0], {}, "two dimensions"),
    ],
)
def test_from_gbi_refuses(matrix, options, message):
    with pytest.raises(asx.DataError, match=message):
        asx.from_gbi(matrix, **options)


@pytest.mark.parametrize(
    "text",
    [
        "id,2019-07-14,2019-07-15 / Ada,1,1 / Bo,1,0 / Cy,2,1",
        ",X14.07.2019,X15.07.2019 / Ada,E,F / Bo,E, / Cy,F,F",
        "date,Ada,Bo,Cy / 2019-07-14,1,1,2 / 2019-07-15,3,NA,3",
    ],
)
def test_individual_by_period(read, text):
    assert groups_of(read(text, "individual_by_period")) == STUDY


def test_individual_by_period_with_attributes(read):
    text = "id,sex,day 1,day 5 / Ada,F,1,1 / Bo,M,1,2"
    study = read(text, "individual_by_period", attributes="sex")
    assert groups_of(study) == [(1, ["Ada", "Bo"]), (5, ["Ada"]), (5, ["Bo"])]
    assert study["sex"].values.tolist() == ["F", "M"]


def test_an_animal_paired_with_itself_or_nothing_was_alone(read):
    study = read("day,id1,id2 / 1,Ada,Bo / 2,Ada / 3,Bo,Bo / 3,,Cy / 1,Bo,Ada", "dyads")
    assert study.sizes["individual"] == 3
    assert counts(study, "Ada", "Bo") == (1, 2, 2, 3)
    assert counts(study, "Bo", "Bo")[0] == 0
    assert not sightings_of(study).has_groups
    assert "row 6" in note(study, "repeated_rows").message


def test_focal_pairs():
    table = pd.DataFrame({"focal": ["Ada", "Bo", "Cy"], "partner": ["Bo", "Bo", None], "day": 1})
    rows = asx.to_sightings(asx.from_dyads(table, focal=True))
    assert rows[["individual", "key"]].to_numpy().tolist() == [
        ["Ada", True],
        ["Bo", False],
        ["Bo", True],
        ["Cy", True],
    ]
    assert not sightings_of(asx.from_dyads(table, individual="focal")).focal


@pytest.mark.parametrize(
    ("text", "layout", "message"),
    [
        ("day,id1,id2 / 1,Ada,Bo", "long", "layout='dyads'"),
        ("day,ids / 1,Ada Bo", "long", "layout='groups'"),
        ("Ada,Bo,Cy / 1,0,1 / 0,1,1", "long", "layout='gbi'"),
        ("Ada,Bo,Cy / 1,0,1 / 0,1,1", "dyads", "layout='gbi'"),
        ("Ada,Bo,Cy / 1,0,1 / 0,1,1", "groups", "layout='gbi'"),
        ("id,1,2 / Ada,1,2 / Bo,3,2", "long", "layout='individual_by_period'"),
        ("id,1,2 / Ada,1,2 / Bo,3,2", "gbi", "layout='individual_by_period'"),
        ("time,site,id / 1,f,Ada", "long", "layout='detections'"),
        ("day,group,id / 1,a,Ada / 1,a,Bo", "groups", "layout='long'"),
        ("day,group,id / 1,a,Ada / 2,a,Bo", "gbi", "layout='long'"),
        ("day,group,id / 1,a,Ada / 1,a,Bo", "dyads", "layout='long'"),
        ("day,group,id / 1,a,Ada / 1,a,Bo", "individual_by_period", "layout='long'"),
        ("day,id1,id2 / 1,Ada,Bo", "individual_by_period", "layout='dyads'"),
        ("day,ids / 1,Ada Bo / 2,Ada;Bo", "groups", "id_sep="),
        ("day,ids / 1,Ada+Bo", "groups", "id_sep="),
        ("Ada Bo / Ada / Bo Cy", "groups", "no header"),
        ("1,0,1 / 0,1,1", "gbi", "no header"),
        ("day,Ada,Bo / Total,1,2", "gbi", "no animal as present"),
        ("id,1,2 / Total,1,2", "individual_by_period", "No cell"),
        ("Ada,1,0,0 / Bo,0,1,1", "individual_by_period", "no header"),
        ("Ada,Bo,Cy / 2,0,1 / 3,1,1 / 0,1,0 / 0,0,1 / 4,0,0", "gbi", "'Ada' there is '2'"),
        ("Ada,Bo,Cy,calf / 1,0,1,yes / 0,1,1,no", "gbi", r"group_attributes=\['calf'\]"),
        ("Ada,Day,Cy / 1,0,1 / 0,1,1", "gbi", "time='none'"),
        ("id1,id2,weight / Ada,Bo,0 / Ada,Cy,3", "dyads", "'weight' says '0'"),
    ],
)
def test_a_file_that_does_not_fit_its_layout(read, text, layout, message):
    with pytest.raises(asx.DataError, match=message):
        read(text, layout)


def cube():
    together = np.zeros((3, 3, 3))
    together[0, [0, 1], [1, 0]] = together[2, [0, 2], [2, 0]] = 2
    return together


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 2, 0)])
def test_a_bare_array_with_periods_first_or_last(order):
    seen = [[1, 1, 1], [1, 0, 0], [0, 0, 1]]
    study = asx.from_array(cube().transpose(order), seen, ids=IDS)
    assert groups_of(study) == [(1, ["Ada", "Bo"]), (2, ["Ada"]), (3, ["Ada", "Cy"])]


def test_a_labelled_array_is_aligned_and_its_periods_stay_apart():
    hours = pd.date_range("2019-07-14 08:00", periods=3, freq="2h")
    array = xr.DataArray(cube(), [("period", hours), ("individual", IDS), ("associate", IDS)])
    seen = array.any("associate").isel(individual=[2, 0, 1], period=[1, 2, 0])
    study = asx.from_array(array.isel(associate=[1, 2, 0]), seen)
    assert groups_of(study) == [
        ("2019-07-14 08:00", ["Ada", "Bo"]),
        ("2019-07-14 12:00", ["Ada", "Cy"]),
    ]
    assert np.diff(sightings_of(study).step).tolist() == [2]


def test_an_array_from_r_with_unnamed_dimensions():
    array = xr.DataArray(cube(), [("dim_0", ["1", "2", "9"]), ("dim_1", IDS), ("dim_2", IDS)])
    assert groups_of(asx.from_array(array)) == [(1, ["Ada", "Bo"]), (9, ["Ada", "Cy"])]


@pytest.mark.parametrize(
    ("array", "options", "message"),
    [
        (np.triu(cube()), {}, "not symmetric"),
        (cube() / 4, {}, "association indices"),
        (cube()[0], {}, "three dimensions"),
        (np.ones((2, 3, 4)), {}, "shape"),
        (cube(), {"seen": np.zeros((3, 3))}, "not seen"),
        (cube(), {"ids": ["a", "b", "a"]}, "repeats"),
        (cube(), {"time": [1, 2]}, "each of the 3 periods"),
    ],
)
def test_from_array_refuses(array, options, message):
    with pytest.raises(asx.DataError, match=message):
        asx.from_array(array, **options)
