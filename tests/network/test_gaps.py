import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import assocx as asx
from assocx.errors import DataWarning
from assocx.simulate import fission_fusion
from tests.association.reference import FOCAL, followed, without_times
from tests.network.references import ties

NEED_ALL = ["eigenvector", "reach", "affinity", "clustering", "holme_clustering", "betweenness"]


@pytest.fixture(scope="module")
def whole():
    return fission_fusion(20, 4, 120, start="2021-01-01", rng=1).study


@pytest.fixture(scope="module", params=["study", "matrix"])
def focal(request, whole):
    study = followed(whole)
    return study if request.param == "study" else asx.association_index(study).params


@pytest.mark.parametrize("measures", [None, "all"])
def test_focal_animals_keep_the_measures_that_are_right(whole, focal, measures):
    result = asx.network_measures(focal, measures)
    assert {"strength", "degree"} <= set(result.params) <= {"strength", "degree", "group_size"}
    expected = asx.network_measures(whole, list(result.params)).params
    assert_allclose(result.params.loc[FOCAL], expected.loc[FOCAL])
    assert result.params.drop(FOCAL).isna().all(axis=None)
    assert "never key: eigenvector, reach, affinity, clustering" in result.notes[0]
    assert "Network measures" in str(result)


@pytest.mark.parametrize("name", NEED_ALL)
def test_other_measures_are_refused_by_name(whole, name):
    study = followed(whole)
    age = pd.Series(np.arange(20.0), study["individual"].values)
    with pytest.raises(asx.NotEstimableError, match=f"'{name}' needs every pair"):
        asx.network_measures(study, ["strength", name])
    with pytest.raises(asx.NotEstimableError, match=f"'{name}' needs every pair"):
        asx.trait_test(study, age, name)


@pytest.mark.parametrize(
    "name",
    [
        "find_communities",
        "hierarchical_clustering",
        "spanning_tree",
        "ordination",
        "gregariousness_predictor",
    ],
)
def test_what_needs_every_pair_is_refused(focal, name):
    with pytest.raises(asx.NotEstimableError, match=r"16 animals were never key.*subset_study"):
        getattr(asx, name)(focal)


def test_classes_are_tested_only_where_their_pairs_are_known(whole, focal):
    ids = whole["individual"].values
    with pytest.raises(asx.NotEstimableError, match="class_means"):
        asx.class_test(focal, pd.Series(np.isin(ids, FOCAL), ids))
    sex = pd.Series(list("FFMM"), FOCAL).reindex(ids)
    found, expected = (asx.class_test(given, sex, 9, rng=1) for given in (focal, whole))
    assert found.assortativity == pytest.approx(expected.assortativity)


def test_a_trait_is_tested_on_the_focal_animals_true_strength(whole):
    ids = whole["individual"].values
    study, age = followed(whole, ids[:8]), pd.Series(np.arange(20.0), ids)
    observed = asx.trait_test(study, age, n_permutations=9, n_null=9, rng=1).animals["observed"]
    assert_allclose(observed, asx.network_measures(whole).params["strength"][:8])


def test_one_animal_never_key_hides_no_pair(whole):
    study = followed(whole, whole["individual"].values[1:])
    found, expected = (asx.network_measures(s, NEED_ALL).params for s in (study, whole))
    assert_allclose(found.loc[expected.index], expected)


def test_pictures_and_exports_say_what_is_unknown(focal):
    assert "unknown, not absent" in " ".join(asx.plot_network(focal).get_xlabel().split())
    assert asx.plot_heatmap(focal).images[0].get_array().mask.sum() == 16 * 16 + 4
    with pytest.warns(DataWarning, match="never key"):
        asx.to_networkx(focal)


def test_scattered_gaps_in_a_matrix_are_not_focal_data():
    result = asx.network_measures(ties("abcde", ab=1, bc=1, ac=np.nan, ad=np.nan))
    assert "reach" in result.params
    assert "(2 of them)" in " ".join(result.notes)


def test_row_order_is_not_time():
    timed = fission_fusion(24, 6, 150, n_clans=2, mixing=0.1, death=0.03, rng=1).study
    study, settings = without_times(timed), {"n_splits": 2, "n_permutations": 39, "rng": 1}
    assert "cohorts" in asx.find_communities(timed, **settings).conclusion
    found = asx.find_communities(study, **settings)
    assert found.supported
    assert "cohorts" not in found.conclusion
    assert "present when" not in " ".join(asx.class_test(study, timed["clan"], 9, rng=1)._notes())
    for interval in (None, 10):
        with pytest.raises(asx.DataError, match="needs times"):
            asx.temporal_overlap(study, interval)
