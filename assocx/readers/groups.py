"""The layout with a row for each group, whose cells list its animals."""

import re

import numpy as np
import pandas as pd
import xarray as xr

from ..errors import DataError
from .cells import Coded, matches, on_shared_values
from .distinct import combined
from .draft import Draft, filled_down, finish, key_column, note_repeats, with_keys
from .encounters import form_groups
from .id_lists import cell_lists, empty_rows, split_ids
from .reading import Reading
from .roles import choose, not_found
from .rows import rows_as_groups
from .stray_ids import NUMBERED_MEMBER
from .table import Table, folded
from .times import time_columns


def read_groups(table: Table, reading: Reading) -> xr.Dataset:
    options = reading.options
    members = _member_columns(table, reading)
    reading.use("Animals", table, members)
    labels = choose(table, "group", options.group, reading.used)
    if labels:
        reading.use("Groups", table, labels)
    when, keys = time_columns(table, reading), key_column(table, reading)
    reading.used.update(keys)
    table = filled_down(table, when, reading)
    cells, n_rows = cell_lists(table, members), len(table)
    empty = np.logical_and.reduce(
        [empty_rows(cells, n_rows), *(table.text(k).missing for k in keys)]
    )
    table = reading.leave_out(table, empty, "missing_id", "an id")
    if labels and options.group is not None:
        table, group, groups = form_groups(table, labels, when, members + keys, reading)
    else:
        table, groups = rows_as_groups(table, labels, when, reading)
        group = None
    cells = cells if len(table) == n_rows else cell_lists(table, members)
    ids, row = split_ids(cells, table, reading)
    if labels and options.group is None:
        _note_shared_labels(table, groups, labels, len(row) == len(table), reading)
    lone = len(row) == len(groups) == len(table) > 1
    if lone and not keys and options.id_sep is None and matches(ids.values, "..").any():
        reading.doubt(
            "all_alone",
            len(table),
            f"Each row has one id, such as {ids.at(0)[:60]!r}, so no two animals were ever "
            "together. If that is a list, say what parts it, as in id_sep='-'.",
        )
    if keys:
        ids, row = _with_lone_focals(ids, row, table.text(keys[0]))
    draft = Draft(table, ids, row, row if group is None else group.take(row), groups)
    note_repeats(draft, reading)
    return finish(with_keys(draft, keys, reading), reading)


def _with_lone_focals(ids: Coded, row: np.ndarray, focals: Coded) -> tuple[Coded, np.ndarray]:
    """A focal animal that was alone has an empty list."""
    alone = np.flatnonzero((np.bincount(row, minlength=len(focals.codes)) == 0) & ~focals.missing)
    listed, lone = on_shared_values([ids, focals.take(alone)])
    return Coded(np.append(listed.codes, lone.codes), listed.values), np.append(row, alone)


def _member_columns(table: Table, reading: Reading) -> list[int]:
    given = reading.options.individual
    numbered = [
        column
        for column, header in enumerate(table.headers)
        if NUMBERED_MEMBER.fullmatch(folded(header))
    ]
    if given is None and len(numbered) > 2:
        return numbered
    columns = choose(table, "members", given, set(), "individual")
    if not columns and len(table.headers) == 1:
        words = {word for cell in table.text(0).distinct for word in re.split(r"[\s,;|]+", cell)}
        if not words.isdisjoint(re.split(r"[\s,;|]+", table.headers[0])):
            raise DataError(f"{table.source} has no header. Add a first row that says 'ids'.")
        return [0]
    if not columns:
        raise not_found(table, "members", "groups", "individual")
    if given is None:  # a list that runs on into columns without headers
        while table.headers[columns[-1] + 1 : columns[-1] + 2] == [""]:
            columns.append(columns[-1] + 1)
    return columns


def _note_shared_labels(
    table: Table, groups: pd.DataFrame, labels: list[int], lone: bool, reading: Reading
) -> None:
    texts = [table.text(column) for column in labels]
    times = [groups["time"].to_numpy()] if "time" in groups else []
    alike = combined([text.codes for text in texts] + times)
    shared = (np.bincount(alike) > 1).take(alike) & ~np.any([text.missing for text in texts], 0)
    if shared.any() and lone:
        raise DataError(
            f"Each row of {table.source} has one id, and rows share their {table.names(labels)}. "
            "It looks like a row for each animal sighted: try layout='long'."
        )
    if shared.any():
        reading.doubt(
            "shared_label",
            shared.sum(),
            f"Each row was read as its own group, though some share a label and a time "
            f"({table.where(shared)}). To join them, give group={table.headers[labels[0]]!r}.",
        )
