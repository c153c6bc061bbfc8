import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr

import assocx as asx
from tests.readers.helpers import groups_of
from tests.support import study_of

IDS = [
    "=1+1",
    "+A",
    "-3",
    "@x",
    "'=quoted",
    "'t Hart",
    "<b>Ada</b>",
    "$x_$",
    "Žofie",
    "007",
    'a,"b',
]
STUDY = study_of([(1, IDS), (2, IDS[:2])])


@pytest.mark.parametrize("suffix", [".csv", ".TSV"])
def test_text_files_hold_no_formula_and_read_back(tmp_path, suffix):
    (path,) = asx.export_results(STUDY, tmp_path / f"out{suffix}")
    with path.open(encoding="utf-8") as file:
        cells = [c for row in csv.reader(file, delimiter=",\t"[suffix != ".csv"]) for c in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    assert groups_of(asx.read_sightings(path)) == groups_of(STUDY)


def test_headers_are_protected_too(tmp_path):
    (path,) = asx.export_results(asx.to_gbi(STUDY), tmp_path / "out.csv")
    assert '"\'=1+1"' in path.read_text(encoding="utf-8")
    assert groups_of(asx.read_sightings(path, "gbi")) == groups_of(STUDY)


def test_a_workbook_holds_text_as_text(tmp_path):
    table = pd.DataFrame(
        {"=id": IDS, "x": -1.5, "odd": np.inf, "none": np.nan, "day": pd.Timestamp("2019-07-01")}
    )
    asx.export_results({"a/b": table, "A/B": asx.describe_study(STUDY)}, tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == ["a_b", "A_B_2"]
    sheet = book["a_b"]
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (t, "s") for t in ["=id", *IDS]
    ]
    assert [cell.value for cell in sheet[2]] == [
        "=1+1",
        -1.5,
        "inf",
        None,
        pd.Timestamp("2019-07-01"),
    ]


def test_numbers_keep_every_digit_and_their_sign(tmp_path, monkeypatch):
    monkeypatch.setattr("assocx.readers.export._ROWS_AT_ONCE", 2)
    table = pd.DataFrame(
        {
            "x": [-1 / 3, np.nan, 1e-300],
            "mixed": [-2, "-two", None],
            "kind": pd.Categorical(["=a", None, "b"]),
            "day": pd.to_datetime(["2019-07-01", None, "2019-07-02"]),
        },
        index=pd.MultiIndex.from_product([["a"], [1, 2, 3]], names=["id", "lag"]),
    )
    (path,) = asx.export_results(table, tmp_path / "out.csv")
    assert list(csv.reader(path.read_text().splitlines())) == [
        ["id", "lag", "x", "mixed", "kind", "day"],
        ["a", "1", "-0.3333333333333333", "-2", "'=a", "2019-07-01"],
        ["a", "2", "", "'-two", "", ""],
        ["a", "3", "1e-300", "", "b", "2019-07-02"],
    ]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_matrix_reads_back(tmp_path, suffix):
    labels = [("individual", IDS[:4]), ("associate", IDS[:4])]
    matrix = xr.DataArray(np.arange(16).reshape(4, 4) / 8 - 1, labels)
    xr.testing.assert_equal(
        asx.read_matrix(*asx.export_results(matrix, tmp_path / f"m{suffix}")), matrix
    )


def test_latex_is_escaped(tmp_path):
    (path,) = asx.export_results(pd.Series({"$x_$": 0.123456}, name="50%"), tmp_path / "out.tex")
    assert r"\$x\_\$ & 0.1235 \\" in path.read_text()
    assert r"50\%" in path.read_text()


def test_several_tables_become_several_files(tmp_path):
    paths = asx.export_results({"../a": STUDY, "b": pd.DataFrame({"x": []})}, tmp_path / "out.csv")
    assert paths == sorted(tmp_path.iterdir())
    assert paths[1].read_text() == '"x"\n'


@pytest.mark.parametrize(
    ("results", "name", "message"),
    [
        (STUDY, "out.pdf", "end it in"),
        ({"a": STUDY, "b": 3}, "out.csv", "Cannot export"),
        (pd.DataFrame({"x": np.zeros(2**20)}), "out.xlsx", "as CSV"),
        (pd.DataFrame({"x": np.zeros(2**20)}), "out.tex", "too many"),
    ],
)
def test_a_failure_leaves_files_as_they_were(tmp_path, results, name, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(asx.DataError, match=message):
        asx.export_results(results, tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_tables_follow_a_selection():
    study = study_of([(1, "ab"), (2, "bc"), (3, "c")]).sel(period=[2, 3])
    assert asx.to_gbi(study).to_dict("list") == {"a": [0, 0], "b": [1, 0], "c": [1, 1]}
    assert asx.to_sightings(study).to_numpy().tolist() == [[2, 1, "b"], [2, 1, "c"], [3, 2, "c"]]


def test_pairs_do_not_pass_for_groups():
    pairs = study_of([(1, "ab")], has_groups=False)
    with pytest.raises(asx.NotEstimableError, match="whole groups"):
        asx.to_gbi(pairs)
    assert asx.from_sightings(asx.to_sightings(pairs)).attrs["records"] == "pairs"


def test_pairs_lose_only_the_apostrophe_that_protected_them(read):
    study = read("day,id1,id2 / 1,''=a,'=b", "dyads")
    assert study.individual.values.tolist() == ["'=a", "=b"]
