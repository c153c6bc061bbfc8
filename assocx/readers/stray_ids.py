"""Ids in a column that was not read, and columns that were read as ids and may be none."""

import re

import numpy as np
import pyarrow.compute as pc

from ..errors import listing
from .occasions import unread_columns
from .reading import Reading
from .roles import USUAL, named
from .table import Table, folded

NUMBERED_MEMBER = re.compile(r"(id|individual|ind|animal|member)\d+")
_ENOUGH_TAGS = 4


def check_more_members(table: Table, columns: list[int], reading: Reading) -> None:
    """A row may run on with further animals, under no header or under id2, id3."""
    unread = unread_columns(table, reading)
    for column in range(max(columns) + 1, len(table.headers)):
        header = table.headers[column]
        if column not in unread or (header and not NUMBERED_MEMBER.fullmatch(folded(header))):
            return
        cells = table.text(column)
        numbered = header and NUMBERED_MEMBER.fullmatch(folded(table.headers[max(columns)]))
        animal, own = ~cells.missing & bool(numbered), np.zeros(len(table), bool)
        for ids in map(table.text, columns):
            code = cells.spread(pc.index_in(cells.values, ids.values).fill_null(-1), -1)
            animal |= code >= 0
            own |= (code == ids.codes) & (code >= 0)
        # A second tag of the same animal belongs to no other animal.
        if (others := animal & ~own).any():
            _report(
                "unread_members",
                int(others.sum()),
                f"Column {table.name(column)} names further animals, such as "
                f"{cells.at(int(np.argmax(others)))!r} ({table.where(others)}), and they were not "
                "read. If a row is a group, give layout='groups', with its columns of ids, if they "
                "have headers, in individual=. To ignore the column, give "
                f"individual={table.headers[columns[0]]!r}.",
                reading,
            )
            return


def check_row_numbers(table: Table, column: int, reading: Reading) -> None:
    """A database heads its row numbers ID, and the animals something else."""
    if reading.options.individual is not None or len(table.text(column).values) < len(table):
        return
    for other in named(table, USUAL["individual"][1]):
        cells = table.text(other)
        if other not in reading.used and 1 < len(cells.values) < (~cells.missing).sum():
            _report(
                "ids_never_repeat",
                len(table),
                f"No value of column {table.name(column)} of {table.source} occurs twice, so it "
                f"may number the rows. Give individual={table.headers[other]!r} if that names the "
                f"animals, or else individual={table.headers[column]!r}.",
                reading,
            )
            return


def check_unlike_ids(ids: list[str], reading: Reading) -> None:
    """In a matrix of tags, 1 and 0 under a plain word at either end is likely about the group."""
    coded = [n for n, text in enumerate(ids) if re.search(r"\d", text)]
    if len(coded) < _ENOUGH_TAGS or coded[-1] - coded[0] >= len(coded):
        return
    words = ids[: coded[0]] + ids[coded[-1] + 1 :]
    if 0 < 2 * len(words) <= len(coded):
        reading.doubt(
            "unlike_ids",
            len(words),
            f"Read as animals, though all the other ids have figures, as {ids[coded[0]]!r} does: "
            f"{listing(words)}. If they describe the group, give group_attributes={words}.",
        )


def _report(kind: str, n: int, message: str, reading: Reading) -> None:
    (reading.fail if reading.options.individual is None else reading.doubt)(kind, n, message)
