"""Null distributions against vegan's curveball."""

from collections.abc import Iterator

import numpy as np

import assocx as asx

from .peers import Peers
from .sample import Sample
from .verdicts import Check, Row, compare_draws

_OUR_DRAWS, _THEIR_DRAWS = 999, 200
_STATISTICS = {"sd": "SD of the indices", "nonzero": "share of pairs together"}


def _null(part: Sample, peers: Peers, scheme: str, stratum: np.ndarray) -> Iterator[Row]:
    test = asx.preference_test(part.study, _OUR_DRAWS, scheme, spacing=1, rng=peers.seed)
    if test.verdict == "no_permutation":
        raise asx.NotEstimableError(test.conclusion)
    theirs = peers.ask(
        "vegan_null", gbi=part.gbi, stratum=stratum, period=part.period, n=_THEIR_DRAWS
    )
    for name, title in _STATISTICS.items():
        quantity = f"null {title}, {scheme.replace('_', ' ')}"
        yield from compare_draws(quantity, part, test.null[name], theirs[name])


def across_groups(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.by_group().within(lambda n, groups, _: n * (n + groups) * (2e-5 + 5e-8 * n), 10)
    yield from _null(part, peers, "groups", np.ones(part.sightings.n_groups))


def within_periods(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.timed().within(
        lambda n, groups, periods: periods * (6e-3 + 3e-6 * n * n) + 2e-5 * n * groups, 1
    )
    yield from _null(part, peers, "groups_within_periods", part.period)


CHECKS = (
    Check("null distribution, groups", "vegan", across_groups),
    Check("null distribution, groups within periods", "vegan", within_periods),
)
