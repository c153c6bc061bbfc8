import numpy as np
import pytest

import assocx as asx


def labels(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_fit_is_drawn_with_null_and_intermediate_rate(units, rate):
    ax = rate.fit(3).plot(intermediate=asx.intermediate_association_rate(units.study))
    assert ax.get_xscale() == "log"
    assert labels(ax) == [
        "Lagged association rate",
        "Random association",
        "Intermediate association rate",
        "Fitted: permanent + casual",
    ]
    np.testing.assert_allclose(ax.lines[0].get_ydata(), rate.params)


def test_comparison_and_residuals(rate):
    comparison = rate.compare_models()
    assert labels(comparison.plot())[-1] == "Weighted average"
    points = comparison.plot_residuals().collections[-1].get_offsets()
    np.testing.assert_allclose(points, comparison.best.residuals[["lag", "z"]])


def test_subsets_share_an_axis_in_days(units, rate):
    weekly = asx.lagged_association_rate(asx.set_period(units.study, "1W"))
    ax = asx.plot_rates({"_$a^$": rate.fit(3), "weeks": weekly})
    assert len(labels(ax)) == 2
    assert next(line for line in ax.lines if line.get_label() == "weeks").get_xdata().min() == 7


def test_what_cannot_be_drawn_together(birds, rate):
    with pytest.raises(asx.DataError, match="different units"):
        asx.plot_rates({"dates": rate, "numbers": asx.lagged_association_rate(birds)})
    with pytest.raises(asx.DataError, match="by label"):
        asx.plot_rates([rate])
