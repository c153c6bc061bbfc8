"""CSV, TSV and their kin."""

import codecs
import csv
import io
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from ..errors import DataError
from ..inference.arguments import as_int
from .header import HEAD_ROWS, Format, columns_of, header_position, known_headers, table_below
from .reading import Reading
from .roles import USUAL
from .table import Table, folded

_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"


def as_utf8(file: Path, name: str, encoding: str | None) -> bytes:
    advice = (
        "If it is a workbook, give it the ending .xlsx or .xls. Otherwise save it as 'CSV UTF-8', "
        "or name its encoding, as in encoding='cp1252' or encoding='utf-16'."
    )
    data = file.read_bytes()
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise DataError(f"encoding={encoding!r} is not a known text encoding.") from None
    except UnicodeError:
        raise DataError(f"{name} is not {encoding or 'UTF-8'} text. {advice}") from None
    if "\0" in text:
        raise DataError(f"{name} is not {encoding or 'UTF-8'} text. {advice}")
    data = (text.encode() if encoding else data).removeprefix(codecs.BOM_UTF8)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.rstrip(b"\x1a")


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
        known = max((known_headers(row, form) for row in rows if len(row) > 1), default=0)
        return count + widths.total() + len(rows) * (known > 1), width

    best = max(_SEPARATORS, key=evenness)
    if evenness(best)[0]:
        return best
    # Spaces also part the ids of a list, so they part columns only if every row agrees.
    widths = {len(row) for row in _csv_rows((line.strip() for line in head[1:]), " ") if row}
    return " " if len(widths) == 1 and " " in first else _NO_SEPARATOR


def read_text(data: bytes, name: str, form: Format, reading: Reading) -> Table:
    wanted = 0 if form.header_row is None else as_int(form.header_row, "header_row")
    head = list(islice(io.BytesIO(data), HEAD_ROWS + min(wanted, len(data))))
    rows = None
    try:
        sep = _separator(head, form)
        rows = _csv_rows(head, sep)
        top = list(rows)
        header = header_position(top, name, form)
        columns = None
        if len(top) == len(head) and sep != " " and f'{sep} "'.encode() not in b"".join(head):
            start = sum(map(len, head[: header + 1]))
            columns = _regular_columns(data, start, sep, len(top[header]))
        if columns is not None:
            return table_below(top, header, columns, name, reading)
        rows = _csv_rows((line.rstrip(b" ") for line in io.BytesIO(data)), sep, strict=True)
        read: list[list[str]] = []
        read.extend(rows)
    except csv.Error as error:
        place = f" at row {len(read) + 1}" if rows is not None and rows.dialect.strict else ""
        raise DataError(
            f"Cannot read {name}{place}: {error}. Look for a quotation mark that is not closed."
        ) from None
    return table_below(read, header, columns_of(read, header, name), name, reading)


def _regular_columns(data: bytes, start: int, sep: str, width: int) -> list[Any] | None:
    """The columns, if each line is one row of the header's width. Most files are so."""
    names = [str(column) for column in range(width)]
    try:
        body = pyarrow.csv.read_csv(
            pa.py_buffer(data)[start:],
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(2**22, 64 * start)),
            pyarrow.csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    if b'"' in data:  # one that is not closed would swallow the rows after it
        last = body.columns[-1][-1:].to_pylist()
        lines = data.count(b"\n", start) + (not data.endswith(b"\n"))
        if body.num_rows != lines or any("\n" in cell for cell in last):
            return None
    return body.columns
