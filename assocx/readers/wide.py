"""What the layouts that are matrices share."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import DataError
from ..inference.tasks import batches, run_tasks
from .calendar import looks_like_date
from .cells import Coded, arrow_text, encode, encode_text, mask, on_shared_values
from .letters import chunks, edge_bytes, lengths
from .reading import Reading
from .table import Table, folded, text_frame

TOTALS = {"total", "totals", "sum", "grandtotal"}
_CELLS_AT_ONCE = 2**19


class Cells(NamedTuple):
    """The cells of some columns that are neither empty nor 0, and each column's empty ones."""

    row: np.ndarray
    column: np.ndarray
    text: Coded
    empty: np.ndarray


def filled_cells(table: Table, columns: list[int]) -> Cells:
    kinds = table.frame.dtypes.to_numpy()
    plain = [c for c in columns if isinstance(kinds[c], np.dtype) and kinds[c].kind in "biuf"]
    written = sorted(set(columns) - set(plain))
    some = batches(len(written), _CELLS_AT_ONCE // max(1, len(table)))
    parts = run_tasks(lambda batch: _written_cells(table, [written[n] for n in batch]), some)
    if plain or not written:
        parts.insert(0, _numeric_cells(table, plain))
    if len(parts) == 1:
        return parts[0]
    rows, owners, texts, empty = zip(*parts, strict=True)
    shared = on_shared_values(list(texts))
    text = Coded(np.concatenate([part.codes for part in shared]), shared[0].values)
    return Cells(np.concatenate(rows), np.concatenate(owners), text, np.sum(empty, axis=0))


def _numeric_cells(table: Table, columns: list[int]) -> Cells:
    values = (
        table.frame if len(columns) == len(table.headers) else table.frame[columns]
    ).to_numpy()
    values = values.astype(float) if values.dtype == object else values
    filled, empty = values != 0, np.zeros(len(table.headers), np.int64)
    if values.dtype.kind == "f":
        blank = np.isnan(values)
        empty[columns], filled = blank.sum(axis=0), filled & ~blank
    order: Literal["C", "F"] = "F" if filled.flags.f_contiguous else "C"
    row, place = np.unravel_index(np.flatnonzero(filled.ravel(order)), filled.shape, order)
    text = encode(pd.Series(values[row, place]), table.missing)
    return _without_missing(Cells(row, np.array(columns, np.int32)[place], text, empty))


def _written_cells(table: Table, columns: list[int]) -> Cells:
    texts = []
    for column in columns:
        series = table.frame[column]
        text = arrow_text(series)
        texts += chunks(encode(series).by_row() if text is None else text.cast(pa.string()))
    cells = pa.chunked_array(texts, pa.string()).combine_chunks()
    size = lengths(cells)
    blank = (size == 0) | mask(cells.is_null()) if cells.null_count else size == 0
    blanks = blank.reshape(len(columns), len(table)).sum(axis=1)
    empty = np.zeros(len(table.headers), np.int64)
    empty[columns] = blanks * [column not in table.lacking for column in columns]
    filled = np.flatnonzero(~blank & ((size > 1) | (edge_bytes(cells) != ord("0"))))
    place = filled // len(table)
    row = (filled - place * len(table)).astype(np.int32)
    coded = encode_text(cells.take(filled), table.missing)
    return _without_missing(Cells(row, np.array(columns, np.int32).take(place), coded, empty))


def _without_missing(cells: Cells) -> Cells:
    kept = ~cells.text.missing
    if kept.all():
        return cells
    empty = cells.empty + np.bincount(cells.column[~kept], minlength=len(cells.empty))
    return Cells(cells.row[kept], cells.column[kept], cells.text.take(kept), empty)


def turned(table: Table, corner: str, column: int = 0, without: tuple[int, ...] = ()) -> Table:
    """Rows as columns: `column` gives the new headers, and the old ones go under `corner`."""
    others = [c for c in range(len(table.headers)) if c != column and c not in without]
    if not others:
        raise DataError(f"{table.source} has only the column {table.name(column)}.")
    cells = pa.chunked_array([encode(table.frame[c]).by_row() for c in others]).combine_chunks()
    starts = np.arange(len(others)) * len(table)
    columns = [pa.array([table.headers[c] for c in others], pa.string())]
    columns += [cells.take(starts + row) for row in range(len(table))]
    names = encode(table.frame[column])
    return replace(
        table,
        headers=[corner, *(names.at(row) for row in range(len(table)))],
        frame=text_frame(columns),
        lines=np.array(others) + 1,
        unit="column",
        _texts={},
    )


def mostly_dates(texts: list[str]) -> bool:
    return sum(map(looks_like_date, texts[:50])) > len(texts[:50]) / 2


def without_totals(table: Table, reading: Reading) -> Table:
    first = table.text(0)
    totals = first.spread([folded(text) in TOTALS for text in first.distinct], False)
    return without_rows_of_totals(table, totals, reading) if np.any(totals) else table


def without_rows_of_totals(table: Table, totals: np.ndarray, reading: Reading) -> Table:
    reading.note("totals", totals.sum(), f"Totals were not read ({table.where(totals)}).")
    return table.take(np.flatnonzero(~totals))
