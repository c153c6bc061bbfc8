"""Cells that list several ids."""

import re
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import DataError, counted
from ..inference.tasks import run_tasks
from .cells import Coded, arrow_text, encode, encode_text, is_missing, mask, matches, trimmed
from .distinct import dictionary
from .letters import lengths, one_array, text_bytes
from .reading import Reading, were
from .table import Table

_PUNCTUATION = ",;|\n\t"
_ROWS_AT_ONCE = 2**17
_UNKNOWN = -2


class Lists(NamedTuple):
    """Some cells of a column, trimmed, and empty where they are missing."""

    first_row: int
    text: pa.Array


def cell_lists(table: Table, columns: list[int]) -> list[Lists]:
    def part(place: tuple[int, int]) -> Lists:
        column, start = place
        cells = table.frame[column].iloc[start : start + _ROWS_AT_ONCE]
        text = arrow_text(cells)
        text = encode(cells).by_row() if text is None else one_array(text)
        text = trimmed(text.fill_null("").cast(pa.string()))
        absent = is_missing(text, table.missing)
        return Lists(start, pc.if_else(absent, "", text) if absent.any() else text)

    return run_tasks(part, list(product(columns, range(0, len(table), _ROWS_AT_ONCE))))


def empty_rows(cells: list[Lists], n_rows: int) -> np.ndarray:
    empty = np.concatenate([lengths(lists.text) == 0 for lists in cells])
    return np.logical_and.reduce(empty.reshape(-1, n_rows))


def split_ids(cells: list[Lists], table: Table, reading: Reading) -> tuple[Coded, np.ndarray]:
    """Each id of each list, and its row."""
    given = reading.options.id_sep
    separator = _punctuation(cells) if given is None else {"space": " "}.get(given, given)
    split = run_tasks(partial(_split, separator=separator, any_of=given is None), cells)
    typed = pa.concat_arrays([pieces.values for pieces, _ in split])
    words = encode_text(typed, table.missing)
    if given is None:
        _require_clear_split(words.values, cells, table)
    words = words.sorted()
    unknown = words.missing
    unknown[unknown] = lengths(trimmed(typed.filter(unknown))) > 0
    codes = np.where(unknown, _UNKNOWN, words.codes)
    animals = []
    for pieces, _ in split:
        animals.append(codes.take(pieces.codes))
        codes = codes[len(pieces.values) :]
    animal, row = np.concatenate(animals), np.concatenate([rows for _, rows in split])
    if unknown.any():
        rows = row[animal == _UNKNOWN]
        reading.doubt(
            "missing_id",
            len(rows),
            f"{counted(len(rows), 'animal')} without an id {were(len(rows))} left out "
            f"({table.where(rows)}).",
        )
    kept = animal >= 0 if words.missing.any() else slice(None)
    return Coded(animal[kept], words.values), row[kept]


def _punctuation(cells: list[Lists]) -> str:
    """The marks that part the ids: a space only if there is no other, and one column."""

    def marks(lists: Lists) -> set[str]:
        letters = text_bytes(lists.text)
        return {mark for mark in _PUNCTUATION if (letters == ord(mark)).any()}

    in_columns = sum(lists.first_row == 0 for lists in cells) > 1
    return "".join(set().union(*run_tasks(marks, cells))) or ("," if in_columns else " ")


def _split(lists: Lists, separator: str, any_of: bool) -> tuple[Coded, np.ndarray]:
    """The pieces as typed, and the row of each."""
    text, letters = lists.text, text_bytes(lists.text)
    plain = letters.min(initial=127) >= ord(" ") and letters.max(initial=0) < 128
    if separator == " " and not plain:
        pieces = pc.split_pattern_regex(text, r"[\s\pZ]+")
    elif any_of and len(separator) > 1:
        pieces = pc.split_pattern_regex(text, f"[{separator}]")
    else:
        pieces = pc.split_pattern(text, separator)  # far quicker than a regular expression
    row = np.add(pc.list_parent_indices(pieces), lists.first_row, dtype=np.int32)
    return Coded(*dictionary(pieces.flatten())), row


def _require_clear_split(words: pa.Array, cells: list[Lists], table: Table) -> None:
    doubtful = words.filter(matches(words, r"[^\w.-]|^(-|and)$")).to_pylist()
    ids = set(words.to_pylist()) if doubtful else set()
    for word in doubtful:
        parts = re.split(r"\s*[+/&]\s*|\s+", word)
        cut = word.count("(") != word.count(")") or word.count("[") != word.count("]")
        joins = cut or word in ("+", "&", "/", "-", "and")
        if joins or (len(parts) > 1 and (ids.issuperset(parts) or _recur(word, parts, ids))):
            text = pa.chunked_array([lists.text for lists in cells])
            found = np.flatnonzero(mask(pc.match_substring(text, word)))
            raise DataError(
                f"Cannot tell how the ids are parted in {text[found[0]].as_py()[:60]!r} "
                f"({table.where(found % len(table))}). Use one separator all through, and name it, "
                "as in id_sep=',' or id_sep=' '." + " Take out brackets and remarks." * cut
            )


def _recur(word: str, parts: list[str], ids: set[str]) -> bool:
    """A part of this supposed id is an id itself, or it is joined as no id is."""
    return not ids.isdisjoint(parts) or bool(re.search(r"\w\s*[+&]\s*\w|[^\W\d]/[^\W\d]", word))
