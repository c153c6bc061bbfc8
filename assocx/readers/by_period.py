"""The layout with a row for each animal and a column for each period."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr

from ..errors import DataError, listing
from ..inference.arguments import as_list
from .calendar import looks_like_date
from .cells import Coded, matches, parse_flags
from .draft import Draft, finish, note_repeats
from .encounters import form_groups
from .reading import Reading
from .roles import USUAL, all_matching, choose, resemblance, usual
from .table import Table, folded, stack
from .wide import filled_cells, mostly_dates, turned, without_totals


def read_by_period(tables: list[Table], reading: Reading) -> xr.Dataset:
    """Rows are animals, columns are periods, and cells name the group."""
    if reading.options.time is not None:
        raise DataError("With layout='individual_by_period' the times are the headers: omit time=.")
    table = stack([_melted(one, reading) for one in tables])
    reading.used.update(range(3))
    table = reading.leave_out(table, table.text(0).missing, "missing_id", "an id")
    table, group, groups = form_groups(table, [1, 2], [1], [0], reading)
    reading.understood["Time"] = "the headers," + reading.understood["Time"].partition(",")[2]
    ids, row = table.ids(0), np.arange(len(table))
    draft = Draft(table, ids, row, group, groups, about=(row, ids.codes))
    note_repeats(draft, reading)
    return finish(draft, reading)


def _require_one_group_a_cell(table: Table, row: np.ndarray, text: Coded, reading: Reading) -> None:
    labels = text.distinct
    known, lists = set(labels), [re.split(r"\s*[,;+&/ ]\s*", label) for label in labels]
    several = text.spread([len(one) > 1 and known.issuperset(one) for one in lists], False)
    if several.any():
        reading.fail(
            "several_groups",
            several.sum(),
            f"The cell {text.at(int(np.argmax(several)))!r} ({table.where(row[several])}) seems to "
            "name several groups. Repeat the animal's row for its second group in a period.",
        )


def _melted(table: Table, reading: Reading) -> Table:
    """A row for each cell that names a group: id, time, group, and the animal's other columns."""
    options = reading.options
    named_inside = [
        c for role in ("individual", "members", "associate") for c in usual(table, role)
    ]
    if usual(table, "time") and named_inside:
        raise DataError(
            f"{table.source} has a column of times and a column of ids, so its headers are not "
            "periods." + resemblance(table, "individual_by_period")
        )
    if table.headers.count("0") > 1 and table.headers[0] and not named_inside:
        raise DataError(f"{table.source} has no header. Add a first row with the periods.")
    down = mostly_dates(table.sample(0)) or folded(table.headers[0]) in USUAL["time"][0]
    if options.transpose or (options.transpose is None and down):
        table = turned(table, "id")
    key = (choose(table, "individual", options.individual, set()) or [0])[0]
    about = all_matching(table, [n for n in as_list(options.attributes) if isinstance(n, str)])
    headers = {
        column: re.sub(r"(?i)^(day|d|period|p|week|t|x)[ _]?(?=\d)", "", header)
        for column, header in enumerate(table.headers)
        if column != key and column not in about
    }
    periods = [c for c, text in headers.items() if re.search(r"\d", text)]
    if not periods:
        raise DataError(
            f"The headers of {table.source} ({listing(table.headers)}) are not dates or period "
            "numbers." + resemblance(table, "individual_by_period")
        )
    if looks_like_date(table.headers[key]) or table.headers[key].isdigit():
        raise DataError(
            f"The first cell of {table.source} is {table.headers[key]!r}. The first row must hold "
            "the periods, and the first column the ids."
        )
    reading.understood["Animals"] = f"column {table.name(key)}"
    table = without_totals(table, reading)
    cells = filled_cells(table, periods)
    lettered = cells.text.spread(matches(cells.text.values, r"^\pL$"), False)  # F can be a group
    seen = np.flatnonzero((parse_flags(cells.text) != 0) | lettered)
    if len(seen) == 0:
        raise DataError(f"No cell of {table.source} names a group.")
    row, text = cells.row[seen], cells.text.take(seen)
    if (parse_flags(text) == 1).all():
        reading.doubt(
            "presence_only",
            len(row),
            f"Every cell of {table.source} says {text.at(0)!r}, so all animals seen in a period "
            "were put in one group. If the cells only say who was seen, that is not association.",
        )
    _require_one_group_a_cell(table, row, text, reading)
    names = table.text(key)
    never = np.setdiff1d(np.arange(len(table)), row)
    if len(never):
        message = f"Listed, but never seen: {listing(names.take(never).distinct)}."
        reading.note("never_seen", len(never), message)
    when = Coded(
        np.searchsorted(periods, cells.column[seen]), pa.array([headers[c] for c in periods])
    )
    others = [c for c in range(len(table.headers)) if c != key and c not in periods]
    columns = [names.take(row).series(), when.series(), text.series()]
    columns += [table.frame[c].take(row).reset_index(drop=True) for c in others]
    return replace(
        table,
        headers=["id", "date", "group", *(table.headers[c] for c in others)],
        frame=pd.DataFrame(dict(enumerate(columns))),
        lines=table.lines[row],
        _texts={},
    )
