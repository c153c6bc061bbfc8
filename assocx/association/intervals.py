"""Limits for a quantity that cannot be negative, and whose variance grows with it."""

from typing import Any

import numpy as np
from scipy import special

from ..inference.jackknife import critical_value


def score_limits(estimate: Any, variance: Any, growth: Any, t: Any) -> np.ndarray:
    """The values that lie `t` of their own standard errors from the estimate, along a last axis.

    The variance rises by `growth` for each unit, as that of a count does by 1.
    """
    shift = t**2 * growth / 2
    half_width = np.sqrt(t**2 * variance + shift**2)
    return np.stack([estimate + shift - half_width, estimate + shift + half_width], -1)


def boundary_limits(
    estimate: float, variance: float, growth: float, df: float, alpha: float
) -> np.ndarray:
    """Score limits that hold their level also when the truth is 0.

    A value near 0 can hardly be rejected as too high, so its test spends the rest of `alpha` on
    the other side: outcomes are ordered by their likelihood ratio against the best value >= 0.
    """
    from scipy.optimize import brentq

    t = critical_value(alpha, df)
    lower = score_limits(estimate, variance, growth, t)[0]
    upper = score_limits(max(estimate, 0), variance + growth * max(-estimate, 0), growth, t)[1]

    def excess_pvalue(value: float) -> float:
        se = np.sqrt(max(variance + growth * (value - estimate), 1e-300))
        z, room = (estimate - value) / se, value / se
        opposite = z if z <= room else (z**2 + room**2) / (2 * room) if room else np.inf
        return special.stdtr(df, -z) + special.stdtr(df, -opposite) - alpha

    if estimate > 0 and lower < estimate / 2:
        lower = brentq(excess_pvalue, 0, estimate) if excess_pvalue(0) < 0 else 0
    return np.array([np.maximum(lower, 0), upper])
