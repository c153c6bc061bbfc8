import pickle

import numpy as np
import pandas as pd
import pytest

import assocx as asx
from assocx.lagged.compare import _narrow_winners
from assocx.lagged.formulas import default_formulas, parse_model
from validation.calibration.lagged import study as calibrate


@pytest.mark.parametrize("criterion", ["qaic", "aic", "qaic_classical"])
@pytest.mark.filterwarnings("ignore::assocx.FitWarning")
def test_table(rate, criterion):
    comparison = rate.compare_models(criterion=criterion)
    table = comparison.table
    assert list(table)[:6] == ["k", "llf", "aic", "qaic", "delta", "weight"]
    assert table[criterion].is_monotonic_increasing
    assert comparison.best.model == table.index[0]
    assert {*table.index, *comparison.left_out} == set(default_formulas(False, False))
    for name, c in {
        "aic": 1,
        "qaic": comparison.c,
        "qaic_classical": comparison.c_classical,
    }.items():
        np.testing.assert_allclose(table[name], -2 * table["llf"] / c + 2 * table["k"])
    np.testing.assert_allclose(table["delta"], table[criterion] - table[criterion].min())
    assert table["weight"].sum() == pytest.approx(1)
    assert table.loc["permanent", "weight"] == 0
    assert rate.fit(3).qaic == pytest.approx(table.loc["permanent + casual", "qaic"])
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(comparison)).to_frame(), table)


def test_standardized_rates_get_the_papers_five(units):
    comparison = asx.lagged_association_rate(units.study, standardized=True).compare_models()
    assert len(comparison.fits) == 5
    assert comparison.best.model == "permanent + casual"


def test_classical_c_is_pearsons(units):
    rate = asx.lagged_association_rate(units.study, max_lag=50)
    comparison = rate.compare_models([2, 3])
    expected = (
        comparison.fits["permanent + casual"].predict(rate.counts.index) * rate.counts["potential"]
    )
    assert expected.min() > 6
    chi_square = ((rate.counts["repeats"] - expected) ** 2 / expected).sum()
    assert comparison.c_classical == pytest.approx(max(1, chi_square / (50 - 2 - 1)))


def test_models_too_big_for_the_lags_are_left_out(birds):
    comparison = asx.lagged_association_rate(birds, max_lag=2).compare_models()
    assert comparison.table["k"].max() == 2
    assert "3 parameters" in comparison.left_out["casual + casual"]
    with pytest.raises(asx.NotEstimableError, match="rule it out"):
        asx.lagged_association_rate(birds).compare_models("permanent")


def test_a_third_class_must_lead_clearly():
    names = ["rapid + casual + casual", "casual + casual", "permanent + casual + casual"]
    models = {name: parse_model(name, False, False) for name in names}
    assert list(_narrow_winners(pd.Series([0, 5.9, 7], names), models)) == names[:1]
    assert not _narrow_winners(pd.Series([0, 6.1, 7], names), models)


def test_averaged_curve(units, rate):
    comparison, lags = rate.compare_models(), [1, 5, 100]
    curves = [
        w * comparison.fits[name].predict(lags) for name, w in comparison.table["weight"].items()
    ]
    np.testing.assert_allclose(comparison.predict(lags), sum(curves))
    band = comparison.predict_interval(lags, alpha=0.01)
    assert pd.Series(units.true_rate(lags)).between(band["lower"], band["upper"]).all()
    assert (band["se"] < 0.03).all()


def test_choice_and_coverage_in_a_short_calibration():
    shares, intervals = calibrate(["c", "e"], runs=30, seed=0)
    assert shares["default"].min() >= 75  # three standard errors below the calibrated rate
    assert shares["default"].mean() > shares["classical QAIC"].mean()
    parameters = intervals.query("fit == 'likelihood' and kind == 'parameter'")
    assert parameters["coverage, %"].min() >= 83
