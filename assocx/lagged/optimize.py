"""Damped Fisher scoring within bounds, for many starts or jackknife replicates at once.

Working parameters `theta` are (problem, parameter); counts are (problem, lag) or (1, lag).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import xlog1py, xlogy

# Gives the rates (problem, lag) and their derivatives (problem, parameter, lag).
Curve = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]

_LOWEST_RATE, _HIGHEST_RATE = 1e-250, 1 - 1e-15
_MOST_ELEMENTS = 60_000


class Optimum(NamedTuple):
    theta: np.ndarray
    loss: np.ndarray
    converged: np.ndarray


@dataclass(frozen=True)
class Objective:
    """Half the binomial deviance, or half the sum of squares over the lags that have data."""

    lags: np.ndarray
    repeats: np.ndarray
    potential: np.ndarray
    least_squares: bool = False

    def rows(self, wanted: np.ndarray | slice) -> "Objective":
        if len(self.repeats) == 1:
            return self
        return Objective(
            self.lags, self.repeats[wanted], self.potential[wanted], self.least_squares
        )

    def evaluate(self, curve: Curve, theta: np.ndarray) -> tuple[np.ndarray, ...]:
        """The loss, the score and the expected information."""
        rate, slopes = curve(theta, self.lags)
        repeats, potential = self.repeats, self.potential
        observed = repeats / np.where(potential > 0, potential, 1)
        if self.least_squares:
            weight = np.broadcast_to(potential > 0, rate.shape)
            loss = (weight * (observed - rate) ** 2).sum(axis=1) / 2
        else:
            rate = inside(rate)
            weight = potential / (rate * (1 - rate))
            # As ratios, so that the loss keeps its precision with very large counts.
            kept, parted = inside(observed) / rate, (1 - inside(observed)) / (1 - rate)
            loss = (repeats * np.log(kept) + (potential - repeats) * np.log(parted)).sum(axis=1)
        weighted = slopes * weight[:, None]
        score = (weighted @ (observed - rate)[:, :, None])[:, :, 0]
        return np.where(np.isfinite(loss), loss, np.inf), score, weighted @ slopes.swapaxes(1, 2)


def inside(rate: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(rate, _LOWEST_RATE), _HIGHEST_RATE)


def log_likelihood(repeats: np.ndarray, potential: np.ndarray, rate: np.ndarray) -> float:
    """Binomial, without the constant; minus infinity if a rate of 1 meets a parting."""
    rate = rate.clip(_LOWEST_RATE, 1)
    return float((xlogy(repeats, rate) + xlog1py(potential - repeats, -rate)).sum())


def minimize(
    objective: Objective,
    curve: Curve,
    starts: np.ndarray,
    bounds: np.ndarray,
    iterations: int = 300,
    tolerance: float = 1e-11,
) -> Optimum:
    """The optimum from each start. `bounds` is (2, parameter)."""
    size = max(1, _MOST_ELEMENTS // len(objective.lags))
    parts = [slice(first, first + size) for first in range(0, len(starts), size)]
    with np.errstate(all="ignore"):
        found = [
            _descend(objective.rows(part), curve, starts[part], bounds, iterations, tolerance)
            for part in parts
        ]
    return Optimum(*map(np.concatenate, zip(*found, strict=True)))


def _descend(
    objective: Objective,
    curve: Curve,
    starts: np.ndarray,
    bounds: np.ndarray,
    iterations: int,
    tolerance: float,
) -> Optimum:
    lower, upper = bounds
    theta = starts.clip(lower, upper)
    loss, score, information = objective.evaluate(curve, theta)
    damping, identity = np.full(len(theta), 1e-4), np.eye(theta.shape[1])
    converged = np.full(len(theta), theta.shape[1] == 0)
    small_gains = np.zeros(len(theta), int)
    floor = 1e-8 if objective.least_squares else 1.0
    for _ in range(iterations):
        usable = np.isfinite(loss + score.sum(axis=1) + information.sum(axis=(1, 2)))
        busy = np.flatnonzero(~converged & usable)
        if not len(busy):
            break
        here, slope, curvature = theta[busy], score[busy], information[busy]
        free = ~(((here <= lower) & (slope < 0)) | ((here >= upper) & (slope > 0)))
        # A parameter that the data hardly touch may not leap; one that is pinned stays.
        scale = np.maximum(curvature.diagonal(axis1=1, axis2=2), np.abs(slope) / 2) + 1e-14 * floor
        root = free / np.sqrt(scale)
        system = curvature * root[:, :, None] * root[:, None] + damping[busy, None, None] * identity
        step = root * np.linalg.solve(system, (slope * root)[:, :, None])[:, :, 0]
        promised = (step * slope).sum(axis=1)
        step /= np.maximum(1, np.abs(step / np.maximum(1, np.abs(here))).max(axis=1))[:, None]
        trial = np.minimum(np.maximum(here + step, lower), upper)
        new = objective.rows(busy).evaluate(curve, trial)
        gain, negligible = loss[busy] - new[0], tolerance * (loss[busy] + floor)
        better = gain > 0
        moved = busy[better]
        theta[moved] = trial[better]
        loss[moved], score[moved], information[moved] = (part[better] for part in new)
        expected = ((trial - here) * slope).sum(axis=1) / 2
        factor = np.where(better, np.where(gain > expected / 2, 0.2, 2.0), 8.0)
        damping[busy] = np.maximum(damping[busy] * factor, np.where(better, 1e-10, 1e-3))
        # On a ridge the steps stay long while the loss no longer falls.
        small_gains[moved] = np.where(gain < 1e3 * negligible, small_gains[busy] + 1, 0)[better]
        converged[busy] = (promised < negligible) | (small_gains[busy] >= 5)
    return Optimum(theta, loss, converged)
