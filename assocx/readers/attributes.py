"""Attributes of animals and of groups, joined by id and checked for conflicts."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import DataError, counted, listing
from ..inference.arguments import as_list
from .calendar import ORDERS, date_readings, looks_like_date
from .cells import NO_VALUE, Coded, composed, encode, mask, matches, parse_numbers
from .distinct import first_rows
from .files import read_tables
from .header import Format
from .placeholders import note_doubtful_values
from .reading import Reading
from .roles import all_matching, columns_named, matching, usual
from .table import Table, cast_or_none

_MOST_CONFLICTS_NAMED = 3


def attribute_sources(table: Table, reading: Reading) -> tuple[list[int], list[Any]]:
    """What `attributes=` names: columns of this table, and other tables or files."""
    given = reading.options.attributes
    whole = isinstance(given, pd.DataFrame | pd.Series | Mapping)
    columns, others = [], []
    for item in [given] if whole else as_list(given):
        if isinstance(item, str) and (matching(table, item) or not _is_path(item)):
            columns += columns_named(table, item, "attributes")
        else:
            others.append(item)
    return columns, others


def _is_path(text: str) -> bool:
    return bool(Path(text).suffix) or os.path.exists(text)


def typed_values(table: Table, column: int, rows: np.ndarray) -> pd.Series:
    """Some cells of a column, where row -1 is missing. Text becomes what it plainly spells."""
    series = table.frame[column]
    if series.dtype.kind == "m":
        series = series / pd.Timedelta(days=1)
    elif series.dtype == object and pd.api.types.infer_dtype(series) in ("date", "datetime"):
        series = pd.to_datetime(series.map(lambda when: pd.Timestamp(when).tz_localize(None)))
    from_file, marked = isinstance(series.dtype, pd.ArrowDtype), table.missing != ("NA",)
    if not from_file and series.dtype.kind in "biufM":
        if marked:
            rows = np.where(table.text(column).missing[rows], -1, rows)
        return series.reindex(rows).reset_index(drop=True)
    coded, values = table.text(column), None
    # A DataFrame's text stays text, unless a mark such as "?" is what made it so.
    if from_file or (marked and not set(table.missing).isdisjoint(encode(series).distinct)):
        known = ~mask(pc.is_in(coded.values, pa.array(NO_VALUE)))
        typed = _typed(coded.values.filter(known), table.decimal)
        values = None if typed is None else pd.Series(typed, np.flatnonzero(known))
    if values is None:
        values = pd.Series(coded.distinct, dtype=object)
    return values.reindex(np.where(rows < 0, -1, coded.codes[rows])).reset_index(drop=True)


def _typed(text: pa.Array, decimal: str | None) -> np.ndarray | None:
    if len(text) == 0:
        return None
    # Leading zeros and long runs of digits are codes, which numbers would damage.
    if not matches(text, r"^0\d|^\d{16,}$|^\d+[eE]\d+$").any():
        numbers = parse_numbers(text, decimal)
        if np.isfinite(numbers).all():
            whole = (numbers % 1 == 0).all() and (np.abs(numbers) < 2**53).all()
            return numbers.astype(np.int64) if whole else numbers
    if matches(text, "(?i)^(true|false)$").all():
        return mask(pc.equal(pc.utf8_lower(text), "true"))
    stamps = cast_or_none(text, pa.timestamp("us"))
    if stamps is not None or not looks_like_date(text[0].as_py()):
        return stamps
    readings = [date_readings(value) for value in text.to_pylist()]
    ways = {tuple(found.get("any", found.get(order)) for found in readings) for order in ORDERS}
    fitting = [days for days in ways if None not in days]
    return np.array(fitting[0], "M8[D]").astype("M8[us]") if len(fitting) == 1 else None


def agreed_values(
    table: Table,
    column: int,
    rows: np.ndarray,
    owner: np.ndarray,
    names: Any,
    reading: Reading,
    advice: str,
) -> pd.Series:
    """The one value that each owner has in its `rows`. An empty cell is no conflict."""
    coded = table.text(column)
    codes = coded.codes.take(rows)
    if (codes < 0).any():
        rows, owner, codes = (part[codes >= 0] for part in (rows, owner, codes))
    chosen = np.append(rows, np.int32(-1))[first_rows(owner, len(names))]
    differs = codes != coded.codes[chosen].take(owner)
    if differs.any():  # 5 and 5.0 are one number
        both = (typed_values(table, column, part[differs]) for part in (rows, chosen[owner]))
        differs[differs] = next(both).to_numpy() != next(both).to_numpy()
    torn = pd.unique(owner[differs])
    if len(torn):
        cases = "; ".join(
            f"{names[one]!r} is {_disagreement(table, coded, rows[owner == one])}"
            for one in torn[:_MOST_CONFLICTS_NAMED]
        )
        more = len(torn) - _MOST_CONFLICTS_NAMED
        reading.fail(
            "conflicting_attribute",
            len(torn),
            f"Column {table.name(column)} disagrees with itself: {cases}"
            + (f"; and {more:,} more" if more > 0 else "")
            + f". {advice}",
        )
    values = typed_values(table, column, chosen)
    note_doubtful_values(table, column, rows, values, reading)
    return values


def _disagreement(table: Table, coded: Coded, rows: np.ndarray) -> str:
    codes = coded.codes[rows]
    return " but ".join(
        f"{coded.values[code].as_py()!r} ({table.where(rows[codes == code])})"
        for code in pd.unique(codes)[:3]
    )


def animal_attributes(
    table: Table, rows: np.ndarray, animal: np.ndarray, ids: pd.Index, reading: Reading
) -> pd.DataFrame:
    """A row for each id. `rows` and `animal` say whom each row of `table` is about."""
    columns, others = attribute_sources(table, reading)
    frames = []
    if columns:
        if len(rows) == 0:
            raise DataError(
                f"A row of {table.source} is about several animals, so column "
                f"{table.name(columns[0])} cannot describe one. Give attributes= a second file "
                "with a row for each animal, or use group_attributes=."
            )
        reading.use("Attributes", table, columns)
        frames.append(_joined(table, columns, rows, animal, ids, reading))
    for source in others:
        frames += [_from_table(other, ids, reading) for other in _tables(source, reading)]
    joined = pd.concat([pd.DataFrame(index=ids), *frames], axis=1)
    if not joined.columns.is_unique:
        twice = joined.columns[joined.columns.duplicated()]
        raise DataError(f"These attributes are given twice: {listing(twice)}. Keep one of each.")
    return joined


def _joined(
    table: Table,
    columns: list[int],
    rows: np.ndarray,
    animal: np.ndarray,
    ids: pd.Index,
    reading: Reading,
) -> pd.DataFrame:
    advice = (
        "An animal has one value of each attribute: correct the table, or give missing= if one of "
        "these marks a value that is not known."
    )
    values = [agreed_values(table, c, rows, animal, ids, reading, advice) for c in columns]
    frame = pd.DataFrame(dict(enumerate(values)), index=range(len(ids)))
    return frame.set_axis([table.headers[c] for c in columns], axis=1).set_axis(ids)


def _tables(source: Any, reading: Reading) -> list[Table]:
    if isinstance(source, str | os.PathLike):
        options = reading.options
        form = Format(
            options.attributes_sheet, encoding=options.encoding, sheet_option="attributes_sheet"
        )
        return read_tables(source, form, reading)
    if not isinstance(source, pd.DataFrame):
        try:
            source = pd.DataFrame(source)
        except (ValueError, TypeError):
            raise DataError(
                "attributes must be a table with a column of ids, or a dict such as "
                "{'sex': {'Ansa': 'F'}}."
            ) from None
    table = Table.of(source, "the attributes")
    # A numbered index beside a column of ids is only what filtering left behind.
    numbered = source.index.dtype.kind in "iu" and (
        source.index.equals(pd.RangeIndex(len(source))) or usual(table, "individual")
    )
    if source.index.names == [None] and not numbered:
        table = table.with_column("", source.index.to_numpy())
    return [reading.prepared(table)]


def _from_table(table: Table, ids: pd.Index, reading: Reading) -> pd.DataFrame:
    position = {composed(animal): number for number, animal in enumerate(ids)}

    def positions(column: int) -> np.ndarray:
        coded = table.text(column)
        found = [position.get(composed(text), -1) for text in coded.distinct]
        return coded.spread(np.array(found, np.int64), -1)

    def overlap(column: int) -> int:
        return len(set(positions(column)) - {-1})

    given = all_matching(table, reading.options.individual)
    blank = [column for column, header in enumerate(table.headers) if not header]
    # Any other column may hold ids too, such as the mother's; only the first can be the key.
    candidates = [*given, *usual(table, "individual")] or [*blank, 0]
    if not table.headers or not len(table):
        raise DataError(f"There is nothing in {table.source}.")
    key = max(
        [*candidates, *blank] if not any(map(overlap, candidates)) else candidates, key=overlap
    )
    if not overlap(key):
        raise DataError(
            f"Column {table.name(key)} of {table.source} holds none of the study's ids: it has "
            f"{listing(table.sample(key), 3)}, and the study has {listing(ids, 3)}. Attributes "
            "are joined by id: head the column of ids 'id', and spell them as in the sightings."
        )
    animal = positions(key)
    rows = np.flatnonzero(animal >= 0)
    columns = [c for c, header in enumerate(table.headers) if header and c != key]
    described = f"{listing(table.headers[c] for c in columns)} from {table.source}"
    reading.understood["Attributes"] = ", ".join(
        filter(None, [reading.understood.get("Attributes"), f"{described}, by {table.name(key)}"])
    )
    without = ids.delete(np.unique(animal[rows]))
    if len(without):
        reading.doubt(
            "without_attributes",
            len(without),
            f"There is no row in {table.source} for {counted(len(without), 'animal')}: "
            f"{listing(without)}.",
        )
    unseen = table.text(key).take(np.flatnonzero(animal < 0)).distinct
    if unseen:
        reading.note(
            "attributes_unused",
            len(unseen),
            f"The sightings do not include {counted(len(unseen), 'id')} of {table.source}: "
            f"{listing(unseen)}.",
        )
    return _joined(table, columns, rows, animal[rows], ids, reading)
