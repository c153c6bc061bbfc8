"""Measures against igraph, the Mantel test against vegan, and MRQAP against sna and asnipe."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

import assocx as asx

from .peers import Peers
from .sample import Sample
from .verdicts import STANDARD_ERRORS, Check, Row, compare, compare_draws, relative

_OUR_DRAWS, _THEIR_DRAWS = 1999, 200
_MANY_PERIODS = np.inf  # a matrix costs the same however long the study, so only animals are cut


def _ties(index: Any) -> xr.DataArray:
    return index.params.fillna(0)


def measures(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.within(lambda n, *_: 2e-9 * n**3, _MANY_PERIODS)
    index = asx.association_index(part.study)
    communities = asx.find_communities(index, rng=peers.seed)
    ties, ids = _ties(index), part.sightings.ids
    theirs = peers.ask("igraph_measures", W=ties)
    ours = asx.network_measures(index, list(theirs.columns)).params.loc[ids]
    for name in theirs:
        if name == "eigenvector" and ours[name].isna().all():
            yield Row(name, reason="Separate parts of the network tie.", scope=part.scope)
        else:
            yield compare(name, part, ours[name], theirs[name], relative(ours[name], 1e-8, 1e-8))
    # An animal with no tie has no community, and adds nothing to any.
    membership = communities.membership.loc[ids].fillna(1)
    modularity = peers.ask("igraph_modularity", W=ties, membership=membership)
    yield compare("modularity", part, communities.modularity, modularity)
    weight = asx.spanning_tree(index).to_frame()["index"].sum()
    yield compare("spanning tree's weight", part, weight, peers.ask("igraph_tree", W=ties))


def _matrices(sample: Sample) -> dict[str, xr.DataArray]:
    """A response and two predictors that every study has: the difference in sightings, and noise.

    Noise gives p-values that are not all at their floor.
    """
    ties = _ties(asx.association_index(sample.study))
    seen = sample.sightings.periods_seen
    noise = np.triu(np.random.default_rng(0).random(ties.shape), 1)
    gap = np.abs(seen[:, None] - seen).astype(float)
    if not gap.any():
        gap = np.abs(np.subtract.outer(*2 * [np.arange(len(seen), dtype=float)]))
    return {"y": ties, "a": ties.copy(data=gap), "b": ties.copy(data=noise + noise.T)}


def mantel(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.within(lambda n, *_: 6e-6 * n * n, _MANY_PERIODS)
    y, a, b = (matrices := _matrices(part)).values()
    ours = {
        "pearson": asx.mantel_test(y, a, n_permutations=_OUR_DRAWS, rng=peers.seed),
        "spearman": asx.mantel_test(y, a, method="spearman", n_permutations=1),
        "partial": asx.mantel_test(y, a, control=b, n_permutations=1),
    }
    theirs = peers.ask("vegan_mantel", n=_THEIR_DRAWS, **matrices)
    for name, test in ours.items():
        yield compare(f"Mantel r, {name}", part, test.statistic, theirs[name])
    yield from compare_draws("Mantel null", part, ours["pearson"].null, theirs["null"])


def _regression(part: Sample, n: int, seed: int) -> tuple[Any, dict[str, xr.DataArray]]:
    y, a, b = (matrices := _matrices(part)).values()
    return asx.mrqap(y, {"a": a, "b": b}, n_permutations=n, robust=False, rng=seed), matrices


def _coefficients(part: Sample, fit: Any, theirs: dict[str, Any]) -> Row:
    allowed = relative(fit.params, 1e-9, 1e-12)
    return compare("MRQAP coefficients", part, fit.params, theirs["coefficients"], allowed)


def mrqap_with_sna(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.within(lambda n, *_: 8e-4 * n * n, _MANY_PERIODS)
    fit, matrices = _regression(part, _OUR_DRAWS, peers.seed)
    theirs = peers.ask("sna_mrqap", n=_THEIR_DRAWS, **matrices)
    yield _coefficients(part, fit, theirs)
    yield compare("MRQAP R-squared", part, fit.rsquared, theirs["rsquared"])
    # sna counts both tails at once, and does not add the observed value to its draws.
    ours = (fit.null.abs() >= fit.statistic.abs() - 1e-12).mean().to_numpy()
    pooled = np.clip((ours + theirs["p"][1:]) / 2, 0.02, 0.98)
    error = np.sqrt(pooled * (1 - pooled) * (1 / _OUR_DRAWS + 1 / _THEIR_DRAWS))
    yield compare("MRQAP tail shares", part, ours, theirs["p"][1:], STANDARD_ERRORS * error)


def mrqap_with_asnipe(sample: Sample, peers: Peers) -> Iterator[Row]:
    part = sample.within(lambda n, *_: 2e-5 * n * n, _MANY_PERIODS)
    fit, matrices = _regression(part, 1, peers.seed)
    theirs = peers.ask("asnipe_mrqap", **matrices)
    yield _coefficients(part, fit, theirs)
    r = fit.partial_correlations
    t = r * np.sqrt(theirs["df"] / (1 - r**2))
    yield compare("MRQAP t values", part, t, theirs["t"][1:], relative(t, 1e-8))


CHECKS = (
    Check("network measures", "igraph", measures),
    Check("Mantel test", "vegan", mantel),
    Check("MRQAP", "sna", mrqap_with_sna),
    Check("MRQAP", "asnipe", mrqap_with_asnipe),
)
