"""Find the header among the first rows of a file, and make a Table of what is below it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import DataError, counted, listing
from ..inference.arguments import as_int
from .cells import encode_text, mask
from .letters import chunks, edge_bytes
from .reading import Reading, were
from .roles import ALL_USUAL
from .table import Table, folded, text_frame

HEAD_ROWS = 60
_MARK = "\ufeff"  # the byte-order mark, which comes along when files are joined
_LOWER_CASE = 0x20

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Format:
    """What the user has said about a file."""

    sheet: Any = None
    header_row: Any = None
    sep: str | None = None
    encoding: str | None = None
    columns: frozenset[str] = frozenset()
    sheet_option: str = "sheet"


def columns_of(rows: list[list[str]], header: int, name: str) -> list[Any]:
    """The columns of rows of any length."""
    body, width = rows[header + 1 :], len(rows[header])
    if {len(row) for row in body if row} == {width + 1} and any(row[-1] for row in body if row):
        first = [row[0] for row in body if row]
        numbered = first == [str(number + 1) for number in range(len(first))]
        names = not known_headers(rows[header], Format()) and len(set(first)) == len(first)
        if numbered or names:
            rows[header].insert(0, "")  # R writes no header over its row names
            width += 1
    for number, row in enumerate(body, header + 2):
        if any(cell.strip() for cell in row[width:]):
            raise DataError(
                f"Row {number} of {name} has {len(row)} cells, and the header, row {header + 1}, "
                f"has {width}. Put quotation marks around a cell that holds the separator, or "
                "give sep= or header_row=."
            )
    columns = list(islice(zip_longest([""] * width, *body, fillvalue=""), width))
    return [pa.array(column[1:], pa.string()) for column in columns]


def known_headers(row: Sequence[str], form: Format) -> int:
    cells = {folded(cell) for cell in row[:50] if not cell.strip().endswith(":")}
    return len(cells & (ALL_USUAL | form.columns))


def header_position(rows: Rows, name: str, form: Format) -> int:
    """The header is the first row that names known columns, or is about as wide as the table."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        raise DataError(f"{name} is empty.")
    if form.header_row is not None:
        position = as_int(form.header_row, "header_row") - 1
        if position >= len(rows) or not filled[position]:
            raise DataError(f"header_row={position + 1}, but that row of {name} is empty.")
        return position
    widest = max(filled)
    known = [known_headers(row, form) * (n > 1) for row, n in zip(rows, filled, strict=True)]
    if max(known) > 1:
        return known.index(max(known))
    for position, n in enumerate(filled):
        stands_apart = filled[position + 1 : position + 2] == [0] and n < widest - 1
        is_title = n < widest and rows[position][:1] and rows[position][0].strip().endswith(":")
        is_comment = bool(n) and rows[position][0].startswith(("# ", "sep="))
        if n >= max(min(2, widest), 0.6 * widest) and not (stands_apart or is_title or is_comment):
            return position
    return filled.index(widest)


def table_below(top: Rows, header: int, columns: list[Any], name: str, reading: Reading) -> Table:
    """The rows below the header, without empty ones and repeats of the header."""
    typed = encode_text(pa.array(top[header], pa.string()))
    headers = typed.spread(np.array(typed.distinct, object), "").tolist()
    kept = [
        position
        for position, column in enumerate(columns)
        if headers[position] or mask(pc.not_equal(pc.ascii_trim_whitespace(column), "")).any()
    ]
    headers, columns = [headers[k] for k in kept], [columns[k] for k in kept]
    lines = np.arange(header + 2, header + 2 + len(columns[0]), dtype=np.int32)
    table = Table(headers, text_frame(columns), lines, (name,))
    titles = sum(any(cell.strip() for cell in row) for row in top[:header])
    if titles:
        reading.note(
            "title_rows",
            titles,
            f"The header of {name} is row {header + 1}; {counted(titles, 'row')} above it "
            f"{were(titles)} not read.",
        )
    suspects = _starting_like(columns[0], headers[0])
    numeric = all(text.isdigit() for text in headers)
    again = _rows_equal_to(columns, headers, suspects[:0] if numeric else suspects)
    if len(again):
        reading.note("repeated_header", len(again), f"The header recurs ({table.where(again)}).")
    skipped = np.concatenate([_rows_equal_to(columns, [""] * len(columns), suspects), again])
    if len(skipped) == len(table):
        raise DataError(f"{name} has a header ({listing(headers)}) but no rows below it.")
    if len(skipped):
        table = table.take(np.bincount(skipped, minlength=len(table)) == 0)
    return reading.prepared(table)


def _starting_like(column: Any, header: str) -> np.ndarray:
    """The rows whose cell is empty, or starts with a space or with the header in any case."""
    found, start = [np.empty(0, np.int64)], 0
    for cells in chunks(column):
        first = edge_bytes(cells)
        like = first <= ord(" ")
        like |= first == _MARK.encode()[0]
        if header and ((first | _LOWER_CASE) == (header.encode()[0] | _LOWER_CASE)).any():
            like |= mask(pc.starts_with(pc.ascii_lower(cells), header.encode().lower()))
        found.append(start + np.flatnonzero(like))
        start += len(cells)
    return np.concatenate(found)


def _rows_equal_to(columns: list[Any], cells: list[str], rows: np.ndarray) -> np.ndarray:
    for column, cell in zip(columns, cells, strict=True):
        if len(rows) == 0:
            break
        typed = pc.ascii_trim_whitespace(pc.utf8_ltrim(column.take(rows), _MARK))
        rows = rows[mask(pc.equal(pc.ascii_lower(typed), cell.encode().lower().decode()))]
    return rows
