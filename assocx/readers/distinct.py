"""Number the distinct values of long columns, in the order in which they first appear."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..study.ordering import is_sorted
from ..study.sightings import run_numbers, run_starts
from .letters import Text, one_array, text_bytes

LONG = 100_000
_SAMPLE = 8192
_WORD = 8
_LONGEST_HASHED = 8 * _WORD
_CACHED_BITS = 18  # a hash table up to this size may as well be roomy
_GOLDEN = 0x9E3779B97F4A7C15


def combined(columns: list[np.ndarray]) -> np.ndarray:
    """Number the distinct combinations of some columns of numbers or times from 0."""
    opens = np.logical_or.reduce([run_starts(column) for column in columns])
    if not _in_runs(opens):
        return _numbered([_words(column) for column in columns])[0]
    starts = np.flatnonzero(opens)
    return _by_run(_numbered([_words(column[starts]) for column in columns])[0], opens)


def repeated(columns: list[np.ndarray]) -> np.ndarray:
    """The rows whose combination of values is that of an earlier row."""
    return _first_equal_rows([_words(column) for column in columns]) != np.arange(len(columns[0]))


def sorted_distinct(values: np.ndarray) -> np.ndarray:
    opens = run_starts(values)
    values = values[np.flatnonzero(opens)] if _in_runs(opens) else values
    if values.dtype.kind != "i" or len(values) < LONG or np.ptp(values) > len(values):
        return np.sort(pd.unique(values))
    present = np.zeros(np.ptp(values) + 1, bool)
    present[values - values.min()] = True
    return np.flatnonzero(present) + values.min()


def first_rows(codes: np.ndarray, n: int | None = None) -> np.ndarray:
    """Where each of the codes 0..n-1 first appears."""
    n = int(codes.max(initial=-1)) + 1 if n is None else n
    if len(codes) >= LONG and codes[0] == 0:  # they may be numbered as they first appear
        rising = is_sorted(codes)
        starts = np.flatnonzero(run_starts(codes if rising else np.maximum.accumulate(codes)))
        if len(starts) == n:
            return starts
    first = np.full(n, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def dictionary(text: Text) -> tuple[np.ndarray, pa.Array]:
    """Each row's int32 position among the distinct values, or -1 for a null; and those values."""
    if len(text) < LONG or text.null_count:
        return _arrow_dictionary(text)
    opens, text = _runs(text)
    # Arrow's hash table is the quicker while it fits in the processor's cache.
    codes, values = _arrow_dictionary(text) if _has_few_values(text) else _hashed_dictionary(text)
    return codes if opens is None else _by_run(codes, opens), values


def shortened(text: Text) -> tuple[np.ndarray, pa.Array] | None:
    """Where each row's value is, and the values without those repeats that are cheap to find."""
    if len(text) < LONG or text.null_count:
        return None
    opens, text = _runs(text)
    if _has_few_values(text):
        codes, values = _arrow_dictionary(text)
        return codes if opens is None else _by_run(codes, opens), values
    return None if opens is None else (run_numbers(opens), one_array(text))


def _runs(text: Text) -> tuple[np.ndarray | None, Text]:
    if not _in_runs(_opens_run(text[:_SAMPLE])):
        return None, text
    opens = _opens_run(text)
    return opens, text.filter(opens)


def _opens_run(text: Text) -> np.ndarray:
    differs = one_array(pc.not_equal(text[1:], text[:-1]))
    bits = np.unpackbits(np.frombuffer(differs.buffers()[1], np.uint8), bitorder="little")
    return np.append(True, bits[differs.offset :][: len(differs)].view(bool))


def _in_runs(opens: np.ndarray) -> bool:
    """Rows mostly come in runs of one value, and then only the first of each needs hashing."""
    return bool(np.count_nonzero(opens) < 0.6 * len(opens))


def _by_run(codes: np.ndarray, opens: np.ndarray) -> np.ndarray:
    all_differ = len(codes) == 0 or codes[-1] == len(codes) - 1
    return run_numbers(opens) if all_differ else codes.take(run_numbers(opens))


def _has_few_values(text: Text) -> bool:
    return len(pc.unique(text[:_SAMPLE])) < 0.85 * _SAMPLE


def _arrow_dictionary(text: Text) -> tuple[np.ndarray, pa.Array]:
    encoded = one_array(pc.dictionary_encode(text))
    codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
    return codes.to_numpy(), encoded.dictionary.cast(pa.string())


def _hashed_dictionary(text: Text) -> tuple[np.ndarray, pa.Array]:
    """Text that is padded to one width can be compared as whole numbers."""
    width = -(-max(1, pc.max(pc.binary_length(text)).as_py()) // _WORD) * _WORD
    if width > _LONGEST_HASHED or width * len(text) >= 2**31:
        return _arrow_dictionary(text)
    text = one_array(text)
    if not text_bytes(text).all():  # it holds the padding character itself
        return _arrow_dictionary(text)
    words = text_bytes(pc.ascii_rpad(text, width, "\0")).view(np.uint64)
    codes, first = _numbered(list(words.reshape(len(text), -1).T))
    return codes, (text if len(first) == len(text) else text.take(first)).cast(pa.string())


def _words(column: np.ndarray) -> np.ndarray:
    if column.dtype.kind == "f":
        return (column.astype(np.float64) + 0.0).view(np.uint64)  # -0.0 becomes 0.0
    if column.dtype.kind == "M":
        return column.view(np.uint64)
    return column.astype(np.int64, copy=False).view(np.uint64)


def _numbered(words: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The number of each row, and the first row with each number."""
    leader = _first_equal_rows(words)
    leads = leader == np.arange(len(leader), dtype=np.int32)
    return run_numbers(leads).take(leader), np.flatnonzero(leads)


def _first_equal_rows(words: list[np.ndarray], attempt: int = 0) -> np.ndarray:
    """A hash table without probing: rows whose slot went to another value try again."""
    n = len(words[0])
    bits = max(n.bit_length(), min(n.bit_length() + 4, _CACHED_BITS))
    factor = np.uint64(pow(_GOLDEN, attempt + 1, 2**64))
    slot = words[0] * factor
    for word in words[1:]:
        slot ^= slot >> np.uint64(32)
        slot += word
        slot *= factor
    slot >>= np.uint64(64 - bits)
    slot = slot.view(np.int64)
    table = np.full(2**bits, n, np.int32)
    np.minimum.at(table, slot, np.arange(n, dtype=np.int32))
    leader = table.take(slot)
    slot[:] = leader
    others = np.flatnonzero(np.logical_or.reduce([word[slot] != word for word in words]))
    if len(others):
        leader[others] = others[_first_equal_rows([word[others] for word in words], attempt + 1)]
    return leader
