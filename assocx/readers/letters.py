"""The bytes of Arrow's text, as numpy arrays."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa

Text: TypeAlias = pa.Array | pa.ChunkedArray


def chunks(text: Text) -> list[pa.Array]:
    return text.chunks if isinstance(text, pa.ChunkedArray) else [text]


def one_array(text: Text) -> pa.Array:
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _buffers(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each value starts, and the last ends; and the bytes that those positions refer to."""
    _, offsets, data = text.buffers()
    if len(text) == 0:
        return np.zeros(1, np.int32), np.empty(0, np.uint8)
    ends = np.frombuffer(offsets, np.int64 if text.type == pa.large_string() else np.int32)
    return ends[text.offset : text.offset + len(text) + 1], np.frombuffer(data or b"", np.uint8)


def text_bytes(text: pa.Array) -> np.ndarray:
    """The UTF-8 of all values, end to end."""
    ends, data = _buffers(text)
    return data[ends[0] : ends[-1]]


def edge_bytes(text: pa.Array, last: bool = False) -> np.ndarray:
    """The first or last byte of each value, or 0. It spares most values a far slower search."""
    ends, data = _buffers(text)
    if len(data) == 0:
        return np.zeros(len(text), np.uint8)
    return data.take(ends[1:] - 1 if last else ends[:-1], mode="clip") * (ends[1:] > ends[:-1])


def ends_in_digit(text: pa.Array) -> np.ndarray:
    last = edge_bytes(text, last=True)
    return (last >= ord("0")) & (last <= ord("9"))


def lengths(text: pa.Array) -> np.ndarray:
    """In bytes."""
    return np.diff(_buffers(text)[0])
