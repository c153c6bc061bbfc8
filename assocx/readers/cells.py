"""A column as text or numbers. Work is done once for each distinct value, not for each row."""

import datetime
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..study.ordering import pieces
from ..study.sightings import slots
from .distinct import dictionary
from .letters import Text, edge_bytes, ends_in_digit, lengths, text_bytes

# What a spreadsheet would run. Apostrophes are part of it so that protection undoes exactly.
FORMULA_START = r"'*[=+\-@\t\r]"
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_DECIMAL_COMMA = r"^[+-]?(0,\d+|\d{4,},\d+|[\d.\pZ]*,(\d{1,2}|\d{4,})|.*[.\pZ]\d{3},\d+)$"
YES = frozenset(["1", "true", "t", "yes", "y", "x", "present", "✓", "✔"])
NO = frozenset(["0", "false", "f", "no", "n", "absent", "-", "."])
# Among numbers or dates, though not among ids, these can only mean that there is no value.
NO_VALUE = ("NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "#N/A")


class Coded(NamedTuple):
    """Text by row: `values[codes]`, where a code of -1 is a missing cell."""

    codes: np.ndarray
    values: pa.Array

    @property
    def missing(self) -> np.ndarray:
        return self.codes < 0

    @property
    def distinct(self) -> list[str]:
        return self.values.to_pylist()

    def at(self, row: int) -> str:
        return "" if self.codes[row] < 0 else self.values[self.codes[row]].as_py()

    def spread(self, by_value: Any, fill: Any) -> np.ndarray:
        """One item for each distinct value, as one for each row."""
        items = np.asarray(by_value)
        items = np.append(items, np.array([fill], items.dtype))
        if items.dtype == bool and not items[:-1].any():  # as for most checks of most columns
            return self.missing & items[-1]
        return items.take(self.codes)

    def series(self) -> pd.Series:
        return pd.Series(pd.arrays.ArrowExtensionArray(self.by_row()))

    def by_row(self) -> pa.Array:
        if len(self.codes) == len(self.values) and np.array_equal(
            self.codes, np.arange(len(self.codes))
        ):
            return self.values
        return self.values.take(pa.array(self.codes, mask=self.missing))

    def take(self, rows: np.ndarray) -> "Coded":
        """Those rows, without the values that none of them has."""
        part = Coded(self.codes[rows], self.values)
        used = np.zeros(len(self.values) + 1, bool)
        for some in pieces(len(part.codes)):
            used[part.codes[some].astype(np.intp)] = True
        return part if used[:-1].all() else part.reordered(np.flatnonzero(used[:-1]))

    def sorted(self) -> "Coded":
        order = pc.sort_indices(self.values).to_numpy().astype(np.int64)
        return self if (np.diff(order) > 0).all() else self.reordered(order)

    def reordered(self, order: np.ndarray) -> "Coded":
        return Coded(self.spread(slots(order, len(self.values)), -1), self.values.take(order))


def on_shared_values(parts: list[Coded]) -> list[Coded]:
    """The same text, with one set of values for all parts, in alphabetical order."""
    typed = Coded(*dictionary(pa.concat_arrays([part.values for part in parts])))
    together = _merged(typed, typed.values).sorted()
    codes = np.split(together.codes, np.cumsum([len(part.values) for part in parts[:-1]]))
    return [
        Coded(part.spread(new, -1), together.values) for part, new in zip(parts, codes, strict=True)
    ]


def as_text(value: Any) -> str:
    """A cell as its owner would type it: 11.0 is "11", and a date has its year first."""
    if isinstance(value, str):
        return value
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return ""
        # Past 2**53 digits are lost, and the exponent lets the check for damaged tags see it.
        whole = value.is_integer() and abs(float(value)) < 2**53
        return str(int(value)) if whole else _exact(value)
    if isinstance(value, np.datetime64):
        return as_text(pd.Timestamp(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta | np.timedelta64):
        minutes, seconds = divmod(round(pd.Timedelta(value).total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return "".join(as_text(item) + "\n" for item in value)
    return str(value)


def _exact(value: Any) -> str:
    return np.format_float_scientific(value) if 2**53 <= abs(value) < np.inf else str(value)


def arrow_text(column: pd.Series) -> pa.Array | pa.ChunkedArray | None:
    """The column itself, if it holds nothing but text."""
    if column.dtype == object:
        if pd.api.types.infer_dtype(column) != "string":
            return None
        return pa.array(column, pa.string(), from_pandas=True)
    if isinstance(column.dtype, pd.CategoricalDtype) or not pd.api.types.is_string_dtype(column):
        return None
    return pa.array(column)


def encode(column: pd.Series, missing: Iterable[str] = ()) -> Coded:
    """Any column as trimmed text. Empty cells and those in `missing` are missing."""
    text = arrow_text(column)
    if text is not None:
        return encode_text(text, missing)
    if column.dtype == object:
        return encode_text(pa.array(map(as_text, column), pa.string()), missing)
    codes, values = pd.factorize(column)
    distinct = np.asarray(values)
    if distinct.dtype.kind == "f" and (np.abs(distinct) < 2**53).all() and not (distinct % 1).any():
        distinct = distinct.astype(np.int64)
    if distinct.dtype.kind in "iu":
        texts = pa.array(distinct).cast(pa.string())
    else:
        texts = pa.array(map(as_text, distinct), pa.string())
    return _cleaned(Coded(codes.astype(np.int32), texts), missing)


def encode_text(text: Text, missing: Iterable[str] = ()) -> Coded:
    return _cleaned(Coded(*dictionary(text)), missing)


def _cleaned(raw: Coded, missing: Iterable[str]) -> Coded:
    return _merged(raw, trimmed(raw.values), missing)


def _merged(raw: Coded, values: pa.Array, missing: Iterable[str] = ()) -> Coded:
    """With those values in place of its own, and one code for all that are typed the same."""
    if text_bytes(values).max(initial=0) > 127:
        spelling: dict[str, str] = {}
        values = pa.array([spelling.setdefault(composed(v), v) for v in values.to_pylist()])
    absent = is_missing(values, missing)
    if values is not raw.values and not values.equals(raw.values):
        codes, merged = dictionary(pc.if_else(absent, None, values))
        return Coded(raw.spread(codes, -1), merged)
    return raw.reordered(np.flatnonzero(~absent)) if absent.any() else raw


def trimmed(text: pa.Array) -> pa.Array:
    """Without spaces at either end, or the apostrophe that kept a formula from running."""
    edges = np.append(edge_bytes(text), edge_bytes(text, last=True))
    if not ((edges > 127) | ((edges > 0) & (edges <= ord("'")))).any():
        return text
    text = pc.utf8_trim_whitespace(text)
    if (edge_bytes(text) == ord("'")).any():
        return pc.replace_substring_regex(text, f"^'({FORMULA_START})", r"\1")
    return text


def is_missing(text: pa.Array, missing: Iterable[str]) -> np.ndarray:
    """The values that are empty, or one of those marks."""
    marks = pa.array(["", *missing], pa.string())
    found = np.isin(lengths(text), lengths(marks), kind="sort")
    if not ends_in_digit(marks).any() and found.any():
        found &= ~ends_in_digit(text)
    found[found] = mask(pc.is_in(text.filter(found), marks))
    return found


def composed(text: str) -> str:
    """Systems store an accented letter as one character or as two; it is typed the same."""
    return unicodedata.normalize("NFC", text)


def mask(truths: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return truths.fill_null(False).to_numpy(zero_copy_only=False)


def matches_word(text: pa.Array, pattern: str) -> np.ndarray:
    """As `matches`, for a pattern that fits nothing that ends in a digit."""
    found = ~ends_in_digit(text)
    found[found] = matches(text.filter(found), pattern)
    return found


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return mask(pc.match_substring_regex(text, pattern))


def parse_numbers(text: pa.Array, decimal: str | None = None) -> np.ndarray:
    """Text as floats, and NaN where it is no number, or could be two (1,234)."""
    text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
    if decimal is None:
        decimal = _decimal_mark(text)
    if decimal is not None:
        thousands = r"[. \x{a0}\x{202f}']" if decimal == "," else r"[, \x{a0}\x{202f}']"
        grouped = pc.match_substring_regex(
            text, rf"^[+-]?[1-9]\d{{0,2}}({thousands}\d{{3}})+([{decimal}]\d*)?$"
        )
        text = pc.if_else(grouped, pc.replace_substring_regex(text, thousands, ""), text)
        text = pc.replace_substring(text, decimal, ".")
    numbers = pc.if_else(pc.match_substring_regex(text, NUMBER), text, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False)


def _decimal_mark(text: pa.Array) -> str | None:
    if not pc.any(pc.match_substring(text, ",")).as_py():
        return None
    if matches(text, _DECIMAL_COMMA).any():
        return ","
    return "." if matches(text, r"^[+-]?([\d,]*\.\d+|\d+(,\d{3}){2,})$").any() else None


def parse_flags(column: Coded) -> np.ndarray:
    """By row: 1 for yes, 0 for no or empty, and -1 for anything else."""
    words, numbers = pc.utf8_lower(column.values), parse_numbers(column.values)
    yes = mask(pc.is_in(words, pa.array(YES))) | (numbers == 1)
    no = mask(pc.is_in(words, pa.array(NO))) | (numbers == 0)
    return column.spread(np.where(yes, 1, no - 1).astype(np.int8), 0)
