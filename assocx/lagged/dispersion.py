"""Overdispersion: how much more the counts vary than independent binomial counts would."""

import numpy as np

from ..kernels.lags import POTENTIAL, REPEATS
from .bins import pooled, summing_matrix
from .counts import LagCounts
from .optimize import inside

_LEAST_EXPECTED = 6
_KNOTS = 4
# With the exact c, AIC's penalty still admits a needless parameter in one comparison of six.
# This margin was set on simulated societies, and is checked on others in validation/calibration.
MARGIN = 1.75


def pearson_dispersion(counts: LagCounts, fitted: np.ndarray, k: int) -> float:
    """The classical c (Whitehead 2007), which sees only the scatter from one lag to the next."""
    expected = inside(fitted) * counts.potential
    bins = pooled(list(np.arange(len(expected))[:, None]), expected, _LEAST_EXPECTED)
    if len(bins) <= k + 1:
        return 1.0
    summing = summing_matrix(bins, len(expected))
    expected = summing @ expected
    chi_square = ((summing @ counts.repeats - expected) ** 2 / expected).sum()
    return max(1.0, float(chi_square / (len(bins) - k - 1)))


def jackknife_dispersion(counts: LagCounts, fitted: np.ndarray) -> float:
    """The jackknife's variance over the binomial one, averaged over broad changes of the curve.

    Neighbouring lags share their animals and err together. That hardly shows as scatter, but it
    is just what a needless class of associate would fit.
    """
    position, rate = np.log(counts.lags), inside(fitted)
    knots = np.linspace(position[0], position[-1] + 1e-9, _KNOTS)
    changes = np.array([np.interp(position, knots, height) for height in np.eye(_KNOTS)])
    binomial = (changes * counts.potential * rate * (1 - rate)) @ changes.T
    # Lags at which next to no repeat or parting is expected can neither show nor hide anything.
    variances, directions = np.linalg.eigh(binomial)
    telling = variances > min(1e-3, variances[-1] / 2)
    ratios = []
    for replicates in counts.jackknives:
        scores = (replicates[REPEATS] - rate * replicates[POTENTIAL]) @ changes.T
        along = (len(scores) - 1) * (scores @ directions).var(axis=0)
        ratios.append(np.mean(along[telling] / np.maximum(variances[telling], 1e-3)))
    return float(max(ratios))
