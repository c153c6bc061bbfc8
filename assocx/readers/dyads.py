"""The layout with a row for each pair."""

import re

import numpy as np
import pyarrow as pa
import xarray as xr

from ..errors import DataError, counted, listing
from ..inference.tasks import run_tasks
from ..study.ordering import is_sorted, time_order, whole_runs
from .cells import Coded, on_shared_values
from .distinct import repeated
from .draft import Draft, filled_down, finish
from .focal import note_focal_pairs
from .pairs import ALONE, pair_members
from .reading import Reading
from .roles import all_matching, holds_lists, likely, require_one, resemblance
from .rows import PRESENCE, WEIGHTS, require_sightings_only, rows_as_groups
from .stray_ids import check_more_members
from .table import Table
from .times import time_columns


def read_dyads(table: Table, reading: Reading) -> xr.Dataset:
    options = reading.options
    first, second = _columns(table, reading)
    table.prepare([first, second], likely(table, "time", options.time))
    note_focal_pairs(table, first, reading)
    check_more_members(table, [first, second], reading)
    when = time_columns(table, reading)
    require_sightings_only(table, PRESENCE | WEIGHTS, reading.used | set(when), reading)
    table = filled_down(table, when + [first] * bool(options.fill_down), reading)
    nameless = table.text(first).missing & (options.focal | table.text(second).missing)
    table = reading.leave_out(table, nameless, "missing_id", "an id")
    table, groups = rows_as_groups(table, [], when, reading)
    (a, ids), (b, _) = on_shared_values([table.text(first), table.text(second)])
    order = None
    if when and not is_sorted(groups["time"].to_numpy()):
        # Pairs that are in a study's own order spare it the sorting of twice as many sightings.
        order = time_order(groups["time"].to_numpy())
        a, b, groups = a.take(order), b.take(order), groups.take(order)
    # ALONE is the largest of the unsigned numbers, so it comes second.
    low, high = (pick(a.view("u4"), b.view("u4")).view("i4") for pick in (np.minimum, np.maximum))
    if when:
        pairs = (a, b) if options.focal else (low, high)
        _note_repeated_pairs(table, pairs, groups["time"].to_numpy(), order, reading)
    _require_no_lists(table, first, ids)
    np.putmask(high, high == low, ALONE)
    animal, group = pair_members(low, high)
    key = animal == a.take(group) if options.focal else None
    row = group if order is None else order.take(group)
    draft = Draft(table, Coded(animal, ids), row, group, groups, key, has_groups=False)
    return finish(draft, reading)


def _columns(table: Table, reading: Reading) -> tuple[int, int]:
    options = reading.options
    taken = set(all_matching(table, options.individual))
    second = require_one(table, "associate", options.associate, taken, "dyads")
    first = require_one(table, "first", options.individual, {second}, "dyads", "individual")
    if first == second:
        raise DataError(
            f"individual= and associate= both name column {table.name(first)}."
            + resemblance(table, "dyads")
        )
    reading.use("Focal animals" if options.focal else "Animals", table, [first])
    reading.use("Associates", table, [second])
    return first, second


def _require_no_lists(table: Table, first: int, ids: pa.Array) -> None:
    some = ids[:200].to_pylist()
    lists = [word for word in some if re.search("[,;|\n]", word)]
    if lists and holds_lists(some):
        raise DataError(
            f"Some cells hold several ids, such as {listing(lists, 2)}. For a row per group, give "
            f"layout='groups', with key={table.headers[first]!r} if that animal was the focal one."
        )


def _note_repeated_pairs(
    table: Table,
    pairs: tuple[np.ndarray, np.ndarray],
    time: np.ndarray,
    order: np.ndarray | None,
    reading: Reading,
) -> None:
    """`pairs` and `time` are in order of time, which `order` took the rows to."""

    def repeats(rows: slice) -> np.ndarray:
        pair = np.column_stack([animal[rows] for animal in pairs]).view(np.int64).ravel()
        return rows.start + np.flatnonzero(repeated([pair, time[rows]]))

    again = np.concatenate(run_tasks(repeats, whole_runs(time)))
    if n := len(again):
        reading.note(
            "repeated_rows",
            n,
            f"An earlier pair at the same time is repeated in {counted(n, 'row')} "
            f"({table.where(again if order is None else order[again])}). A pair counts once in "
            "each period.",
        )
