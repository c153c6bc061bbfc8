"""Finding a model's best fit, and refitting it without each block."""

import numpy as np

from .bins import logarithmic_bins, summing_matrix
from .models import Model
from .optimize import Objective, Optimum, minimize

_SEARCH_LAGS = 150


def best_fit(model: Model, data: Objective) -> Optimum:
    """Every start gets a rough search, on grouped lags if there are many; the best is polished."""
    rough, bounds = _grouped(data) if model.smooth else data, model.bounds(data.lags)
    found = minimize(rough, model.curve, model.starts(rough), bounds, 40, 1e-7)
    best = minimize(data, model.curve, found.theta[[found.loss.argmin()]], bounds)
    # On a flat likelihood the last digits need a tolerance too fine to judge convergence by.
    polished = minimize(data, model.curve, best.theta, bounds, 30, 1e-14)
    return polished._replace(converged=best.converged)


def refits(model: Model, replicates: Objective, theta: np.ndarray) -> Optimum:
    starts = np.repeat(theta, len(replicates.repeats), axis=0)
    return minimize(replicates, model.curve, starts, model.bounds(replicates.lags), 300, 1e-10)


def _grouped(data: Objective) -> Objective:
    if data.least_squares or len(data.lags) <= _SEARCH_LAGS:
        return data
    summing = summing_matrix(logarithmic_bins(data.lags, _SEARCH_LAGS), len(data.lags))
    repeats, potential = summing @ data.repeats[0], summing @ data.potential[0]
    lags = summing @ (data.lags * data.potential[0]) / potential
    return Objective(lags, repeats[None], potential[None])
