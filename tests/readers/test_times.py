import datetime
import warnings

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assocx as asx
from assocx.study import group_attributes_of
from tests.readers.helpers import members_of

pytestmark = pytest.mark.filterwarnings("error")
DAYS = [pd.Timestamp("2019-07-03"), pd.Timestamp("2019-07-24")]
MOMENTS = [pd.Timestamp("2019-07-03 08:05"), pd.Timestamp("2019-07-24 20:30")]


def times_of(options=None, **columns):
    table = pd.DataFrame(columns)
    table["group"], table["id"] = range(len(table)), "Ada"
    return group_attributes_of(asx.from_sightings(table, **options or {}))["time"].tolist()


@pytest.mark.parametrize(
    "dates",
    [
        ["2019-07-03", "2019-07-24"],
        ["2019/7/3", " 2019.07.24 "],
        ["03/07/2019", "24/07/2019"],
        ["7/3/2019", "7/24/2019"],
        ["3.7.2019", "24. 7. 2019"],
        ["3-Jul-19", "24JUL2019"],
        ["July 3rd, 2019", "Wed, 24 July 2019"],
        ["7/3/19", "7/24/19"],
        ["20190703", "20190724"],
        [20190703, 20190724],
        [3072019, 24072019],
        [43649, 43670],
        ["2019-07-03 00:00:00", "2019-07-24T00:00"],
        [datetime.date(2019, 7, 3), datetime.date(2019, 7, 24)],
        pd.Categorical(DAYS),
        pd.PeriodIndex(DAYS, freq="D"),
    ],
)
def test_dates_as_typed(dates):
    assert times_of(date=dates) == DAYS


@pytest.mark.parametrize(
    "columns",
    [
        {"time": ["2019-07-03 08:05", "2019-07-24T20:30:00"]},
        {"time": ["7/3/2019 8:05 AM", "7/24/2019 8:30 p.m."]},
        {"time": ["3 Jul 2019, 8h05", "24 Jul 2019, 20h30"]},
        {"time": ["2019-07-03T08:05:00+12:00", "2019-07-24T20:30:00+13:00"]},
        {"time": ["03/07/2019 08:05 UTC", "24/07/2019 20:30Z"]},
        {"time": ["20190703T0805", "20190724T203000"]},
        {"date": [43649 + 485 / 1440, 43670 + 1230 / 1440]},
        {"Time": ["8:05", "20:30"], "DATE": ["03.07.2019", "24.07.2019"]},
        {"date": DAYS, "time": ["0805", "2030"]},
        {"date": DAYS, "time": [485 / 1440, 1230 / 1440]},
        {"date": DAYS, "time": [datetime.time(8, 5), datetime.time(20, 30)]},
        {"date": DAYS, "time": pd.to_timedelta([485, 1230], "min")},
        {"date": DAYS, "time": ["1899-12-31 08:05:00", "1899-12-31 20:30:00"]},
        {"day": [3, 24], "month": ["July", "7"], "year": 2019, "time": ["8:05", "20:30"]},
        {"year": 2019, "month": 7, "day": [3, 24], "hour": [8, 20], "minute": [5, 30]},
        {"year": 2019, "doy": [184, 205], "time": ["8:05", "20:30"]},
    ],
)
def test_times_of_day_as_typed(columns):
    assert times_of(**columns) == MOMENTS


@pytest.mark.parametrize(
    ("options", "columns", "expected"),
    [
        ({"date_order": "dmy"}, {"date": ["03/07/19", "24/07/19"]}, DAYS),
        ({"date_order": "ymd"}, {"date": [190703, 190724]}, DAYS),
        ({"date_format": "%j-%Y"}, {"date": ["184-2019", "205-2019"]}, DAYS),
        ({"date_format": "number"}, {"date": [43649, 43670]}, [43649, 43670]),
        ({"period": 7}, {"date": [43649, 43670]}, [43649, 43670]),
        ({"date_format": "unix"}, {"time": [t.timestamp() for t in MOMENTS]}, MOMENTS),
        ({"time": ["a", "b", "c"]}, {"a": 2019, "b": 7, "c": [3, 24]}, DAYS),
        ({"time": ["date", "at"]}, {"date": DAYS, "at": [805, 2030]}, MOMENTS),
        ({}, {"day": ["1", "12"]}, [1, 12]),
        ({}, {"day": ["1,5", "12,25"]}, [1.5, 12.25]),
        ({}, {"day": [1, 12], "time": ["6:00", "18:00"]}, [1.25, 12.75]),
        (
            {},
            {"date": ["01/01/2019", "02/02/2019"]},
            list(pd.to_datetime(["2019-01-01", "2019-02-02"])),
        ),
    ],
)
def test_options_settle_the_reading(options, columns, expected):
    assert times_of(options, **columns) == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"date": ["06/07/2019", "08/07/2019"]},
            "read both ways.*date_order='dmy'.*date_order='mdy'",
        ),
        ({"date": ["03/07/19", "24/07/19"]}, "date_order='ymd'"),
        ({"date": [190703, 190724]}, "read both ways"),
        ({"date": ["24/07/2019", "25/07/2019", "07/26/2019"]}, "'07/26/2019'.*day first.*row 3"),
        ({"date": ["2019-03-07", "24/07/2019"]}, "mixes dates"),
        ({"date": ["2019-02-30", "2019-03-01"]}, "'2019-02-30'.*row 1"),
        ({"date": ["soon", "later"]}, "'soon'"),
        ({"date": [20190703, 20190704, 20190732]}, "'20190732'"),
        ({"day": ["1", "2", "three"]}, "'three'"),
        ({"day": [1, float("inf")]}, "'inf'"),
        ({"day": ["1,250", "2,500"]}, "decimal="),
        ({"time": [43649.25, 43670.5]}, "date_format='excel'"),
        ({"time": ["08:05", "20:30"]}, "without dates"),
        ({"time": ["2019-07-03 25:00"]}, "time of day"),
        ({"time": ["2019-07-03 08:00Z", "2019-07-03 09:00"]}, "some times have a zone"),
        ({"date": DAYS, "time": [805, 2030]}, r"time=\['date', 'time'\]"),
        ({"date": MOMENTS, "time": ["9:00", "10:00"]}, "Say which"),
        ({"year": [2018, 2019], "day": [300, 4]}, "right through the study"),
        ({"year": 2019, "month": 2, "day": [28, 29]}, "'2019 2 29'"),
    ],
)
def test_unclear_times_are_asked_about(columns, message):
    with pytest.raises(asx.DataError, match=message):
        times_of(**columns)


@given(
    st.lists(
        st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)), min_size=1, max_size=4
    ),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d", "%d %b %y"]),
)
def test_dates_are_read_rightly_or_not_at_all(dates, pattern):
    warnings.simplefilter("ignore", asx.DataWarning)
    typed = [date.strftime(pattern) for date in dates]
    try:
        found = times_of(date=typed)
    except asx.DataError:
        order = "".join(letter for letter in pattern.lower().replace("b", "m") if letter in "dmy")
        found = times_of({"date_order": order}, date=typed)
    assert found == sorted(map(pd.Timestamp, dates))


def test_zoned_times_keep_their_local_date():
    local = pd.to_datetime(["2019-07-03 08:00", "2019-07-03 15:00"]).tz_localize("Pacific/Auckland")
    table = pd.DataFrame({"time": local, "group": [1, 2], "id": "Ada"})
    assert asx.from_sightings(table).sizes["period"] == 1
    table["time"] = local.tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ")
    assert asx.from_sightings(table).sizes["period"] == 2
    assert asx.from_sightings(table, timezone="Pacific/Auckland").sizes["period"] == 1


def test_a_gap_is_the_time_that_passed_when_clocks_change(read):
    text = "time,group,id / 2019-03-31 01:50{},a,Ada / 2019-03-31 03:10{},a,Bo"
    assert members_of(read(text.format("+01:00", "+02:00"))) == [["Ada", "Bo"]]
    assert members_of(read(text.format("", ""), timezone="Europe/Oslo")) == [["Ada", "Bo"]]
    with pytest.raises(asx.DataError, match="came twice or not at all"):
        read("time,group,id / 2019-10-27 02:30,a,Ada", timezone="Europe/Oslo")
    with pytest.raises(asx.DataError, match="timezone must be"):
        read(text.format("", ""), timezone="Europe/Nowhere")


@pytest.mark.parametrize(
    ("dates", "message"),
    [
        (["2019-07-01", "2019-07-02", "2091-07-02", "2019-07-05"], "far from the rest.*row 3 "),
        (["2019-07-01", "2019-07-01", "1919-07-01"], "far from the rest.*row 3 "),
        ([1, 2, 3, 4, 5000], "far from the rest.*row 5 "),
        (["2019-07-01", "NA", "2019-07-02"], "1 row without a date was left out .row 2 "),
        (["2019-07-01 10:00", "2019-07-02"], "placed at midnight .row 2 "),
        ([1562140800, 1562140900], "date_format='unix'"),
    ],
)
def test_doubtful_times_are_warned_of(dates, message):
    with pytest.warns(asx.DataWarning, match=message):
        times_of(time=dates)


def test_yearly_field_seasons_are_not_far_dates():
    dates = [f"{year}-07-0{day}" for year in (2015, 2016, 2019) for day in (1, 2, 3)]
    assert len(times_of(date=dates)) == 9
