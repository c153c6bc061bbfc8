import pickle

import numpy as np
import pandas as pd
import pytest

import assocx as asx
from assocx.simulate import fission_fusion, whitehead_1995
from tests.support import study_of

RATES = [
    asx.lagged_association_rate,
    asx.intermediate_association_rate,
    asx.lagged_identification_rate,
]


def test_band_holds_the_true_curve(units, rate):
    table = rate.to_frame().dropna()
    truth = pd.Series(units.true_rate(table["lag"]), table.index)
    assert truth.between(table["lower"], table["upper"]).mean() > 0.8
    assert (table["upper"] - table["lower"]).median() < 0.1


def test_error_is_that_of_recomputing_without_each_block(units):
    study, options = units.study, {"bins": [[1], [2, 3, 4], range(20, 40)]}
    block = np.arange(study.sizes["period"]) // 40
    rates = [
        asx.lagged_association_rate(study.isel(period=block != b), **options).params
        for b in range(6)
    ]
    for jackknife in (block, 40, "season"):
        labelled = study.assign_coords(season=("period", block))
        found = asx.lagged_association_rate(labelled, jackknife=jackknife, **options)
        np.testing.assert_allclose(found.bse, np.sqrt(5 * np.var(rates, axis=0)))


def test_default_blocks_follow_bouts_or_are_long(birds, rate):
    assert asx.lagged_association_rate(birds).n_blocks == 3
    assert rate.n_blocks == 10
    assert asx.lagged_association_rate(fission_fusion(periods=30, rng=0).study).n_blocks == 5


def test_null_matches_random_groups_despite_turnover():
    study = fission_fusion(60, 10, 300, death=0.02, group_detection=0.7, rng=2).study
    table = asx.lagged_association_rate(study, max_lag=60).to_frame()
    np.testing.assert_allclose(table["rate"], table["null"], rtol=0.08)
    assert table["null"].iloc[-1] < table["null"].iloc[0] / 2


def test_known_population_gives_the_papers_standardized_null(birds):
    rate = asx.lagged_association_rate(birds, standardized=True, potential_associates=17)
    np.testing.assert_allclose(rate.null, 1 / 17)


def test_cap_is_the_expectation_of_drawing_keys():
    rng = np.random.default_rng(3)
    groups = [(1, "abcde"), (1, "fg"), (2, "abcf"), (2, "deg"), (2, "ad")]
    draws = []
    for _ in range(300):
        drawn = [
            (time, members, rng.choice(list(members), 2, replace=False)) for time, members in groups
        ]
        draws.append(
            asx.lagged.counts.association_counts(asx.study.sightings_of(study_of(drawn)))
            .totals[:2]
            .sum(axis=1)
        )
    capped = asx.lagged_association_rate(study_of(groups), max_keys_per_group=2).counts.loc[1]
    error = np.std(draws, axis=0) / np.sqrt(len(draws))
    assert (np.abs(np.mean(draws, axis=0) - capped) < 3 * error).all()


def test_intermediate_rate_tells_units_from_chance_meetings():
    chance, constant = (
        asx.intermediate_association_rate(
            whitehead_1995(name, 4).study, bins=[20, 200]
        ).params.iloc[0]
        for name in "cd"
    )
    assert chance < 0.3
    assert constant > 0.9


@pytest.mark.parametrize("estimator", RATES)
def test_names_of_animals_play_no_part(estimator):
    rng = np.random.default_rng(5)
    groups = [(time, "".join(rng.choice(list("abcdefgh"), 3, replace=False))) for time in range(40)]
    renamed = [
        (time, members.translate(str.maketrans("abcdefgh", "hcgafbed"))) for time, members in groups
    ]
    pd.testing.assert_frame_equal(*(estimator(study_of(g)).to_frame() for g in (groups, renamed)))


@pytest.mark.parametrize("estimator", RATES)
def test_results_have_the_same_fields_and_pickle(units, estimator):
    result = estimator(units.study)
    table = pickle.loads(pickle.dumps(result)).to_frame()
    assert list(table)[:6] == ["lag", "repeats", "potential", "rate", "se", "null"]
    assert table["potential"].sum() == result.counts["potential"].sum()
    pd.testing.assert_frame_equal(table, result.to_frame())
    assert result.name.capitalize() in str(result.summary())


def test_ways_of_grouping_lags(birds):
    def ends(**options):
        table = asx.lagged_association_rate(birds, **options).to_frame()
        return table[["first_lag", "last_lag"]].to_numpy().tolist()

    assert ends(bins=[1, 3, 10, 20]) == [[1, 2], [3, 9], [10, 20]]
    assert ends(bins=[1.0, np.array([2.0, 3.0])]) == [[1, 1], [2, 3]]
    assert ends(bins=2) == [[1, 3], [7, 23]]
    assert ends(bins="each", max_lag=7) == [[1, 1], [2, 2], [3, 3], [7, 7]]
    assert ends(moving_average=200, max_lag=10) == [
        [1, 2],
        [2, 8],
        [3, 9],
        [7, 9],
        [8, 10],
        [9, 10],
    ]
    with pytest.warns(asx.DataWarning, match="4 to 6"):
        assert ends(bins=[[1], [4, 5, 6]]) == [[1, 1]]


def test_max_lag_as_a_length(units):
    assert asx.lagged_association_rate(units.study, max_lag="2W").counts.index.max() == 14


def test_too_few_blocks_give_a_statement_and_no_interval(birds):
    for jackknife in (False, 15):
        rate = asx.lagged_association_rate(birds, jackknife=jackknife)
        fit = rate.fit(3)
        assert rate.conf_int().isna().all(axis=None)
        assert fit.conf_int().isna().all(axis=None)
        assert "no standard errors" in fit.describe()
        comparison = rate.compare_models()
        assert comparison.c == comparison.c_classical


def test_a_rate_of_one_still_has_an_interval():
    rate = asx.lagged_association_rate(study_of([(time, "abc") for time in range(10)]), bins=[[1]])
    lower, upper = rate.conf_int().iloc[0]
    assert 0 < lower < 0.9
    assert upper == 1


def test_no_repeats():
    study = study_of([(1, "ab"), (1, "cd"), (2, "ac"), (2, "bd")])
    with pytest.warns(asx.DataWarning, match="no repeats"):
        rate = asx.lagged_association_rate(study)
    assert rate.params.tolist() == [0]
    for step in (lambda: rate.fit(2), rate.compare_models):
        with pytest.raises(asx.NotEstimableError, match="no repeats"):
            step()


@pytest.mark.parametrize("estimator", RATES)
@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        (study_of([(1, "ab"), (1, "bc")]), {}, "no lags.*one period"),
        (study_of([(1, "ab"), (2, "bc")], period="group"), {}, "set_period"),
        (study_of([(1, "ab"), (9, "ab"), (17, "ab")]), {"max_lag": 3}, "larger max_lag"),
        (study_of([(1, "ab"), (9, "ab"), (17, "ab")]), {"bins": [[2, 3]]}, "with data are 8"),
        (study_of([(1, "ab"), (9, "ab"), (10**9, "ab")]), {}, "longer periods"),
    ],
)
def test_data_without_usable_lags(estimator, study, options, message):
    with pytest.raises(asx.NotEstimableError, match=message):
        estimator(study, **options)


def test_lone_animals_have_no_rate():
    with pytest.raises(asx.NotEstimableError, match="no key individual with an associate"):
        asx.lagged_association_rate(study_of([(1, "a"), (2, "a"), (2, "b")]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_lag": 0}, "max_lag"),
        ({"max_lag": "3D"}, "max_lag"),
        ({"max_keys_per_group": 1.5}, "max_keys_per_group"),
        ({"potential_associates": 1}, "on average"),
        ({"standardized": "no"}, "True or False"),
        ({"bins": [3, 1]}, "rising order"),
        ({"bins": [[1, 2], [2, 3]]}, "twice"),
        ({"bins": "evry"}, "bins must be"),
        ({"bins": 3, "moving_average": 100}, "not both"),
        ({"moving_average": 1e6}, "more than"),
    ],
)
def test_bad_options(birds, options, message):
    with pytest.raises(asx.DataError, match=message):
        asx.lagged_association_rate(birds, **options)


def test_pairs_refuse_a_cap():
    study = study_of([(1, "ab"), (2, "ab")], has_groups=False)
    with pytest.raises(asx.NotEstimableError, match="whole groups"):
        asx.lagged_association_rate(study, max_keys_per_group=1)
