"""Errors and intervals of fitted quantities, and whether the data determine them at all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..inference.jackknife import MIN_BLOCKS
from .models import Model, Quantity
from .optimize import Objective
from .search import refits

# A block that leaves less than this share of the information is all that the estimate rests on.
_LEAST_INFORMATION_LEFT = 1e-3
_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class Precision:
    """How a fit at `theta` (1, parameter) would move with the data."""

    model: Model
    theta: np.ndarray
    data: Objective
    replicates: Objective

    @cached_property
    def refitted(self) -> np.ndarray:
        """Theta without each block."""
        found = refits(self.model, self.replicates, self.theta)
        return np.where(np.isfinite(found.loss)[:, None], found.theta, np.nan)

    def nominal_variance(self, of: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """If the counts were independent. Too small to report, but vast where nothing is known."""
        return self._variances(of, self._covariance)[0]

    def standard_error(
        self, of: Callable[[np.ndarray], np.ndarray], replicates: np.ndarray | None = None
    ) -> np.ndarray:
        """The jackknife error of `of(theta)`, which is (problem, quantity).

        With the likelihood, each replicate is weighted by the share of the information that is
        left in it. For equal blocks that is the usual (n - 1) / n; but the one bout that
        holds all the long lags no longer swamps the error. Least squares keeps the paper's way.
        """
        n_blocks = len(self.replicates.repeats)
        if n_blocks < MIN_BLOCKS:
            return np.full(of(self.theta).shape[1], np.nan)
        with np.errstate(all="ignore"):
            values = of(self.refitted) if replicates is None else replicates
            left = self.nominal_variance(of) / self._variances(of, self._replicate_covariance)
            left = np.nan_to_num(left, nan=1 - 1 / n_blocks)
            weights = np.full(left.shape, 1 - 1 / n_blocks) if self.data.least_squares else left
            centre = (weights * values).sum(axis=0) / weights.sum(axis=0)
            error = np.sqrt((weights * (values - centre) ** 2).sum(axis=0))
        return np.where(left.min(axis=0) > _LEAST_INFORMATION_LEFT, error, np.nan)

    def _variances(
        self, of: Callable[[np.ndarray], np.ndarray], covariance: np.ndarray
    ) -> np.ndarray:
        upper = self.model.bounds(self.data.lags)[1]
        steps = np.where(self.theta[0] + _STEP > upper, -_STEP, _STEP)
        with np.errstate(all="ignore"):
            if not len(steps):
                return np.zeros((len(covariance), of(self.theta).shape[1]))
            slopes = (of(self.theta + np.diag(steps)) - of(self.theta)) / steps[:, None]
            return ((covariance @ slopes) * slopes).sum(axis=1)

    @cached_property
    def _covariance(self) -> np.ndarray:
        return self._inverse_information(self.data)

    @cached_property
    def _replicate_covariance(self) -> np.ndarray:
        return self._inverse_information(self.replicates)

    def _inverse_information(self, data: Objective) -> np.ndarray:
        with np.errstate(all="ignore"):
            rate, slopes = (part[0] for part in self.model.curve(self.theta, data.lags))
            slopes = np.nan_to_num(slopes / np.sqrt((rate * (1 - rate)).clip(1e-12)))
        information = np.array([(slopes * potential) @ slopes.T for potential in data.potential])
        # The ridge gives a direction without information a vast variance, not an error.
        identity = np.eye(len(slopes))
        return np.linalg.inv(information + identity * (1e-7 + 1e-13 * information))


def limits(quantity: Quantity, estimate: float, margin: float) -> tuple[float, float]:
    """`margin` is t times the error; it is applied on a scale that suits the quantity's range."""
    if not np.isfinite(estimate + margin):
        return np.nan, np.nan
    sides = np.array([-margin, margin])
    ends = estimate + sides
    with np.errstate(all="ignore"):
        if quantity.kind == "size":
            ends = estimate * np.exp(sides / estimate)
        elif quantity.kind == "share" and 0 < estimate < 1:
            angle = np.arcsin(np.sqrt(estimate)) + sides / (2 * np.sqrt(estimate * (1 - estimate)))
            ends = np.sin(angle.clip(0, np.pi / 2)) ** 2
        elif quantity.kind == "rate":
            ends = (np.sqrt(estimate) + sides / (2 * np.sqrt(estimate))).clip(0) ** 2
    if quantity.kind != "size":  # next to a bound, those scales stretch without limit
        ends = ends.clip(*(estimate + 2 * sides))
    lower, upper = ends.clip(quantity.lowest, quantity.highest)
    return float(min(lower, estimate)), float(max(upper, estimate))


def on_boundary(quantity: Quantity, estimate: float, longest_lag: float) -> bool:
    if quantity.kind == "rate":
        return estimate * longest_lag < 1e-5
    ends = quantity.lowest, quantity.highest
    return any(abs(float(estimate) - end) <= 1e-9 * quantity.unit for end in ends)


def undetermined(quantity: Quantity, estimate: float, variance: float, longest_lag: float) -> bool:
    """Whether even the nominal error leaves the quantity anywhere in its range."""
    telling = {
        "share": 1.0,
        "rate": max(5 * estimate, 1 / longest_lag),
        "size": 5 * estimate,
        "plain": 100 * max(abs(estimate), quantity.unit),
    }
    return not (np.isfinite(estimate) and variance < telling[quantity.kind] ** 2)
