"""Figures from SOCPROG, the 2008 paper and a separate brute-force program."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import assocx as asx
from tests.support import study_of
from validation.papers.whitehead2008_precision import table_2


def gbi(shared, name, **options):
    path = shared / "data" / name / "group_by_individual.csv"
    return asx.read_sightings(path, layout="gbi", **options)


@pytest.mark.parametrize(
    ("index", "mean"), [("sri", 0.1222706), ("hwi", 0.1940899), ("hwig", 1.078049)]
)
def test_socprogs_190_pairs(shared, index, mean):
    expected = pd.read_csv(shared / "data/socprog-example/socprog_dyads.csv")
    found = asx.association_index(gbi(shared, "socprog-example"), index).params
    pairs = found.sel(individual=xr.DataArray(expected.i1.to_numpy(object), dims="pair")).sel(
        associate=xr.DataArray(expected.i2.to_numpy(object), dims="pair")
    )
    assert len(expected) == 190
    np.testing.assert_allclose(
        np.diag(pairs) if pairs.ndim == 2 else pairs, expected[index], 0, 1e-12
    )
    assert float(found.mean()) == pytest.approx(mean, abs=5e-7)


def test_hyenas(shared):
    with pytest.warns(asx.DataWarning):
        study = asx.read_sightings(shared / "data/hyenas/sightings.csv")
    index = asx.association_index(study)
    pair = {"individual": "adon", "associate": "mrph"}
    assert (index.x.sel(pair), index.d.sel(pair)) == (698, 4092)
    assert len(index.to_frame(nonzero=True)) == 30_898
    result = asx.social_differentiation(study)
    likelihood = result.with_method("likelihood")
    assert likelihood.params["S"] == pytest.approx(5.890, abs=5e-4)
    assert likelihood.params["r"] == 1
    assert "r = 1.04" in str(likelihood.summary())
    assert result.params["S"] == pytest.approx(5.58, abs=5e-3)
    assert result.never_overlapped == pytest.approx(0.71, abs=5e-3)
    among = asx.social_differentiation(study, contemporaries=True)
    assert among.params["S"] == pytest.approx(2.88, abs=5e-3)


def test_bottlenose_whales(shared):
    path = shared / "data/bottlenose-whales/whale_by_day.csv"
    study = asx.read_sightings(path, layout="individual_by_period")
    params = asx.social_differentiation(study, method="likelihood").params
    assert params[["S", "r"]].tolist() == pytest.approx([2.005, 0.186], abs=5e-4)


def test_hectors_dolphins(shared):
    study = gbi(shared, "hectors-dolphins")
    assert float(asx.association_index(study, "HWI").params.mean()) == pytest.approx(
        0.2322, abs=5e-5
    )
    S = asx.social_differentiation(study, method="likelihood").params["S"]
    assert pytest.approx(0.558, abs=5e-4) == S


def test_wytham_birds(shared):
    study = gbi(shared, "wytham-birds", time="seconds", period="group")
    params = asx.social_differentiation(study, method="likelihood").params
    assert params[["S", "r"]].tolist() == pytest.approx([2.326, 1], abs=5e-4)


def test_the_papers_five_of_fifteen():
    index = asx.association_index(study_of([(t, "ab" if t < 5 else "a") for t in range(15)]))
    row = index.to_frame(method="normal").iloc[0]
    assert row[["estimate", "lower", "upper"]].tolist() == pytest.approx(
        [0.33, 0.09, 0.57], abs=5e-3
    )


def test_the_papers_table_2():
    table = table_2()
    assert table.filter(like="assocx").shape == (5, 3)
    np.testing.assert_array_equal(table.filter(like="assocx"), table.filter(like="paper"))
