"""A group-by-individual matrix, either way round."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr

from ..errors import DataError, counted, listing
from ..study.sightings import slots
from .attributes import attribute_sources
from .cells import Coded, matches, parse_flags
from .dates import LIKELY_EXCEL_DAYS
from .draft import Draft, filled_down, finish, key_column, with_keys
from .reading import Reading
from .roles import USUAL, choose, columns_named, is_none, named, resemblance, usual
from .rows import rows_as_groups
from .stray_ids import check_unlike_ids
from .table import Table, folded, stack
from .times import time_columns
from .wide import TOTALS, Cells, filled_cells, mostly_dates, turned, without_totals

_ABOUT_GROUPS = (
    USUAL["location"][0]
    | TOTALS
    | {"size", "groupsize", "behaviour", "behavior", "activity", "observer", "notes", "comments"}
)
_ABOUT_ANIMALS = {"sex", "age", "ageclass", "species"}


def _name_groups(texts: list[str]) -> bool:
    pattern = r"(g|gr|grp|group|party|flock|session|encounter|enc|scan)\d+"
    return sum(bool(re.fullmatch(pattern, folded(text))) for text in texts) > len(texts) / 2


def _animals_in_rows(table: Table, reading: Reading) -> bool:
    if reading.options.transpose is not None:
        return bool(reading.options.transpose)
    corner, across, down = folded(table.headers[0]), table.headers[1:], table.sample(0)
    if not across or (parse_flags(table.text(0)) >= 0).all():
        return False
    if mostly_dates(across) or any(folded(text) in ("date", "datetime") for text in down):
        return True
    says_animal = 0 in usual(table, "individual")
    if usual(table, "time") or _name_groups(down) or mostly_dates(down):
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
            about = sorted({*attribute_sources(table, reading)[0], *_describing_animals(table)})
            if about:
                names = {table.headers[c]: table.frame[c] for c in about}
                described.append(pd.DataFrame({"id": table.frame[0]} | names))
            has_dates = any(folded(text) in USUAL["time"][0] for text in table.sample(0))
            corner = "date" if mostly_dates(table.headers[1:]) and not has_dates else "group"
            if not has_dates and _has_excel_dates(table, reading):
                corner = "date"
            if 0 in usual(table, "time"):
                corner = table.headers[0]
            table = turned(table, corner, without=(*about, *named(table, TOTALS)))
            reading.understood["Layout"] = "gbi, with a row for each animal"
        upright.append(table)
    if described:
        frame = pd.concat(described)
        frame = frame[~frame["id"].isna() & ~frame["id"].map(folded).isin(USUAL["time"][0])]
        others = attribute_sources(tables[0], reading)[1]
        reading.options = replace(reading.options, attributes=[frame, *others])
    return read_upright_gbi(stack(_with_like_headers(upright), exact=True), reading)


def _has_excel_dates(table: Table, reading: Reading) -> bool:
    """Dates that head the columns may have lost their format, and would pass for labels."""
    low, high = LIKELY_EXCEL_DAYS
    days = [h for h in table.headers[1:] if h.isdecimal() and low <= int(h) <= high]
    options = reading.options
    if len(days) < len(table.headers) / 2 or is_none(table, options.time):
        return False
    if options.date_format is None and 0 not in usual(table, "time"):
        reading.fail(
            "ambiguous_dates",
            len(days),
            f"The headers of {table.source}, such as {days[0]}, could be Excel's dates or the "
            "groups' numbers. Give date_format='excel' or time='none'.",
        )
    return True


def _require_no_square(table: Table, animals: list[int]) -> None:
    ids = {table.headers[column] for column in animals}
    if 0 in animals or len(ids) != len(table) or all(map(str.isdecimal, ids)):
        return
    if ids == set(table.text(0).distinct):
        raise DataError(
            f"{table.source} has the same ids down the side as across the top, so its rows are "
            "animals and not groups. For a matrix of pairs, use read_matrix."
        )


def _describing_animals(table: Table) -> list[int]:
    """Where rows are animals: the columns of words, which are no groups."""
    cells = filled_cells(table, list(range(1, len(table.headers))))
    flags = parse_flags(cells.text)
    n_words = np.bincount(cells.column[flags < 0], minlength=len(table.headers))
    only_words = n_words + cells.empty == len(table)
    wordy = np.flatnonzero(only_words & (n_words > np.median(n_words[1:])))
    return sorted({*wordy.tolist(), *named(table, _ABOUT_ANIMALS)} - set(named(table, TOTALS)))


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
    table = without_totals(filled_down(table, when, reading), reading)
    given = options.group_attributes
    aside = [] if is_none(table, given) else columns_named(table, given, "group_attributes")
    taken = reading.used | set(aside) | set(named(table, _ABOUT_GROUPS)) - _with_zeros(table)
    columns = [c for c in range(len(table.headers)) if c not in taken]
    cells, n_rows = filled_cells(table, columns), len(table)
    animals = _animal_columns(table, columns, cells, reading)
    if not labels and not when and not keys:
        _require_no_square(table, animals)
    reading.used.update(animals)
    reading.understood["Animals"] = f"{len(animals):,} headers"
    table, groups = rows_as_groups(table, labels, when, reading)
    cells = cells if len(table) == n_rows else filled_cells(table, animals)
    row, animal = cells.row, slots(np.array(animals, int), len(table.headers)).take(cells.column)
    present = (parse_flags(cells.text) == 1) & (animal >= 0)
    if not present.all():
        row, animal = row[present], animal[present]
    if len(row) == 0:
        raise DataError(f"{table.source} shows no animal as present." + resemblance(table, "gbi"))
    blanks = int(cells.empty[animals].sum())
    compared = len(animals) * len(table)
    if 0 < blanks < compared - len(row):  # beside cells that do say 0
        reading.doubt(
            "empty_cells",
            blanks,
            f"{counted(blanks, 'empty or missing cell')} counted as 0, under "
            f"{listing(table.headers[c] for c in animals if cells.empty[c])}.",
        )
    nobody = np.bincount(row, minlength=len(table)) == 0
    if nobody.any():
        n = int(nobody.sum())
        message = f"No animal is present in {counted(n, 'group')} ({table.where(nobody)})."
        reading.note("empty_groups", n, message)
    ids = Coded(animal, pa.array([table.headers[c] for c in animals], pa.string()))
    _note_never_seen(ids, reading)
    check_unlike_ids(ids.distinct, reading)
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


def _animal_columns(table: Table, columns: list[int], cells: Cells, reading: Reading) -> list[int]:
    """Columns of 1 and 0. Others may stand beside them, but not among them."""
    flags = parse_flags(cells.text)
    numeric = cells.text.spread(matches(cells.text.values, r"^\d"), False)
    n_yes, n_odd, n_numeric = (
        np.bincount(cells.column[these], minlength=len(table.headers))
        for these in (flags == 1, flags < 0, (flags < 0) & numeric)
    )
    _require_one_style(table, cells, flags, reading)
    animals = [c for c in columns if not n_odd[c]]
    if not animals:
        raise DataError(
            f"No column of {table.source} holds only 1 and 0, as an animal's does in a "
            "group-by-individual matrix." + _hint(table)
        )
    n_no = len(table) - n_odd - n_yes - cells.empty
    counts = (n_numeric == n_odd) & ((n_no > 1) | (cells.empty >= n_odd))
    like_an_animal = counts | (n_yes + n_no >= n_odd)
    like_an_animal[animals[0] : animals[-1]] = True
    if ((n_numeric == n_odd) & (n_odd > 0)).sum() >= len(animals):
        like_an_animal |= n_numeric == n_odd
    beside = [c for c in columns if n_odd[c] and table.headers[c] not in ("", "file")]
    for column in beside:
        if like_an_animal[column]:
            these = np.flatnonzero((flags < 0) & (cells.column == column))
            reading.fail(
                "not_presence",
                len(these),
                f"Under {table.name(column)} there is {cells.text.at(these[0])!r} "
                f"({table.where(cells.row[these])}), where an animal has 1 or 0. Correct it, "
                f"or give group_attributes={table.headers[column]!r} if that is no animal."
                + _hint(table),
            )
    if beside:
        names = listing(table.headers[c] for c in beside)
        record = reading.doubt if (n_numeric == n_odd)[beside].any() else reading.note
        message = f"These hold more than 1 and 0, and were not read as animals: {names}."
        record("not_animals", len(beside), message)
    return _with_ids(table, animals, reading)


def _require_one_style(table: Table, cells: Cells, flags: np.ndarray, reading: Reading) -> None:
    """A column of yes and no beside columns of 1 and 0 is more likely about the group."""
    words = cells.text.spread(matches(cells.text.values, "(?i)^(y|yes|t|true)$"), False)
    if not words.any():
        return
    worded = np.setdiff1d(cells.column[words], cells.column[flags < 0])
    if 0 < len(worded) < len(np.unique(cells.column[flags == 1])) / 2:
        names = [table.headers[column] for column in worded]
        reading.fail(
            "not_presence",
            len(names),
            f"Unlike the other columns of {table.source}, these hold words for yes and no: "
            f"{listing(names)}. Write 1 and 0 for an animal, or give group_attributes={names}.",
        )


def _hint(table: Table) -> str:
    if table.unit == "column":
        return " If the cells are group numbers, try layout='individual_by_period'."
    return resemblance(table, "gbi")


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
