"""Social differentiation from the first two moments of the true indices."""

from typing import Any, NamedTuple

import numpy as np

from ..errors import NotEstimableError
from .census import REPEATED, Census


class Fit(NamedTuple):
    """S squared, which noise can make negative; the mean; and the estimated indices' squared CV.

    `slopes` is (2, pair): what one association adds to each, for the pairs ever together.
    """

    S2: float
    mean: float
    cv2: float
    slopes: np.ndarray

    @property
    def r(self) -> float:
        return float(self.correlation(self.S2))

    def correlation(self, S2: Any) -> np.ndarray:
        """Equation 3 of Whitehead (2008), which can exceed 1. NaN if all indices are equal."""
        return np.sqrt(np.maximum(S2, 0) / (self.cv2 if self.cv2 > 1e-20 else np.nan))

    @property
    def S(self) -> float:
        return max(self.S2, 0.0) ** 0.5


def moment_terms(x: np.ndarray, d: np.ndarray, excess: Any = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Estimates of each pair's true index and of its square, for d >= 2.

    For the simple ratio they are x / d and x(x - 1) / (d(d - 1)), and unbiased. In other indices
    a period together adds 1 to `d` but other periods need not, which biases both by about 1 / d.
    So the periods together that a term counts are given the weight of the pair's other periods.
    """
    if not np.any(excess):
        return x / d, x * (x - 1) / (d * np.maximum(d - 1, 1))
    one, two = (np.maximum(0.5, 1 + (d > k) * excess / np.maximum(d - k, 1e-9)) for k in (1, 2))
    rest = np.maximum(d - 2, 0)
    index = x / (d - 1 + one)
    # From very few other periods the correction overshoots, to a negative sampling variance.
    return index, np.minimum(x * (x - 1) / ((rest + two) * (rest + 2 * two)), index**2)


def moment_sums(x: np.ndarray, d: np.ndarray, excess: Any = 0.0) -> tuple[float, float]:
    """The sums of `moment_terms` over the pairs with d >= 2."""
    first, second = moment_terms(x, d, excess)
    kept = d >= REPEATED
    return float(first.sum(where=kept)), float(second.sum(where=kept))


def moment_S(x: np.ndarray, d: np.ndarray, n_repeated: int, excess: Any = 0.0) -> float:
    """S of `n_repeated` pairs with d >= 2; those never together need not be given."""
    first, second = moment_sums(x, d, excess)
    return max(n_repeated * second / first**2 - 1, 0.0) ** 0.5 if first else np.nan


def fit_moments(census: Census) -> Fit:
    """The estimator that assumes no distribution of the true indices."""
    x, d = census.pairs.x, census.pairs.d
    first, second = moment_sums(x, d, census.excess)
    if not first:
        raise NotEstimableError(
            "Social differentiation needs pairs that were seen together, and that could have been "
            "in at least two periods. These data have none."
        )
    scale = census.n_repeated / first**2
    index, square = moment_terms(x, d, census.excess)
    # A residual contrasts two periods, so its slope is judged from the pair's d - 2 others.
    others = np.where(d >= 3, (d - 1) / np.maximum(d - 2, 1), 1)
    slope = 2 * scale * (square * others - index * second / first) / x * (d >= REPEATED)
    # The last factor undoes the same bias in the residuals that these slopes will multiply.
    slopes = np.array([slope, 1 / (d * census.n_pairs)]) * (index * d / x)
    mean = float((x / d).sum()) / census.n_pairs
    return Fit(scale * second - 1, mean, squared_cv(census, index), slopes)


def squared_cv(census: Census, index: np.ndarray) -> float:
    """Over all pairs, given the `index` of those ever together."""
    mean = index.sum() / census.n_pairs
    spread = ((index - mean) ** 2).sum() + census.apart_n.sum() * mean**2
    return float(spread / census.n_pairs / mean**2)
