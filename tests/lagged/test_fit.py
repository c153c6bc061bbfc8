import pickle

import numpy as np
import pytest
from scipy import optimize

import assocx as asx
from assocx.lagged.formulas import default_formulas, parse_model
from assocx.simulate import fission_fusion, whitehead_1995
from tests.support import study_of
from validation.calibration.lagged import CASES, own_dying

pytestmark = pytest.mark.filterwarnings("ignore::assocx.FitWarning")


def binomial_llf(counts, rate):
    rate = np.clip(rate, 1e-250, 1 - 1e-15)
    repeats, potential = counts["repeats"].to_numpy(), counts["potential"].to_numpy()
    return repeats @ np.log(rate) + (potential - repeats) @ np.log1p(-rate)


def lasting(lags, p=0.5, mu=0.1):
    return p + (1 - p) * np.exp(-mu * lags)


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize(
    "formula", [*default_formulas(False, False)[1:], "rapid + casual + cyclical"]
)
def test_derivatives(formula, scaled):
    model, lags = parse_model(formula, False, scaled), np.array([1.0, 2, 5, 17])
    theta = np.where(model.bounds(lags)[0] == 0, 0.3, -1.0 - np.arange(len(model.names)) / 2)
    numeric = optimize.approx_fprime(theta, lambda point: model.curve(point[None], lags)[0][0])
    np.testing.assert_allclose(model.curve(theta[None], lags)[1][0], numeric.T, atol=1e-6)


@pytest.mark.parametrize("society", "abcde")
def test_no_general_optimizer_finds_a_better_fit(society):
    rate = asx.lagged_association_rate(whitehead_1995(society, 6).study)
    counts, rng = rate.counts, np.random.default_rng(0)
    lags = counts.index.to_numpy()

    def loss(x):
        shares = np.exp(x[:3]) / np.exp(x[:3]).sum()
        return -binomial_llf(counts, shares @ np.exp(-np.outer([0, *np.exp(x[3:])], lags)))

    starts = np.column_stack([rng.normal(size=(6, 3)), rng.uniform(-8, 1, (6, 2))])
    best = min(optimize.minimize(loss, x, bounds=[(-25, 25)] * 5).fun for x in starts)
    fit = rate.fit(5)
    assert fit.converged
    assert fit.llf >= -best - 1e-3
    assert fit.llf == pytest.approx(binomial_llf(counts, fit.predict(lags)))


def test_recovers_units(units, rate):
    fit = rate.fit("casual+Permanent")
    (_, mu), (share, _) = units.true_classes.to_numpy()
    truth = {"p_permanent": share, "mu_casual": mu, "duration_casual": 1 / mu}
    truth["unit_size"] = 1 + share * units.true_M
    table = fit._all_estimates(0.01)
    assert fit.model == "permanent + casual"
    for name, value in truth.items():
        assert (
            0.75 * value < table.loc[name, "lower"] < value < table.loc[name, "upper"] < 1.3 * value
        )
    assert ", clearly more than chance" in fit.describe()
    assert "poorly" not in fit.describe()


def test_names_and_order_of_parameters():
    study = whitehead_1995("e", 7).study
    fit = asx.lagged_association_rate(study).fit(4.0)
    p, fast, slow = fit.params[["p_casual1", "mu_casual1", "mu_casual2"]]
    assert fast > 100 * slow
    assert fit.predict(3)[0] == pytest.approx(p * np.exp(-3 * fast) + (1 - p) * np.exp(-3 * slow))
    standardized = asx.lagged_association_rate(study, standardized=True).fit("3")
    assert list(standardized.params.index) == ["p_permanent", "mu_casual", "M"]
    assert standardized.predict(0)[0] == pytest.approx(1 / standardized.params["M"])


def test_error_is_near_that_of_refitting_without_each_block(units, rate):
    block = np.arange(units.study.sizes["period"]) // 24
    parts = [units.study.isel(period=block != b) for b in range(10)]
    refits = [asx.lagged_association_rate(part).fit(3).params for part in parts]
    found = asx.lagged_association_rate(units.study, jackknife=block).fit(3).bse
    np.testing.assert_allclose(found, np.sqrt(9 * np.var(refits, axis=0)), rtol=0.2)


@pytest.mark.parametrize("name", ["closed", "emigration", "return", "return, mortality"])
def test_identification_models_by_simulation(name):
    case = CASES[name]
    simulation = case.simulate(rng=8)
    fit = asx.lagged_identification_rate(simulation.study).compare_models().best
    assert fit.model == case.models[0]
    for parameter, truth in case.truth(simulation).items():
        estimate, error = fit._all_estimates(0.05).loc[parameter, ["estimate", "se"]]
        assert abs(estimate - truth) < 3 * error < 1.5 * truth
    assert "study area holds" in fit.describe()


def test_error_of_a_closed_population_is_near_its_spread():
    case = CASES["closed"]
    fits = [case.rate(case.simulate(rng=seed).study).fit("closed") for seed in range(30)]
    spread = np.std([fit.params["N"] for fit in fits])
    assert 0.7 < np.median([fit.bse["N"] for fit in fits]) / spread < 2.5


def test_every_kind_of_fit_allows_for_the_noise_of_deaths():
    rate = asx.lagged_association_rate(CASES["turnover"].simulate(rng=12).study)
    built_in = rate.fit(4)
    error = built_in.bse["mu_casual2"]
    for fit in (built_in, rate.fit(4, "least_squares"), rate.fit(own_dying)):
        assert fit.bse["mu_casual2"] == pytest.approx(error, rel=0.2)
        point = fit.predict_interval(399).iloc[0]
        assert point["se"] / point["rate"] == pytest.approx(399 * error, rel=0.25)


def test_least_squares_does_not_average_a_cycle_away():
    def wave(lags, height=0.2, cycle=14.5):
        return 0.5 + height * np.cos(2 * np.pi * lags / cycle)

    rate = asx.lagged_association_rate(CASES["cyclical"].simulate(rng=13).study)
    lags = np.array([1, 7, 102, 190])
    for model in ("rapid + permanent + cyclical", wave):
        fitted = rate.fit(model, "least_squares").predict(lags)
        np.testing.assert_allclose(fitted, wave(lags, 0.25, 14.6), atol=0.05)


def test_identification_parameters_mean_what_they_say():
    fit = asx.lagged_identification_rate(CASES["return, mortality"].simulate(rng=9).study).fit(4)
    size, t_in, t_out, mortality = fit.params
    lags, k = np.array([1, 30, 300]), 1 / t_in + 1 / t_out
    expected = (1 / t_out + np.exp(-k * lags) / t_in) / (size * k) * np.exp(-mortality * lags)
    np.testing.assert_allclose(fit.predict(lags), expected)


def test_finds_a_cycle():
    rng, pairs = np.random.default_rng(10), [(f"a{i}", f"b{i}") for i in range(25)]
    phase = rng.uniform(0, 2 * np.pi, len(pairs))
    groups = []
    for day in range(200):
        together = rng.random(len(pairs)) < (1 + np.cos(2 * np.pi * day / 14.6 + phase)) / 2
        for pair, joined in zip(pairs, together, strict=True):
            groups += [(day, pair)] if joined else [(day, [animal]) for animal in pair]
    rate = asx.lagged_association_rate(study_of(groups))
    best = rate.compare_models([3, "rapid + permanent", "rapid + permanent + cyclical"]).best
    assert best.params.to_dict() == pytest.approx(
        {"p_rapid": 0.25, "p_permanent": 0.25, "cycle": 14.6}, abs=0.03
    )
    assert "cycle of 14.6" in best.describe()


@pytest.mark.parametrize("method", ["likelihood", "least_squares"])
def test_own_function_matches_the_built_in_model(rate, method):
    own, built_in = rate.fit(lasting, method, bounds={"p": (0, 1)}), rate.fit(3, method)
    assert own.model == "lasting"
    np.testing.assert_allclose(own.params, built_in.params, rtol=1e-4)
    assert own.bse["p"] == pytest.approx(built_in.bse["p_permanent"], rel=1e-2)
    assert rate.compare_models([2, own]).best.model == "lasting"
    assert "p is" in own.describe()


def test_unidentified_parameters_are_flagged(units):
    rate = asx.lagged_association_rate(units.study, standardized=True)
    with pytest.warns(asx.FitWarning, match="cannot determine"):
        fit = rate.fit("rapid + permanent + casual")
    assert {"p_rapid", "M"} <= set(fit.unidentified)
    assert "mu_casual" not in fit.unidentified
    assert np.isnan(fit.bse["M"])
    assert fit.conf_int().loc["p_rapid"].tolist() == [0, 1]
    assert "an unknown share" in fit.describe()


def test_groups_that_never_change():
    rate = asx.lagged_association_rate(fission_fusion(switch=0, rng=0).study)
    best = rate.compare_models().best
    assert (best.model, best.llf, best.k) == ("permanent", 0, 0)
    assert "all show no decline" in " ".join(str(best.summary()).split())
    with pytest.warns(asx.FitWarning):
        fit = rate.fit("casual")
    assert fit.at_boundary == ["mu_casual"]
    assert np.isnan(fit.bse["mu_casual"])


def test_chance_meetings_are_not_read_as_bonds():
    for death in (0, 0.01):
        study = fission_fusion(60, 10, 200, switch=0.3, death=death, rng=11).study
        reading = asx.lagged_association_rate(study).compare_models().best.describe()
        assert "no evidence of lasting bonds" in reading


def test_readings_claim_no_more_than_the_data_show(units):
    def reading(study, estimator=asx.lagged_association_rate, **options):
        return estimator(study, **options).compare_models().best.describe()

    dying = reading(fission_fusion(30, 6, 200, death=0.02, rng=1).study)
    assert "the rate of chance meetings, not clearly more" in dying
    random = fission_fusion(30, 6, 60, rng=1).study
    flat = reading(random, standardized=True)
    assert "number of associates cannot be told" in flat
    assert "is about the rate of chance meetings" in flat
    assert "No error" not in reading(random, asx.lagged_identification_rate)
    ids = units.study["individual"].values
    for estimator in (asx.lagged_association_rate, asx.lagged_identification_rate):
        assert "selected" not in reading(units.study, estimator)
        part = units.study.sel(individual=ids[::2], associate=ids[1::2])
        assert "only the selected animals" in reading(part, estimator)


def test_a_poor_fit_is_called_poor(rate):
    assert "fits poorly" in rate.fit("casual").describe()
    assert "rule this model out" in rate.fit("permanent").describe()


@pytest.mark.parametrize("seed", range(12))
def test_sparse_studies_give_sane_results(seed):
    study = fission_fusion(12, 4, 3 + 2 * seed, switch=0.3, group_detection=0.5, rng=seed).study
    estimators = asx.lagged_association_rate, asx.lagged_identification_rate
    for rate in (estimator(study) for estimator in estimators):
        for fit in rate.compare_models().fits.values():
            table = fit.to_frame().dropna(subset="lower")
            assert table["estimate"].between(table["lower"], table["upper"]).all()
            assert (table["lower"] >= 0).all()
            assert (table.filter(like="p_", axis=0)["upper"] <= 1).all()
            assert "nan" not in fit.describe().split()


def test_pickles(rate):
    fit = rate.fit(3)
    assert pickle.loads(pickle.dumps(fit)).to_frame().equals(fit.to_frame())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("permanant + casual",), "Did you mean 'permanent'"),
        (("permanent + permanent",), "at most 1"),
        (("rapid",), "no repeats"),
        ((6,), "1 to 5"),
        ((None,), "formula"),
        ((3, "bayes"), "method"),
        ((3, "likelihood", {"p": 1}), "function of your own"),
        ((lambda lags, a: a,), "starting value"),
        ((lasting, "likelihood", {"p": 2, "mu": 1}), "between 0 and 1"),
        ((lasting, "likelihood", None, {"q": (0, 1)}), "'q'"),
        ((lasting, "likelihood", None, {"p": (0.6, 1)}), "between them"),
    ],
)
def test_bad_models(rate, arguments, message):
    with pytest.raises(asx.DataError, match=message):
        rate.fit(*arguments)
