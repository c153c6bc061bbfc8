"""The functions that build a study from a file or a table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError
from ..inference.arguments import as_list
from .detections import read_detections
from .files import Format, read_tables
from .reading import Options, Reading
from .roles import matching
from .rows import read_dyads, read_groups, read_long
from .table import Table, folded, stack
from .wide import read_by_period, read_gbi, read_upright_gbi

_ROW_LAYOUTS = {
    "long": read_long,
    "groups": read_groups,
    "dyads": read_dyads,
    "detections": read_detections,
}


def read_sightings(
    path: Any,
    layout: str = "long",
    *,
    individual: Any = None,
    group: Any = None,
    time: Any = None,
    period: Any = None,
    origin: Any = None,
    attributes: Any = None,
    group_attributes: Any = None,
    key: str | None = None,
    max_gap: Any = None,
    associate: str | None = None,
    focal: bool = False,
    location: Any = None,
    window: Any = None,
    coordinates: Any = None,
    distance: float | None = None,
    geographic: bool | None = None,
    chain: bool = False,
    id_sep: str | None = None,
    transpose: bool | None = None,
    date_order: str | None = None,
    date_format: str | None = None,
    timezone: str | None = None,
    missing: Any = None,
    fill_down: bool | None = None,
    sheet: Any = None,
    attributes_sheet: str | None = None,
    header_row: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> xr.Dataset:
    """Read a study from CSV, TSV or Excel files.

    A column need not be named if it alone has a usual header, such as `id`, `group` or `date`.
    Name it "none" to say that there is no such column.

    Args:
        path: a file, or a list of files that make one study.
        layout: "long" (a row per animal sighted), "groups" (a row per group, ids in one cell),
            "gbi" (group by individual), "dyads" (a row per pair), "individual_by_period" (cells
            name the group) or "detections" (a row per read of a tag, or per position).
        individual: the column of ids. With "groups", the column or columns that list them.
        group: the column of group labels, or several that together name a group.
        time: the column of dates, times or day numbers; or a date and a time of day; or a year,
            month and day.
        period: the sampling period: "1D" by default for dates, 1 for numbers, or "group".
        origin: where periods start, such as "12:00" for nocturnal animals, or a date.
        attributes: attributes of animals: a file or table with a row for each, or columns.
        group_attributes: columns that describe the group, such as place or behaviour. Where a
            row is a group, all remaining columns by default.
        key: for focal data, a column of yes and no, or of the focal animal's id.
        max_gap: rows of one label this close in time are one encounter; "1h" by default.
        associate: with "dyads", the column of the second animal.
        focal: with "dyads", only the first animal's associates were being recorded.
        location: with "detections", the column or columns that name the place.
        window: with "detections", the longest time between associates, such as "5min".
        coordinates: with "detections", the columns of x and y, or of longitude and latitude.
        distance: with "detections", the greatest distance between associates; metres if geographic.
        geographic: the coordinates are longitude and latitude; by default their headers tell.
        chain: with "detections", an associate's associates are in the same group.
        id_sep: with "groups", what parts the ids; by default punctuation, or else spaces.
        transpose: the matrix is the other way round: for "gbi", a row for each animal.
        date_order: "dmy", "mdy" or "ymd", for dates that read in more than one way.
        date_format: a pattern such as "%d%b%Y"; or for numbers, "excel", "unix" or "number".
        timezone: the study's zone, such as "Africa/Nairobi". Times with a zone are moved to it.
        missing: what marks a missing id or value, beside an empty cell; "NA" by default.
        fill_down: an empty time or group repeats the one above it.
        sheet: the name of the workbook's sheet, or several.
        attributes_sheet: the sheet of the workbook that `attributes` names.
        header_row: the number of the header's row, counted from 1; by default it is found.
        sep: what parts the columns of a text file; by default it is found.
        decimal: "." or ",", for numbers such as 1,234 that read both ways.
        encoding: the encoding of a text file that is not UTF-8, such as "cp1252".
    """
    options = {name: value for name, value in locals().items() if name != "path"}
    return read_files(path, Reading(Options(**options)))


def read_files(path: Any, reading: Reading) -> xr.Dataset:
    options = reading.options
    paths = [path] if isinstance(path, pd.DataFrame) or hasattr(path, "read") else as_list(path)
    if not paths:
        raise DataError("Give at least one file to read.")
    files = [Path(p).expanduser().resolve() for p in paths if isinstance(p, str | os.PathLike)]
    if len(set(files)) < len(files):
        raise DataError(f"{max(files, key=files.count)} is given twice.")
    if options.attributes_sheet is not None and options.attributes is None:
        reading.options = replace(options, attributes=paths[0])
    columns = (options.individual, options.group, options.time, options.associate, options.location)
    names = frozenset(folded(name) for given in columns for name in as_list(given))
    form = Format(options.sheet, options.header_row, options.sep, options.encoding, names)
    tables = [table for one in paths for table in read_tables(one, form, reading)]
    reading.rows_read = sum(map(len, tables))
    reading.source = ", ".join(table.source for table in tables)
    if options.layout in _ROW_LAYOUTS:
        return _ROW_LAYOUTS[options.layout](stack(tables), reading)
    return (read_gbi if options.layout == "gbi" else read_by_period)(tables, reading)


def _from_table(layout: str, table: Any, **options: Any) -> xr.Dataset:
    reading = Reading(Options(layout, **options))
    return _ROW_LAYOUTS[layout](_started(Table.of(table), reading), reading)


def _started(table: Table, reading: Reading) -> Table:
    if len(table) == 0 or not table.headers:
        raise DataError(f"There are no rows in {table.source}.")
    reading.rows_read = len(table)
    return reading.prepared(table)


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
    index = frame.index
    dated = isinstance(index, pd.DatetimeIndex | pd.PeriodIndex)
    if time is None and (dated or folded(index.name) in ("time", "date", "day", "datetime")):
        time = index
    elif isinstance(time, str) and time == index.name and not matching(table, time):
        time = index
    elif index.nlevels > 1:
        table = Table.of(frame, "the matrix")
    names = as_list(time) if time is not False else []
    if names and not (
        len(names) <= 6 and all(isinstance(n, str) and matching(table, n) for n in names)
    ):
        if not isinstance(time, str) or len(table) == 1:
            values = time if isinstance(time, pd.Series | pd.Index) else np.atleast_1d(time)
            table = _beside(table, pd.DataFrame({"(time)": pd.Series(values)}), "time")
            options["time"] = "(time)"
    if isinstance(group_attributes, pd.DataFrame | dict):
        described = pd.DataFrame(group_attributes)
        table = _beside(table, described, "group_attributes")
        options["group_attributes"] = list(described.columns)
    reading = Reading(Options("gbi", **options))
    return read_upright_gbi(_started(table, reading), reading)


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
