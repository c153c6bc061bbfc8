"""Indices against asnipe, their limits against prop.test, and S against VGAM."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import assocx as asx

from .peers import Peers
from .sample import Sample
from .verdicts import Check, Row, compare, relative

_INDICES = {"SRI": "simple ratio", "HWI": "half-weight"}
_ALONE = "Without occurrences=, asnipe takes an animal seen alone as not seen."
_HALVED = (
    "With times=, asnipe halves the periods in which both animals were seen apart, not those in "
    "which only one was seen."
)


def _pairs(matrix: Any) -> np.ndarray:
    values = np.asarray(matrix, float)
    return values[np.triu_indices(len(values), 1)]


def _index(sample: Sample, name: str) -> np.ndarray:
    return _pairs(asx.association_index(sample.study, name).params)


def by_group(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.by_group().within(lambda n, groups, _: 3e-8 * n * n * groups, 20)
    for name, title in _INDICES.items():
        theirs = peers.ask("asnipe_by_group", gbi=part.gbi, index=name)
        yield compare(f"{title} by group", part, _index(part, name), _pairs(theirs))


def by_period(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.timed().within(lambda n, groups, periods: 2e-7 * n * n * periods + 2e-4 * groups)
    data = {"gbi": part.gbi, "period": part.period, "occurrences": True}
    for name, title in _INDICES.items():
        theirs = peers.ask("asnipe_by_period", index=name, **data)
        yield compare(f"{title} by period", part, _index(part, name), _pairs(theirs))


def without_occurrences(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.timed().within(lambda n, _, periods: (2e-8 * n + 2e-5 / n) * n * n * periods)
    theirs = peers.ask(
        "asnipe_by_period", gbi=part.gbi, period=part.period, index="SRI", occurrences=False
    )
    s = part.sightings
    in_company, accounted = np.diff(s.group_start)[s.group] > 1, np.zeros_like(theirs)
    if in_company.any():
        index = asx.association_index(part.keeping(in_company).study).params
        accounted = index.reindex(individual=s.ids, associate=s.ids).fillna(0).values
    yield compare(
        "simple ratio without occurrences",
        part,
        _index(part, "SRI"),
        _pairs(theirs),
        known=(_ALONE, _pairs(accounted)),
    )


def with_times(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.timed().one_group_a_period()
    part = part.within(lambda n, groups, _: n * n * (2e-4 + 3e-7 * groups))
    theirs = _pairs(peers.ask("asnipe_with_times", gbi=part.gbi, period=part.period, index="HWI"))
    simple, half = (asx.association_index(part.study, name) for name in _INDICES)
    x, either, mean = _pairs(simple.x), _pairs(simple.d), _pairs(half.d)
    apart = 2 * mean - either - x
    known = _HALVED, x / (either - apart / 2)
    yield compare("half-weight with times", part, _pairs(half.params), theirs, known=known)


def _counts(sample: Sample) -> pd.DataFrame:
    """Each distinct `x` and `d`, with its limits and the number `n` of pairs that have it."""
    table = asx.association_index(sample.study).to_frame()
    return table.value_counts(["x", "d", "lower", "upper"]).sort_index().reset_index(name="n")


def wilson(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.within(lambda n, _, periods: 2e-4 * min(n, periods) ** 2 / 2 + 1e-6 * n * n, 30)
    counts = _counts(part)
    theirs = peers.ask("stats_wilson", x=counts["x"], d=counts["d"])
    yield compare("Wilson limits (prop.test)", part, counts[["lower", "upper"]], theirs)


def differentiation(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.within(lambda n, _, periods: 3e-4 * min(n, periods) ** 2 / 2 + 1e-6 * n * n, 30)
    ours = asx.social_differentiation(part.study, method="likelihood").params
    theirs = peers.ask("VGAM_differentiation", **_counts(part)[["x", "d", "n"]])
    # S is a square root, so near 0 a search that ends a hair's breadth away moves it far more.
    for name, least in (("S", 1e-3 if ours["S"] < 0.01 else 0), ("mean", 1e-7)):
        allowed = relative(ours[name], 1e-4, least)
        yield compare(f"{name} by likelihood", part, ours[name], theirs[name], allowed)


CHECKS = (
    Check("indices by group", "asnipe", by_group),
    Check("indices by period", "asnipe", by_period),
    Check("simple ratio without occurrences", "asnipe", without_occurrences),
    Check("half-weight with times", "asnipe", with_times),
    Check("Wilson limits (prop.test)", "stats", wilson),
    Check("S by likelihood", "VGAM", differentiation),
)
