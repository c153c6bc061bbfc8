"""P-values from sampled null distributions."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

Tail = Literal["upper", "lower", "two-sided"]
# What users call the tails.
ALTERNATIVES: dict[str, Tail] = {"two-sided": "two-sided", "greater": "upper", "less": "lower"}

# Sums of many terms in another order differ by far more than one machine epsilon.
TIE_TOLERANCE = 1e-10


def monte_carlo_pvalue(observed: ArrayLike, null: ArrayLike, tail: Tail) -> np.ndarray:
    """(b + 1) / (n + 1), with the draws along the first axis of `null`.

    Near ties and undefined draws count as extreme, so neither can make a result significant.
    """
    value, draws = np.asarray(observed, float), np.asarray(null, float)
    if tail == "two-sided":
        upper, lower = (monte_carlo_pvalue(value, draws, side) for side in ("upper", "lower"))
        return np.minimum(1.0, 2 * np.minimum(upper, lower))
    # The null's own size keeps the tolerance from vanishing at a statistic of zero.
    typical = np.where(np.isfinite(draws), np.abs(draws), 0).mean(axis=0)
    slack = TIE_TOLERANCE * np.maximum(np.where(np.isfinite(value), np.abs(value), 0), typical)
    milder = draws < value - slack if tail == "upper" else draws > value + slack
    return np.where(np.isnan(value), np.nan, ((~milder).sum(axis=0) + 1) / (len(draws) + 1))


def false_discovery_rate(pvalues: ArrayLike, n_tests: int | None = None) -> np.ndarray:
    """Benjamini-Hochberg adjusted p-values. Tests beyond those given count as p = 1."""
    p = np.asarray(pvalues, float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    scaled = p[order] * (n_tests or len(order)) / np.arange(1, len(order) + 1)
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.minimum.accumulate(scaled[::-1])[::-1])
    return adjusted
