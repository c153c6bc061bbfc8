"""Layouts that are matrices: group by individual, and individual by period."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr

from ..errors import DataError, counted, listing
from ..inference.arguments import as_list
from .attributes import attribute_sources
from .calendar import looks_like_date
from .cells import NO, Coded, arrow_text, encode, encode_text, mask, parse_flags
from .draft import NOBODY, Draft, filled_down, finish, key_column, note_repeats, with_keys
from .encounters import form_groups
from .reading import Reading
from .roles import USUAL, choose, columns_named, is_none, matching, named, resemblance, usual
from .rows import rows_as_groups
from .table import Table, folded, stack
from .times import time_columns

_TOTALS = {"total", "totals", "sum", "grandtotal"}
_ABOUT_GROUPS = (
    USUAL["location"][0]
    | _TOTALS
    | {"size", "groupsize", "behaviour", "behavior", "activity", "observer", "notes", "comments"}
)
_ABOUT_ANIMALS = {"sex", "age", "ageclass", "species"}


class Cells(NamedTuple):
    """The cells of some columns that are neither empty nor 0, and each column's empty ones."""

    row: np.ndarray
    column: np.ndarray
    text: Coded
    empty: np.ndarray


def filled_cells(table: Table, columns: list[int]) -> Cells:
    kinds = table.frame.dtypes.to_numpy()
    plain = [c for c in columns if isinstance(kinds[c], np.dtype) and kinds[c].kind in "biuf"]
    empty = np.zeros(len(table.headers), np.int64)
    rows, owners, texts = [NOBODY], [NOBODY], [pa.array([], pa.string())]
    if plain:
        values = (table.frame if len(plain) == len(kinds) else table.frame[plain]).to_numpy()
        values = values.astype(float) if values.dtype == object else values
        filled = values != 0
        if values.dtype.kind == "f":
            blank = np.isnan(values)
            empty[plain], filled = blank.sum(axis=0), filled & ~blank
        order = "F" if filled.flags.f_contiguous else "C"
        row, place = np.unravel_index(np.flatnonzero(filled.ravel(order)), filled.shape, order)
        rows, owners = [row], [np.array(plain)[place]]
        texts = [encode(pd.Series(values[row, place])).by_row()]
    zero, nothing = pa.scalar("0"), pa.scalar("")
    for column in sorted(set(columns) - set(plain)):
        series = table.frame[column]
        text = arrow_text(series)
        text = encode(series).by_row() if text is None else text.cast(pa.string())
        written = mask(pc.not_equal(text, nothing))
        row = np.flatnonzero(written & mask(pc.not_equal(text, zero)))
        empty[column] = 0 if column in table.lacking else len(written) - written.sum()
        rows.append(row)
        owners.append(np.full(len(row), column))
        taken = text.take(row)
        texts += taken.chunks if isinstance(taken, pa.ChunkedArray) else [taken]
    coded = encode_text(pa.chunked_array(texts), table.missing)
    row, owner = np.concatenate(rows), np.concatenate(owners)
    empty += np.bincount(owner[coded.missing], minlength=len(empty))
    kept = np.flatnonzero(~coded.missing)
    return Cells(row[kept], owner[kept], coded.take(kept), empty)


def turned(table: Table, corner: str, column: int = 0, without: tuple[int, ...] = ()) -> Table:
    """Rows as columns: `column` gives the new headers, and the old ones go under `corner`."""
    others = [c for c in range(len(table.headers)) if c != column and c not in without]
    if not others:
        raise DataError(f"{table.source} has only the column {table.name(column)}.")
    cells = pa.chunked_array([encode(table.frame[c]).by_row() for c in others]).combine_chunks()
    starts = np.arange(len(others)) * len(table)
    columns = [pa.array([table.headers[c] for c in others], pa.string())]
    columns += [cells.take(starts + row) for row in range(len(table))]
    names = encode(table.frame[column])
    return replace(
        table,
        headers=[corner, *(names.at(row) for row in range(len(table)))],
        frame=pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowExtensionArray, columns)))),
        lines=np.array(others) + 1,
        unit="column",
        _texts={},
    )


def _mostly_dates(texts: list[str]) -> bool:
    return sum(map(looks_like_date, texts[:50])) > len(texts[:50]) / 2


def _name_groups(texts: list[str]) -> bool:
    pattern = r"(g|gr|grp|group|party|flock|session|encounter|enc|scan)\d+"
    return sum(bool(re.fullmatch(pattern, folded(text))) for text in texts) > len(texts) / 2


def _animals_in_rows(table: Table, reading: Reading) -> bool:
    if reading.options.transpose is not None:
        return bool(reading.options.transpose)
    corner, across, down = folded(table.headers[0]), table.headers[1:], table.sample(0)
    if not across or (parse_flags(table.text(0)) >= 0).all():
        return False
    if _mostly_dates(across) or any(folded(text) in ("date", "datetime") for text in down):
        return True
    says_animal = 0 in usual(table, "individual")
    if usual(table, "time") or _name_groups(down) or _mostly_dates(down):
        return False
    numbered = down == [str(n + 1) for n in range(len(down))]
    counts_across = across == [str(n + 1) for n in range(len(across))]
    if says_animal and (corner != "id" or _name_groups(across) or (counts_across and not numbered)):
        return True
    if says_animal or (not numbered and (_name_groups(across) or (counts_across and not corner))):
        reading.fail(
            "orientation",
            0,
            f"Cannot tell which way round {table.source} is. Give transpose=True if the animals "
            f"are {listing(down, 3)}, or transpose=False if they are {listing(across, 3)}.",
        )
    return False


def read_gbi(tables: list[Table], reading: Reading) -> xr.Dataset:
    """Each table is a matrix, either way round."""
    upright, described = [], []
    for table in tables:
        if _animals_in_rows(table, reading):
            about = attribute_sources(table, reading)[0] or named(table, _ABOUT_ANIMALS)
            if about:
                names = {table.headers[c]: table.frame[c] for c in about}
                described.append(pd.DataFrame({"id": table.frame[0]} | names))
            has_dates = any(folded(text) in USUAL["time"][0] for text in table.sample(0))
            corner = "date" if _mostly_dates(table.headers[1:]) and not has_dates else "group"
            if 0 in usual(table, "time"):
                corner = table.headers[0]
            table = turned(table, corner, without=(*about, *named(table, _TOTALS)))
            reading.understood["Layout"] = "gbi, with a row for each animal"
        upright.append(table)
    if described:
        frame = pd.concat(described)
        frame = frame[~frame["id"].isna() & ~frame["id"].map(folded).isin(USUAL["time"][0])]
        others = attribute_sources(tables[0], reading)[1]
        reading.options = replace(reading.options, attributes=[frame, *others])
    return read_upright_gbi(stack(_with_like_headers(upright), exact=True), reading)


def _with_like_headers(tables: list[Table]) -> list[Table]:
    """Date and DATE are one column, though the animals Ansa and ANSA are two."""
    known = USUAL["time"][0] | USUAL["group"][0] | _ABOUT_GROUPS
    spelling: dict[str, str] = {}
    return [
        replace(
            table,
            headers=[
                spelling.setdefault(folded(h), h) if folded(h) in known else h
                for h in table.headers
            ],
        )
        for table in tables
    ]


def read_upright_gbi(table: Table, reading: Reading) -> xr.Dataset:
    options = reading.options
    labels = choose(table, "group", options.group, set())
    when, keys = time_columns(table, reading), key_column(table, reading)
    for columns, option in ((labels, "group"), (when, "time")):
        if getattr(options, option) is None:
            _require_not_animals(table, columns, option)
    if labels:
        reading.use("Groups", table, labels)
    reading.used.update(when + keys)
    table = _without_totals(filled_down(table, when, reading), reading)
    given = options.group_attributes
    aside = [] if is_none(table, given) else columns_named(table, given, "group_attributes")
    animals = _animal_columns(table, reading.used | set(aside), reading)
    reading.used.update(animals)
    reading.understood["Animals"] = f"{len(animals):,} headers"
    table, groups = rows_as_groups(table, labels, when, reading)
    cells = filled_cells(table, animals)
    flags = parse_flags(cells.text)
    row, column = cells.row[flags == 1], cells.column[flags == 1]
    if len(row) == 0:
        raise DataError(f"{table.source} shows no animal as present." + resemblance(table, "gbi"))
    blanks = int(cells.empty.sum())
    compared = sum(c not in table.lacking for c in animals) * len(table)
    if 0 < blanks < compared - len(row) - len(row):
        reading.doubt(
            "empty_cells",
            blanks,
            f"{counted(blanks, 'empty or missing cell')} counted as 0, under "
            f"{listing(table.headers[c] for c in np.flatnonzero(cells.empty))}.",
        )
    nobody = np.bincount(row, minlength=len(table)) == 0
    if nobody.any():
        n = int(nobody.sum())
        message = f"No animal is present in {counted(n, 'group')} ({table.where(nobody)})."
        reading.note("empty_groups", n, message)
    ids = Coded(
        np.searchsorted(animals, column), pa.array([table.headers[c] for c in animals], pa.string())
    )
    _note_never_seen(ids, reading)
    return finish(with_keys(Draft(table, ids, row, row, groups), keys, reading), reading)


def _note_never_seen(ids: Coded, reading: Reading) -> None:
    never = np.flatnonzero(np.bincount(ids.codes, minlength=len(ids.values)) == 0)
    if len(never):
        names = listing(ids.values.take(never).to_pylist())
        reading.note("never_seen", len(never), f"Listed, but never seen: {names}.")


def _require_not_animals(table: Table, columns: list[int], option: str) -> None:
    for column in columns:
        flags = parse_flags(table.text(column))
        if (flags >= 0).all() and (flags == 0).any():
            raise DataError(
                f"Column {table.name(column)} of {table.source} could be an animal, or the "
                f"{option}. Give {option}='none' or {option}={table.headers[column]!r}."
            )


def _without_totals(table: Table, reading: Reading) -> Table:
    first = table.text(0)
    totals = first.spread([folded(text) in _TOTALS for text in first.distinct], False)
    if not np.any(totals):
        return table
    reading.note("totals", totals.sum(), f"Totals were not read ({table.where(totals)}).")
    return table.take(np.flatnonzero(~totals))


def _animal_columns(table: Table, taken: set[int], reading: Reading) -> list[int]:
    """Columns of 1 and 0. Others may stand beside them, but not among them."""
    spoken_for = taken | set(named(table, _ABOUT_GROUPS)) - _with_zeros(table)
    columns = [c for c in range(len(table.headers)) if c not in spoken_for]
    cells = filled_cells(table, columns)
    odd = parse_flags(cells.text) < 0
    numeric = cells.text.spread([text[0].isdigit() for text in cells.text.distinct], False)
    n_odd, n_numeric = (
        np.bincount(cells.column[these], minlength=len(table.headers))
        for these in (odd, odd & (numeric > 0))
    )
    animals = [c for c in columns if not n_odd[c]]
    if not animals:
        raise DataError(
            f"No column of {table.source} holds only 1 and 0, as an animal's does in a "
            "group-by-individual matrix." + resemblance(table, "gbi")
        )
    for column in columns:
        plain = len(table) - n_odd[column] - cells.empty[column]
        sparse_numbers = n_numeric[column] == n_odd[column] <= cells.empty[column]
        among = animals[0] < column < animals[-1]
        is_file = table.part is not None and table.headers[column] == "file"
        is_row_names = column == 0 and not table.headers[0]
        if n_odd[column] and not is_file and not is_row_names:
            if among or plain >= n_odd[column] or sparse_numbers:
                these = np.flatnonzero(odd & (cells.column == column))
                reading.fail(
                    "not_presence",
                    len(these),
                    f"Under {table.name(column)} there is {cells.text.at(these[0])!r} "
                    f"({table.where(cells.row[these])}), where an animal has 1 or 0. Correct it, "
                    f"or give group_attributes={table.headers[column]!r} if that is no animal."
                    + resemblance(table, "gbi"),
                )
    beside = [
        table.headers[c] for c in columns if n_odd[c] and table.headers[c] not in ("", "file")
    ]
    if beside:
        message = f"These columns do not hold 1 and 0, and are not animals: {listing(beside)}."
        reading.note("not_animals", len(beside), message)
    return _with_ids(table, animals, reading)


def _with_zeros(table: Table) -> set[int]:
    """Columns that look like an animal's, whatever they are called."""
    flags = {c: parse_flags(table.text(c)) for c in named(table, _ABOUT_GROUPS)}
    return {c for c, f in flags.items() if (f >= 0).all() and (f == 0).any() and (f == 1).any()}


def _with_ids(table: Table, animals: list[int], reading: Reading) -> list[int]:
    nameless = [c for c in animals if table.headers[c] in ("", *table.missing)]
    if nameless:
        reading.doubt(
            "missing_id",
            len(nameless),
            f"{counted(len(nameless), 'animal')} without an id in the header of {table.source} "
            f"went unread: number {listing(c + 1 for c in nameless)}.",
        )
    animals = sorted(set(animals) - set(nameless))
    ids = pd.Index([table.headers[c] for c in animals])
    if set(ids) <= {"0", "1"} and len(ids) > 2:
        raise DataError(f"{table.source} has no header. Add a first row with the animals' ids.")
    if not ids.is_unique:
        raise DataError(
            f"These ids are in {table.source} more than once: "
            f"{listing(ids[ids.duplicated()].unique())}. Give each animal one column."
        )
    return animals


def read_by_period(tables: list[Table], reading: Reading) -> xr.Dataset:
    """Rows are animals, columns are periods, and cells name the group."""
    if reading.options.time is not None:
        raise DataError("With layout='individual_by_period' the times are the headers: omit time=.")
    table = stack([_melted(one, reading) for one in tables])
    reading.used.update(range(3))
    table = reading.leave_out(table, table.text(0).missing, "missing_id", "an id")
    table, group, groups = form_groups(table, [1, 2], [1], reading)
    reading.understood["Time"] = "the headers," + reading.understood["Time"].partition(",")[2]
    ids, row = table.text(0).sorted(), np.arange(len(table))
    draft = Draft(table, ids, row, group, groups, about=(row, ids.codes))
    note_repeats(draft, reading)
    return finish(draft, reading)


def _melted(table: Table, reading: Reading) -> Table:
    """A row for each cell that names a group: id, time, group, and the animal's other columns."""
    options = reading.options
    down = _mostly_dates(table.sample(0)) or folded(table.headers[0]) in USUAL["time"][0]
    if options.transpose or (options.transpose is None and down):
        table = turned(table, "id")
    key = (choose(table, "individual", options.individual, set()) or [0])[0]
    about = {
        c
        for name in as_list(options.attributes)
        if isinstance(name, str)
        for c in matching(table, name)
    }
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
    reading.understood["Animals"] = f"column {table.name(key)}"
    table = _without_totals(table, reading)
    cells = filled_cells(table, periods)
    seen = np.flatnonzero(
        ~cells.text.spread([t.lower() in NO - {"f", "n"} for t in cells.text.distinct], True)
    )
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
