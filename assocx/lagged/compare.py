"""Choosing among decay models."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..errors import NotEstimableError, counted
from ..inference.jackknife import MIN_BLOCKS
from ..inference.results import Facts, Results
from . import plots
from .dispersion import MARGIN, jackknife_dispersion, pearson_dispersion
from .fit import DecayFit, as_lags, band
from .models import ClassModel, Model

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from .curve import LaggedRate

CRITERIA = ("qaic", "qaic_classical", "aic")
# A third class is free to bend the curve wherever the noise is greatest.
_LEAD_OF_THIRD_CLASS = 6
_LEAST_WEIGHT = 1e-3


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Results):
    """Decay models fitted to one rate, and ranked.

    Attributes:
        table: a row a model, best first: `k`, `llf`, `aic`, `qaic`, the criterion's `delta` and
            `weight`, and `qaic_classical`.
        best: the fit of the first model.
        criterion: the column by which the models are ranked.
        c: the overdispersion behind `qaic`, from the jackknife.
        c_classical: that behind `qaic_classical`, from Pearson's chi-square.
        left_out: the reason for each model that is not in the table.
    """

    table: pd.DataFrame
    best: DecayFit
    criterion: str
    c: float
    c_classical: float
    left_out: dict[str, str]
    _fits: dict[str, DecayFit]

    @property
    def fits(self) -> dict[str, DecayFit]:
        """Every model that was fitted, by formula."""
        return dict(self._fits)

    def predict(self, lags: Any) -> np.ndarray:
        """The models' curves, averaged by their weights.

        Args:
            lags: lags in periods.
        """
        weights = self.table["weight"]
        return weights.to_numpy() @ [self._fits[name].predict(lags) for name in weights.index]

    def predict_interval(self, lags: Any, alpha: float = 0.05) -> pd.DataFrame:
        """The averaged `rate`, with an `se` and limits that include the models' disagreement.

        Args:
            lags: lags in periods.
            alpha: one minus the confidence level.
        """
        wanted, weights = as_lags(lags), self.table["weight"].loc[lambda w: w > _LEAST_WEIGHT]
        mean = self.predict(wanted)
        curves = [self._fits[name].predict_interval(wanted) for name in weights.index]
        spreads = [np.hypot(curve["se"], curve["rate"] - mean) for curve in curves]
        # Doubt about the model cannot make the curve surer than the best model alone finds it.
        error = np.maximum(np.average(spreads, 0, weights), spreads[0])
        return band(wanted, mean, error, self.best._multiplier(alpha))

    def to_frame(self) -> pd.DataFrame:
        """The table of models."""
        return self.table.copy()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the rate with the three best models and the weighted average of all.

        Args:
            ax: the axes to draw on.
        """
        return plots.plot_comparison(self, ax)

    def plot_residuals(self, ax: "Axes | None" = None) -> "Axes":
        """Show at which lags the best model fails.

        Args:
            ax: the axes to draw on.
        """
        return self.best.plot_residuals(ax)

    def _title(self) -> str:
        return f"Models of the {self.best._rate.name}"

    def _facts(self) -> Facts:
        return {
            "Best model": self.best.model,
            "Ranked by": self.criterion,
            "c": self.c,
            "Classical c": self.c_classical,
        }

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        # Differences of a unit matter, however large the criteria are.
        columns = ["llf", "aic", "qaic", "delta", "qaic_classical"]
        shown = {name: self.table[name].map("{:,.1f}".format) for name in columns}
        return [self.table.assign(**shown, weight=self.table["weight"].map("{:.3f}".format))]

    def _notes(self) -> list[str]:
        notes = [
            "qaic takes its c from the jackknife. To compare with published values, use aic or "
            "qaic_classical; both favour models with too many classes."
            if self.best._rate.n_blocks >= MIN_BLOCKS
            else "There are too few jackknife blocks to estimate c, so qaic is the classical one, "
            "which favours models with too many classes."
        ]
        notes += [f"Left out: {name}. {reason}" for name, reason in self.left_out.items()]
        notes += [f"{name} did not converge." for name, f in self._fits.items() if not f.converged]
        return [*notes, self.best.describe()]


def compare(
    rate: "LaggedRate", models: dict[str, Model], criterion: str, screen: bool
) -> ModelComparison:
    """With `screen`, a model of three classes may come first only by a clear lead."""
    lags = rate._counts.lags
    left_out = {
        name: f"It has {len(model.names)} parameters, and only {counted(len(lags), 'lag')} to fit."
        for name, model in models.items()
        if len(model.names) > len(lags)
    }
    fits = {
        name: replace(DecayFit._of(rate, model, "likelihood"), model=name)
        for name, model in models.items()
        if name not in left_out
    }
    possible = [fit for fit in fits.values() if np.isfinite(fit.llf)]
    if not possible:
        reasons = [f"{name}: {reason}" for name, reason in left_out.items()]
        reasons += [f"{name}: The data rule it out." for name in fits]
        raise NotEstimableError("No model can be fitted. " + " ".join(reasons))
    largest = max(possible, key=lambda fit: (fit.k, fit.llf))
    c = c_classical = pearson_dispersion(rate._counts, largest.predict(lags), largest.k)
    if rate.n_blocks >= MIN_BLOCKS:
        closest = max(possible, key=lambda fit: fit.llf).predict(lags)
        c = max(MARGIN * jackknife_dispersion(rate._counts, closest), rate._animals.weight)
    fits = {name: replace(fit, _given_c=c) for name, fit in fits.items()}
    table = pd.DataFrame(
        [(f.k, f.llf, f.aic, f.qaic, -2 * f.llf / c_classical + 2 * f.k) for f in fits.values()],
        pd.Index(list(fits), name="model"),
        ["k", "llf", "aic", "qaic", "qaic_classical"],
    ).sort_values(criterion, kind="stable")
    if screen and criterion == "qaic":
        left_out |= _narrow_winners(table["qaic"], models)
        table = table.drop(index=list(left_out), errors="ignore")
    delta = table[criterion] - table[criterion].iloc[0]
    table.insert(4, "delta", delta)
    table.insert(5, "weight", np.exp(-delta / 2) / np.exp(-delta / 2).sum())
    return ModelComparison(table, fits[table.index[0]], criterion, c, c_classical, left_out, fits)


def _narrow_winners(ranked: pd.Series, models: dict[str, Model]) -> dict[str, str]:
    three = {n for n, m in models.items() if isinstance(m, ClassModel) and len(m.classes) > 2}
    rival = next(name for name in ranked.index if name not in three)
    leads = (ranked[rival] - ranked).loc[:rival].iloc[:-1]
    if leads.max() >= _LEAD_OF_THIRD_CLASS:
        return {}
    return {
        name: f"These data cannot bear a third class: its QAIC is {lead:.1f} below that of "
        f"{rival}, and {_LEAD_OF_THIRD_CLASS} is needed."
        for name, lead in leads.items()
    }
