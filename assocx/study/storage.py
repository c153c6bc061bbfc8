"""Save and load a study as netCDF. docs/study.md describes the format."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError
from ..inference.files import replacing
from .build import StudyTables
from .notes import decode_notes, encode_notes
from .periods import TIME
from .read import tables_of

FORMAT_VERSION = 1
_VERSION = "assocx_format_version"


def save_study(study: xr.Dataset, path: str | os.PathLike[str]) -> None:
    """Write the selected part of a study to a netCDF file, replacing it only on success.

    Args:
        study: the study.
        path: the file, usually ending in .nc.
    """
    tables = tables_of(study)
    variables = {
        "id": _encode(tables.individuals.index.to_series(), "animal", "id"),
        "individual": xr.Variable("sighting", tables.individual),
        "group": xr.Variable("sighting", tables.group),
        "key": xr.Variable("sighting", tables.key),
    }
    if tables.rows is not None:
        variables["rows"] = xr.Variable("row", tables.rows)
        variables["columns"] = xr.Variable("column", tables.columns)
    # Numbered, because netCDF forbids many names that a spreadsheet column can have.
    for dimension, frame in (("animal", tables.individuals), ("encounter", tables.groups)):
        for number, (name, column) in enumerate(frame.items()):
            variables[f"{dimension}_{number}"] = _encode(column, dimension, str(name))
    attrs = {
        _VERSION: FORMAT_VERSION,
        "period": tables.period,
        "origin": tables.origin,
        "records": "groups" if tables.has_groups else "pairs",
        "notes": encode_notes(tables.notes),
        "attrs": json.dumps(tables.attrs, default=_jsonable),
    }
    packing = {"zlib": True, "complevel": 1, "shuffle": True, "fletcher32": True}
    with replacing(path) as scratch:
        xr.Dataset(variables, attrs=attrs).to_netcdf(
            scratch, engine="h5netcdf", encoding={name: dict(packing) for name in variables}
        )


def load_study(path: str | os.PathLike[str]) -> xr.Dataset:
    """Read a study that `save_study` wrote.

    Args:
        path: the file.
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise DataError(f"There is no file {path}.")
    foreign = f"{path} is not a saved study, or is damaged or cut short"
    try:
        stored = xr.load_dataset(
            file, engine="h5netcdf", phony_dims="sort", concat_characters=False
        )
        version = int(stored.attrs[_VERSION])
        if version <= FORMAT_VERSION:
            return _tables(stored).build()
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, IndexError) as error:
        raise DataError(f"{foreign}. To read a table of sightings, use read_sightings.") from error
    raise DataError(
        f"{path} has format version {version}, and this assocx reads up to {FORMAT_VERSION}. "
        "Upgrade assocx."
    )


def _tables(stored: xr.Dataset) -> StudyTables:
    def frame(dimension: str, index: Any) -> pd.DataFrame:
        count = sum(str(name).startswith(f"{dimension}_") for name in stored.data_vars)
        columns = [stored[f"{dimension}_{number}"] for number in range(count)]
        return pd.DataFrame({c.attrs["long_name"]: _decode(c) for c in columns}, index=index)

    group = stored["group"].values
    return StudyTables(
        individuals=frame("animal", pd.Index(_decode(stored["id"]), dtype=object)),
        groups=frame("encounter", range(group.max() + 1)),
        individual=stored["individual"].values,
        group=group,
        key=stored["key"].values,
        period=stored.attrs["period"],
        origin=stored.attrs["origin"],
        has_groups=stored.attrs["records"] == "groups",
        rows=stored["rows"].values if "rows" in stored else None,
        columns=stored["columns"].values if "columns" in stored else None,
        notes=decode_notes(stored.attrs["notes"]),
        attrs=json.loads(stored.attrs["attrs"]),
    )


def _encode(column: pd.Series, dimension: str, name: str) -> xr.Variable:
    """Numbers as they are, datetimes as microseconds, and anything else as JSON in bytes.

    netCDF's own text has no missing value, and no checksum.
    """
    values = column.to_numpy()
    if values.dtype.kind in "biuf":
        return xr.Variable(dimension, values, {"long_name": name, "holds": "numbers"})
    if values.dtype.kind == "M":
        attrs = {"long_name": name, "holds": "microseconds since 1970"}
        return xr.Variable(dimension, values.astype(TIME).view(np.int64), attrs)
    text = json.dumps(column.to_numpy(object, na_value=None).tolist(), default=_jsonable)
    return xr.Variable(
        f"bytes_{len(text)}",
        np.frombuffer(text.encode(), np.uint8),
        {"long_name": name, "holds": "json"},
    )


def _decode(variable: xr.DataArray) -> np.ndarray:
    if variable.attrs["holds"] == "json":
        return np.array(json.loads(variable.values.tobytes()), object)
    return variable.values if variable.attrs["holds"] == "numbers" else variable.values.view(TIME)


def _jsonable(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.number | np.bool_) else str(value)
