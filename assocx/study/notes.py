"""The record of what was left out, merged or found doubtful while a study was built."""

import json
from collections.abc import Iterable
from typing import NamedTuple

import xarray as xr


class Note(NamedTuple):
    """`kind` is a stable name such as "missing_id"; `n` counts the rows or animals concerned."""

    kind: str
    n: int
    message: str


def encode_notes(notes: Iterable[Note]) -> str:
    """Notes as JSON, since netCDF attributes must be simple."""
    return json.dumps([Note(kind, int(n), message)._asdict() for kind, n, message in notes])


def decode_notes(text: str) -> tuple[Note, ...]:
    return tuple(Note(**fields) for fields in json.loads(text))


def notes_of(study: xr.Dataset) -> tuple[Note, ...]:
    return decode_notes(study.attrs.get("notes", "[]"))
