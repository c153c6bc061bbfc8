from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given

import assocx as asx
from assocx.study import Note, StudyTables, tables_of
from tests.support import small_groups, study_of


def awkward_study():
    individuals = pd.DataFrame(
        {
            "sex": ["F", None, "", "NA"],
            "mass kg/m": [1.5, np.nan, 2, 3],
            "born": pd.to_datetime(["1677-01-01", None, "2020-02-29", "2021-01-01"]),
            "adult": [True, False, True, True],
            "period": [1, 2, 3, 4],
        },
        index=["007", "7", "Žofie", "=1+1"],
    )
    times = pd.to_datetime(["2021-05-01 22:00", "2021-05-02 03:00", "2021-05-09 13:00"])
    groups = pd.DataFrame({"time": times, "label": ["g1", "g2", "g1"], "place": ["n", None, "s"]})
    return StudyTables(
        individuals,
        groups,
        np.array([0, 1, 2, 0, 3, 1]),
        np.array([0, 0, 1, 2, 2, 2]),
        np.array([1, 0, 1, 1, 1, 0], bool),
        origin="12:00",
        notes=(Note("missing_id", 2, "2 rows had no id."),),
        attrs={"source": "field.csv", "rows_read": 8},
    ).build()


def assert_same(loaded, study):
    a, b = tables_of(loaded), tables_of(study)
    pd.testing.assert_frame_equal(a.individuals, b.individuals)
    pd.testing.assert_frame_equal(a.groups, b.groups)
    np.testing.assert_array_equal([a.individual, a.group, a.key], [b.individual, b.group, b.key])
    assert loaded.attrs == study.attrs
    assert loaded.associated.reset_coords(drop=True).equals(
        study.associated.reset_coords(drop=True)
    )


@given(small_groups(focal=True))
def test_random_studies_round_trip(tmp_path, groups):
    study = study_of(groups, period=2, has_groups=len(groups) % 2 == 0)
    asx.save_study(study, tmp_path / "study.nc")
    assert asx.load_study(tmp_path / "study.nc").identical(study)


@pytest.mark.parametrize(
    "selection", [{}, {"individual": [2, 0]}, {"period": [1], "associate": [1]}]
)
def test_attributes_and_selections_round_trip(tmp_path, selection):
    study = awkward_study().isel(selection)
    asx.save_study(study, tmp_path / "study.nc")
    assert_same(asx.load_study(tmp_path / "study.nc"), study)


def test_a_study_without_times_round_trips(tmp_path):
    tables = tables_of(awkward_study())
    study = replace(tables, groups=tables.groups[[]], period=None, origin=None).build()
    asx.save_study(study, tmp_path / "study.nc")
    assert_same(asx.load_study(tmp_path / "study.nc"), study)


def test_a_file_of_format_version_1_opens_whole():
    assert_same(asx.load_study(Path(__file__).with_name("format_1.nc")), awkward_study())


def test_foreign_cut_and_newer_files_are_named(tmp_path):
    path = tmp_path / "study.nc"
    asx.save_study(awkward_study(), path)
    whole = path.read_bytes()
    foreign = xr.Dataset({"x": [1]}).to_netcdf(engine="h5netcdf")
    for content in (b"", b"id,date\n", bytes(foreign), whole[:100], whole[:-50]):
        path.write_bytes(content)
        with pytest.raises(asx.DataError, match="not a saved study"):
            asx.load_study(path)
    path.write_bytes(whole)
    with h5py.File(path, "r+") as file:
        file.attrs["assocx_format_version"] = 99
    with pytest.raises(asx.DataError, match="version 99"):
        asx.load_study(path)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(self, path, **options):
        Path(path).write_bytes(b"half")
        raise OSError(28, "No space left on device")

    path = tmp_path / "study.nc"
    path.write_bytes(b"old")
    monkeypatch.setattr(xr.Dataset, "to_netcdf", full_disk)
    with pytest.raises(asx.DataError, match="No space"):
        asx.save_study(awkward_study(), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
