"""Generalized affiliation indices: association beyond what structural predictors explain."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from ..association import AssociationIndex, index_name
from ..association.read_only import ReadOnlyMatrices, read_only
from ..errors import DataError, FitWarning
from ..inference.arguments import as_choice
from ..inference.results import Facts, Results
from ..study import attributes_of
from .design import Design
from .displays import plot_heatmap
from .graph import as_index
from .matrices import align, labelled, named_matrices, require_size
from .predictors import gregariousness_predictor, temporal_overlap

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BUILT_IN: dict[str, Any] = {
    "gregariousness": gregariousness_predictor,
    "overlap": temporal_overlap,
}
_MOST_ANIMALS = 3_000


@dataclass(frozen=True, eq=False, repr=False)
class AffiliationIndex(ReadOnlyMatrices, Results):
    """The residuals of a binomial model of association: positive for affiliation.

    Attributes:
        params: the affiliation indices, as a matrix; missing where the index or a predictor is.
        expected: the index that the predictors alone lead one to expect.
        coefficients: the model's, on the logit scale.
        residuals: the kind of residual in `params`.
        dispersion: Pearson's chi-square over its degrees of freedom; near 1 if the predictors
            explain all and periods are independent.
        deviance_explained: the share of the deviance that the predictors explain.
        converged: whether the fit did.
    """

    params: xr.DataArray
    expected: xr.DataArray
    coefficients: pd.Series
    residuals: str
    dispersion: float
    deviance_explained: float
    converged: bool
    _pairs: pd.DataFrame
    _attributes: pd.DataFrame
    _remarks: list[str]

    def to_frame(self) -> pd.DataFrame:
        """A row a pair: its counts, index, expected index, and all three kinds of residual."""
        return self._pairs.copy()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        return plot_heatmap(self, ax)

    def _title(self) -> str:
        return "Generalized affiliation indices"

    def _facts(self) -> Facts:
        return {
            "Pairs": len(self._pairs),
            "Residuals": self.residuals,
            "Deviance explained": self.deviance_explained,
            "Dispersion": self.dispersion,
            "Converged": self.converged,
        }

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        strongest = self._pairs.nlargest(10, self.residuals).reset_index(drop=True)
        return [self.coefficients.to_frame(), strongest]

    def _notes(self) -> list[str]:
        return [
            "The ten strongest affiliations are shown; see to_frame(). Pairs are not independent, "
            "so the model's own errors would be too small: test a predictor with mrqap.",
            *self._remarks,
        ]


def affiliation_index(
    index: Any,
    predictors: Any = "gregariousness",
    *,
    residuals: str = "deviance",
    join: str = "exact",
) -> AffiliationIndex:
    """Generalized affiliation indices (Whitehead and James 2015).

    Args:
        index: a result of `association_index`, or a study.
        predictors: "gregariousness", "overlap" (in time), a list of those, or a mapping of names
            to those or to matrices labelled with ids.
        residuals: "deviance" or "pearson", which weigh the evidence for each pair; or "raw", the
            index less its expected value.
        join: "exact" refuses matrices whose animals differ; "inner" uses those in all.
    """
    residuals = as_choice(residuals, "residuals", ["deviance", "pearson", "raw"])
    index = as_index(index)
    if not isinstance(index, AssociationIndex):
        raise DataError(
            "Affiliation indices need the counts behind each index. Pass the study, or the "
            "result of association_index."
        )
    index_name(index.index, with_denominator=True)
    require_size(index._sightings.n_individuals, "The affiliation model", _MOST_ANIMALS)
    named = {
        name: _BUILT_IN[as_choice(given, "A built-in predictor", _BUILT_IN)](index)
        if isinstance(given, str)
        else given
        for name, given in named_matrices(predictors, "The predictors").items()
    }
    if not named:
        raise DataError("Give at least one predictor, such as 'gregariousness'.")
    response = "The index"
    ids, (d, *matrices) = align({"the index": index.d, response: index} | named, join)
    design = Design.of(ids, [response, *named], matrices)
    design.require_independent_predictors()
    first, second = (ids.get_indexer(design.ids)[side] for side in design.pairs)
    observed, effort = design.values[0], d[first, second]
    fit, coefficients = _fitted(design, effort)

    expected = np.asarray(fit.mu)
    pairs = pd.DataFrame(
        {
            "individual": ids[first],
            "associate": ids[second],
            "x": (observed * effort).round().astype(int),
            "d": effort,
            "index": observed,
            "expected": expected,
            "raw": observed - expected,
            "pearson": fit.resid_pearson,
            "deviance": fit.resid_deviance,
        }
    )

    def as_square(column: str, name: str) -> xr.DataArray:
        values = np.full(d.shape, np.nan)
        values[first, second] = values[second, first] = pairs[column]
        return read_only(labelled(ids, values, name))

    remarks = design.notes()
    if not fit.converged or (np.minimum(expected, 1 - expected) < 1e-9).any():
        remarks.append(
            "The predictors all but decide whether some pairs associate, so the coefficients are "
            "unreliable. Those pairs' affiliations are near 0."
        )
        warnings.warn(remarks[-1], FitWarning, stacklevel=2)
    null_deviance = fit.family.deviance(observed, np.average(observed, weights=effort), effort)
    return AffiliationIndex(
        params=as_square(residuals, "affiliation"),
        expected=as_square("expected", "expected"),
        coefficients=pd.Series(coefficients, ["intercept", *named], name="coefficient"),
        residuals=residuals,
        dispersion=float(fit.pearson_chi2 / fit.df_resid),
        deviance_explained=float(1 - fit.deviance / null_deviance),
        converged=bool(fit.converged),
        _pairs=pairs,
        _attributes=attributes_of(index._study),
        _remarks=remarks,
    )


def _fitted(design: Design, effort: np.ndarray) -> tuple[Any, list[float]]:
    """The binomial fit, and its coefficients in the predictors' own units."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

    means, spreads = design.values[1:].mean(axis=1), design.values[1:].std(axis=1)
    x = np.column_stack([np.ones(design.n_pairs), (design.values[1:].T - means) / spreads])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PerfectSeparationWarning)  # the caller reports it
        fit = GLM(design.values[0], x, Binomial(), var_weights=effort).fit()
    slopes = fit.params[1:] / spreads
    return fit, [fit.params[0] - slopes @ means, *slopes]
