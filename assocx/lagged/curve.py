"""A rate against lag, with its jackknife errors."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import DataError, FitWarning, counted
from ..inference.arguments import as_choice, as_list
from ..inference.jackknife import MIN_BLOCKS, critical_value, jackknife_se
from ..inference.results import Estimates, Facts, label_limits
from ..kernels.lags import EXPECTED, POTENTIAL, REPEATS
from ..study import PeriodRule
from . import plots
from .animals import Animals
from .bins import Bins, summing_matrix
from .compare import CRITERIA, ModelComparison, compare
from .counts import NO_REPEATS, LagCounts
from .custom import CustomModel
from .fit import DecayFit
from .formulas import default_formulas, parse_model
from .models import Model
from .uncertainty import larger_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Kind = Literal["association", "intermediate", "identification"]

_NAMES = {
    "association": "lagged association rate",
    "intermediate": "intermediate association rate",
    "identification": "lagged identification rate",
}


@dataclass(frozen=True, eq=False, repr=False)
class LaggedRate(Estimates):
    """A lagged association, intermediate association or lagged identification rate.

    Attributes:
        kind: "association", "intermediate" or "identification".
        standardized: whether the rate is divided by the number of associates.
    """

    kind: Kind
    standardized: bool
    _animals: Animals
    _rule: PeriodRule
    _counts: LagCounts
    _bins: Bins
    _given_null: float | None = None

    @property
    def name(self) -> str:
        """What the rate is called, such as "standardized lagged association rate"."""
        return "standardized " * self.standardized + _NAMES[self.kind]

    @property
    def mean_associates(self) -> float:
        """The mean number of recorded associates of a key individual."""
        return self._animals.mean_associates

    @property
    def n_blocks(self) -> int:
        """The number of jackknife blocks that hold data."""
        return self._counts.n_blocks

    @property
    def counts(self) -> pd.DataFrame:
        """`repeats` and `potential` at each lag, in periods, that has data."""
        lags = pd.Index(self._counts.lags, name="lag")
        return _count_columns(self._counts.repeats, self._counts.potential).set_axis(lags)

    @property
    def params(self) -> pd.Series:
        """The rate in each bin, by its mean lag."""
        repeats, potential = self._binned(self._counts.totals)
        return self._by_lag(repeats / potential, "rate")

    @property
    def bse(self) -> pd.Series:
        """Jackknife standard errors; NaN where the rate rests on too few blocks."""
        with np.errstate(invalid="ignore"):
            rates = [np.divide(*self._binned(counts)) for counts in self._counts.jackknives]
        return self._by_lag(reduce(larger_error, map(jackknife_se, rates)), "se")

    @property
    def null(self) -> pd.Series:
        """The rate expected of random association; NaN except for the lagged association rate."""
        return self._by_lag(
            self._summing @ self._null_repeats(self._counts.totals) / self._potential, "null"
        )

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Wilson limits, at the sample size that gives the jackknife's error, with Student's t.

        Args:
            alpha: one minus the confidence level.
        """
        rate, variance = self.params.to_numpy(), self.bse.to_numpy() ** 2
        with np.errstate(invalid="ignore", divide="ignore"):
            inverse_size = variance / (rate * (1 - rate))
        # At 0 or 1 the jackknife sees no variation, so the nearest bins lend their overdispersion.
        at_end = np.isfinite(variance) & (rate * (1 - rate) == 0)
        inverse_size[at_end] = np.nan
        inflation = pd.Series(inverse_size * self._potential).interpolate(limit_direction="both")
        lent = inflation.fillna(self._typical_inflation).clip(self._animals.weight).to_numpy()
        inverse_size[at_end] = (lent / self._potential)[at_end]
        spread = critical_value(alpha, max(self.n_blocks - 1, 1)) ** 2 * inverse_size
        half = np.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
        limits = (rate + spread / 2 + np.outer([-1, 1], half)) / (1 + spread)
        limits = np.array([np.minimum(limits[0], rate), np.maximum(limits[1], rate)]).clip(0, 1)
        return pd.DataFrame(limits.T, self.params.index, ["lower", "upper"])

    def to_frame(self) -> pd.DataFrame:
        """The binned curve, with 95% limits and the first and last lag of each bin."""
        return self._estimate_table(0.05)

    def fit(
        self,
        model: Any,
        method: str = "likelihood",
        start: Mapping[str, float] | None = None,
        bounds: Mapping[str, Any] | None = None,
    ) -> DecayFit:
        """Fit one model. A fit that is doubtful is still returned, with a `FitWarning`.

        Args:
            model: a sum of the classes "rapid", "permanent", "casual" and "cyclical", such as
                "permanent + casual"; the paper's number, 1 to 5; or a function of the lags and
                of named parameters. For an identification rate: "closed", "emigration",
                "emigration + return" or "emigration + return + mortality".
            method: "likelihood", on the counts at each lag; or the paper's "least_squares", on
                the rates of the bins (of each lag, if the curve both rises and falls).
            start: for a function, each parameter's starting value.
            bounds: for a function, the lowest and the highest value of any parameter.
        """
        method = as_choice(method, "method", ["likelihood", "least_squares"])
        return _warn_of(DecayFit._of(self, self._parse(model, start, bounds), method))

    def compare_models(self, models: Any = None, criterion: str = "qaic") -> ModelComparison:
        """Fit several models by likelihood, and rank them.

        Args:
            models: formulas, numbers, or fits of functions of your own. By default the paper's
                five and, unless the rate is standardized, the first four with a rapid class; one
                with three classes is then left out if it would win by under 6 units of QAIC.
            criterion: "qaic", whose c comes from the jackknife; "qaic_classical", whose c comes
                from Pearson's chi-square; or "aic".
        """
        comparison = self._compare(models, as_choice(criterion, "criterion", CRITERIA))
        _warn_of(comparison.best)
        return comparison

    def plot(
        self,
        ax: "Axes | None" = None,
        fit: DecayFit | None = None,
        intermediate: "LaggedRate | None" = None,
    ) -> "Axes":
        """Draw the rate, its 95% band and the null rate. Points without an error are hollow.

        Args:
            ax: the axes to draw on.
            fit: a fitted model to draw.
            intermediate: an intermediate association rate to draw.
        """
        if not isinstance(fit, DecayFit | None) or not isinstance(intermediate, LaggedRate | None):
            raise DataError("fit must be a fitted model, and intermediate a rate.")
        return plots.plot_rate(self, ax, fit, intermediate)

    def _parse(self, model: Any, start: Any = None, bounds: Any = None) -> Model:
        if isinstance(model, DecayFit):
            model = model._model if isinstance(model._model, CustomModel) else model._model.formula
        if isinstance(model, Model):
            return model
        return parse_model(model, self.kind == "identification", self.standardized, start, bounds)

    def _compare(self, models: Any, criterion: str) -> ModelComparison:
        defaults = default_formulas(self.kind == "identification", self.standardized)
        named: dict[str, Model] = {}
        for model in map(self._parse, defaults if models is None else as_list(models)):
            if model not in named.values():
                name = model.formula
                named[f"{name} ({len(named) + 1})" if name in named else name] = model
        if not named:
            raise DataError("models is empty. Leave it out to compare the usual ones.")
        return compare(self, named, criterion, screen=models is None)

    @cached_property
    def _default_c(self) -> float:
        return self._compare(None, "qaic").c

    @cached_property
    def _typical_inflation(self) -> float:
        """The jackknife's variance over the binomial one, in a typical bin."""
        rate = self.params
        inflation = (self.bse**2 * self._potential / (rate * (1 - rate))).loc[np.isfinite]
        # If no bin can tell, a whole group is taken to stay or part as one.
        guess = np.fmax(self.mean_associates + 1, 1) ** 2
        return float(max(inflation.median() if len(inflation) else guess, self._animals.weight))

    def _estimate_table(self, alpha: float) -> pd.DataFrame:
        estimates = pd.concat([self.params, self.bse, self.null, self.conf_int(alpha)], axis=1)
        table = estimates.reset_index()
        for position, column in enumerate(
            _count_columns(*self._binned(self._counts.totals)).items()
        ):
            table.insert(position + 1, *column)
        ends = self._counts.lags[[[members[0], members[-1]] for members in self._bins]]
        return table.assign(first_lag=ends[:, 0], last_lag=ends[:, 1])

    @cached_property
    def _summing(self) -> sparse.csr_array:
        return summing_matrix(self._bins, len(self._counts.lags))

    @cached_property
    def _bin_lags(self) -> np.ndarray:
        """The plain mean of each bin's lags, as in the paper."""
        return self._summing @ self._counts.lags / np.diff(self._summing.indptr)

    @cached_property
    def _potential(self) -> np.ndarray:
        return self._summing @ self._counts.potential

    def _null_repeats(self, counts: np.ndarray) -> np.ndarray:
        if self._given_null is not None:
            return self._given_null * counts[POTENTIAL]
        return counts[EXPECTED] if self.kind == "association" else counts[POTENTIAL] * np.nan

    def _binned(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (self._summing @ counts[REPEATS].T).T, (self._summing @ counts[POTENTIAL].T).T

    def _by_lag(self, values: Any, name: str) -> pd.Series:
        return pd.Series(values, pd.Index(self._bin_lags, name="lag"), name=name)

    def _title(self) -> str:
        return self.name.capitalize()

    def _facts(self) -> Facts:
        lags = self._counts.lags
        facts: Facts = {
            "Period": self._rule.describe(),
            "Lags with data": f"{len(lags):,}, up to {self._rule.duration(lags[-1])}",
            "Jackknife blocks": self.n_blocks,
        }
        if self.kind != "identification":
            facts["Mean associates"] = self.mean_associates
        return facts

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        unused = ["first_lag", "last_lag"] + ["null"] * (self.kind != "association")
        return [label_limits(self._estimate_table(alpha).drop(columns=unused), alpha)]

    def _notes(self) -> list[str]:
        notes = [] if self._counts.repeats.any() else [NO_REPEATS]
        if self.n_blocks < MIN_BLOCKS:
            return [*notes, self._too_few_blocks()]
        if missing := int(self.bse.isna().sum()):
            notes.append(
                f"No error is given for {counted(missing, 'bin')} in which every comparison "
                "involves the same block of periods."
            )
        return notes

    def _too_few_blocks(self) -> str:
        return (
            f"There are no standard errors or intervals: the jackknife needs {MIN_BLOCKS} blocks "
            f"of periods with data, and has {self.n_blocks}. Choose blocks with jackknife=."
        )


def _warn_of(fit: DecayFit) -> DecayFit:
    if problems := fit._problems():
        warnings.warn(f"{fit.model}: {' '.join(problems)}", FitWarning, stacklevel=3)
    return fit


def _count_columns(repeats: np.ndarray, potential: np.ndarray) -> pd.DataFrame:
    """Whole numbers, unless a cap on the keys made them expectations."""
    values = np.column_stack([repeats, potential])
    whole = (values == np.rint(values)).all()
    return pd.DataFrame(
        values.astype(np.int64) if whole else values, None, ["repeats", "potential"]
    )
