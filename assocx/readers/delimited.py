"""CSV, TSV and their kin."""

import csv
import io
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..errors import DataError
from ..inference.arguments import as_int
from ..inference.tasks import run_tasks
from .header import HEAD_ROWS, Format, columns_of, header_position, known_headers, table_below
from .letters import text_bytes
from .reading import Reading
from .roles import USUAL
from .table import Table, folded

_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_BLOCK_BYTES = 2**21
_BLOCK_HEADERS = 128  # a block of a wide table is at least this many times its header

# Opens the UTF-8 anew, so that each thread can read its own part.
Opener = Callable[[], BinaryIO]


def read_text(file: Path, name: str, form: Format, reading: Reading) -> Table:
    try:
        return _table(_opener(file, form.encoding), name, form, reading)
    except UnicodeError:
        raise DataError(
            f"{name} is not {form.encoding or 'UTF-8'} text. If it is a workbook, give it the "
            "ending .xlsx or .xls. Otherwise save it as 'CSV UTF-8', or name its encoding, as in "
            "encoding='cp1252' or encoding='utf-16'."
        ) from None


def _opener(file: Path, encoding: str | None) -> Opener:
    if encoding is None and file.is_file():
        return lambda: file.open("rb")
    data = file.read_bytes()
    try:
        return partial(io.BytesIO, data.decode(encoding).encode() if encoding else data)
    except LookupError:
        raise DataError(f"encoding={encoding!r} is not a known text encoding.") from None


def _lines(opened: Opener, ends: str | None) -> Generator[str, None, None]:
    with io.TextIOWrapper(opened(), "utf-8", newline=ends) as text:
        for line in text:
            if "\0" in line:
                raise UnicodeError
            yield line.rstrip("\x1a")


def _without_mark(lines: Iterable[str]) -> Iterator[str]:
    """Windows starts a file with a byte-order mark."""
    return (line.removeprefix("\ufeff") for line in lines)


def _csv_rows(lines: Iterable[str], sep: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)


def _separator(head: list[str], form: Format) -> str:
    if form.sep is not None:
        sep = {"\\t": "\t", "tab": "\t", "space": " "}.get(form.sep, form.sep)
        if len(sep.encode()) != 1 or sep in '"\r\n':
            raise DataError(f"sep must be one character, such as ';' or 'tab', not {form.sep!r}.")
        return sep
    first = next((line.strip() for line in head if line.strip()), "")
    if first.strip('"').isalpha() and folded(first) in USUAL["members"][0]:
        return _NO_SEPARATOR

    def evenness(sep: str) -> tuple[int, int]:
        rows = list(_csv_rows(head, sep))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
        known = max((known_headers(row, form) for row in rows if len(row) > 1), default=0)
        return count + widths.total() + len(rows) * (known > 1), width

    scores = {sep: evenness(sep) for sep in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best][0]:
        return best
    # Spaces also part the ids of a list, so they part columns only if every row agrees.
    widths = {len(row) for row in _csv_rows((line.strip() for line in head[1:]), " ") if row}
    return " " if len(widths) == 1 and " " in first else _NO_SEPARATOR


def _table(opened: Opener, name: str, form: Format, reading: Reading) -> Table:
    wanted = 0 if form.header_row is None else as_int(form.header_row, "header_row")
    with closing(_lines(opened, "")) as lines:
        typed = list(islice(lines, min(HEAD_ROWS + wanted, sys.maxsize)))
    head = list(_without_mark(typed))
    rows = None
    try:
        sep = _separator(head, form)
        rows = _csv_rows(head, sep)
        top = list(rows)
        header = header_position(top, name, form)
        columns = None
        if len(top) == len(head) and sep != " " and f'{sep} "' not in "".join(head):
            start = len("".join(typed[: header + 1]).encode())
            columns = _regular_columns(opened, start, sep, len(top[header]))
        if columns is not None:
            return table_below(top, header, columns, name, reading)
        read: list[list[str]] = []
        with closing(_lines(opened, None)) as lines:
            rows = _csv_rows((line.rstrip(" ") for line in _without_mark(lines)), sep, strict=True)
            read.extend(rows)
    except csv.Error as error:
        place = f" at row {len(read) + 1}" if rows is not None and rows.dialect.strict else ""
        raise DataError(
            f"Cannot read {name}{place}: {error}. Look for a quotation mark that is not closed."
        ) from None
    return table_below(read, header, columns_of(read, header, name), name, reading)


def _regular_columns(opened: Opener, start: int, sep: str, width: int) -> list[Any] | None:
    """The columns, if each line is one row of the header's width. Most files are so."""
    names = [str(column) for column in range(width)]
    types = dict.fromkeys(names, pa.string())
    parse = pyarrow.csv.ParseOptions(delimiter=sep, ignore_empty_lines=False)

    def block(bounds: tuple[int, int]) -> pa.Table | None:
        with opened() as stream:
            stream.seek(bounds[0])
            text = stream.read(bounds[1] - bounds[0]).rstrip(b"\x1a")
        if b"\0" in text:
            raise UnicodeError
        size = min(len(text) + 1, 2**30)
        read = pyarrow.csv.ReadOptions(use_threads=False, block_size=size, column_names=names)
        convert = pyarrow.csv.ConvertOptions(column_types=types, check_utf8=not text.isascii())
        rows = pyarrow.csv.read_csv(pa.py_buffer(text), read, parse, convert)
        # A quotation mark that is not closed swallows the lines after it.
        return None if b'"' in text and _breaks_a_cell(rows) else rows

    cuts = [start]
    with opened() as stream:
        end = stream.seek(0, io.SEEK_END)
        while cuts[-1] < end:
            stream.seek(cuts[-1] + max(_BLOCK_BYTES, _BLOCK_HEADERS * start))
            stream.readline()
            cuts.append(min(stream.tell(), end))
    try:
        blocks = run_tasks(block, list(pairwise(cuts)))
    except pa.ArrowInvalid:
        return None
    if not blocks or any(rows is None for rows in blocks):
        return None
    return pa.concat_tables(blocks).columns


def _breaks_a_cell(rows: pa.Table) -> bool:
    cells = np.concatenate([text_bytes(part) for column in rows.columns for part in column.chunks])
    return bool(((cells == ord("\n")) | (cells == ord("\r"))).any())
