"""Numerators and denominators that come without a study."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError
from ..inference.arguments import as_int
from .census import Census
from .pairs import Pairs


def census_of_counts(x: Any, d: Any, n_individuals: int | None) -> tuple[Census, float]:
    """The checked counts, and H where the number of animals is known."""
    _require_same_labels(x, d)
    x, d = _numbers(x, "x"), _numbers(d, "d")
    if x.ndim not in (1, 2) or (d.size != 1 and d.shape != x.shape):
        raise DataError(
            f"x and d must be vectors or matrices of one shape, not {x.shape} and {d.shape}."
        )
    d = np.broadcast_to(d.item(), x.shape) if d.size == 1 else d
    known = ~(np.isnan(x) | np.isnan(d))
    animals_per_pair = 2
    n: Any = np.nan
    if x.ndim == 2:
        used = known & (d > 0)
        if _is_symmetric(x) and _is_symmetric(d):
            known &= np.triu(known, 1)
            n = np.count_nonzero(used.any(axis=1))
        elif x.shape[0] == x.shape[1] and not (np.triu(used).any() and np.tril(used).any()):
            n = np.count_nonzero((used | used.T).any(axis=1))  # one triangle was filled in
        else:
            animals_per_pair, n = 1, np.count_nonzero(used.any(axis=1))
    if n_individuals is not None:
        n = as_int(n_individuals, "n_individuals", 2)
    x, d = x[known], d[known]
    _require_counts(x, d)
    together = x > 0
    apart_d, apart_n = np.unique(d[~together & (d > 0)], return_counts=True)
    nobody = np.zeros(np.count_nonzero(together), np.int32)
    census = Census(Pairs(nobody, nobody, x[together], d[together]), apart_d, apart_n)
    return census, float(animals_per_pair * x.sum() / max(n, 1))


def _is_symmetric(counts: np.ndarray) -> bool:
    # np.array_equal would copy both matrices to allow for NaN.
    if counts.shape[0] != counts.shape[1]:
        return False
    missing = np.isnan(counts)
    return bool(((counts == counts.T) | (missing & missing.T)).all())


def _numbers(values: Any, name: str) -> np.ndarray:
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError):
        raise DataError(f"{name} must hold numbers.") from None


def _require_same_labels(x: Any, d: Any) -> None:
    def axes(table: Any) -> list[pd.Index]:
        if isinstance(table, xr.DataArray):
            return [table.get_index(dimension) for dimension in table.dims]
        return table.axes if isinstance(table, pd.Series | pd.DataFrame) else []

    if not all(map(pd.Index.equals, axes(x), axes(d))):
        raise DataError("x and d must have the same labels, in the same order.")


def _require_counts(x: np.ndarray, d: np.ndarray) -> None:
    wrong = ~np.isfinite(d) | (x < 0) | (x > d) | (x != np.round(x))
    if wrong.any():
        first = wrong.argmax()
        raise DataError(
            f"x must be a whole number from 0 to d, but one pair has x = {x[first]:g} and "
            f"d = {d[first]:g}. Give counts rather than indices, with x first."
        )
