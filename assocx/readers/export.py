"""Results as CSV, Excel or LaTeX, in which users' text stays text."""

import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xarray as xr

from ..errors import DataError, listing
from ..inference.files import replacing
from ..inference.text import latex_table, text_table
from .cells import FORMULA_START, arrow_text, as_text
from .letters import one_array
from .tables import to_sightings

MAX_EXCEL_ROWS, MAX_EXCEL_COLUMNS, MAX_LATEX_CELLS = 1_048_575, 16_384, 200_000
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".tex")
_SHEET_NAME_LENGTH = 31
_ROWS_AT_ONCE = 500_000


def export_results(results: Any, path: str | os.PathLike[str]) -> list[Path]:
    """Write results as CSV, TSV, Excel or LaTeX, replacing a file only on success.

    In CSV and TSV, text that a spreadsheet would run as a formula gets a leading apostrophe,
    which assocx's readers remove. In Excel it is stored as text.

    Args:
        results: a result, a study, a DataFrame, a Series or a labelled matrix; or a dict of
            these, which become the sheets of a workbook, the tables of a LaTeX file, or one CSV
            file each, named as in `results_NAME.csv`.
        path: a file name ending in .csv, .tsv, .xlsx or .tex.

    Returns:
        The files that were written.
    """
    if not isinstance(path, str | os.PathLike):
        raise DataError(f"path must be a file name, not a {type(path).__name__}.")
    target = Path(path).expanduser()
    suffix = target.suffix.lower()
    if suffix not in _SUFFIXES:
        raise DataError(f"Cannot tell the format of {path}: end it in one of {listing(_SUFFIXES)}.")
    several = isinstance(results, Mapping) and not isinstance(results, xr.Dataset)
    named = results if several else {"results": results}
    if not named:
        raise DataError("There are no results to export.")
    tables = {str(name): _as_table(result) for name, result in named.items()}
    if suffix in (".xlsx", ".tex"):
        with replacing(target) as scratch:
            (_write_workbook if suffix == ".xlsx" else _write_latex)(tables, scratch)
        return [target]
    names = _distinct_names(list(tables), r"[^\w.-]+", 100)
    files = [target.with_stem(f"{target.stem}_{name}") for name in names] if several else [target]
    with ExitStack() as written:  # no file is replaced until all are ready
        for file, table in zip(files, tables.values(), strict=True):
            scratch = written.enter_context(replacing(file))
            _write_text(table, scratch, "," if suffix == ".csv" else "\t")
    return files


def _as_table(result: Any) -> pd.DataFrame:
    """A frame with plain headers, whose index, if it means anything, is its first columns."""
    if isinstance(result, xr.Dataset):
        result = to_sightings(result)
    elif isinstance(result, xr.DataArray):
        flat = result.ndim != 2
        result = result.to_series().rename(result.name or "value") if flat else result.to_pandas()
    if isinstance(result, pd.Series):
        result = result.to_frame("value" if result.name is None else result.name)
    table = result.to_frame() if hasattr(type(result), "to_frame") else result
    if not isinstance(table, pd.DataFrame):
        raise DataError(
            f"Cannot export a {type(result).__name__}: give a result, a study, a DataFrame or a "
            "dict of these."
        )
    headers = [
        " ".join(map(as_text, name if isinstance(name, tuple) else [name])).strip()
        for name in table.columns
    ]
    table = table.set_axis(headers, axis=1)
    if table.index.names == [None] and table.index.dtype.kind in "iu":
        return table.reset_index(drop=True)
    names = ["" if name is None else str(name) for name in table.index.names]
    return table.reset_index(names=names, allow_duplicates=True)


def _distinct_names(names: list[str], forbidden: str, length: int) -> list[str]:
    """Names for files or sheets, which must differ in more than letter case."""
    taken: dict[str, str] = {}
    for name in names:
        base = free = re.sub(forbidden, "_", name)[:length] or "table"
        number = 1
        while free.casefold() in taken:
            number += 1
            free = f"{base[: length - len(str(number)) - 1]}_{number}"
        taken[free.casefold()] = free
    return list(taken.values())


def _protected(text: Any) -> Any:
    # Spreadsheets skip leading spaces before they look for a formula.
    return pc.replace_substring_regex(text, f"^( *{FORMULA_START})", r"'\1")


def _csv_column(column: pd.Series) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = _csv_column(pd.Series(column.cat.categories))
        codes = column.cat.codes.to_numpy()
        return values.take(pa.array(codes, mask=codes < 0))
    if column.dtype.kind in "biuf":
        return pa.array(column, from_pandas=True)
    if column.dtype == object and arrow_text(column) is None:
        cells = [_unless_formula(value) for value in column]
        return pa.array(cells, pa.string())
    text = arrow_text(column)
    if text is not None:
        encoded = one_array(pc.dictionary_encode(text))
        return _protected(encoded.dictionary).take(encoded.indices)
    codes, distinct = pd.factorize(column)
    spelled = distinct.astype(str) if column.dtype.kind == "M" else map(_unless_formula, distinct)
    return pa.array(list(spelled), pa.string()).take(pa.array(codes, mask=codes < 0))


def _unless_formula(value: Any) -> str | None:
    text = as_text(value)
    is_number = isinstance(value, int | float | np.number)
    return ("'" + text if not is_number and re.match(f" *{FORMULA_START}", text) else text) or None


def _write_text(table: pd.DataFrame, file: Path, sep: str) -> None:
    headers = [_unless_formula(name) or "" for name in table.columns]
    options = pyarrow.csv.WriteOptions(delimiter=sep)
    with file.open("wb") as out:
        for start in range(0, max(1, len(table)), _ROWS_AT_ONCE):
            part = table.iloc[start : start + _ROWS_AT_ONCE]
            columns = [_csv_column(column) for _, column in part.items()]
            options.include_header = start == 0
            pyarrow.csv.write_csv(pa.table(columns, names=headers), out, options)


def _write_latex(tables: dict[str, pd.DataFrame], file: Path) -> None:
    parts = []
    for name, table in tables.items():
        if table.size > MAX_LATEX_CELLS:
            raise DataError(
                f"{name} has {len(table):,} rows, too many to typeset (the limit is "
                f"{MAX_LATEX_CELLS:,} cells). Export some rows of its to_frame(), or use CSV."
            )
        title = f"% {' '.join(name.split())}\n" if len(tables) > 1 else ""
        parts.append(title + latex_table(text_table(table, index=False)) + "\n")
    file.write_text("\n".join(parts), encoding="utf-8")


def _write_workbook(tables: dict[str, pd.DataFrame], file: Path) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    for name, table in tables.items():
        if len(table) > MAX_EXCEL_ROWS or table.shape[1] > MAX_EXCEL_COLUMNS:
            raise DataError(
                f"{name} has {len(table):,} rows and {table.shape[1]:,} columns, and a sheet holds "
                f"at most {MAX_EXCEL_ROWS:,} by {MAX_EXCEL_COLUMNS:,}. Export it as CSV."
            )

    def cell(sheet: Any, value: Any) -> Any:
        if isinstance(value, pd.Timestamp):
            local = value.tz_localize(None).to_pydatetime(warn=False)
            return local.date() if value == value.normalize() else local
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        if isinstance(value, int | float) and np.isfinite(float(value)):
            return value
        text = ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", as_text(value))
        if not text:
            return None
        stored = WriteOnlyCell(sheet, text)
        stored.data_type, stored.number_format = "s", "@"  # also when someone edits the cell
        return stored

    book = openpyxl.Workbook(write_only=True)
    titles = _distinct_names(list(tables), r"[\\/*?:\[\]'\x00-\x1f]", _SHEET_NAME_LENGTH)
    for title, table in zip(titles, tables.values(), strict=True):
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for number, name in enumerate(table.columns, 1):
            letter = openpyxl.utils.get_column_letter(number)
            dated = table.dtypes.iloc[number - 1].kind == "M"
            sheet.column_dimensions[letter].width = 20 if dated else min(40, max(12, len(name) + 2))
        sheet.append([cell(sheet, name) for name in table.columns])
        for row in table.itertuples(index=False, name=None):
            sheet.append([cell(sheet, value) for value in row])
    book.save(file)
