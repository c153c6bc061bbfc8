import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given

import assocx as asx
from assocx.simulate import fission_fusion
from tests.network.references import ties
from tests.support import small_groups, study_of


@pytest.fixture(scope="module")
def clans():
    return fission_fusion(36, 9, 50, n_clans=3, mixing=0.2, detection=(0.4, 1), rng=1).study


@pytest.mark.parametrize("controlled", [False, True])
def test_planted_clans_are_recovered(clans, controlled):
    found = asx.find_communities(clans, control_gregariousness=controlled, rng=1)
    assert (pd.crosstab(found.membership, clans["clan"].values).max() == 12).all()
    assert (found.n_communities, found.supported, found.firm.all()) == (3, True, True)
    w = np.nan_to_num(asx.association_index(clans).params.values)
    w = w / np.outer(w.sum(axis=0), w.sum(axis=0)) if controlled else w
    parts = [np.flatnonzero(found.membership == k) for k in (1, 2, 3)]
    assert found.modularity == pytest.approx(nx.community.modularity(nx.from_numpy_array(w), parts))
    assert found.held_out_modularity == pytest.approx(found.modularity, abs=0.03)


def test_the_best_division_of_the_karate_club():
    club = nx.to_pandas_adjacency(nx.karate_club_graph(), weight=None)
    assert asx.find_communities(club, rng=1).modularity == pytest.approx(0.4198, abs=1e-4)


@pytest.mark.parametrize("settings", [{}, {"switch": 0.4}, {"death": 0.05}])
def test_random_societies_are_seldom_supported(settings):
    studies = [fission_fusion(30, 8, 50, rng=seed, **settings).study for seed in range(20)]
    found = [asx.find_communities(study, n_permutations=39, rng=1) for study in studies]
    doubted = [result for result in found if not result.supported]
    assert len(doubted) >= 17
    assert doubted[0].modularity > 0
    assert not doubted[0].firm.any()
    assert "noise" in doubted[0].conclusion


def test_an_animal_between_two_communities_is_not_firm():
    rng, groups = np.random.default_rng(0), []
    for day, side in enumerate(rng.permutation(60) % 2):
        groups += [(day, "abcd" + "x" * side), (day, "efgh" + "x" * (1 - side))]
    firm = asx.find_communities(study_of(groups), spacing=1, rng=1).firm
    assert firm[~firm].index.tolist() == ["x"]


def test_a_matrix_with_separate_parts_and_a_loner():
    found = asx.find_communities(ties("abcdez", ab=1, cd=1, de=1, ce=1), rng=1)
    assert found.membership.tolist() == [2, 2, 1, 1, 1, pd.NA]
    assert not found.supported
    assert "needs the sightings" in found.conclusion


def test_a_seed_fixes_everything_whatever_is_asked_first(clans):
    one, other = (asx.find_communities(clans, rng=3) for _ in range(2))
    assert other.firmness.notna().all()
    assert one.pvalue == other.pvalue
    assert pickle.loads(pickle.dumps(one)).to_frame().equals(other.to_frame())


@given(small_groups(focal=True) | small_groups())
def test_any_small_study_gets_an_answer(groups):
    assume(any(len(group[1]) > 1 for group in groups))
    seen, key = ({animal for group in groups for animal in group[k]} for k in (1, -1))
    assume(len(seen - key) < 2)
    found = asx.find_communities(study_of(groups), n_splits=2, n_permutations=19, rng=1)
    assert -1e-12 <= found.modularity < 1
    assert found.sizes["animals"].is_monotonic_decreasing
    assert "Communities" in str(found)


def test_no_ties():
    with pytest.raises(asx.NotEstimableError, match="No two animals"):
        asx.find_communities(study_of([(1, "a"), (1, "b")]))


def test_too_few_permutations_are_not_taken_for_a_lack_of_evidence(clans):
    few, enough = (
        asx.find_communities(clans, n_splits=2, n_permutations=n, rng=1) for n in (18, 19)
    )
    assert "cannot reach 0.05" in few.conclusion
    assert "no evidence" not in few.conclusion
    assert (few.supported, enough.supported) == (False, True)
