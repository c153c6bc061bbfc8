"""Social differentiation from the first two moments of the true indices."""

from typing import NamedTuple

import numpy as np

from ..errors import NotEstimableError
from .census import REPEATED, Census


class Fit(NamedTuple):
    """S squared, which noise can make negative, and the mean true index.

    `slopes` is (2, pair): what one association adds to each, for the pairs ever together.
    """

    S2: float
    mean: float
    slopes: np.ndarray

    @property
    def S(self) -> float:
        return max(self.S2, 0.0) ** 0.5


def moment_sums(x: np.ndarray, d: np.ndarray) -> tuple[float, float]:
    """Unbiased sums of the true indices and of their squares, over the pairs with d >= 2."""
    kept = d >= REPEATED
    x, d = x[kept], d[kept]
    index = x / d
    return float(index.sum()), float((index * (x - 1) / (d - 1)).sum())


def moment_S(x: np.ndarray, d: np.ndarray, n_repeated: int) -> float:
    """S of `n_repeated` pairs with d >= 2; those never together need not be given."""
    first, second = moment_sums(x, d)
    return max(n_repeated * second / first**2 - 1, 0.0) ** 0.5 if first else np.nan


def fit_moments(census: Census) -> Fit:
    """The estimator that assumes no distribution of the true indices."""
    x, d = census.pairs.x, census.pairs.d
    first, second = moment_sums(x, d)
    if not first:
        raise NotEstimableError(
            "Social differentiation needs pairs that were seen together, and that could have been "
            "in at least two periods. These data have none."
        )
    scale = census.n_repeated / first**2
    again = (x - 1) / np.maximum(d - 1, 1)
    slope = np.where(d >= REPEATED, 2 * scale * (again - second / first) / d, 0)
    mean = float((x / d).sum()) / census.n_pairs
    return Fit(scale * second - 1, mean, np.array([slope, 1 / (d * census.n_pairs)]))


def observed_cv2(census: Census) -> float:
    """The squared coefficient of variation of the estimated indices."""
    index = census.pairs.x / census.pairs.d
    mean = index.sum() / census.n_pairs
    spread = ((index - mean) ** 2).sum() + census.apart_n.sum() * mean**2
    return float(spread / census.n_pairs / mean**2)
