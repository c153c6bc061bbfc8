"""Lagged rates against asnipe and rCLIFII, and decay models against optim and nls."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import assocx as asx

from .peers import Peers
from .sample import Sample
from .verdicts import Check, Row, compare, relative

_MODELS = ("permanent + casual", "rapid + casual")
_ASNIPE_CALLS = {
    "asnipe_lagged": "lagged association rate",
    "asnipe_lagged_padded": "lagged association rate, input padded",
}
_LEFT_OUT = (
    "asnipe sorts times as text, so that 10 comes before 9 and some periods get the wrong partner; "
    "and at lag k it leaves out the animal in column k + 1."
)
_COUNTS = ["repeats", "potential"]


def _counts(study: Any) -> pd.DataFrame:
    return asx.lagged_association_rate(study, jackknife=False).counts


def _as_asnipe_counts(sample: Sample, lags: pd.Index) -> np.ndarray:
    """The rate from our `associated`, with asnipe's choice of animals and pairing of periods."""
    s = sample.sightings
    associated, seen = (sample.study[name].values for name in ("associated", "seen"))
    repeats, potential = np.zeros((2, len(lags)))
    for animal in range(s.n_individuals):
        periods = np.flatnonzero(seen[animal])
        periods = periods[np.argsort((s.step[periods] - s.step[0]).astype(str))]
        times = s.step[periods]
        for place, lag in enumerate(lags):
            if lag != animal:
                earlier = associated[animal][:, periods[np.isin(times + lag, times)]]
                later = associated[animal][:, periods[np.isin(times - lag, times)]]
                repeats[place] += (earlier & later).sum()
                potential[place] += earlier.sum()
    with np.errstate(invalid="ignore"):
        return repeats / potential


def with_asnipe(sample: Sample, peers: Peers) -> Iterator[Row]:
    step = sample.timed().sightings.step
    spread = (np.ptp(step) + 1) / len(step)  # asnipe visits the empty periods too
    part = sample.within(
        lambda n, _, periods: (
            n * periods * spread * (2e-4 + 3e-8 * (n + periods * spread) * periods)
        )
    )
    counts = _counts(part.study)
    for name, title in _ASNIPE_CALLS.items():
        rates = peers.ask(name, gbi=part.gbi, period=part.period)
        theirs = rates["rate"].set_axis(rates["lag"].astype(int)).dropna()
        lags = counts.index.union(theirs.index)
        ours = (counts["repeats"] / counts["potential"]).reindex(lags)
        known = (_LEFT_OUT, _as_asnipe_counts(part, lags)) if name == "asnipe_lagged" else None
        yield compare(title, part, ours, theirs.reindex(lags), known=known)


def _labels(sample: Sample) -> np.ndarray:
    """Animal by period: the number of its group, or 0."""
    s = sample.sightings
    labels = np.zeros((s.n_individuals, s.n_periods))
    labels[s.individual, s.period] = s.group + 1
    return labels


def _by_lag(title: str, part: Sample, ours: pd.DataFrame, theirs: pd.DataFrame) -> Iterator[Row]:
    theirs = theirs.set_axis(theirs.index + 1).query("potential > 0")
    lags = ours.index.union(theirs.index)
    for name in _COUNTS:
        yield compare(f"{title}: {name}", part, *(c[name].reindex(lags) for c in (ours, theirs)))


def with_rclifii(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.timed().one_group_a_period()
    part = part.within(lambda n, _, periods: periods**2 * (1.2e-4 + 3e-7 * n), 0.5)
    ours = _counts(part.study)
    theirs = peers.ask("rCLIFII_lagged", labels=_labels(part), period=np.unique(part.period))
    yield from _by_lag("lagged association", part, ours, theirs)


def identification(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.timed().within(lambda n, _, periods: periods**2 * (3e-6 + 1e-8 * n), 0.5)
    ours = asx.lagged_identification_rate(part.study, jackknife=False).counts
    seen = np.sign(_labels(part))
    theirs = peers.ask("rCLIFII_identification", seen=seen, period=np.unique(part.period))
    yield from _by_lag("lagged identification", part, ours, theirs)


def _parameters(title: str, sample: Sample, fit: Any, theirs: np.ndarray) -> Iterator[Row]:
    if fit.unidentified or fit.at_boundary:
        reason = "A parameter is not identified, or is at an end of its range."
        yield Row(f"{title}: parameters", reason=reason, scope=sample.scope)
    else:
        allowed = relative(fit.params, 1e-4)
        yield compare(f"{title}: parameters", sample, fit.params, theirs, allowed)


def _rate(sample: Sample) -> Any:
    rate = asx.lagged_association_rate(sample.timed().study, jackknife=False)
    if len(rate.params) < 3:
        raise asx.NotEstimableError("There are too few lags for a model.")
    return rate


def by_likelihood(sample: Sample, peers: Peers) -> Iterator[Row]:
    rate = _rate(sample)
    for model in _MODELS:
        fit, title = rate.fit(model), f"{model} (optim)"
        theirs = peers.ask("stats_likelihood", model=model, **rate.counts.reset_index())
        allowed = relative(fit.llf, 1e-9, 1e-5)
        yield compare(f"{title}: log-likelihood", sample, fit.llf, theirs["llf"], allowed)
        yield from _parameters(title, sample, fit, theirs["params"])


def by_least_squares(sample: Sample, peers: Peers) -> Iterator[Row]:
    rate = _rate(sample)
    curve = rate.to_frame()
    for model in _MODELS:
        fit, title = rate.fit(model, "least_squares"), f"{model} (nls)"
        theirs = peers.ask(
            "stats_least_squares", model=model, lag=curve["lag"], observed=curve["rate"]
        )
        squares = ((curve["rate"] - fit.predict(curve["lag"])) ** 2).sum()
        allowed = relative(squares, 1e-6, 1e-8)
        yield compare(f"{title}: sum of squares", sample, squares, theirs["squares"], allowed)
        yield from _parameters(title, sample, fit, theirs["params"])


CHECKS = (
    Check("lagged association rate", "asnipe", with_asnipe),
    Check("lagged association counts", "rCLIFII", with_rclifii),
    Check("lagged identification counts", "rCLIFII", identification),
    Check("decay models (optim)", "stats", by_likelihood),
    Check("decay models (nls)", "stats", by_least_squares),
)
