"""Each published data set loads with one call, and has its known counts."""

import numpy as np
import pandas as pd
import pytest

import assocx as asx
from tests.readers.helpers import counts, members_of, note, ratio


def size(study):
    described = asx.describe_study(study)
    return described.n_individuals, described.n_groups, described.n_periods, described.n_sightings


def test_hyenas(shared):
    folder = shared / "data/hyenas"
    with pytest.warns(asx.DataWarning, match="1 row without a date was left out"):
        study = asx.read_sightings(folder / "sightings.csv", attributes=folder / "individuals.csv")
    assert size(study) == (800, 96_431, 9_316, 283_075)
    together, _, _, either = counts(study, "adon", "mrph")
    assert (together, either) == (698, 4_092)
    animals = pd.read_csv(folder / "individuals.csv", dtype=str, index_col="id")
    assert study["sex"].sel(individual="adon") == animals.loc["adon", "sex"]
    assert study["birthdate"].dtype.kind == "M"


def test_roosting_birds(shared):
    assert size(asx.read_sightings(shared / "data/roosting-birds/sightings.csv"))[:3] == (
        20,
        60,
        12,
    )


def test_bottlenose_whales(shared):
    path = shared / "data/bottlenose-whales/whale_by_day.csv"
    assert size(asx.read_sightings(path, "individual_by_period")) == (538, 559, 194, 1_634)


@pytest.mark.parametrize(
    ("name", "shape"),
    [("socprog-example", (70, 20)), ("hectors-dolphins", (40, 18)), ("blacktip-sharks", (179, 83))],
)
def test_matrices(shared, name, shape):
    path = shared / "data" / name / "group_by_individual.csv"
    matrix = asx.to_gbi(asx.read_sightings(path, "gbi"))
    assert matrix.shape == shape
    assert matrix.to_dict("list") == pd.read_csv(path).to_dict("list")


def test_shark_attributes_and_relatedness(shared):
    folder = shared / "data/blacktip-sharks"
    study = asx.read_sightings(
        folder / "group_by_individual.csv", "gbi", attributes=folder / "individuals.csv"
    )
    assert study["is_female"].sel(individual=["RF7", "She5"]).values.tolist() == [1, 0]
    related = asx.read_matrix(folder / "relatedness.csv")
    np.testing.assert_allclose(related, pd.read_csv(folder / "relatedness.csv", index_col=0))


@pytest.mark.filterwarnings("ignore:These hold more than 1 and 0")
@pytest.mark.parametrize("options", [{}, {"time": "seconds", "period": "group"}])
def test_wytham_flocks(shared, options):
    study = asx.read_sightings(
        shared / "data/wytham-birds/group_by_individual.csv", "gbi", **options
    )
    assert size(study)[:3] == (151, 346, 346)
    assert note(study, "empty_groups").n == 1


@pytest.mark.filterwarnings("ignore::assocx.DataWarning")
def test_wytham_feeder_reads(shared):
    reads = pd.read_csv(shared / "data/wytham-birds/feeder_reads.csv", dtype={"ID": str})
    study = asx.from_detections(reads, time="Time", window=10, period=86_400)
    assert (study.sizes["individual"], study.sizes["period"]) == (277, 8)
    birds = reads["ID"].value_counts().index[:40]
    ours = study["associated"].sel(individual=birds, associate=birds).sum("period").to_pandas()
    some = reads[reads["ID"].isin(birds)]
    later = pd.concat(some.assign(Time=some["Time"] + lag) for lag in range(-10, 11))
    met = some.merge(later, on=["Date", "Time", "Location"]).query("ID_x != ID_y")
    days = met.groupby(["ID_x", "ID_y"])["Date"].nunique().unstack(fill_value=0)
    np.testing.assert_array_equal(ours, days.reindex(index=birds, columns=birds, fill_value=0))


@pytest.mark.filterwarnings("ignore::assocx.DataWarning")
@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("repeated_rows", {}, 1 / 2),
        ("repeated_rows", {"period": "group"}, 1 / 3),
        ("over_midnight", {}, 1 / 2),
        ("nocturnal", {}, 1 / 2),
        ("nocturnal", {"origin": "12:00"}, 1),
        ("over_new_year", {"period": "10D", "origin": "2020-12-28"}, 1),
        ("feeder", {"layout": "detections", "window": "5min"}, 1),
        ("unidentified", {}, 0),
        ("seen_alone", {"layout": "dyads"}, 1 / 3),
        ("one_group", {}, 1),
        ("day_or_month", {"date_order": "dmy"}, 1 / 2),
        ("group_lists", {"layout": "groups"}, 1 / 2),
    ],
)
def test_sample_inputs(shared, name, options, expected):
    study = asx.read_sightings(shared / f"inputs/{name}.csv", **options)
    assert ratio(study, "Ansa", "Brio") == expected


def test_sample_inputs_about_ids(shared):
    folder = shared / "inputs"
    with pytest.warns(asx.DataWarning) as caught:
        assert asx.read_sightings(folder / "numeric_ids.csv").sizes["individual"] == 5
    assert "4.20E+09" in str(caught[0].message)
    assert members_of(asx.read_sightings(folder / "markup_in_ids.csv"))[1] == [
        "<b>Ansa</b>",
        "=1+1",
    ]
    matrix = asx.read_matrix(folder / "shuffled_matrix.csv")
    assert matrix.sel(individual="Ansa", associate="Brio") == 0.5
    with pytest.raises(asx.DataError, match="'Ansa' is 'F' .row 2 .* but 'M' .row 4"):
        asx.read_sightings(folder / "two_sexes.csv", attributes="sex")
