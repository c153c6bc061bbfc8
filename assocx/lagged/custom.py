"""A user's own function as a model."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import DataError, listing
from ..inference.arguments import as_list, is_number
from .models import Model, Quantity, Values
from .optimize import Objective

_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class CustomModel(Model):
    """Theta is each parameter in units of its starting value's size."""

    function: Callable[..., Any]
    start: dict[str, float]
    limits: dict[str, tuple[float, float]]

    @classmethod
    def of(cls, function: Callable[..., Any], start: Any, bounds: Any) -> "CustomModel":
        if start is None:
            start = {
                p.name: p.default for p in [*inspect.signature(function).parameters.values()][1:]
            }
        given = dict(start.items()) if hasattr(start, "items") else {}
        if not given or not all(is_number(v) and np.isfinite(v) for v in given.values()):
            raise DataError(
                "Your function needs a starting value for each parameter after the lags: "
                "fit(function, start={'a': 0.5, 'b': 0.1})."
            )
        if not isinstance(bounds, Mapping | None):
            raise DataError("bounds gives each parameter's limits by name: {'a': (0, 1)}.")
        if unknown := set(bounds or {}) - set(given):
            raise DataError(f"bounds names {listing(sorted(unknown))}, which start does not.")
        limits = {}
        for name, value in given.items():
            ends = as_list((bounds or {}).get(name, (-np.inf, np.inf)))
            valid = len(ends) == 2 and all(map(is_number, ends)) and ends[0] < ends[1]
            if not valid or not ends[0] <= value <= ends[1]:
                raise DataError(
                    f"The bounds of {name!r} must be a lower and a higher number, with its "
                    f"start, {value:g}, between them."
                )
            limits[name] = (float(ends[0]), float(ends[1]))
        return cls(function, {name: float(value) for name, value in given.items()}, limits)

    @property
    def formula(self) -> str:
        name = getattr(self.function, "__name__", "")
        return name if name.isidentifier() else "custom"

    @property
    def names(self) -> list[str]:
        return list(self.start)

    @property
    def _units(self) -> np.ndarray:
        return np.array([abs(value) or 1.0 for value in self.start.values()])

    def oscillates(self, lags: np.ndarray) -> bool:
        changes = np.diff(self._rates(np.array(list(self.start.values())) / self._units, lags))
        return bool((changes > 1e-12).any() and (changes < -1e-12).any())

    def quantity(self, name: str) -> Quantity:
        return Quantity("plain", *self.limits[name], unit=abs(self.start[name]) or 1.0)

    def bounds(self, lags: np.ndarray) -> np.ndarray:
        return np.array(list(self.limits.values())).T / self._units

    def starts(self, data: Objective) -> np.ndarray:
        theta = np.array(list(self.start.values())) / self._units
        rates = self._rates(theta, data.lags)
        if not ((rates >= 0) & (rates <= 1)).all():
            raise DataError(
                "At the starting values, your function must give a rate between 0 and 1 at "
                "every lag. Choose another start."
            )
        return theta * np.array([[1], [0.3], [3]])

    def curve(self, theta: np.ndarray, lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.empty((*theta.shape, len(lags)))
        lower, upper = self.bounds(lags)
        for row, point in enumerate(theta):
            for place, shift in enumerate(np.diag(_STEP * np.maximum(np.abs(point), 1e-3))):
                below, above = np.maximum(point - shift, lower), np.minimum(point + shift, upper)
                change = self._rates(above, lags) - self._rates(below, lags)
                slopes[row, place] = change / (above - below)[place]
        rates = np.array([self._rates(point, lags) for point in theta])
        return np.where((rates >= 0) & (rates <= 1), rates, np.nan), slopes

    def values(self, theta: np.ndarray) -> Values:
        return dict(zip(self.start, (theta * self._units).T, strict=True))

    def decays(self, theta: np.ndarray, data: Objective) -> list[tuple[float, np.ndarray]]:
        """The function names no rate, so take its decline over the later half of the lags."""
        with np.errstate(all="ignore"):
            rates = self._rates(theta[0], data.lags)
            middle = max(np.searchsorted(data.lags, data.lags[-1] / 2, "right") - 1, 0)
            rate = np.log(rates[middle] / rates[-1]) / (data.lags[-1] - data.lags[middle])
            steeper = replace(data, repeats=data.potential * rates * (1 - rate * data.lags))
            _, score, information = steeper.evaluate(self.curve, theta)
        if not (rate > 0 and np.isfinite(score.sum() + information.sum())):
            return []
        return [(float(rate), np.linalg.lstsq(information[0], score[0])[0])]

    def _rates(self, theta: np.ndarray, lags: np.ndarray) -> np.ndarray:
        values = dict(zip(self.start, (theta * self._units).tolist(), strict=True))
        rates = np.asarray(self.function(lags.copy(), **values), float)
        if rates.shape not in ((), lags.shape):
            raise DataError("Your function must return one rate for each lag that it is given.")
        return np.broadcast_to(rates, lags.shape)
