"""Excel and OpenDocument workbooks."""

from pathlib import Path
from typing import Any

from ..errors import DataError, listing
from ..inference.arguments import as_list
from .cells import as_text
from .header import HEAD_ROWS, Format, columns_of, header_position, known_headers, table_below
from .reading import Reading
from .table import Table

MAX_SHEET_CELLS = 50_000_000


def read_workbook(file: Path, name: str, form: Format, reading: Reading) -> list[Table]:
    import python_calamine as calamine

    try:
        with calamine.CalamineWorkbook.from_path(file) as book:
            names = [
                s.name for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            chosen = [_sheet_named(given, names, name, form) for given in as_list(form.sheet)]
            merges = file.suffix.lower() != ".ods"  # calamine cannot list those of OpenDocument
            sheets = {
                title: _sheet_rows(
                    book.get_sheet_by_name(title, load_merged_cells=merges), name, merges
                )
                for title in chosen or names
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
        searched = rows if form.header_row is not None else rows[:HEAD_ROWS]
        header = header_position(searched, source, form)
        tables.append(table_below(rows, header, columns_of(rows, header, source), source, reading))
    return tables


def _sheet_named(given: Any, titles: list[str], name: str, form: Format) -> str:
    text = as_text(given)
    for title in titles:
        if title.strip().casefold() == text.strip().casefold():
            return title
    raise DataError(
        f"{name} has no sheet named {text!r}. Give {form.sheet_option}= one of "
        f"{listing(titles, 20)}."
    )


def _sheet_rows(sheet: Any, name: str, merges: bool) -> list[list[str]]:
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
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else []:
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
        if any(known_headers(row, form) > 1 for row in sheets[title][:HEAD_ROWS])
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
