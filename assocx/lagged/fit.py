"""A decay model fitted to a rate."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..errors import DataError, NotEstimableError, listing
from ..inference.arguments import as_list, is_number
from ..inference.jackknife import MIN_BLOCKS, critical_value
from ..inference.results import Estimates, Facts, label_limits
from ..kernels.lags import POTENTIAL, REPEATS
from . import plots
from .counts import NO_REPEATS
from .models import RATE, SHARE, ClassModel, Model
from .optimize import Objective, log_likelihood
from .reading import describe_fit
from .search import best_fit
from .uncertainty import Precision, limits, on_boundary, undetermined

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .curve import LaggedRate


@dataclass(frozen=True, eq=False, repr=False)
class DecayFit(Estimates):
    """A model of how a rate falls with lag. Rates are per period, and durations in periods.

    Attributes:
        model: the model's formula.
        method: "likelihood" or "least_squares".
        converged: whether the search ended at an optimum.
        llf: the binomial log-likelihood of the counts at each lag, without its constant.
    """

    model: str
    method: str
    converged: bool
    llf: float
    _rate: "LaggedRate"
    _precision: Precision
    _given_c: float | None = None

    @classmethod
    def _of(cls, rate: "LaggedRate", model: Model, method: str) -> "DecayFit":
        counts = rate._counts
        if not counts.repeats.any():
            raise NotEstimableError(NO_REPEATS)
        lags = counts.lags.astype(float)
        squares = method == "least_squares"
        on_bins = squares and not model.oscillates(lags)
        data, replicates, *by_animal = (
            Objective(rate._bin_lags, *rate._binned(part), least_squares=True)
            if on_bins
            else Objective(lags, part[REPEATS], part[POTENTIAL], squares)
            for part in (counts.totals[:, None], *counts.jackknives)
        )
        found = best_fit(model, data)
        llf = log_likelihood(counts.repeats, counts.potential, model.curve(found.theta, lags)[0][0])
        precision = Precision(model, found.theta, data, replicates, rate._animals)
        for lots in by_animal:
            precision = replace(precision, by_animal=replace(precision, replicates=lots))
        return cls(model.formula, method, bool(found.converged[0]), llf, rate, precision)

    @property
    def k(self) -> int:
        """The number of parameters."""
        return len(self._model.names)

    @property
    def params(self) -> pd.Series:
        """The estimates."""
        return self._estimates[self._model.names]

    @cached_property
    def bse(self) -> pd.Series:
        """Jackknife standard errors; NaN where the data cannot give one."""
        return self._errors[self._model.names]

    @property
    def aic(self) -> float:
        """Akaike's criterion, which takes the counts as independent and so favours big models."""
        return -2 * self.llf + 2 * self.k

    @cached_property
    def c(self) -> float:
        """The overdispersion behind `qaic`: that of `compare_models`."""
        return self._given_c or self._rate._default_c

    @cached_property
    def qaic(self) -> float:
        """-2 llf / c + 2 k."""
        return -2 * self.llf / self.c + 2 * self.k

    @property
    def unidentified(self) -> list[str]:
        """Parameters that these data leave undetermined. Their values mean nothing."""
        return [name for name in self._model.names if name in self._unidentified]

    @property
    def at_boundary(self) -> list[str]:
        """Parameters, or the last class's share, at an end of their range."""
        return list(self._at_boundary)

    @cached_property
    def derived(self) -> pd.DataFrame:
        """What follows from the parameters, with errors and 95% limits.

        That is the last class's share; each casual class's mean duration, 1 / mu; and
        `unit_size`, an animal and its permanent companions, 1 + M * p_permanent.
        """
        return self._all_estimates(0.05).drop(index=self._model.names)

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """In each bin: `rate`, `fitted`, their difference `residual`, and that in errors, `z`."""
        rate, counts = self._rate, self._rate._counts
        observed = rate.params.to_numpy()
        fitted = rate._summing @ (self.predict(counts.lags) * counts.potential) / rate._potential
        # Where the jackknife has no error, or one that is small by luck, the other bins lend one.
        lent = np.sqrt(rate._typical_inflation * fitted * (1 - fitted) / rate._potential)
        error = np.fmax(rate.bse, lent / np.where(rate.bse > 0, 2, 1))
        difference = observed - fitted
        with np.errstate(divide="ignore", invalid="ignore"):
            z = np.where(np.abs(difference) < 1e-9 * fitted, 0, difference / error.to_numpy())
        columns = {"rate": observed, "fitted": fitted, "residual": difference, "z": z}
        return pd.DataFrame({"lag": rate._bin_lags} | columns)

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Limits within each parameter's range: the whole range if it is unidentified.

        Args:
            alpha: one minus the confidence level.
        """
        return self._all_estimates(alpha).loc[self._model.names, ["lower", "upper"]]

    def predict(self, lags: Any) -> np.ndarray:
        """The fitted rate.

        Args:
            lags: lags in periods.
        """
        return np.array(self._model.curve(self._precision.theta, as_lags(lags))[0][0])

    def predict_interval(self, lags: Any, alpha: float = 0.05) -> pd.DataFrame:
        """The fitted `rate` with its jackknife `se` and limits, if the model is right.

        Args:
            lags: lags in periods.
            alpha: one minus the confidence level.
        """
        wanted = as_lags(lags)
        error = self._precision.standard_error(lambda theta: self._model.curve(theta, wanted)[0])
        return band(wanted, self.predict(wanted), error, self._multiplier(alpha))

    def describe(self, alpha: float = 0.05) -> str:
        """A reading of the model in plain words, with its uncertainty and its weak points.

        Args:
            alpha: one minus the confidence level.
        """
        return " ".join(describe_fit(self, alpha))

    def plot(self, ax: "Axes | None" = None, intermediate: "LaggedRate | None" = None) -> "Axes":
        """Draw the rate, its band, the null rate and the fitted curve.

        Args:
            ax: the axes to draw on.
            intermediate: an intermediate association rate to draw beside them.
        """
        return self._rate.plot(ax, self, intermediate)

    def plot_residuals(self, ax: "Axes | None" = None) -> "Axes":
        """Show at which lags the model fails.

        Args:
            ax: the axes to draw on.
        """
        return plots.plot_residuals(self, ax)

    @property
    def _model(self) -> Model:
        return self._precision.model

    @property
    def _longest_lag(self) -> float:
        return float(self._rate._counts.lags[-1])

    def _values(self, theta: np.ndarray, mean_associates: Any = None) -> dict[str, np.ndarray]:
        values = self._model.values(theta)
        if self._rate.kind == "association" and "p_permanent" in values and self._has_classes:
            mean = self._rate.mean_associates if mean_associates is None else mean_associates
            values["unit_size"] = 1 + values.get("M", mean) * values["p_permanent"]
        return values

    def _value_matrix(self, theta: np.ndarray, mean_associates: Any = None) -> np.ndarray:
        return np.column_stack(list(self._values(theta, mean_associates).values()))

    @property
    def _has_classes(self) -> bool:
        return isinstance(self._model, ClassModel) and self._rate.kind != "identification"

    @cached_property
    def _estimates(self) -> pd.Series:
        values = self._values(self._precision.theta)
        return pd.Series({name: value[0] for name, value in values.items()}, dtype=float)

    @cached_property
    def _at_boundary(self) -> list[str]:
        several_classes = isinstance(self._model, ClassModel) and len(self._model.classes) > 1
        return [
            name
            for name, value in self._estimates.items()
            if name in self._model.names or (several_classes and name.startswith("p_"))
            if on_boundary(self._model.quantity(name), value, self._longest_lag)
        ]

    @cached_property
    def _unidentified(self) -> list[str]:
        variances = (
            self._precision.nominal_variance(self._value_matrix) * self._rate._animals.weight
        )
        return [
            name
            for (name, value), variance in zip(self._estimates.items(), variances, strict=True)
            if undetermined(self._model.quantity(name), value, variance, self._longest_lag)
        ]

    @cached_property
    def _errors(self) -> pd.Series:
        estimates, animals = self._estimates, self._rate._animals
        if self._rate.n_blocks < MIN_BLOCKS:
            return estimates * np.nan
        means = animals.mean_associates_without
        means = None if means is None else means[self._rate._counts.active_blocks]
        replicates = self._value_matrix(self._precision.refitted, means)
        errors = self._precision.standard_error(self._value_matrix, replicates)
        for place, name in enumerate(estimates.index):
            quantity = self._model.quantity(name)
            # Replicates that all stay on a bound show no error, which is not to say there is none.
            stuck = all(on_boundary(quantity, v, self._longest_lag) for v in replicates[:, place])
            if stuck or name in self._unidentified:
                errors[place] = np.nan
        return pd.Series(errors, estimates.index)

    def _multiplier(self, alpha: float) -> float:
        return float(critical_value(alpha, max(self._rate.n_blocks - 1, 1)))

    def _all_estimates(self, alpha: float) -> pd.DataFrame:
        multiplier, rows, durations = self._multiplier(alpha), {}, {}
        for name, value in self._estimates.items():
            quantity, error = self._model.quantity(name), self._errors[name]
            ends = limits(quantity, value, multiplier * error)
            if name in self._unidentified:
                ends = quantity.lowest, quantity.highest
            rows[name] = [value, error, *ends]
            if quantity == RATE and self._has_classes:
                with np.errstate(divide="ignore"):
                    mean = np.inf if name in self._at_boundary else 1 / value
                    inverse = [mean, error * mean**2, *(1 / np.array(ends[::-1]))]
                durations[name.replace("mu_", "duration_")] = inverse
        columns = ["estimate", "se", "lower", "upper"]
        return pd.DataFrame.from_dict(rows | durations, "index", columns=columns)

    def _problems(self) -> list[str]:
        problems = [] if self.converged else ["The fit did not converge; do not rely on it."]
        if np.isneginf(self.llf):
            problems.append(
                "The data rule this model out: it allows no partings, and there are some."
            )
        if self.unidentified:
            problems.append(
                f"These data cannot determine {listing(self.unidentified)}: very different "
                "values fit as well."
            )
        if bounded := [name for name in self._at_boundary if name not in self._unidentified]:
            problems.append(f"At an end of its range: {listing(bounded)}. A simpler model may do.")
        return problems

    def _title(self) -> str:
        return f"{self._rate.name.capitalize()}: {self.model}"

    def _facts(self) -> Facts:
        return {
            "Method": self.method.replace("_", " "),
            "Period": self._rate._rule.describe(),
            "Jackknife blocks": self._rate.n_blocks,
            "Log-likelihood": self.llf,
            "AIC": self.aic,
            "QAIC": self.qaic,
            "Converged": self.converged,
        }

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        table = label_limits(self._all_estimates(alpha), alpha)
        parts = table.loc[self._model.names], table.drop(index=self._model.names)
        return [
            part.rename_axis(name)
            for part, name in zip(parts, ("parameter", "derived"), strict=True)
            if len(part)
        ]

    def _notes(self) -> list[str]:
        return [
            "In the tables, rates are per period and durations are in periods.",
            self.describe(),
        ]


def as_lags(lags: Any) -> np.ndarray:
    values = as_list(lags)
    if not all(is_number(lag) and 0 <= lag < np.inf for lag in values):
        raise DataError("lags must be numbers of periods, none of them negative.")
    return np.array(values, float)


def band(lags: np.ndarray, rate: np.ndarray, error: np.ndarray, multiplier: float) -> pd.DataFrame:
    ends = [limits(SHARE, *point) for point in zip(rate, multiplier * error, strict=True)]
    table = pd.DataFrame({"lag": lags, "rate": rate, "se": error})
    return table.join(pd.DataFrame(ends, columns=["lower", "upper"]))
