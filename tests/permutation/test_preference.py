import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assocx as asx
from assocx.permutation import permuted_sightings
from assocx.simulate import fission_fusion
from assocx.study import sightings_of
from tests.permutation import reference
from tests.support import small_groups, study_of


@pytest.fixture(scope="module")
def units():
    return fission_fusion(30, 6, 60, n_units=12, switch=0.4, start="2020-01-01", rng=1).study


def test_the_result_reads_well(units):
    result = asx.preference_test(units, 200.0, rng=7.0)
    assert list(result.pvalues.index) == ["cv", "sd", "S", "mean", "nonzero"]
    assert result.null.shape == (200, 5)
    assert (result.verdict, result.pvalue, result.mixing) == ("preference", 1 / 201, None)
    assert result.observed_S > 3 * result.null_S
    assert f"{result.spacing} days" in result.spacing_reason
    assert "classical_pvalue" in result.summary().as_html()
    assert result.plot(statistic="cv").get_xlabel().startswith("Coefficient")
    copy = pickle.loads(pickle.dumps(result))
    assert copy.to_frame().equals(result.to_frame())
    assert copy.dyads().equals(result.dyads())


def test_spacing_1_is_the_classical_test(units):
    classical = asx.preference_test(units, 50, spacing=1, rng=1)
    assert classical.verdict == "nonrandom"
    assert classical.null.equals(asx.preference_test(units, 50, rng=1).classical_null)
    index = asx.association_index(units).params
    assert classical.statistic["cv"] == pytest.approx(float(index.std() / index.mean()))


def test_the_pvalue_is_that_of_full_enumeration():
    groups = ["ab", "ab", "cd", "ce", "d"]
    result = asx.preference_test(study_of(list(enumerate(groups))), 4000, "groups", None, 1, rng=1)

    def cv(filled):
        return reference.statistics([(t, set(g), set(g)) for t, g in enumerate(filled)])["cv"]

    exact = np.mean([cv(filled) >= cv(groups) - 1e-12 for filled in reference.arrangements(groups)])
    assert result.pvalues["cv"] == pytest.approx(exact, abs=4 * result.mc_error["cv"])


class Pickling(ThreadPoolExecutor):
    def submit(self, function, *arguments):
        return super().submit(function, *pickle.loads(pickle.dumps(arguments)))


@pytest.mark.parametrize("scheme", ["auto", "groups", "associations_within_periods"])
def test_workers_do_not_change_the_result(units, scheme, monkeypatch):
    monkeypatch.setenv("ASSOCX_THREADS", "1")
    alone = asx.preference_test(units, 60, scheme, rng=5)
    with Pickling(3) as pool:
        shared = asx.preference_test(units, 60, scheme, rng=5, executor=pool)
        assert shared.dyads(0.05, 40, pool).equals(alone.dyads(0.05, 40))
    assert shared.null.equals(alone.null)
    assert not asx.preference_test(units, 60, scheme, rng=6).null.equals(alone.null)


def test_own_statistics_get_the_labelled_matrix(units):
    def spread(matrix):
        return matrix.std(["individual", "associate"])

    result = asx.preference_test(units, 19, statistic=spread, classical=False, rng=1)
    assert result.primary == "spread"
    np.testing.assert_allclose(result.null["spread"], result.null["sd"])
    lower = asx.preference_test(units, 19, statistic={"S": spread}, alternative="less", rng=1)
    assert lower.pvalues["S_"] == 1
    assert asx.preference_test(units, 19, statistic="cv").primary == "cv"


@pytest.mark.parametrize("groups", [[(1, "abc")], [(1, "ab"), (2, "cd"), (3, "ac")], [(1, "a")]])
@pytest.mark.parametrize("test", [asx.preference_test, asx.gregariousness_test])
def test_data_that_allow_no_permutation_say_so(test, groups):
    result = test(study_of(groups), rng=1)
    assert result.verdict == "no_permutation"
    assert result.pvalues.isna().all()
    assert "No permutation exists" in str(result.summary())


def test_nested_groups_allow_no_swap():
    study = study_of([(1, "abc"), (2, "ab"), (3, "a")])
    assert asx.preference_test(study, scheme="groups", spacing=1).verdict == "no_permutation"
    with pytest.raises(asx.NotEstimableError, match="No permutation"):
        asx.permuted_studies(study, scheme="groups")


@given(
    st.booleans().flatmap(lambda focal: small_groups(focal, most=30)),
    st.sampled_from([1, 3, "group"]),
    st.sampled_from(["auto", 1, 2, 50]),
    st.booleans(),
)
def test_any_small_study_gets_an_answer(groups, period, spacing, pairs):
    if pairs:
        groups = [(t, {keys[0], members[-1]}, keys) for t, members, keys in groups]
    study = study_of(groups, period=period, has_groups=not pairs)
    tests = [asx.preference_test] + [asx.gregariousness_test] * (not pairs or period != "group")
    for test in tests:
        result = test(study, 5, spacing=spacing, rng=1)
        assert result.pvalues.dropna().between(1 / 6, 1).all()
        assert result.conclusion.split()[0] in str(result)
        if result.n_permutations and test is asx.preference_test:
            assert result.dyads(n_permutations=9)["qvalue"].between(0, 1, "right").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_permutations": 200.5}, "n_permutations"),
        ({"n_permutations": 1e12}, "at most"),
        ({"scheme": "grops"}, "Did you mean 'groups'"),
        ({"scheme": "associations"}, "records of pairs"),
        ({"strata": "sex"}, "This study has 'unit'"),
        ({"strata": {"A01": 1}}, "lacks 'A02'"),
        ({"strata": [1, 2]}, "mapping from id"),
        ({"spacing": 0}, "at least 1"),
        ({"spacing": "7D"}, "number of periods"),
        ({"statistic": "variance"}, "statistic must be one of"),
        ({"statistic": 3}, "a name or a function"),
        ({"statistic": lambda matrix: matrix}, "one number"),
        ({"index": "hwig"}, "no denominator"),
    ],
)
def test_bad_arguments_are_named(units, options, message):
    with pytest.raises(asx.DataError, match=message):
        asx.preference_test(units, **options)


def test_strata_lost_by_selecting_rows_are_refused(units):
    with pytest.raises(asx.DataError, match="whole study"):
        asx.preference_test(units.isel(individual=slice(5)), strata="unit")


def test_pairs_refuse_group_swaps():
    with pytest.raises(asx.NotEstimableError, match="whole groups"):
        asx.preference_test(study_of([(1, "ab"), (1, "cd")], has_groups=False), scheme="groups")


def test_one_focal_follow_a_day_is_tested_in_longer_periods():
    society = fission_fusion(30, 6, 300, n_units=10, groups_per_period=1, keys_per_group=1, rng=1)
    result = asx.preference_test(society.study, 39, rng=1)
    assert result.verdict == "preference"
    assert "takes periods of 8" in " ".join(str(result).split())


def test_permuted_studies_keep_all_but_the_companions(units):
    part = units.sel(period=slice("2020-01-10", None)).isel(individual=slice(20))
    first, second = asx.permuted_studies(part, 2, rng=1)
    assert first["seen"].equals(part["seen"].assign_coords(first["seen"].coords))
    assert first["unit"].values.tolist() == part["unit"].values.tolist()
    assert first["associated"].shape == part["associated"].shape
    assert first["associated"].values.sum() == part["associated"].values.sum()
    assert not np.array_equal(first["associated"], second["associated"])
    plain = next(permuted_sightings(part, rng=1))
    assert np.array_equal(plain.individual, sightings_of(first).individual)
    pairs = next(asx.permuted_studies(units, scheme="associations_within_periods", rng=1))
    assert np.array_equal(
        pairs["associated"].sum("associate"), units["associated"].sum("associate")
    )


def test_bejders_dolphins_agree_with_vegan(shared):
    table = pd.read_csv(shared / "data/hectors-dolphins/group_by_individual.csv")
    result = asx.preference_test(asx.from_gbi(table), 5000, index="half_weight", rng=1)
    assert (result.scheme, result.verdict) == ("groups", "no_evidence")
    assert result.statistic["mean"] == pytest.approx(0.2322, abs=5e-5)
    # 5,000 curveball draws of vegan, 200 steps apart; R's sd divides by 152 pairs, and ours by 153.
    assert result.null["cv"].mean() * (153 / 152) ** 0.5 == pytest.approx(0.7617, abs=0.003)
    assert result.pvalues["cv"] == pytest.approx(0.393, abs=0.03)
    assert result.mixing["memory"] < 0.1


def test_hyenas_have_preferences_that_fade_slowly(shared):
    with pytest.warns(asx.DataWarning):
        study = asx.read_sightings(shared / "data/hyenas/sightings.csv")
    result = asx.preference_test(study, 19, rng=1)
    assert (result.scheme, result.verdict) == ("identities_within_periods", "preference")
    assert result.spacing < 30
    assert result.observed_S == pytest.approx(5.58, abs=0.005)
    assert set(result.dyads()["verdict"]) == {"preferred", "avoided", "neither"}


def spread_of(matrix):
    return matrix.std()


@pytest.mark.parametrize(
    ("alternative", "p"),
    [
        (None, 0.05),
        ("greater", 0.05),
        ("upper", 0.05),
        ("less", 1),
        ("lower", 1),
        ("two-sided", 0.1),
    ],
)
def test_alternative_sets_the_tail_of_an_own_statistic(units, alternative, p):
    options = {"statistic": spread_of, "alternative": alternative, "classical": False}
    assert asx.preference_test(units, 19, rng=1, **options).pvalue == p


@pytest.mark.parametrize("alternative", ["less", "lower", "greater", "two-sided"])
@pytest.mark.parametrize("statistic", [None, "cv"])
def test_alternative_is_refused_for_standard_statistics(units, statistic, alternative):
    with pytest.raises(asx.DataError, match="statistic of your own"):
        asx.preference_test(units, statistic=statistic, alternative=alternative)


def test_too_few_permutations_are_blamed_for_showing_nothing(units):
    two_sided = {"statistic": spread_of, "alternative": "two-sided"}
    for result in (
        asx.preference_test(units, 18, rng=1),
        asx.gregariousness_test(units, 9, rng=1),
        asx.preference_test(units, 38, rng=1, **two_sided),
    ):
        assert result.conclusion.startswith("So few permutations cannot show anything")
        assert "far enough apart" not in result.conclusion
    assert asx.preference_test(units, 19, rng=1).verdict == "preference"
    assert asx.preference_test(units, 39, rng=1, **two_sided).verdict == "preference"
