"""A dense array of who was with whom in each period."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError, listing
from .calendar import DAY, looks_like_date
from .cells import Coded, encode, parse_numbers
from .draft import Draft, finish
from .reading import Options, Reading
from .table import Table
from .times import read_times

_AXES = ("period", "individual", "associate")


def from_array(
    associated: Any,
    seen: Any = None,
    *,
    ids: Any = None,
    time: Any = None,
    period: Any = None,
    origin: Any = None,
    attributes: Any = None,
) -> xr.Dataset:
    """Build a study of pairs from one symmetric matrix for each period.

    Args:
        associated: a DataArray with the dimensions individual, associate and period; or an
            array of shape (periods, animals, animals), as asnipe makes, or (animals, animals,
            periods). A value above 0 means together; on the diagonal it means seen.
        seen: individual by period: who was identified. By default, those with an associate.
        ids: the animals' ids, if the array has no labels. By default 1, 2, ...
        time: the date or number of each period, if the array has no labels. By default 1, 2, ...
        period: the length of a period. By default no two matrices fall in the same one.
        origin: where periods start.
        attributes: a table or a file with a row for each animal.
    """
    if isinstance(associated, xr.Dataset) and "associated" in associated:
        seen = associated.get("seen") if seen is None else seen
        if period is None and associated.attrs.get("period") != "group":
            period, origin = associated.attrs.get("period"), associated.attrs.get("origin")
        associated = associated["associated"]
    array = _labelled(associated, ids)
    names = array["individual"].values
    together = _truths(array.values, "associated")
    when, first, second = np.nonzero(together)
    lopsided = np.flatnonzero(~together[when, second, first])
    if len(lopsided):
        k = lopsided[0]
        raise DataError(
            f"associated is not symmetric: in period {when[k] + 1}, {names[first[k]]!r} is with "
            f"{names[second[k]]!r} but not the reverse. For focal data use from_dyads(focal=True)."
        )
    reading = Reading(
        Options("dyads", attributes=attributes, period=period, origin=origin),
        rows_read=len(together),
    )
    reading.understood["Layout"] = "a matrix for each period"
    paired = np.zeros(together.shape[:2], bool)
    paired[when[first != second], first[first != second]] = True
    present = together.diagonal(axis1=1, axis2=2) | paired
    if seen is not None:
        present = _seen(seen, array, present)
    elif np.array_equal(present, paired):
        message = "Animals count as seen only when they had an associate, as seen= was not given."
        reading.note("seen_assumed", 0, message)
    table, times, step = _times(array, time, reading)
    reading.options = Options(
        "dyads", attributes=attributes, period=step if period is None else period, origin=origin
    )
    pairs = first < second
    lone_when, lone = np.nonzero(present & ~paired)
    n_pairs = int(pairs.sum())
    draft = Draft(
        table,
        Coded(np.concatenate([first[pairs], second[pairs], lone]), encode(pd.Series(names)).values),
        None,
        np.concatenate([np.arange(n_pairs), np.arange(n_pairs + len(lone))]),
        pd.DataFrame({"time": times[np.concatenate([when[pairs], lone_when])]}),
        has_groups=False,
    )
    return finish(draft, reading)


def as_ids(labels: Any, what: str) -> np.ndarray:
    """Labels as distinct text."""
    coded = encode(pd.Series(np.asarray(labels)))
    if coded.missing.any():
        raise DataError(f"{what} has an empty id, at position {np.argmax(coded.missing) + 1}.")
    ids = pd.Index(coded.distinct, dtype=object)[coded.codes]
    if not ids.is_unique:
        raise DataError(f"{what} repeats these ids: {listing(ids[ids.duplicated()].unique())}.")
    return ids.to_numpy()


def require_same_ids(first: Any, second: Any, first_name: str, second_name: str) -> None:
    sides = ((first_name, set(first) - set(second)), (second_name, set(second) - set(first)))
    only = [f"only in {name}: {listing(sorted(ids))}" for name, ids in sides if ids]
    if only:
        raise DataError(f"The ids of {first_name} and {second_name} differ; {'; '.join(only)}.")


def _truths(values: np.ndarray, name: str) -> np.ndarray:
    if values.dtype == bool:
        return values
    if values.dtype.kind not in "iuf":
        raise DataError(f"{name} must hold 1 and 0, or True and False, not {values.dtype} values.")
    filled = values[values != 0]
    odd = filled[(filled < 0) | (np.floor(filled) < filled)]
    if len(odd):
        raise DataError(
            f"{name} must hold 1 and 0, or counts, not {odd[0]:g}. A study is built from who was "
            "together in each period, and cannot be rebuilt from association indices."
        )
    return values > 0


def _labelled(associated: Any, ids: Any) -> xr.DataArray:
    """Period by individual by associate, with the same ids in the same order on both."""
    try:
        array = associated if isinstance(associated, xr.DataArray) else xr.DataArray(associated)
    except (ValueError, TypeError):
        raise DataError("associated must be an array whose matrices all have one shape.") from None
    if array.ndim != 3:
        raise DataError(
            f"associated must have three dimensions (individual, associate, period), not "
            f"{array.ndim}. For groups by individuals use from_gbi."
        )
    array = array.reset_coords(drop=True)
    if set(array.dims) != set(_AXES):
        when = _period_dimension(array)
        order = [when, *(dimension for dimension in array.dims if dimension != when)]
        labels = {
            new: array[old].values
            for new, old in zip(_AXES, order, strict=True)
            if old in array.coords
        }
        array = xr.DataArray(array.transpose(*order).values, labels, _AXES)
    array = array.transpose(*_AXES)
    labels = {axis: as_ids(array[axis], axis) for axis in _AXES[1:] if axis in array.coords}
    if len(labels) == 2:
        require_same_ids(labels["individual"], labels["associate"], "individual", "associate")
        array = array.assign_coords(labels).sel(associate=labels["individual"])
    n = array.shape[1]
    names = next(iter(labels.values()), np.arange(1, n + 1)) if ids is None else ids
    names = as_ids(np.atleast_1d(names), "ids")
    if not len(names) == n == array.shape[2]:
        raise DataError(f"There are {len(names)} ids for matrices of {n} by {array.shape[2]}.")
    return array.assign_coords(individual=names, associate=names)


def _period_dimension(array: xr.DataArray) -> Any:
    by_name = [d for d in array.dims if str(d).lower() in ("period", "time", "date", "day")]
    if len(by_name) == 1:
        return by_name[0]
    first, middle, last = array.dims
    fits = [
        d
        for d, other in ((first, last), (last, first))
        if array.sizes[other] == array.sizes[middle]
    ]
    if len(fits) == 2:
        values = array.values > 0
        swapped = {first: values.transpose(0, 2, 1), last: values.transpose(1, 0, 2)}
        if array.coords and middle in array.coords:
            fits = [
                d
                for d in fits
                if d not in array.coords or set(array[d].values) != set(array[middle].values)
            ] or fits
        fits = [d for d in fits if np.array_equal(values, swapped[d])] or fits
    if not fits:
        raise DataError(
            f"associated has the shape {array.shape}; it must be (periods, animals, animals) or "
            "(animals, animals, periods)."
        )
    return fits[0]  # a cube that is symmetric both ways reads the same both ways


def _seen(seen: Any, array: xr.DataArray, associated: np.ndarray) -> np.ndarray:
    names = array["individual"].values
    if isinstance(seen, pd.DataFrame):
        seen = xr.DataArray(seen.to_numpy(), [("individual", seen.index), ("period", seen.columns)])
    if isinstance(seen, xr.DataArray) and seen.ndim == 2:
        if set(seen.dims) != set(_AXES[:2]):
            seen = seen.rename(dict(zip(seen.dims, ("individual", "period"), strict=True)))
        if "individual" in seen.coords:
            own = as_ids(seen["individual"], "seen")
            require_same_ids(own, names, "seen", "associated")
            seen = seen.assign_coords(individual=own).sel(individual=names)
        if "period" in seen.coords and "period" in array.coords:
            own, wanted = (as_ids(part["period"], "period") for part in (seen, array))
            require_same_ids(own, wanted, "the periods of seen", "those of associated")
            seen = seen.assign_coords(period=own).sel(period=wanted)
        seen = seen.transpose("individual", "period")
    present = _truths(np.asarray(seen), "seen").T
    if present.shape != associated.shape:
        raise DataError(
            f"seen must be individual by period, {associated.shape[::-1]}, not "
            f"{present.shape[::-1]}."
        )
    if (associated & ~present).any():
        when, animal = np.argwhere(associated & ~present)[0]
        raise DataError(
            f"{names[animal]!r} has an associate in period {when + 1}, but seen says that it was "
            "not seen. Check that seen is individual by period."
        )
    return present


def _times(array: xr.DataArray, time: Any, reading: Reading) -> tuple[Table, np.ndarray, Any]:
    """Each matrix's time, and a period length that keeps the matrices apart."""
    n = array.shape[0]
    if time is None:
        time = array["period"].values if "period" in array.coords else np.arange(1, n + 1)
        labels = encode(pd.Series(time))
        if np.isnan(parse_numbers(labels.values)).any() and not looks_like_date(labels.at(0)):
            time = np.arange(1, n + 1)
    column = pd.Series(time).reset_index(drop=True)
    if len(column) != n or column.isna().any():
        raise DataError(f"time must give one time for each of the {n} periods.")
    table, times = read_times(Table.of({"period": column}, "the array"), [0], reading)
    if len(table) != n:
        raise DataError(f"time must give one time for each of the {n} periods.")
    step: Any = None
    if times.has_clock and len(np.unique(times.local // DAY)) < len(np.unique(times.local)):
        step = f"{np.gcd.reduce(times.local, initial=DAY) / 1e6:f}".rstrip("0").rstrip(".") + "s"
    elif times.local.dtype.kind == "f" and len(distinct := np.unique(times.local)) > 1:
        step = float(np.diff(distinct).min().round(9))
    return table, times.of(slice(None)), step
