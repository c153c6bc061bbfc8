"""The functions that build a study from a table that is already loaded."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError
from ..inference.arguments import as_list
from .api import ROW_LAYOUTS, documented_like_files
from .calendar import looks_like_date
from .gbi import read_upright_gbi
from .reading import Options, Reading
from .roles import USUAL, matching
from .table import Table, folded


def _from_table(layout: str, table: Any, **options: Any) -> xr.Dataset:
    reading = Reading(Options(layout, **options))
    return ROW_LAYOUTS[layout](_started(Table.of(table), reading), reading)


def _started(table: Table, reading: Reading) -> Table:
    if len(table) == 0 or not table.headers:
        raise DataError(f"There are no rows in {table.source}.")
    reading.rows_read = len(table)
    return reading.prepared(table)


@documented_like_files
def from_sightings(
    table: Any,
    individual: Any = None,
    group: Any = None,
    time: Any = None,
    period: Any = None,
    origin: Any = None,
    attributes: Any = None,
    *,
    group_attributes: Any = None,
    key: str | None = None,
    max_gap: Any = None,
    date_order: str | None = None,
    date_format: str | None = None,
    timezone: str | None = None,
    missing: Any = None,
    fill_down: bool | None = None,
    decimal: str | None = None,
) -> xr.Dataset:
    """Build a study from a DataFrame with a row for each animal sighted.

    The keywords are those of `read_sightings`. Messages count rows from 1.
    """
    return _from_table("long", **locals())


@documented_like_files
def from_dyads(
    table: Any,
    individual: Any = None,
    associate: Any = None,
    time: Any = None,
    focal: bool = False,
    *,
    period: Any = None,
    origin: Any = None,
    attributes: Any = None,
    group_attributes: Any = None,
    date_order: str | None = None,
    date_format: str | None = None,
    timezone: str | None = None,
    missing: Any = None,
    fill_down: bool | None = None,
    decimal: str | None = None,
) -> xr.Dataset:
    """Build a study from a DataFrame with a row for each pair seen together.

    An animal paired with itself or with nothing was seen alone. With `focal`, only `individual`
    is a key individual. The keywords are those of `read_sightings`.
    """
    return _from_table("dyads", **locals())


@documented_like_files
def from_detections(
    table: Any,
    individual: Any = None,
    time: Any = None,
    location: Any = None,
    window: Any = None,
    coordinates: Any = None,
    distance: float | None = None,
    period: Any = None,
    *,
    chain: bool = False,
    geographic: bool | None = None,
    origin: Any = None,
    attributes: Any = None,
    date_order: str | None = None,
    date_format: str | None = None,
    timezone: str | None = None,
    missing: Any = None,
    decimal: str | None = None,
) -> xr.Dataset:
    """Build a study from a DataFrame with a row for each detection of one animal.

    Two animals are associated when detected at one `location` within `window` of each other, or
    within `distance` at one time (or within `window`, if both are given). Both limits are
    inclusive. Association is pairwise, unless `chain` joins associates of associates into
    groups. The keywords are those of `read_sightings`.
    """
    return _from_table("detections", **locals())


def from_gbi(
    matrix: Any,
    time: Any = None,
    period: Any = None,
    attributes: Any = None,
    *,
    origin: Any = None,
    ids: Any = None,
    group: Any = None,
    group_attributes: Any = None,
    key: str | None = None,
    transpose: bool = False,
    date_order: str | None = None,
    date_format: str | None = None,
    timezone: str | None = None,
    missing: Any = None,
) -> xr.Dataset:
    """Build a study from a group-by-individual matrix of 1 and 0.

    Args:
        matrix: a DataFrame or an array, with a row for each group and a column for each animal.
        time: a time for each group, or the column that holds them. By default a column with a
            usual name, or an index of dates; without times, each group is a period.
        period: the sampling period: "1D" by default for dates, 1 for numbers, or "group".
        attributes: a table or a file with a row for each animal.
        origin: where periods start.
        ids: the animals' ids, for an array. By default 1, 2, ...
        group: the column of group labels.
        group_attributes: columns that describe the groups, or a table with a row for each.
        key: the column of the focal animal's id.
        transpose: the matrix has a row for each animal.
        date_order: as in `read_sightings`.
        date_format: as in `read_sightings`.
        timezone: as in `read_sightings`.
        missing: as in `read_sightings`.
    """
    options = {k: v for k, v in locals().items() if k not in ("matrix", "ids")}
    frame = _as_frame(matrix, ids, transpose)
    table = Table.of(frame, "the matrix", index=False)
    if frame.index.nlevels > 1:
        table = Table.of(frame, "the matrix")
    elif _index_holds_times(frame.index, time, table):
        time = frame.index
    if _are_values(time, table):
        values = time if isinstance(time, pd.Series | pd.Index) else np.atleast_1d(time)
        header = "time" + "_" * ("time" in table.headers)
        table, options["time"] = _beside(table, pd.DataFrame({header: values}), "time"), header
    if isinstance(group_attributes, pd.DataFrame | dict):
        described = pd.DataFrame(group_attributes)
        table = _beside(table, described, "group_attributes")
        options["group_attributes"] = list(described.columns)
    reading = Reading(Options("gbi", **options))
    return read_upright_gbi(_started(table, reading), reading)


def _index_holds_times(index: pd.Index, time: Any, table: Table) -> bool:
    if time is None:
        dated = isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)
        return dated or folded(index.name) in USUAL["time"][0]
    return isinstance(time, str) and time == index.name and not matching(table, time)


def _are_values(time: Any, table: Table) -> bool:
    """`time` holds the times themselves, and not the names of columns."""
    if time is None or time is False:
        return False
    if isinstance(time, str):
        return len(table) == 1 and looks_like_date(time)
    first = as_list(time)[:3]
    return not all(isinstance(name, str) and matching(table, name) for name in first)


def _as_frame(matrix: Any, ids: Any, transpose: bool) -> pd.DataFrame:
    if isinstance(matrix, xr.DataArray) and matrix.ndim == 2:
        matrix = matrix.to_pandas()
    if isinstance(matrix, dict):
        matrix = pd.DataFrame(matrix)
    if isinstance(matrix, pd.DataFrame):
        frame = matrix.T if transpose else matrix
    else:
        try:
            values = matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)
        except ValueError:
            raise DataError("The rows of the matrix differ in length.") from None
        if values.ndim != 2:
            raise DataError(
                f"The matrix must have two dimensions, groups and animals, not {values.ndim}. "
                "For a file use read_sightings, and for a matrix in each period, from_array."
            )
        frame = pd.DataFrame(values.T if transpose else values, copy=False)
        frame.columns += 1
    if ids is None:
        return frame
    if len(as_list(ids)) != frame.shape[1]:
        raise DataError(f"There are {len(as_list(ids))} ids for {frame.shape[1]} columns.")
    return frame.set_axis(as_list(ids), axis=1)


def _beside(table: Table, columns: pd.DataFrame, option: str) -> Table:
    if len(columns) != len(table):
        raise DataError(
            f"{option} must name columns of the matrix, or have a value for each of its "
            f"{len(table):,} groups; it has {len(columns):,}."
        )
    for name, values in columns.reset_index(drop=True).items():
        table = table.with_column(str(name), values)
    return table
