"""Rates against lag on a log axis. The axis is in days wherever the study has dates."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import DataError
from ..inference.plotting import BLUE, GREEN, GREY, ORANGE, PALETTE, RED, axes_or_new, literal
from .reading import misfit_threshold, poorly_fitted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .compare import ModelComparison
    from .curve import LaggedRate
    from .fit import DecayFit

_MARKERS = "osD^vP<X>*"
_DASHES = ("-", "--", "-.")
_TICKS = {
    1 / 86_400: "1 s",
    1 / 1440: "1 min",
    1 / 144: "10 min",
    1 / 24: "1 hour",
    1 / 4: "6 hours",
    1: "1 day",
    7: "1 week",
    365.25 / 12: "1 month",
    365.25: "1 year",
    3652.5: "10 years",
}
_LONG_DAYS = 730
_GAP = 2.5
_MOST_TICKS = 4


def plot_rates(rates: Mapping[str, Any], ax: "Axes | None" = None) -> "Axes":
    """Draw several rates together, such as those of seasons or sexes.

    Curves that differ between parts of a study show that the society is not stationary.

    Args:
        rates: a label for each result. A fit is drawn with its rate.
        ax: the axes to draw on.
    """
    from .curve import LaggedRate
    from .fit import DecayFit

    results = dict(rates) if isinstance(rates, Mapping) else {}
    if not results or not all(isinstance(r, LaggedRate | DecayFit) for r in results.values()):
        raise DataError(
            "Give lagged rates or their fits by label: plot_rates({'wet': a, 'dry': b})."
        )
    curves = [r._rate if isinstance(r, DecayFit) else r for r in results.values()]
    require_one_axis(curves)
    ax = axes_or_new(ax)
    styles = zip(results.items(), curves, cycle(PALETTE), cycle(_MARKERS))
    for (label, result), rate, color, marker in styles:
        _draw_points(ax, rate, literal(label), color, marker)
        if isinstance(result, DecayFit):
            _draw_curve(ax, rate, result, None, color)
    return _finish(ax, curves)


def plot_rate(
    rate: "LaggedRate", ax: "Axes | None", fit: "DecayFit | None", intermediate: "LaggedRate | None"
) -> "Axes":
    rates = [rate] if intermediate is None else [rate, intermediate]
    require_one_axis(rates)
    ax = axes_or_new(ax)
    _draw_rate(ax, rate)
    if intermediate is not None:
        _draw_points(ax, intermediate, intermediate.name.capitalize(), GREEN, "^")
    if fit is not None:
        _draw_curve(ax, fit._rate, fit, f"Fitted: {literal(fit.model)}", "black")
    return _finish(ax, rates)


def plot_comparison(comparison: "ModelComparison", ax: "Axes | None") -> "Axes":
    rate, ax = comparison.best._rate, axes_or_new(ax)
    _draw_rate(ax, rate)
    leaders = comparison.table.loc[lambda table: np.isfinite(table["delta"]), "weight"]
    for (name, weight), color, dash in zip(
        leaders.items(), (RED, ORANGE, GREEN), _DASHES, strict=False
    ):
        label = f"{literal(name)} (weight {weight:.2f})"
        _draw_curve(ax, rate, comparison.fits[name], label, color, dash)
    _draw_curve(ax, rate, comparison, "Weighted average", "black", width=0.8)
    return _finish(ax, [rate])


def plot_residuals(fit: "DecayFit", ax: "Axes | None") -> "Axes":
    ax, table, limit = axes_or_new(ax, (6.4, 2.8)), fit.residuals, misfit_threshold(fit)
    lags = table["lag"] * _scale(fit._rate)
    # A model can miss by infinitely many errors; such bins are drawn at the edge.
    z = table["z"].clip(-5 * limit, 5 * limit)
    colors = np.where(table.index.isin(poorly_fitted(fit).index), RED, BLUE).tolist()
    ax.axhspan(-limit, limit, color=GREY, alpha=0.12, lw=0, label="Within chance")
    ax.axhline(0, color="black", lw=0.8)
    ax.vlines(lags, 0, z, colors, lw=1)
    ax.scatter(lags, z, 18, colors, zorder=3)
    ax.set_ylabel("Observed − fitted\n(standard errors)")
    ax.margins(y=0.12)
    ax.set_title(f"Residuals of {literal(fit.model)}", loc="left", fontsize="medium")
    ax.legend(frameon=False, fontsize="small", loc="lower right", bbox_to_anchor=(1, 0.97))
    _lag_axis(ax, [fit._rate])
    return ax


def require_one_axis(rates: list["LaggedRate"]) -> None:
    rules = {None if r._rule.days else r._rule.length for r in rates}
    if len(rules) > 1:
        raise DataError("These rates cannot share an axis: their lags are in different units.")


def _scale(rate: "LaggedRate") -> float:
    return rate._rule.days or 1.0


def _draw_rate(ax: "Axes", rate: "LaggedRate") -> None:
    _draw_points(ax, rate, rate.name.capitalize(), BLUE, "o")
    if rate.kind == "association":
        null = rate.null
        lags, marker = null.index * _scale(rate), "_" if len(null) == 1 else None
        ax.plot(lags, null, ":", color=GREY, marker=marker, label="Random association")


def _draw_points(ax: "Axes", rate: "LaggedRate", label: str, color: str, marker: str) -> None:
    table = rate.to_frame()
    known = table["se"].notna()
    # A band does not bridge lags without data, or without an error.
    apart = ~known | (table["first_lag"] > _GAP * table["last_lag"].shift())
    table["lag"] *= _scale(rate)
    for _, run in table[known].groupby(apart.cumsum()):
        outline = run["lag"], run["lower"], run["upper"]
        ax.fill_between(*outline, color=color, alpha=0.18, lw=4 if len(run) == 1 else 0)
    style: dict[str, Any] = {"color": color, "ms": 4.5 if len(table) <= 60 else 2, "clip_on": False}
    ax.plot(table["lag"], table["rate"], marker, label=label, **style)
    if known.any() and not known.all():
        ax.plot(table["lag"][~known], table["rate"][~known], marker, mfc="white", **style)


def _draw_curve(
    ax: "Axes",
    rate: "LaggedRate",
    model: "DecayFit | ModelComparison",
    label: str | None,
    color: str,
    dash: str = "-",
    width: float = 1.3,
) -> None:
    lags = np.geomspace(rate._counts.lags[0], rate._counts.lags[-1], 1000)
    ax.plot(lags * _scale(rate), model.predict(lags), dash, color=color, lw=width, label=label)


def _finish(ax: "Axes", rates: list["LaggedRate"]) -> "Axes":
    names = {rate.name for rate in rates}
    shared = "association rate" if all(r.kind != "identification" for r in rates) else "rate"
    shared = "standardized " * all(rate.standardized for rate in rates) + shared
    ax.set_ylabel((names.pop() if len(names) == 1 else shared).capitalize())
    ax.set_ylim(0, min(1.03, 1.08 * ax.dataLim.ymax) or 1)
    _lag_axis(ax, rates)
    ax.legend(frameon=False, fontsize="small")
    return ax


def _lag_axis(ax: "Axes", rates: list["LaggedRate"]) -> None:
    from matplotlib import ticker

    ax.set_xscale("log")
    low, high = ax.get_xlim()
    dated = rates[0]._rule.days is not None
    named = {days: text for days, text in _TICKS.items() if low <= days <= high}
    if len(named) > _MOST_TICKS:
        named = {days: text for days, text in named.items() if days not in (1 / 144, 1 / 4, 7)}
    if dated and len(named) >= 3 and (high > _LONG_DAYS or low < 0.5):
        ax.set_xticks(list(named), list(named.values()))
        ax.xaxis.set_minor_locator(ticker.NullLocator())
        ax.set_xlabel("Lag")
        return
    ax.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 200 else (1,)))
    ax.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
    ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    ax.set_xlabel("Lag (days)" if dated else "Lag (periods)")
