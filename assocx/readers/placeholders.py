"""Words that stand where a value is lacking, and would pass for a group or for a class."""

import numpy as np
import pandas as pd

from ..errors import counted, listing
from .cells import NO_VALUE, matches, matches_word, parse_numbers
from .distinct import combined, first_rows
from .ids import DITTO, NO_GROUP, UNKNOWN, note_alike
from .reading import Reading
from .roles import usual, with_endings
from .table import Table, folded

_MOST_MARKS = 5
_MOST_CLASSES = 20
_FREE_TEXT = with_endings("note comment remark", "s")


def require_real_labels(
    table: Table, own: list[int], group: np.ndarray, animals: list[int], reading: Reading
) -> None:
    """Animals whose group is '?' or 'alone' were not seen together."""
    for column in [c for c in own if c in usual(table, "group")] or own:
        labels = table.text(column)
        if not matches_word(labels.values, f"{DITTO}|{NO_GROUP}").any():
            continue
        _require_no_ditto(table, column, reading)
        vague = matches_word(labels.values, NO_GROUP)
        rows = np.flatnonzero(labels.spread(vague, False))
        owner, animal = group[rows], combined([table.text(c).codes[rows] for c in animals])
        joined = np.unique(owner[animal != animal[first_rows(owner)[owner]]])
        if len(joined):
            rows = rows[np.isin(owner, joined)]
            marks = labels.take(rows).distinct[:_MOST_MARKS]
            reading.fail(
                "placeholder_group",
                len(joined),
                f"Read as a group's label, {listing(marks)} would put different animals "
                f"together, in {counted(len(joined), 'group')} ({table.where(rows)}). Give "
                f"missing={[*table.missing, *marks]} to leave those sightings out; or, to keep "
                "them, give each lone animal and each real group a distinct label.",
            )


def _require_no_ditto(table: Table, column: int, reading: Reading) -> None:
    labels = table.text(column)
    rows = labels.spread(matches_word(labels.values, DITTO), False)
    if rows.any():
        reading.fail(
            "ditto",
            rows.sum(),
            f"Column {table.name(column)} has {labels.at(int(np.argmax(rows)))!r} "
            f"({table.where(rows)}), which would be read as a label of its own. Write the label "
            "out; or empty those cells, and give fill_down=True.",
        )


def note_alike_classes(table: Table, column: int, reading: Reading) -> None:
    """For a column that may be free text: only a few classes are worth comparing."""
    cells = table.text(column)
    if len(cells.values) <= _MOST_CLASSES and folded(table.headers[column]) not in _FREE_TEXT:
        note_alike(cells, "values", table.where, reading, f"values of {table.name(column)}")


def note_doubtful_values(
    table: Table, column: int, rows: np.ndarray, values: pd.Series, reading: Reading
) -> None:
    """Each spelling in an attribute that stayed text is a class of its own."""
    if values.dtype.kind != "O" or not isinstance(next(filter(pd.notna, values), None), str):
        return
    cells = table.text(column).take(rows)
    numeric = np.isfinite(parse_numbers(cells.values, table.decimal))
    odd = matches(cells.values, UNKNOWN)
    words = ~numeric & ~odd & ~np.isin(cells.distinct, NO_VALUE)
    coded = matches(cells.values, r"^0\d").any()
    numbers = not coded and numeric.sum() > words.sum() and words.sum() <= _MOST_MARKS
    odd = odd | (words & numbers)
    # Among many names, such as the mothers', a single "unknown" is one more name.
    lone = (
        len(cells.values) > _MOST_CLASSES
        and values.isin(cells.values.filter(odd).to_pylist()).sum() == 1
    )
    if odd.any() and (numbers or not lone):
        found = cells.spread(odd, False)
        marks = cells.values.filter(odd).to_pylist()[:_MOST_MARKS]
        effect = "the whole column is text, not numbers" if numbers else "each counts as a value"
        reading.doubt(
            "placeholder_attribute",
            found.sum(),
            f"Column {table.name(column)} has {listing(marks)} "
            f"({table.where(rows[found])}), so {effect}. If that marks a value that is not known, "
            f"give missing={[*table.missing, *marks]}.",
        )
    if not numbers:
        subject = f"values of {table.name(column)}"
        note_alike(cells, "values", lambda these: table.where(rows[these]), reading, subject)
