import numpy as np
import pandas as pd
import pytest

import assocx as asx
from assocx.study import attributes_of, group_attributes_of, notes_of, sightings_of
from tests.readers.helpers import counts, groups_of, members_of, note, ratio

pytestmark = pytest.mark.filterwarnings("error")


def test_repeated_rows_count_once(read):
    text = "day,group,id / 1,a,Ada / 1,a,Bo / 1,b,Ada / 1,a, Ada / 2,c,Ada"
    study = read(text)
    assert counts(study, "Ada", "Bo") == (1, 2, 1, 2)
    assert note(study, "repeated_rows").n == 1
    assert "row 5 of in.csv" in note(study, "repeated_rows").message
    assert ratio(read(text, period="group")) == 1 / 3


def test_a_label_is_one_group_on_each_date_whatever_the_period(read):
    study = read("date,roost,bird / 2019-07-01,1,Ada / 2019-07-02,1,Bo", period="1W")
    assert study.sizes["period"] == 1
    assert members_of(study) == [["Ada"], ["Bo"]]


def test_labels_are_text(read):
    assert members_of(read("session,id / 12.1,Ada / 12.10,Bo")) == [["Ada"], ["Bo"]]


def test_an_encounter_stays_whole_over_midnight(read):
    study = read(
        "time,group,id / 2019-07-02 00:20,a,Bo / 2019-07-01 23:30,a,Ada / "
        "2019-07-02 01:10,a,Cy / 2019-07-02 10:00,b,Ada / 2019-07-03 23:30,a,Bo"
    )
    assert groups_of(study) == [
        ("2019-07-01 23:30", ["Ada", "Bo", "Cy"]),
        ("2019-07-02 10:00", ["Ada"]),
        ("2019-07-03 23:30", ["Bo"]),
    ]
    assert "Midnight is crossed at row 2" in note(study, "encounters").message


@pytest.mark.parametrize(("header", "mark"), [("time", " "), ("date,time", ",")])
def test_a_long_gap_is_an_error_whose_two_ways_out_work(read, header, mark):
    text = f"{header},group,id / 2019-07-01{mark}08:00,a,Ada / 2019-07-01{mark}10:30,a,Bo"
    with pytest.raises(asx.DataError, match=r"rows 2, 3 .*group=\['group', 'time'\].*max_gap='3h'"):
        read(text)
    assert members_of(read(text, group=["group", "time"])) == [["Ada"], ["Bo"]]
    assert members_of(read(text, max_gap="3h")) == [["Ada", "Bo"]]


def test_max_gap_with_numeric_times(read):
    text = "time,group,id / 100,a,Ada / 105,a,Bo / 400,a,Cy"
    assert len(members_of(read(text))) == 3
    assert members_of(read(text, max_gap=5)) == [["Ada", "Bo"], ["Cy"]]


def test_origin_joins_a_night(read):
    text = "time,group,id / 2019-07-01 21:00,a,Ada / 2019-07-01 21:00,a,Bo / 2019-07-02 04:00,b,Ada"
    assert ratio(read(text)) == 1 / 2
    assert ratio(read(text, origin="12:00")) == 1


def test_periods_run_on_over_new_year(read):
    study = read(
        "date,group,id / 2018-12-29,a,Ada / 2018-12-29,a,Bo / 2019-01-03,b,Ada / "
        "2019-01-08,c,Ada / 2019-01-08,c,Bo",
        period="10D",
        origin="2018-12-27",
    )
    assert np.diff(sightings_of(study).step).tolist() == [1]
    assert ratio(study) == 1


def test_unidentified_animals_link_nobody(read):
    with pytest.warns(asx.DataWarning, match=r"2 rows without an id were left out \(rows 3, 5 "):
        study = read("day,group,id / 1,a,Ada / 1,a,NA / 2,b,Nan / 2,b, ")
    assert members_of(study) == [["Ada"], ["Nan"]]
    assert study.attrs["rows_read"] == 4


def test_missing_replaces_the_mark(read):
    text = "day,group,id / 1,a,NA / 1,a,? / 1,a,Bo"
    with pytest.warns(asx.DataWarning, match="1 row without an id"):
        assert members_of(read(text, missing="?")) == [["Bo", "NA"]]
    with pytest.warns(asx.DataWarning) as caught:
        read(text)
    assert "missing=['NA', '?']" in str(caught[1].message)
    assert caught[0].filename.endswith("conftest.py")


def test_ids_stay_as_typed(read):
    with pytest.warns(asx.DataWarning) as caught:
        study = read(
            "group,id / a,007 / a,7 / a,12E3 / a,12000 / b,9.85E+14 / b,3-Mar / b,ada / b,Ada"
        )
    assert set(study["individual"].values) == {
        *("007", "7", "12E3", "12000", "9.85E+14", "3-Mar", "ada", "Ada")
    }
    damaged, alike = (str(warning.message) for warning in caught)
    assert "'9.85E+14' (row 6 of in.csv)" in damaged
    assert "3-Mar" in damaged
    assert "12E3" not in damaged
    assert "'Ada' (row 9 of in.csv) and 'ada' (row 8 of in.csv)" in alike


def test_an_accent_is_the_same_however_it_is_stored(read):
    assert read("group,id / a,Zo\u00eb / b,Zoe\u0308").sizes["individual"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("day,group,id / 1,g1,Ada / 1,G1,Bo", "'g1', 'G1'"),
        ("day,site,group,id / 1,north,1,Ada / 1,south,1,Bo", r"group=\['site', 'group'\]"),
        ("day,group,id / 1,a,Ada / 1,a,Bo / 1,,Cy", "1 row without a group"),
        ("group,id / " + " / ".join(f"{n},Ada" for n in range(10)), "a group of its own"),
        ("group,id / " + " / ".join(f"a,{n}" for n in range(50)), "occurs only once"),
    ],
)
def test_doubtful_groups_are_warned_of(read, text, message):
    with pytest.warns(asx.DataWarning, match=message):
        read(text)


def test_cells_left_empty_below_a_value_are_asked_about(read):
    text = "date,group,id / 2019-07-01,a,Ada / ,,Bo / ,b,Cy / 2019-07-02,a,Ada / ,,Cy"
    with pytest.raises(asx.DataError, match="fill_down=True"):
        read(text)
    assert groups_of(read(text, fill_down=True)) == [
        ("2019-07-01", ["Ada", "Bo"]),
        ("2019-07-01", ["Cy"]),
        ("2019-07-02", ["Ada", "Cy"]),
    ]
    with pytest.warns(asx.DataWarning):
        assert members_of(read(text, fill_down=False)) == [["Ada"], ["Ada"]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,name,group / 1,Ada,a", {}, "'id', 'name'. Say which, as in individual='id'"),
        ("id,group / Ada,a", {"time": "when"}, "no column 'when'"),
        ("animal,group / Ada,a", {"individual": "anmal"}, "Did you mean 'animal'"),
        ("id,id,group / Ada,Bo,a", {"individual": "id"}, "2 columns named 'id'"),
        ("id,group,Päivä / Ada,a,2019-07-01", {}, "Give time='Päivä'"),
        ("id,group,present / Ada,a,1 / Bo,a,0", {}, "'present' says '0' .row 3"),
        ("id,group / NA,a", {}, "No row of .* has an id"),
        ("id,group / Ada,a", {"window": "5min"}, "only to layout='detections'"),
        ("id,group / Ada,a", {"layout": "gbl"}, "Did you mean 'gbi'"),
        ("id,group / Ada,a", {"fill_down": "yes"}, "True or False"),
        ("id,group / Ada,a", {"period": "1D"}, "need times"),
        ("id,group,time / Ada,a,2019-07-01 08:00", {"max_gap": 5}, "with a unit"),
        ("date,group,id / 2019-07-01,a,Ada Bo / 2019-07-01,b,Bo", {}, "layout='groups'"),
    ],
)
def test_errors_name_the_cause(read, text, options, message):
    with pytest.raises(asx.DataError, match=message):
        read(text, **options)


def test_a_column_can_be_declared_absent(read):
    with pytest.warns(asx.DataWarning, match="differ in 'date'"):
        study = read("date,group,id / 2019-07-01,a,Ada / 2019-07-02,a,Bo", time="none")
    assert groups_of(study) == [(None, ["Ada", "Bo"])]
    assert "Not used: 'date'" in study.attrs["understood"]


@pytest.mark.parametrize(
    "text",
    [
        "group,id,focal / a,Ada,yes / a,Bo,no / b,Bo,TRUE / b,Cy,",
        "group,id,focal / a,Ada,Ada / a,Bo,Ada / b,Bo,Bo / b,Cy,Bo",
        "group,id,focal / a,Bo,Ada / b,Cy,Bo",
    ],
)
def test_key_individuals(read, text):
    table = asx.to_sightings(read(text, key="focal"))
    assert sorted(zip(table["group"], table["individual"], table["key"], strict=True)) == [
        (1, "Ada", True),
        (1, "Bo", False),
        (2, "Bo", True),
        (2, "Cy", False),
    ]


def test_a_focal_animal_without_associates_was_alone(read):
    study = read("group,focal,id / a,Ada,Bo / b,Ada, / c,Cy,Bo", key="focal")
    assert members_of(study) == [["Ada"], ["Ada", "Bo"], ["Bo", "Cy"]]


def test_a_key_column_of_anything_else_is_refused(read):
    with pytest.raises(asx.DataError, match="not 'maybe' .row 3"):
        read("group,id,focal / a,Ada,yes / a,Bo,maybe", key="focal")


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ([11.0, 12.0], ["11", "12"]),
        (pd.array([11, 12], "Int64"), ["11", "12"]),
        (pd.Categorical(["b", "a"], ["z", "b", "a"]), ["a", "b"]),
        ([985121012345678.0, 985121012345679.0], ["985121012345678", "985121012345679"]),
        (np.array([11, " x "], object), ["11", "x"]),
        (pd.array(["b", "a"], "string[python]"), ["a", "b"]),
    ],
)
def test_ids_of_any_type_become_text(ids, expected):
    table = pd.DataFrame({"id": ids, "group": 1.5, "day": 3})
    before = table.copy()
    assert asx.from_sightings(table)["individual"].values.tolist() == expected
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    "ids", [[1, None], pd.array([1, None], "Int64"), ["1", None], ["1", np.nan]]
)
def test_missing_ids_of_any_type(ids):
    with pytest.warns(asx.DataWarning, match="row 2 of the table"):
        assert members_of(asx.from_sightings(pd.DataFrame({"id": ids, "group": "a"}))) == [["1"]]


def test_attributes_from_columns(read):
    study = read(
        "group,id,sex,mass,place / a,Bo,M,5,north / a,Ada,F,,north / b,Bo,,5.0,south",
        attributes=["sex", "mass"],
        group_attributes="place",
    )
    assert attributes_of(study)["sex"].to_dict() == {"Ada": "F", "Bo": "M"}
    np.testing.assert_array_equal(study["mass"], [np.nan, 5])
    assert group_attributes_of(study)["place"].tolist() == ["north", "south"]
    assert members_of(asx.subset_study(study, place="south")) == [["Bo"]]


def test_conflicting_attributes_are_named_with_their_rows(read):
    with pytest.raises(asx.DataError) as caught:
        read("group,id,sex / a,Ada,F / a,Bo,M / b,Bo, / b,Ada,M", attributes="sex")
    assert "'Ada' is 'F' (row 2 of in.csv) but 'M' (row 5 of in.csv)" in str(caught.value)
    assert "Bo" not in str(caught.value)
    with pytest.raises(asx.DataError, match=r"'a' is 'rest' .*group=\['group', 'act'\]"):
        read("group,id,act / a,Ada,rest / a,Bo,feed", group_attributes="act")


def test_attributes_from_a_file_are_joined_by_id(read, write):
    other = write(
        "mother;Tag;born;mass;code / Ada;Bo;13.05.2010;4,5;01 / ;Ada;02.05.2001;n/a;02 / ;Zed;;;",
        "animals.csv",
    )
    with pytest.warns(asx.DataWarning, match="no row in .* for 1 animal: 'Cy'"):
        study = read("group,id / a,Ada / a,Bo / a,Cy", attributes=str(other))
    assert attributes_of(study).loc["Bo"].tolist() == ["Ada", pd.Timestamp("2010-05-13"), 4.5, "01"]
    assert "'Zed'" in note(study, "attributes_unused").message


@pytest.mark.parametrize(
    "attributes",
    [
        pd.DataFrame({"id": [12.0, 11.0], "sex": ["M", "F"]}, index=[11, 12]),
        pd.DataFrame({"sex": ["M", "F"]}, index=["12", "11"]),
        pd.DataFrame({"sex": ["M", "F"]}, index=[12, 11]),
        pd.DataFrame({"who": ["12", "11"], "sex": ["M", "F"]}),
        pd.Series({"12": "M", "11": "F"}, name="sex"),
        {"sex": {"12": "M", "11": "F"}},
    ],
)
def test_attributes_from_a_table(attributes):
    study = asx.from_sightings({"id": [11, 12], "group": 1}, attributes=attributes)
    assert attributes_of(study).to_dict() == {"sex": {"11": "F", "12": "M"}}
    assert notes_of(study) == ()


def test_attributes_are_never_joined_by_position():
    with pytest.raises(asx.DataError, match="joined by id"):
        asx.from_sightings({"id": [0, 1], "group": 1}, attributes=pd.DataFrame({"sex": ["F", "M"]}))


def test_too_many_ids_are_refused_with_the_likely_cause(monkeypatch):
    monkeypatch.setattr("assocx.readers.ids.MAX_ANIMALS", 5)
    with pytest.raises(asx.DataError, match="6 different ids.*wrong column"):
        asx.from_sightings({"id": range(6), "group": 1})


@pytest.mark.parametrize("table", [None, "in.csv", np.ones((2, 2)), pd.DataFrame({"id": []})])
def test_what_is_no_table(table):
    with pytest.raises(asx.DataError, match="DataFrame|no rows"):
        asx.from_sightings(table)
