"""The times of day in a column of text."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .calendar import NO_TIME, parse_clock
from .cells import Coded, encode_text, matches
from .letters import text_bytes
from .table import cast_or_none

_DATE_AND_CLOCK = (
    r"^(?P<date>.*?)(?:(?:^|[Tt\s,_]+)(?P<clock>\d{1,2}[:h]\d\d.*|\d{1,2}\s*[AaPp]\.?[Mm].*)"
    r"|T(?P<packed>\d{4}.*))?$"
)


def split_clock(coded: Coded) -> tuple[Coded, Coded]:
    """The date and the time of day of each row."""
    colons = (text_bytes(coded.values) == ord(":")).any()
    if not colons and not matches(coded.values, r"\d\s*[AaPp]\.?[Mm]|\d[hT]\d").any():
        return coded, Coded(np.full(len(coded.codes), -1), coded.values[:0])
    dates, clocks = _plainly_split(coded.values) or _split_by_pattern(coded.values)
    return (
        Coded(coded.spread(dates.codes, -1), dates.values),
        Coded(coded.spread(clocks.codes, -1), clocks.values),
    )


def _plainly_split(text: pa.Array) -> tuple[Coded, Coded] | None:
    """The quick way, where each value is a date in figures, a space and a time of day."""
    parts = pc.split_pattern(text, " ", max_splits=1)
    if len(parts.flatten()) != 2 * len(text):
        return None
    dates, clocks = (encode_text(pc.list_element(parts, n)) for n in (0, 1))
    plain = matches(dates.values, r"^\d[\d./-]*$").all() and not dates.missing.any()
    timed = matches(clocks.values, r"^\d\d?:\d\d[^\n]*$").all() and not clocks.missing.any()
    return (dates, clocks) if plain and timed else None


def _split_by_pattern(text: pa.Array) -> tuple[Coded, Coded]:
    parts = pc.extract_regex(pc.replace_substring(text, "\n", " "), _DATE_AND_CLOCK)
    clock = pc.binary_join_element_wise(parts.field("clock"), parts.field("packed"), "")
    return encode_text(parts.field("date")), encode_text(clock)


def parse_clocks(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Microseconds since midnight, and ahead of UTC; NO_TIME for what a value does not give."""
    if matches(text, r"^\d\d:\d\d(:\d\d(\.\d{1,6})?)?$").all():
        stamps = pc.binary_join_element_wise("1970-01-01", text, " ")
        since = cast_or_none(stamps, pa.timestamp("us"))
        if since is not None:
            return since.view(np.int64), np.full(len(text), NO_TIME)
    parsed = [parse_clock(value) or (None, None) for value in text.to_pylist()]
    parts = np.array([[NO_TIME if n is None else n for n in clock] for clock in parsed], np.int64)
    return parts[:, 0], parts[:, 1]
