"""Errors and intervals from leaving out one block of periods at a time."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .arguments import as_proportion

MIN_BLOCKS = 3


def jackknife_se(replicates: ArrayLike) -> np.ndarray:
    """The standard error, with replicates along the first axis.

    NaN with too few blocks, or where a replicate is undefined: the estimate then hangs on one
    block, and any finite error would be falsely small.
    """
    values = np.asarray(replicates, float)
    if len(values) < MIN_BLOCKS:
        return np.full(values.shape[1:], np.nan)
    with np.errstate(invalid="ignore"):
        return np.sqrt((len(values) - 1) * values.var(axis=0))


def critical_value(alpha: float, df: ArrayLike | None = None) -> np.ndarray:
    """The two-sided multiplier of a standard error: Student's t, or normal without `df`."""
    level = 1 - as_proportion(alpha, "alpha") / 2
    return np.asarray(special.ndtri(level) if df is None else special.stdtrit(df, level))
