"""Columns that say when animals were seen, and that the reading would pass over."""

import re

import numpy as np
import pyarrow as pa

from ..errors import counted
from ..inference.arguments import as_list
from .calendar import SECOND, looks_like_date, parse_clock
from .cells import NUMBER
from .clocks import split_clock
from .dates import Times
from .distinct import first_rows
from .reading import Reading
from .roles import USUAL, all_matching, likely, named, with_endings
from .table import Table, folded

_DATES = frozenset(n for n in USUAL["time"][1] | {"date"} if re.search("date|datum|fecha", n))
_YEARS = with_endings("year yr yyyy jahr month season", "no nr number")
_CALENDAR = (
    _DATES
    | _YEARS
    | with_endings("day night week period samplingperiod studyday", "id no nr number")
    | {"datetime", "timestamp", "doy", "yday", "dayofyear", "dayofmonth", "julianday", "julian"}
)
_OUTINGS = with_endings("survey trip visit occasion census cruise", "id no nr number code")
_SAMPLES = with_endings("scan subgroup party encounter session ampm", "id no nr number code")
_DURATIONS = re.compile("dur|length|end|stop|exit|left|leav|depart")
_DATED_HEADER = re.compile(r"(?i)(^|[\W_])(date|datum|fecha|year|month|day)($|[\W_])|(?-i:Date)")
_LIFE = re.compile("birth|born|death|died|dob|hatch|fledg|cohort|geburt|^age")
_HANDLING = re.compile("tag|^ring|ringed|ringing|band|captur|collar|mark|releas|first|last")
_LEAST_UNIX_TIME = 3e8


def holds_dates(table: Table, column: int) -> bool:
    sample = [] if table.frame[column].dtype.kind in "biuf" else table.sample(column, 20)
    return sum(map(looks_like_date, sample)) > len(sample) / 2


def attribute_columns(table: Table, reading: Reading) -> list[int]:
    """Those that `attributes=` or `group_attributes=` names."""
    options = reading.options
    attributes = options.attributes if isinstance(options.attributes, str | list | tuple) else None
    names = as_list(attributes) + as_list(options.group_attributes)
    return all_matching(table, [name for name in names if isinstance(name, str)])


def unread_columns(table: Table, reading: Reading) -> list[int]:
    """Those with no part so far, that could date a sighting. A wide matrix has them at its ends."""
    spoken_for = reading.used | set(attribute_columns(table, reading))
    known = set(named(table, _CALENDAR | _OUTINGS))
    return [
        column
        for column, header in enumerate(table.headers)
        if (column < 30 or column >= len(table.headers) - 10 or column in known)
        and column not in spoken_for
        and not _LIFE.search(folded(header))
    ]


def _describes_animals(table: Table, column: int, reading: Reading) -> bool:
    """Each animal has one value, and the header or the repeats show that this is no accident."""
    options = reading.options
    if column in named(table, _CALENDAR | _OUTINGS) or options.layout not in ("long", "detections"):
        return False
    ids, cells = table.text(likely(table, "individual", options.individual)[0]), table.text(column)
    filled = ~ids.missing & ~cells.missing
    animal, value = ids.codes[filled], cells.codes[filled]
    if (value != value[first_rows(animal)[animal]]).any():
        return False
    repeats = len(np.unique(animal)) < len(animal)
    return repeats or bool(_HANDLING.search(folded(table.headers[column])))


def _days(table: Table, column: int) -> np.ndarray:
    """By row, a number that is the same all through a day; NaN for an empty cell."""
    series = table.frame[column]
    if series.dtype.kind == "M" and hasattr(series.dtype, "tz"):
        series = series.dt.tz_localize(None)
    dated = series.dtype.kind == "M"
    stamps = series.to_numpy("M8[us]") if dated else table.cast(column, pa.timestamp("us"))
    if stamps is not None:
        return np.where(np.isnat(stamps), np.nan, stamps.astype("M8[D]").view(np.int64))
    if _holds_numbers(table, column) and column not in named(table, _OUTINGS):
        values, odd = table.numbers(column)
        if not odd.any():  # seconds since 1970, and Excel's numbers, hold the time of day too
            days = np.where(values > _LEAST_UNIX_TIME, values / 86_400, values)
            return np.where(days > 10_000, np.floor(days), days)
    dates = split_clock(table.value_text(column))[0]
    return np.where(dates.missing, np.nan, dates.codes)


def _holds_numbers(table: Table, column: int) -> bool:
    sample = table.sample(column)
    return bool(sample) and all(re.match(NUMBER, value) for value in sample)


def _clashes(
    values: np.ndarray, owner: np.ndarray, apart: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose value is not the first that their owner has, and the rows of those firsts."""
    rows = np.flatnonzero(~np.isnan(values) & (owner >= 0))
    first = rows[first_rows(owner[rows])[owner[rows]]]
    differs = np.abs(values[rows] - values[first]) > apart
    return rows[differs], first[differs]


def _report(kind: str, n: int, message: str, reading: Reading) -> None:
    chosen = reading.options.time is not None or reading.options.group is not None
    (reading.doubt if chosen else reading.fail)(kind, n, message)


def check_numbered_times(table: Table, when: int, reading: Reading) -> None:
    """Numbers found by their header alone may be days of the month, or times of day."""
    header = table.headers[when]
    if when in named(table, _DATES) or not _holds_numbers(table, when):
        return
    for column in unread_columns(table, reading):
        other = table.headers[column]
        if column == when:
            continue
        if column in named(table, _DATES) or holds_dates(table, column):
            if _describes_animals(table, column, reading):
                continue
            both = f", time={[other, header]} for a date and a time of day"
            cause = f"column {table.name(column)} holds dates. Give time={other!r}"
            cause += both * ("time" in folded(header))
        elif column in named(table, _YEARS):
            rows, first = _clashes(_days(table, column), table.text(when).codes)
            if len(rows) == 0:
                continue
            cause = (
                f"one number comes with several values of {table.name(column)} (as in "
                f"{table.where([first[0], rows[0]])}). Name a column of full dates with time="
            )
        else:
            continue
        _report(
            "unread_dates",
            len(table),
            f"The times in column {table.name(when)} of {table.source} are plain numbers, but "
            f"{cause}, or give time={header!r} if the numbers run right through the study.",
            reading,
        )
        return


def check_one_occasion(
    table: Table, group: np.ndarray, labels: list[int], times: Times | None, reading: Reading
) -> None:
    """Labels that start again on each date, or in each year or survey, would merge groups."""
    # An encounter that is timed by the clock may run over midnight.
    timed = times is not None and times.has_clock and not times.counted_days
    known = named(table, _OUTINGS if timed else _OUTINGS | _CALENDAR)
    for column in unread_columns(table, reading):
        header = table.headers[column]
        if column not in known and (
            timed or not (_DATED_HEADER.search(header) or holds_dates(table, column))
        ):
            continue
        rows, first = _clashes(_days(table, column), group)
        if len(rows) == 0 or _describes_animals(table, column, reading):
            continue
        n, pair = len(np.unique(group[rows])), [first[0], rows[0]]
        values = " and ".join(repr(table.text(column).at(row)) for row in pair)
        apart = [table.headers[part] for part in [column, *labels]]
        _report(
            "group_on_two_dates",
            n,
            f"Rows of one group differ in {table.name(column)}, in {counted(n, 'group')} (as with "
            f"{values} in {table.where(pair)}), so different groups may be merged. Give "
            f"time={header!r} if it says when the animals were seen, or group={apart} if labels "
            "are used again."
            + f" If it describes the animal, give attributes={header!r}."
            * (column not in known),
            reading,
        )


def check_one_sample(
    table: Table, group: np.ndarray, labels: list[int], times: Times | None, reading: Reading
) -> None:
    """A label may name the troop, or start again in each scan, and so cover several groups."""
    for column in unread_columns(table, reading):
        if column in named(table, _SAMPLES):
            cells = table.text(column)
            if len(cells.values) == len(table) or _describes_animals(table, column, reading):
                continue
            rows, first = _clashes(np.where(cells.missing, np.nan, cells.codes), group)
            report = reading.fail if reading.options.group is None else reading.doubt
        elif (times is None or not times.has_clock) and _holds_starts(table, column):
            cells = table.text(column)
            clocks = map(parse_clock, cells.distinct)
            hours = [c.since_midnight / (3600 * SECOND) if c else np.nan for c in clocks]
            rows, first = _clashes(cells.spread(hours, np.nan), group, apart=1)
            report = reading.doubt
        else:
            continue
        if len(rows):
            n, pair = len(np.unique(group[rows])), [first[0], rows[0]]
            apart = [table.headers[part] for part in [*labels, column]]
            message = (
                f"Rows of one group differ in {table.name(column)}, in {counted(n, 'group')} (as "
                f"with {' and '.join(repr(cells.at(row)) for row in pair)} in {table.where(pair)})."
                f" Give group={apart} if those animals were not together"
                + (f", or else group={apart[:-1]}." if report == reading.fail else ".")
            )
            report("group_in_two_samples", n, message)


def _holds_starts(table: Table, column: int) -> bool:
    if table.frame[column].dtype.kind in "biufM":
        return False
    sample = [] if _DURATIONS.search(folded(table.headers[column])) else table.sample(column, 20)
    return bool(sample) and all(":" in text and parse_clock(text) for text in sample)
