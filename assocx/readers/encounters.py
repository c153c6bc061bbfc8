"""Which rows make one group: a label on one date, or within one encounter."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import counted, listing
from ..inference.text import format_value
from ..study.ordering import sorted_by, time_order
from ..study.sightings import run_starts
from .attributes import agreed_values, attribute_sources
from .calendar import DAY, SECOND
from .cells import Coded
from .dates import Times
from .distinct import combined, first_rows
from .draft import group_attribute_name
from .ids import alike
from .occasions import check_one_occasion, check_one_sample
from .placeholders import require_real_labels
from .reading import Reading, as_duration
from .roles import USUAL, columns_named, is_none, named, with_endings
from .table import Table
from .times import read_times

_HOUR = 3600 * SECOND
_TEAMS = with_endings("observer team boat vessel transect", "id no nr number name")


def form_groups(
    table: Table, labels: list[int], when: list[int], animals: list[int], reading: Reading
) -> tuple[Table, np.ndarray, pd.DataFrame]:
    """The rows that have a label and a time, the group of each, and the table of groups."""
    own = [column for column in labels if column not in when]
    if own:
        unlabelled = np.logical_or.reduce([table.text(column).missing for column in own])
        table = reading.leave_out(table, unlabelled, "missing_group", "a group")
    parts = []
    times = None
    if when:
        table, times = read_times(table, when, reading)
        if when[-1] in labels:
            parts.append(times.elapsed)
        elif set(when) & set(labels):
            parts.append(times.local // DAY)
    parts += [table.text(column).codes for column in own]
    label = parts[0] if len(parts) == len(own) == 1 else combined(parts)
    if times is None:
        group, first = label, first_rows(label)
    elif times.has_clock or (not times.dated and reading.options.max_gap is not None):
        group, first = _encounters(table, label, own, when, times, reading)
    else:
        group, first = _on_each_date(label, times.local)
    groups = pd.DataFrame({} if times is None else {"time": times.of(first)}, range(len(first)))
    if own:
        texts = [Coded(table.text(c).codes[first], table.text(c).values).by_row() for c in own]
        groups["label"] = joined_labels(texts)
        _note_similar_labels(table, own, groups, first, reading)
        require_real_labels(table, own, group, animals, reading)
    _add_attributes(table, group, groups, labels, reading)
    _note_wide_groups(table, group, first, labels, times is not None, reading)
    if reading.options.layout != "individual_by_period":  # whose other columns are about animals
        check_one_occasion(table, group, labels, times, reading)
        check_one_sample(table, group, labels, times, reading)
    return table, group, groups


def joined_labels(texts: list[pa.Array]) -> pd.arrays.ArrowExtensionArray:
    text = pc.binary_join_element_wise(*texts, " ") if len(texts) > 1 else texts[0]
    return pd.arrays.ArrowExtensionArray(text)


def _on_each_date(label: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    first = first_rows(label)
    opens = run_starts(label)
    if np.count_nonzero(opens) == len(first):  # the rows of each label are together
        timed_once = not (run_starts(time) & ~opens).any()
    else:
        timed_once = bool((time[first].take(label) == time).all())
    if timed_once:
        return label, first
    group = combined([label, time])
    return group, first_rows(group)


def _encounters(
    table: Table, label: np.ndarray, own: list[int], when: list[int], times: Times, reading: Reading
) -> tuple[np.ndarray, np.ndarray]:
    given = reading.options.max_gap
    max_gap = _HOUR if given is None else as_duration(given, "max_gap", times.dated)
    moment, row = _on_each_date(label, times.elapsed)  # only the first row of each is needed
    if (np.diff(label[row]) > 0).all():  # each label has one time
        return moment, row
    row = row[sorted_by(label[row], time_order(times.elapsed[row]))]
    same_label = ~run_starts(label[row])
    gap = np.diff(times.elapsed[row], prepend=0)
    same_date = ~run_starts(times.local[row] // DAY)
    unclear = np.flatnonzero(same_label & same_date & (gap > max_gap) & times.dated)
    if len(unclear):
        pair = row[[unclear[0] - 1, unclear[0]]]
        name = " ".join(table.text(column).at(pair[0]) for column in own)
        scans = [table.headers[column] for column in [*own, when[-1]]]
        hours = int(-(-gap[unclear].max() // _HOUR))
        reading.fail(
            "long_gap",
            len(unclear),
            f"Group {name!r} is recorded at {' and at '.join(map(format_value, times.of(pair)))} "
            f"({table.where(pair)}), on one date but too far apart for one encounter"
            + (f"; there are {len(unclear):,} such gaps" if len(unclear) > 1 else "")
            + f". If each time is a new scan, give group={scans}. If it is a long encounter, "
            f"give max_gap='{hours}h'.",
        )
    opens = ~same_label | (gap > max_gap)
    number = np.cumsum(opens) - 1
    joined = ~opens & (gap > 0)
    if joined.any():
        n, overnight = int(run_starts(number[joined]).sum()), row[joined & ~same_date & times.dated]
        reading.note(
            "encounters",
            n,
            f"In {counted(n, 'group')}, rows with different times were joined into one encounter, "
            f"dated by its start ({table.where(row[joined])})."
            + (f" Midnight is crossed at {table.where(overnight)}." if len(overnight) else ""),
        )
    group = np.empty(len(row), np.int32)
    group[moment[row]] = number
    return group.take(moment), row[opens]


def _note_similar_labels(
    table: Table, own: list[int], groups: pd.DataFrame, first: np.ndarray, reading: Reading
) -> None:
    """G1 beside g1 on one date is more likely one group than two."""
    for column in own:
        labels = table.text(column)
        if sets := alike(labels):
            plain = np.arange(len(labels.values))
            for codes in sets:
                plain[codes] = codes[0]
            others = [table.text(c).codes[first] for c in own if c != column]
            others.append(groups["time"].to_numpy() if "time" in groups else first * 0)
            typed = labels.codes[first]
            spelled, same = combined([typed, *others]), combined([plain[typed], *others])
            split = np.isin(same, same[spelled != spelled[first_rows(same)][same]])
            if split.any():
                rows = first[split][np.argsort(same[split], kind="stable")]
                reading.doubt(
                    "similar_labels",
                    len(rows),
                    "Labels that differ only in case or spelling were kept as different groups, "
                    f"such as {listing(map(labels.at, rows[:2]))} ({table.where(rows)}).",
                )


def _add_attributes(
    table: Table, group: np.ndarray, groups: pd.DataFrame, labels: list[int], reading: Reading
) -> None:
    given = reading.options.group_attributes
    if given is None or is_none(table, given):
        return
    columns = columns_named(table, given, "group_attributes")
    names = groups["label" if "label" in groups else "time"].astype(str).to_numpy()
    for column in columns:
        reading.use("Group attributes", table, columns)
        apart = [table.headers[part] for part in [*labels, column]]
        advice = f"Correct the table, or give group={apart} if these are different groups."
        rows = np.arange(len(table), dtype=np.int32)
        values = agreed_values(table, column, rows, group, names, reading, advice)
        groups[group_attribute_name(table, column)] = values


def _note_wide_groups(
    table: Table,
    group: np.ndarray,
    first: np.ndarray,
    labels: list[int],
    timed: bool,
    reading: Reading,
) -> None:
    """Labels that start again for each place, team or file would merge different groups."""
    spoken_for = reading.used | set(attribute_sources(table, reading)[0])
    places = [c for c in named(table, USUAL["location"][0] | _TEAMS) if c not in spoken_for]
    files = named(table, {"file"}) if table.part is not None else []
    for column in places + [c for c in files if c not in reading.used]:
        codes = table.text(column).codes
        expected = codes[first].take(group)
        differs = (codes != expected) & (codes >= 0) & (expected >= 0)
        if differs.any():
            n, row = len(np.unique(group[differs])), int(np.argmax(differs))
            apart = [table.headers[part] for part in [column, *labels]]
            unsure = column in files and not timed
            (reading.fail if unsure else reading.doubt)(
                "group_in_two_places",
                n,
                f"Rows of one group differ in {table.name(column)}, in {counted(n, 'group')} (as "
                f"in {table.where([first[group[row]], row])}). If labels are used again for "
                f"different groups, give group={apart}."
                + (" If not, join the files into one." if unsure else ""),
            )
