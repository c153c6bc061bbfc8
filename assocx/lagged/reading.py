"""A fitted model in plain words."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..errors import listing
from ..inference.jackknife import MIN_BLOCKS, jackknife_se
from ..inference.text import format_value
from ..kernels.lags import REPEATS
from .models import ClassModel

if TYPE_CHECKING:
    from .fit import DecayFit

# Smaller departures, from the model or from chance, are not worth a reader's attention.
_NOTABLE_MISFIT = 0.1
_NOTABLE_EXCESS = 1.2
_VAGUE = 1000
_NO_EVIDENCE = "not clearly more than chance: by itself, no evidence of lasting bonds."


def describe_fit(fit: "DecayFit", alpha: float) -> list[str]:
    if np.isneginf(fit.llf):
        return fit._problems()
    words = _Words(fit, alpha)
    if fit._rate.kind == "intermediate" or not isinstance(fit._model, ClassModel):
        values = [f"{name} is {words.number(name)}" for name in fit.params.index]
        sentences = [f"In this model {'; '.join(values) or 'the rate is always 1'}."]
        if fit._rate.kind == "intermediate":
            sentences.append("It describes pairs known to meet again, not how bonds end.")
    elif fit._rate.kind == "identification":
        sentences = _movements(fit, words)
    else:
        sentences = _classes(fit, fit._model, words)
    if fit._rate._animals.selected:
        sentences.append("All of this counts only the selected animals.")
    sentences += fit._problems() + _misfit(fit)
    missing = [name for name in fit.bse.index[fit.bse.isna()] if name not in fit._at_boundary]
    if fit._rate.n_blocks < MIN_BLOCKS:
        sentences.append(fit._rate._too_few_blocks())
    elif fragile := [name for name in missing if name not in fit.unidentified]:
        sentences.append(
            f"No error can be given for {listing(fragile)}: it rests on one block of periods."
        )
    return sentences


def misfit_threshold(fit: "DecayFit") -> float:
    """The size of z that a bin passes by chance about once in a hundred times."""
    return max(3.0, fit._multiplier(0.01))


class _Words:
    """Estimates as text, each with its interval."""

    def __init__(self, fit: "DecayFit", alpha: float) -> None:
        self.fit, self.alpha, self.table = fit, alpha, fit._all_estimates(alpha)

    def known(self, name: str) -> bool:
        return name.replace("duration_", "mu_") not in self.fit._unidentified

    def number(self, name: str) -> str:
        return self._text(name, lambda value: format_value(value, 3), "an unknown number")

    def share(self, name: str) -> str:
        return self._text(name, _percent, "an unknown share")

    def time(self, name: str) -> str:
        return self._text(name, self.fit._rate._rule.duration, "an unknown time")

    def _text(self, name: str, show: Callable[[float], str], unknown: str) -> str:
        if not self.known(name):
            return unknown
        value, _, lower, upper = self.table.loc[name]
        if np.isnan(lower):
            return show(value)
        if lower * _VAGUE < upper and self.fit._model.quantity(name).kind == "size" and lower > 0:
            return f"{show(value)} (hardly determined by these data)"
        low, high = show(lower), show(upper)
        unit = high[high.find(" ") :] if " " in high else ""
        span = f"{low} or more" if np.isinf(upper) else f"{low.removesuffix(unit)} to {high}"
        return f"{show(value)} ({100 * (1 - self.alpha):g}% interval {span})"


def _percent(share: float) -> str:
    return (
        f"{100 * share:.0f}%"
        if 0.0995 <= share <= 0.99
        else f"{round(100 * share, 3):.{3 if share > 0.5 else 2}g}%"
    )


def _classes(fit: "DecayFit", model: ClassModel, words: _Words) -> list[str]:
    estimates = words.table["estimate"]
    present = [label for label in model.labels if estimates[f"p_{label}"] > 1e-9]
    fates = [
        f"{words.share(f'p_{label}') if len(present) > 1 else 'all'} {_fate(fit, label, words)}"
        for label in present
    ]
    sentences = [f"Of an animal's associates, {'; '.join(fates)}."]
    lasting = [label for label in present if label not in ("rapid", "cyclical")]
    by_chance = False
    if lasting and present != ["casual"]:
        slowest = min(lasting, key=lambda label: estimates.get(f"mu_{label}", 0))
        verdict = _against_chance(fit, slowest, words)
        by_chance = any(_NO_EVIDENCE in sentence for sentence in verdict)
        # A lone casual class may be above chance merely because groups last.
        if by_chance or lasting != ["casual"]:
            sentences += verdict
    if model.scaled and by_chance and len(present) == 1:
        return [
            "The rate is no more than chance meetings give, so the number of associates cannot be "
            "told: M only reflects how many animals there are to meet.",
            *sentences[1:],
        ]
    if model.scaled:
        sentences.insert(0, f"An animal has {words.number('M')} associates, recorded or not.")
    return sentences


def _fate(fit: "DecayFit", label: str, words: _Words) -> str:
    duration = fit._rate._rule.duration
    span = duration(fit._longest_lag)
    if label == "rapid":
        return f"are gone, or go unrecorded, {duration(fit._rate._counts.lags[0])} later"
    if label == "cyclical":
        return f"come and go in a cycle of {words.time('cycle')}"
    if label == "permanent" or f"mu_{label}" in fit._at_boundary:
        return f"show no decline over the lags studied (up to {span})"
    name = f"duration_{label}"
    beyond = words.known(name) and words.table.loc[name, "estimate"] > fit._longest_lag
    return (
        f"stay for {words.time(name)} on average"
        + f", extrapolated from lags up to {span}" * bool(beyond)
    )


def _against_chance(fit: "DecayFit", label: str, words: _Words) -> list[str]:
    """Compare the slowest class with the null, at the lags where that class is the whole rate."""
    rate, counts, estimates = fit._rate, fit._rate._counts, words.table["estimate"]
    if not words.known(f"p_{label}"):
        return []
    own = estimates[f"p_{label}"] * np.exp(-estimates.get(f"mu_{label}", 0) * counts.lags)
    part = (own / estimates.get("M", 1) / fit.predict(counts.lags).clip(1e-250)).clip(0, 1)
    with np.errstate(all="ignore"):
        ratio, replicates = (
            (values[REPEATS] @ part**3) / (rate._null_repeats(values) @ part**2)
            for values in (counts.totals, counts.replicates)
        )
        margin = fit._multiplier(words.alpha) * jackknife_se(replicates)
    name = "The permanent share" if label == "permanent" else "The longest-lasting class"
    if not np.isfinite(ratio):
        return []
    factor = format_value(float(ratio), 2)
    times = f"{'about' if factor == '1' else f'{factor} times'} the rate of chance meetings"
    if ratio < _NOTABLE_EXCESS or ratio - margin <= 1:
        return [f"{name} is {times}, {_NO_EVIDENCE}"]
    if np.isnan(margin):
        return [f"{name} is {times}, but there is no error by which to judge that."]
    sentences = [f"{name} is {times}, clearly more than chance."]
    if label == "permanent" and words.known("unit_size"):
        sentences.append(
            "If these are constant companions and none goes unrecorded, a unit holds at most "
            f"{words.number('unit_size')} animals, since chance meetings are counted in. Animals "
            "that part and often meet again give the same curve."
        )
    return sentences


def _movements(fit: "DecayFit", words: _Words) -> list[str]:
    names = fit.params.index
    sentences = [f"The study area holds {words.number('N')} animals at a time."]
    if "T_in" not in names:
        sentences.append("The model has none of them leaving or dying.")
    elif "T_out" not in names:
        sentences.append(f"On average one dies or leaves for good after {words.time('T_in')}.")
    else:
        sentences.append(
            f"An animal stays for {words.time('T_in')} on average, and is then away for "
            f"{words.time('T_out')}."
        )
    if "mortality" in names and words.known("mortality"):
        sentences.append(
            f"Animals die or leave for good at a rate of {words.number('mortality')} a "
            f"{fit._rate._rule.unit}."
        )
    return sentences


def poorly_fitted(fit: "DecayFit") -> pd.DataFrame:
    """The bins from which the model departs both clearly and by enough to matter."""
    table = fit.residuals
    notable = table["residual"].abs() > _NOTABLE_MISFIT * table[["rate", "fitted"]].max(axis=1)
    return table[notable & (table["z"].abs() > misfit_threshold(fit))]


def _misfit(fit: "DecayFit") -> list[str]:
    poor = poorly_fitted(fit)
    if poor.empty:
        return []
    worst = poor.loc[poor["z"].abs().idxmax()]
    return [
        f"The model fits poorly in {len(poor)} of {len(fit.residuals)} groups of lags, worst near "
        f"{fit._rate._rule.duration(worst['lag'])} (observed {worst['rate']:.2g}, fitted "
        f"{worst['fitted']:.2g}), so take it as a rough summary."
    ]
