"""Errors and intervals of fitted quantities, and whether the data determine them at all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..inference.jackknife import MIN_BLOCKS
from .animals import Animals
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
    animals: Animals
    by_animal: "Precision | None" = None  # the same fit, with lots of animals in place of blocks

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
        """The error of `of(theta)`, which is (problem, quantity)."""
        error = self._jackknife_error(of, replicates)
        if self.by_animal is not None:
            error = larger_error(error, self.by_animal._jackknife_error(of))
        return np.sqrt(error**2 + self._variances(of, self._event_covariance)[0].clip(0))

    def _jackknife_error(
        self, of: Callable[[np.ndarray], np.ndarray], replicates: np.ndarray | None = None
    ) -> np.ndarray:
        """With the likelihood, each replicate is weighted by the share of the information that is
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
    def _event_covariance(self) -> np.ndarray:
        """What the small number of deaths or partings adds, unseen by the jackknife."""
        covariance = np.zeros((1, self.theta.size, self.theta.size))
        for rate, slope in self.model.decays(self.theta, self.data):
            covariance += np.outer(slope, slope) * self.animals.event_noise(rate) ** 2
        return covariance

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


def larger_error(by_block: np.ndarray, by_animal: np.ndarray) -> np.ndarray:
    """Both jackknives see the luck of single sightings, so their sum would count it twice."""
    return np.where(by_animal > by_block, by_animal, by_block)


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
