"""Tables that have a plausible wrong reading: each stops or warns, and the way out works."""

import datetime

import numpy as np
import pandas as pd
import pytest

import assocx as asx
from assocx.study import group_attributes_of, sightings_of
from tests.readers.helpers import groups_of, members_of, note

pytestmark = pytest.mark.filterwarnings("error::assocx.DataWarning")


def two_occasions(header, first, second):
    return f"{header},group,id / {first},1,A / {first},1,B / {second},1,C"


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("survey_date,day", "2021-04-03,3", "2021-05-03,3"),
        ("Datum,time", "13.04.2021,830", "13.05.2021,830"),
        ("Datum,time", "20210413,0830", "20210513,0830"),
        ("survey_date,day,time", "2021-04-03,3,08:30", "2021-05-03,3,08:30"),
        ("when,day", "2021-04-03,3", "2021-05-03,3"),
        ("year", "2020", "2021"),
        ("Field year", "2020", "2021"),
        ("survey", "s1", "s2"),
        ("survey,date", "1,2021-04-03", "2,2021-04-03"),
        ("year,week", "2020,3", "2021,3"),
    ],
)
def test_groups_of_different_dates_are_not_merged(read, write, header, first, second):
    text, column = two_occasions(header, first, second), header.split(",")[0]
    with pytest.raises(asx.DataError, match=f"'{column}'.*time="):
        read(text)
    assert "group_on_two_dates" in [e.kind for e in asx.check_sightings(write(text)).errors]
    assert members_of(read(text, group=[column, "group"])) == [["A", "B"], ["C"]]


@pytest.mark.parametrize("options", [{"time": "none"}, {"time": "day"}, {"group": "group"}])
def test_a_named_time_or_group_only_warns(read, options):
    text = two_occasions("survey_date,day", "2021-04-03,3", "2021-05-03,3")
    with pytest.warns(asx.DataWarning):
        study = read(text, **options)
    assert "rows 2, 4" in note(study, "group_on_two_dates").message
    assert members_of(read(text, time="survey_date")) == [["A", "B"], ["C"]]


@pytest.mark.parametrize("zone", [None, "Pacific/Auckland"])
def test_unused_dates_in_a_data_frame(zone):
    when = pd.to_datetime(["2021-04-03 08:00", "2021-04-03 15:00", "2021-05-03 08:00"])
    table = pd.DataFrame({"when": when.tz_localize(zone), "group": 1, "id": list("ABC")})
    assert members_of(asx.from_sightings(table[:2], time="none")) == [["A", "B"]]
    with pytest.warns(asx.DataWarning, match="differ in 'when'"):
        asx.from_sightings(table, time="none")


def test_days_of_the_month_are_not_taken_where_rows_are_groups(read):
    with pytest.raises(asx.DataError, match="time='survey_date'"):
        read("survey_date,day,ids / 2021-04-28,28,A B / 2021-05-03,3,A C", "groups")


@pytest.mark.parametrize(
    "text",
    [
        "day,group,id,birthdate / 1,1,A,2010-01-01 / 1,1,B,2012-01-01",
        "day,group,id,date_tagged / 1,1,A,2010-01-01 / 1,1,B,2012-01-01",
        "day,group,id,since / 1,1,A,2010-01-01 / 1,1,B,2012-01-01 / 2,1,A,2010-01-01",
        "date,group,id,year / 2021-04-03,1,A, / 2021-04-03,1,B,2021",
        "date,group,id,photo / 2021-04-03,1,A,2021-04-03 08:00 / 2021-04-03,1,B,2021-04-03 08:05",
        "datetime,year,group,id / 2020-12-31 23:50,2020,1,A / 2021-01-01 00:10,2021,1,B",
    ],
)
def test_harmless_dates_pass(read, text):
    assert ["A", "B"] in members_of(read(text))


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("day,focal,associates / 1,A,B C / 2,A,B", "groups"),
        ("day,Focal ID,group,id / 1,A,g,B / 1,A,g,C / 2,A,g,B", "long"),
        ("day,focal,B,C / 1,A,1,1 / 2,A,1,0", "gbi"),
    ],
)
def test_the_focal_animal_is_not_lost(read, text, layout):
    column = text.split(",")[1]
    with pytest.raises(asx.DataError, match=f"'A'.*key='{column}'"):
        read(text, layout)
    assert members_of(read(text, layout, key=column)) == [["A", "B"], ["A", "B", "C"]]
    assert members_of(read(text, layout, key="none")) == [["B"], ["B", "C"]]


@pytest.mark.parametrize(
    ("text", "layout", "option", "focal", "plain"),
    [
        ("group,id,focal / 1,A,yes / 1,B,no", "long", "key=", {"key": "focal"}, {"key": "none"}),
        ("focal,ids / A,A B / B,B C", "groups", "key=", {"key": "focal"}, {"key": "none"}),
        ("focal,partner / A,B", "dyads", "focal=True", {"focal": True}, {"individual": "focal"}),
    ],
)
def test_a_focal_header_warns(read, text, layout, option, focal, plain):
    with pytest.warns(asx.DataWarning, match=option):
        assert not sightings_of(read(text, layout)).focal
    assert sightings_of(read(text, layout, **focal)).focal
    assert not sightings_of(read(text, layout, **plain)).focal


@pytest.mark.parametrize("word", ["none", "Alone", "unknown"])
def test_placeholder_partners(read, word):
    text = f"day,id1,id2 / 1,A,{word} / 1,B,{word}"
    with pytest.warns(asx.DataWarning, match=f"missing=.*{word}"):
        read(text, "dyads")
    assert members_of(read(text, "dyads", missing=word)) == [["A"], ["B"]]


@pytest.mark.parametrize("word", ["?", "-", "unknown", "alone", "None"])
def test_placeholder_groups(read, word):
    text = f"day,group,id / 1,{word},A / 1,{word},B / 1,g,C"
    with pytest.raises(asx.DataError, match=r"rows 2, 3 .*missing=.*distinct label"):
        read(text)
    with pytest.warns(asx.DataWarning, match="2 rows without a group"):
        assert members_of(read(text, missing=word)) == [["C"]]
    joins_nobody = f"day,group,id / 1,{word},A / 1,{word},A / 2,{word},B"
    assert members_of(read(joins_nobody)) == [["A"], ["B"]]


def test_placeholder_cells_by_period(read):
    text = "id,1,2 / A,?,4 / B,?,4"
    with pytest.raises(asx.DataError, match="missing="):
        read(text, "individual_by_period")
    assert groups_of(read(text, "individual_by_period", missing="?")) == [(2, ["A", "B"])]


@pytest.mark.parametrize(
    ("dates", "pattern", "second"),
    [
        (["30.04", "01.05", "15.06"], "%d.%m", "1900-05-01"),
        (["04.30", "05.01"], "%m.%d", "1900-05-01"),
        (["202012", "202101"], "%Y%m", "2021-01-01"),
        (["201011", "201012"], "%Y%m", "2010-12-01"),
        (["2020.12", "2021.01"], "%Y.%m", "2021-01-01"),
        (["2020366", "2021001"], "%Y%j", "2021-01-01"),
    ],
)
def test_short_dates_ask(read, dates, pattern, second):
    text = "date,ids / " + " / ".join(f"{date},A B" for date in dates)
    with pytest.raises(asx.DataError, match=f"date_format='{pattern}'.*date_format='number'"):
        read(text, "groups")
    assert groups_of(read(text, "groups", date_format=pattern))[1][0] == second
    plain = groups_of(read(text, "groups", date_format="number"))
    assert [time for time, _ in plain] == sorted(map(float, dates))


def test_no_pattern_is_offered_where_october_has_lost_its_zero():
    table = pd.DataFrame({"date": [30.09, 1.10], "group": 1, "id": ["A", "B"]})
    with pytest.raises(asx.DataError, match="in full, or give date_format='number'"):
        asx.from_sightings(table)


@pytest.mark.parametrize("text", ["date,ids / 1,A / 430,B", "day,ids / 1.5,A / 2.25,B"])
def test_day_numbers_stay_numbers(read, text):
    assert "plain numbers" in read(text, "groups").attrs["understood"]


@pytest.mark.parametrize("source", ["columns", "file", "workbook", "frame"])
def test_doubtful_attributes(read, write, workbook, source):
    rows = [["id", "age", "sex"], ["A", 3, "F"], ["B", "?", "f"], ["C", 5, "M"], ["D", 7, "?"]]
    lines = [",".join(map(str, row)) for row in rows]
    text = f"group,{lines[0]} / " + " / ".join(f"1,{line}" for line in lines[1:])
    attributes = {
        "columns": ["age", "sex"],
        "file": write(" / ".join(lines), "animals.csv"),
        "workbook": workbook(animals=rows),
        "frame": pd.DataFrame(rows[1:], columns=rows[0]),
    }[source]
    with pytest.warns(asx.DataWarning) as caught:
        study = read(text, attributes=attributes)
    age, sex, case = (str(warning.message) for warning in caught)
    assert f"row {2 if source == 'frame' else 3} " in age
    assert "not numbers" in age
    assert "missing=['NA', '?']" in sex
    assert "'f' (row" in case
    assert study["sex"].values.tolist() == ["F", "f", "M", "?"]
    with pytest.warns(asx.DataWarning, match="values of 'sex' differ only in case"):
        study = read(text, attributes=attributes, missing=["NA", "?"])
    assert study["age"].fillna(-1).values.tolist() == [3, -1, 5, 7]
    assert "?" not in study["sex"].values.tolist()


def test_missing_applies_to_numbers_in_a_data_frame():
    table = pd.DataFrame({"day": [1, 2], "id1": "A", "id2": "B", "depth": [4, -999]})
    ages = pd.DataFrame({"id": ["A", "B"], "age": [-999, 2]})
    study = asx.from_dyads(table, attributes=ages, missing=-999)
    assert study["age"].isnull().values.tolist() == [True, False]
    assert group_attributes_of(study)["depth"].isna().tolist() == [False, True]


@pytest.mark.parametrize("origin", ["12:00", "2021-04-01 12:00"])
@pytest.mark.parametrize("clock", ["", " 22:00"])
def test_an_origin_at_noon_needs_times_of_day(read, origin, clock):
    with pytest.raises(asx.DataError, match=r"origin=.*only a date in row.* 3 "):
        read(f"date,group,id / 2021-04-03{clock},1,A / 2021-04-05,1,B", origin=origin)


def test_an_array_of_dates_refuses_an_origin_at_noon():
    with pytest.raises(asx.DataError, match="only a date"):
        asx.from_array(np.ones((1, 2, 2)), ids=["A", "B"], time=["2021-04-03"], origin="12:00")


@pytest.mark.parametrize("origin", ["00:00", "2021-04-01"])
def test_an_origin_at_midnight_needs_none(read, origin):
    assert groups_of(read("date,group,id / 2021-04-03,1,A", origin=origin))[0][0] == "2021-04-03"


def test_five_digit_day_numbers_are_not_packed_dates():
    table = {"day": [11323, 11324, 11423], "group": 1, "id": "Ada"}
    assert asx.from_sightings(table).period.values.tolist() == [11323, 11324, 11423]


def test_seasons_are_not_taken_for_months(read):
    text = "date,ids / 2009-10,A B / 2010-11,A B / 2011-12,A C"
    with pytest.raises(asx.DataError, match=r"seasons.*date_format='%Y-%m'"):
        read(text, layout="groups")
    assert read(text, layout="groups", date_format="%Y-%m").sizes["period"] == 3
    assert read("date,ids / 2009-10,A B / 2009-11,A B", layout="groups").sizes["period"] == 2


def test_durations_and_date_objects_are_not_taken_for_classes():
    table = pd.DataFrame({"day": 1, "group": 1, "id": ["A", "B"]})
    born, age = [datetime.date(2020, 3, 1), None], pd.to_timedelta(["36h", None])
    about = pd.DataFrame({"id": ["A", "B"], "born": born, "age": age})
    study = asx.from_sightings(table, attributes=about)
    np.testing.assert_array_equal(study["age"], [1.5, np.nan])
    np.testing.assert_array_equal(study["born"], np.array(["2020-03-01", "NaT"], "M8[us]"))


@pytest.mark.parametrize("header", ["rain,A1,A2,A3,A4", "A1,A2,A3,A4,rain", "11,12,13,14,rain"])
def test_a_word_beside_a_matrix_of_tags_is_doubted(read, header):
    text = f"day,{header} / 1,1,0,1,1,0 / 2,0,1,1,0,1"
    with pytest.warns(asx.DataWarning, match=r"group_attributes=\['rain'\]"):
        read(text, "gbi")
    study = read(text, "gbi", group_attributes="rain")
    assert study.individual.values.tolist() == [h for h in header.split(",") if h != "rain"]


@pytest.mark.parametrize("header", ["A1,A2,Bo,A3,A4", "Ada,Bo,Cy,Di,Ed2", "Ada,Bo,Cy,Di,Ed"])
def test_names_among_tags_are_not_doubted(read, header):
    assert read(f"day,{header} / 1,1,0,1,1,0 / 2,0,1,1,0,1", "gbi").sizes["individual"] == 5
