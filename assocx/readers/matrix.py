"""A labelled square matrix in a file, such as relatedness."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr

from ..errors import DataError
from ..inference.arguments import as_list
from ..study import require_matrix_fits
from .arrays import as_ids, require_same_ids
from .cells import NO_VALUE, encode_text, parse_numbers
from .files import read_tables
from .header import Format
from .reading import Options, Reading


def read_matrix(
    path: Any,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> xr.DataArray:
    """Read a square matrix with ids across the top and down the first column.

    The result is individual by associate, both in the order of the rows: columns are matched by
    id. Empty cells and NA are missing. If one triangle is all empty, it mirrors the other.

    Args:
        path: a CSV, TSV or Excel file.
        sheet: the name of the workbook's sheet.
        header_row: the number of the row of ids, counted from 1; by default it is found.
        sep: what parts the columns of a text file; by default it is found.
        decimal: "." or ",", for numbers such as 1,234 that read both ways.
        encoding: the encoding of a text file that is not UTF-8, such as "cp1252".
    """
    if len(as_list(sheet)) > 1:
        raise DataError("A matrix is on one sheet.")
    reading = Reading(Options(sep=sep, decimal=decimal, encoding=encoding, missing=[]))
    (table,) = read_tables(path, Format(sheet, header_row, sep, encoding), reading)
    if len(table.headers) < 2:
        raise DataError(f"{table.source} has one column, so it is no matrix. Check sep=.")
    require_matrix_fits(len(table), len(table.headers) - 1, table.source)
    rows = as_ids(table.frame[0].to_numpy(object), f"The first column of {table.source}")
    columns = as_ids(table.headers[1:], f"The header of {table.source}")
    require_same_ids(rows, columns, f"the rows of {table.source}", "its columns")
    order = pd.Index(columns).get_indexer(rows) + 1
    cells = encode_text(
        pa.chunked_array([table.text(column).by_row() for column in order]), (*NO_VALUE, "-")
    )
    values = cells.spread(parse_numbers(cells.values, decimal), np.nan)
    odd = np.flatnonzero(~np.isfinite(values) & ~cells.missing)
    if len(odd):
        column, row = divmod(int(odd[0]), len(rows))
        raise DataError(
            f"Cannot read {cells.at(odd[0])!r} under {rows[column]!r} as a number "
            f"({table.where(row)}). Correct it, or give decimal=',' or decimal='.' if a comma "
            "could be read both ways."
        )
    matrix = values.reshape(len(rows), len(rows)).T
    known = ~np.isnan(matrix)
    if not np.triu(known, 1).any() or not np.tril(known, -1).any():
        matrix = np.where(known, matrix, matrix.T)
    return xr.DataArray(np.ascontiguousarray(matrix), [("individual", rows), ("associate", rows)])
