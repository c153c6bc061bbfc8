"""Read a study from files."""

import inspect
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import xarray as xr

from ..errors import DataError
from ..inference.arguments import as_list
from .by_period import read_by_period
from .detections import read_detections
from .dyads import read_dyads
from .files import read_tables
from .gbi import read_gbi
from .groups import read_groups
from .header import Format
from .reading import Options, Reading
from .rows import read_long
from .table import folded, stack

F = TypeVar("F", bound=Callable[..., Any])
ROW_LAYOUTS = {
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
    if options.layout in ROW_LAYOUTS:
        return ROW_LAYOUTS[options.layout](stack(tables), reading)
    return (read_gbi if options.layout == "gbi" else read_by_period)(tables, reading)


def documented_like_files(function: F) -> F:
    """Add to a docstring the entries of `read_sightings` for the arguments that they share."""
    entries = inspect.cleandoc(read_sightings.__doc__ or "").partition("Args:")[2]
    shared = [
        entry
        for entry in ["table: a DataFrame.", *re.split(r"\n    (?=\w)", entries)]
        if entry.partition(":")[0] in inspect.signature(function).parameters
    ]
    function.__doc__ = "\n    ".join([f"{inspect.getdoc(function)}\n\nArgs:", *shared])
    return function
