"""A text file or a spreadsheet as a Table of text."""

import csv
import io
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import DataError, counted, listing
from ..inference.arguments import as_int, as_list
from .cells import as_text, encode_text, mask
from .reading import Reading, were
from .roles import ALL_USUAL, USUAL
from .table import Table, folded

MAX_FILE_BYTES = 4 * 2**30
MAX_SHEET_CELLS = 50_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_NO_SEPARATOR = "\x1f"
_HEAD_ROWS = 60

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


def read_tables(path: Any, form: Format, reading: Reading) -> list[Table]:
    """The table in a text file, or one for each chosen sheet of a workbook."""
    if not isinstance(path, str | os.PathLike):
        raise DataError(
            f"Expected the path of a file, not a {type(path).__name__}. For a table that is "
            "already loaded, use from_sightings, from_gbi, from_dyads or from_detections."
        )
    file, name = Path(path).expanduser(), os.fspath(path)
    try:
        if file.is_dir():
            raise DataError(f"{name} is a folder. Give the files that are in it.")
        if not file.exists():
            raise DataError(f"There is no file {name}.")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise DataError(f"{name} is larger than the limit of {MAX_FILE_BYTES >> 30} GiB.")
        if file.suffix.lower() in WORKBOOKS:
            return _read_workbook(file, name, form, reading)
        if form.sheet is not None:
            raise DataError(f"{form.sheet_option}= applies to workbooks, and {name} is not one.")
        return [_read_text(_as_utf8(file, name, form.encoding), name, form, reading)]
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror or error}.") from error


def _as_utf8(file: Path, name: str, encoding: str | None) -> bytes:
    advice = (
        "If it is a workbook, give it the ending .xlsx or .xls. Otherwise save it as 'CSV UTF-8', "
        "or name its encoding, as in encoding='cp1252' or encoding='utf-16'."
    )
    try:
        text = file.read_text(encoding or "utf-8")
    except LookupError:
        raise DataError(f"encoding={encoding!r} is not a known text encoding.") from None
    except UnicodeError:
        raise DataError(f"{name} is not {encoding or 'UTF-8'} text. {advice}") from None
    if "\0" in text:
        raise DataError(f"{name} is not {encoding or 'UTF-8'} text. {advice}")
    return text.removeprefix("\ufeff").rstrip("\n\x1a").encode()


def _csv_rows(lines: Iterable[bytes], sep: str, strict: bool = False) -> Any:
    text = (line.decode() for line in lines)
    return csv.reader(text, delimiter=sep, skipinitialspace=True, strict=strict)


def _separator(head: list[bytes], form: Format) -> str:
    if form.sep is not None:
        sep = {"\\t": "\t", "tab": "\t", "space": " "}.get(form.sep, form.sep)
        if len(sep.encode()) != 1 or sep in '"\r\n':
            raise DataError(f"sep must be one character, such as ';' or 'tab', not {form.sep!r}.")
        return sep
    first = next((line.decode().strip() for line in head if line.strip()), "")
    if first.strip('"').isalpha() and folded(first) in USUAL["members"][0]:
        return _NO_SEPARATOR

    def evenness(sep: str) -> tuple[int, int]:
        rows = list(_csv_rows(head, sep))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        known = max((_known_headers(row, form) for row in rows if len(row) > 1), default=0)
        return count + widths.total() + len(rows) * (known > 1), width

    best = max(_SEPARATORS, key=evenness)
    if evenness(best)[0]:
        return best
    # Spaces also part the ids of a list, so they part columns only if every row agrees.
    widths = {len(row) for row in _csv_rows((line.strip() for line in head[1:]), " ") if row}
    return " " if len(widths) == 1 and " " in first else _NO_SEPARATOR


def _read_text(data: bytes, name: str, form: Format, reading: Reading) -> Table:
    wanted = 0 if form.header_row is None else as_int(form.header_row, "header_row")
    head = list(islice(io.BytesIO(data), _HEAD_ROWS + min(wanted, len(data))))
    rows = None
    try:
        sep = _separator(head, form)
        rows = _csv_rows(head, sep)
        top = list(rows)
        header = _header_position(top, name, form)
        columns = None
        if len(top) == len(head) and sep != " " and f'{sep} "'.encode() not in b"".join(head):
            start = sum(map(len, head[: header + 1]))
            columns = _regular_columns(data, start, sep, len(top[header]))
        if columns is not None:
            return _table(top, header, columns, name, reading)
        rows = _csv_rows((line.rstrip(b" ") for line in io.BytesIO(data)), sep, strict=True)
        read: list[list[str]] = []
        read.extend(rows)
    except csv.Error as error:
        place = f" at row {len(read) + 1}" if rows is not None and rows.dialect.strict else ""
        raise DataError(
            f"Cannot read {name}{place}: {error}. Look for a quotation mark that is not closed."
        ) from None
    return _table(read, header, _columns(read, header, name), name, reading)


def _regular_columns(data: bytes, start: int, sep: str, width: int) -> list[Any] | None:
    """The columns, if each line is one row of the header's width. Most files are so."""
    names = [str(column) for column in range(width)]
    try:
        body = pyarrow.csv.read_csv(
            pa.py_buffer(data)[start:],
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**24, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    return body.columns if body.num_rows == data.count(b"\n", start) + 1 else None


def _columns(rows: list[list[str]], header: int, name: str) -> list[Any]:
    """The columns of rows of any length."""
    body, width = rows[header + 1 :], len(rows[header])
    if {len(row) for row in body if row} == {width + 1} and any(row[-1] for row in body if row):
        first = [row[0] for row in body if row]
        if len(set(first)) == len(first) and folded(rows[header][0]) not in USUAL["time"][0]:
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


def _known_headers(row: Sequence[str], form: Format) -> int:
    cells = {folded(cell) for cell in row[:50]}
    return len(cells & ALL_USUAL) + len(cells & form.columns)


def _header_position(rows: Rows, name: str, form: Format) -> int:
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
    known = [_known_headers(row, form) * (n > 1) for row, n in zip(rows, filled, strict=True)]
    if max(known) > 1:
        return known.index(max(known))
    for position, n in enumerate(filled):
        stands_apart = filled[position + 1 : position + 2] == [0] and n < widest - 1
        is_title = n < widest and rows[position][:1] and rows[position][0].strip().endswith(":")
        is_comment = bool(n) and rows[position][0].startswith(("# ", "sep="))
        if n >= max(min(2, widest), 0.6 * widest) and not (stands_apart or is_title or is_comment):
            return position
    return filled.index(widest)


def _table(top: Rows, header: int, columns: list[Any], name: str, reading: Reading) -> Table:
    """The rows below the header, without empty ones and repeats of the header."""
    typed = encode_text(pa.array(top[header], pa.string()))
    headers = typed.spread(np.array(typed.distinct, object), "").tolist()
    kept = [
        position
        for position, column in enumerate(columns)
        if headers[position] or len(_rows_equal_to([column], [""])) < len(column)
    ]
    headers, columns = [headers[k] for k in kept], [columns[k] for k in kept]
    frame = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowExtensionArray, columns))), copy=False)
    table = Table(headers, frame, np.arange(len(frame)) + header + 2, (name,))
    titles = sum(any(cell.strip() for cell in row) for row in top[:header])
    if titles:
        reading.note(
            "title_rows",
            titles,
            f"The header of {name} is row {header + 1}; {counted(titles, 'row')} above it "
            f"{were(titles)} not read.",
        )
    again = np.empty(0, int)
    if not all(text.isdigit() for text in headers):
        again = _rows_equal_to(columns, headers)
    if len(again):
        reading.note("repeated_header", len(again), f"The header recurs ({table.where(again)}).")
    skipped = np.concatenate([_rows_equal_to(columns, [""] * len(columns)), again])
    if len(skipped) == len(table):
        raise DataError(f"{name} has a header ({listing(headers)}) but no rows below it.")
    if len(skipped):
        table = table.take(np.delete(np.arange(len(table)), skipped))
    return reading.prepared(table)


def _rows_equal_to(columns: list[Any], cells: list[str]) -> np.ndarray:
    rows = None
    for column, cell in zip(columns, cells, strict=True):
        part = column if rows is None else column.take(rows)
        same = np.flatnonzero(mask(pc.equal(pc.ascii_trim_whitespace(part), cell)))
        rows = same if rows is None else rows[same]
        if len(rows) == 0:
            break
    return np.empty(0, int) if rows is None else rows


def _read_workbook(file: Path, name: str, form: Format, reading: Reading) -> list[Table]:
    import python_calamine as calamine

    try:
        with calamine.CalamineWorkbook.from_path(file) as book:
            names = [
                s.name for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            chosen = [_sheet_named(given, names, name, form) for given in as_list(form.sheet)]
            sheets = {
                title: _sheet_rows(book.get_sheet_by_name(title), name) for title in chosen or names
            }
    except calamine.CalamineError as error:
        raise DataError(
            f"Cannot read {name} as a workbook ({error}). It may be damaged, protected by a "
            "password, or a text file, which should end in .csv."
        ) from None
    tables = []
    for title in chosen or [_only_sheet(sheets, name, form, reading)]:
        rows = sheets[title]
        source = f"{name} (sheet {title!r})" if len(names) > 1 else name
        searched = rows if form.header_row is not None else rows[:_HEAD_ROWS]
        header = _header_position(searched, source, form)
        tables.append(_table(rows, header, _columns(rows, header, source), source, reading))
    return tables


def _sheet_named(given: Any, titles: list[str], name: str, form: Format) -> str:
    text = as_text(given)
    for title in titles:
        if title.strip().casefold() == text.strip().casefold():
            return title
    raise DataError(
        f"{name} has no sheet named {text!r}. Give {form.sheet_option}= one of {listing(titles, 20)}."
    )


def _sheet_rows(sheet: Any, name: str) -> list[list[str]]:
    if sheet.end is None:
        return []
    if (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_SHEET_CELLS:
        raise DataError(
            f"Sheet {sheet.name!r} of {name} reaches row {sheet.end[0] + 1:,} and column "
            f"{sheet.end[1] + 1:,}; the limit is {MAX_SHEET_CELLS:,} cells. Delete stray cells, "
            "or save it as CSV."
        )
    rows = [list(map(as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A cell that is merged down a column stands for every row that it covers.
    for (top, left), (bottom, right) in getattr(sheet, "merged_cell_ranges", None) or []:
        for row in rows[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = rows[top][left]
    return rows


def _only_sheet(
    sheets: dict[str, list[list[str]]], name: str, form: Format, reading: Reading
) -> str:
    filled = [title for title, rows in sheets.items() if rows]
    if not filled:
        raise DataError(f"{name} is empty.")
    tables = [title for title in filled if len(sheets[title][0]) > 1] or filled
    known = [
        title
        for title in tables
        if any(_known_headers(row, form) > 1 for row in sheets[title][:_HEAD_ROWS])
    ]
    if form.sheet_option == "sheet" and reading.options.layout in ("long", "dyads", "detections"):
        tables = known or tables
    if len(tables) > 1:
        raise DataError(
            f"{name} has several sheets: {listing(filled, 20)}. Say which to read, as in "
            f"{form.sheet_option}={tables[0]!r}."
        )
    others = [title for title in filled if title != tables[0]]
    if others:
        reading.note(
            "other_sheets",
            len(others),
            f"Of {name}, these sheets were not read: {listing(others)}.",
        )
    return tables[0]
