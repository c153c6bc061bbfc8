"""The layout with a row for each animal sighted, and what the other layouts of rows share."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import xarray as xr

from ..errors import DataError
from .cells import encode, matches, parse_flags
from .draft import Draft, filled_down, finish, key_column, note_repeats, other_columns, with_keys
from .encounters import form_groups, joined_labels
from .ids import require_few_enough
from .occasions import attribute_columns
from .reading import Reading
from .roles import (
    all_matching,
    choose,
    holds_lists,
    likely,
    named,
    not_found,
    require_one,
)
from .stray_ids import check_more_members, check_row_numbers
from .table import Table, folded
from .times import read_times, time_columns
from .wide import TOTALS, without_rows_of_totals

_ENOUGH_TO_DOUBT = 10
PRESENCE = {"present", "presence", "seen", "detected", "associated", "together"}
WEIGHTS = {"weight", "count", "n", "frequency", "freq", "sri", "hwi", "index", "association"}


def id_column(table: Table, reading: Reading) -> int:
    options = reading.options
    column = require_one(table, "individual", options.individual, reading.used, options.layout)
    reading.use("Animals", table, [column])
    labels = likely(table, "group", options.group) if options.layout == "long" else []
    places = likely(table, "location", options.location) if options.distance is None else []
    described = attribute_columns(table, reading)
    table.prepare(
        [*labels, column, *places, *described], likely(table, "time", options.time), ids=column
    )
    require_few_enough(len(table.text(column).values), f"Column {table.name(column)}")
    return column


def read_long(table: Table, reading: Reading) -> xr.Dataset:
    column = id_column(table, reading)
    labels = choose(table, "group", reading.options.group, reading.used)
    if not labels:
        more = " If all that were seen at one time were together, name the column of times."
        raise not_found(table, "group", "long", more=more)
    if column in labels:
        raise DataError(f"Column {table.name(column)} cannot hold both the animals and the groups.")
    reading.use("Groups", table, labels)
    when = time_columns(table, reading)
    keys = key_column(table, reading)
    check_row_numbers(table, column, reading)
    check_more_members(table, [column], reading)
    table = _without_total(table, labels[0], reading)
    require_sightings_only(table, PRESENCE, reading.used | set(keys), reading)
    table = filled_down(table, list(dict.fromkeys(when + labels)), reading)
    if keys and (parse_flags(table.text(keys[0])) < 0).any():
        # A row that names only the focal animal says that it was alone.
        empty = encode(table.frame[column]).missing
        named_ids = pc.if_else(empty, table.text(keys[0]).by_row(), table.text(column).by_row())
        table = table.with_columns({column: pd.arrays.ArrowExtensionArray(named_ids)})
    table = reading.leave_out(table, table.text(column).missing, "missing_id", "an id")
    table, group, groups = form_groups(table, labels, when, [column], reading)
    ids, row = table.ids(column), np.arange(len(table), dtype=np.int32)
    if len(groups) == len(table) and holds_lists(table.sample(column)):
        odd = int(np.argmax(ids.spread(matches(ids.values, r"[\s,;|]"), False)))
        raise DataError(
            f"Column {table.name(column)} seems to hold several ids in a cell, as in "
            f"{ids.at(odd)[:60]!r} ({table.where(odd)}). For a row per group, give layout='groups'."
        )
    if len(groups) == len(table) >= _ENOUGH_TO_DOUBT:
        reading.doubt(
            "all_alone",
            len(table),
            f"Each of the {len(table):,} rows is a group of its own, so no two animals were ever "
            "together. Check group=, and that the members of a group share its time.",
        )
    pairs = folded(table.headers[labels[0]]) == "pair" and np.bincount(group).max() <= 2
    draft = Draft(table, ids, row, group, groups, has_groups=not pairs, about=(row, ids.codes))
    note_repeats(draft, reading)
    return finish(with_keys(draft, keys, reading), reading)


def _without_total(table: Table, label: int, reading: Reading) -> Table:
    labels = table.text(label)
    if folded(labels.at(-1)) not in TOTALS or len(table) == 1:
        return table
    last = labels.codes == labels.codes[-1]
    return table if last.sum() > 1 else without_rows_of_totals(table, last, reading)


def require_sightings_only(
    table: Table, headers: set[str], taken: set[int], reading: Reading
) -> None:
    """Each row counts as a sighting, so a row that says "not seen" or "12 times" must not pass."""
    kept = set(all_matching(table, reading.options.group_attributes))
    for column in set(named(table, headers)) - taken - kept:
        cells = table.text(column)
        flags = parse_flags(cells)
        weights = column in named(table, WEIGHTS) and not table.numbers(column)[1].any()
        odd = (flags != 1) & ~cells.missing if weights else (flags == 0) & ~cells.missing
        if odd.any():
            reading.fail(
                "not_sightings",
                odd.sum(),
                f"Each row is read as one sighting, but column {table.name(column)} says "
                f"{cells.at(int(np.argmax(odd)))!r} ({table.where(odd)}). Keep one row for each "
                "time that animals were seen; or rename the column if it means something else.",
            )


def rows_as_groups(
    table: Table, labels: list[int], when: list[int], reading: Reading
) -> tuple[Table, pd.DataFrame]:
    """Where each row is a group: the rows that have a time, and the table of groups."""
    columns: dict[str, object] = {}
    if when:
        table, times = read_times(table, when, reading)
        columns["time"] = times.of(slice(None))
    if labels:
        texts = [table.text(column).by_row() for column in labels]
        columns["label"] = joined_labels(texts)
    return table, pd.DataFrame(columns | other_columns(table, reading), index=range(len(table)))
