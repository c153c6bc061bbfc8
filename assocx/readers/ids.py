"""Ids that look wrong. They are named, and never repaired."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from ..errors import DataError, counted, listing
from .cells import Coded, mask, matches
from .reading import Reading

MAX_ANIMALS = 1_000_000
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DAMAGED = (
    rf"^(\d([.,]\d*)?[Ee]\+\d+|\d[.,]\d+[Ee]\d+|\d{{1,2}}-{_MONTH}|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d"
    r"|#(N/A|NAME\?|VALUE!|REF!|DIV/0!|NUM!|#+))$"
)
_PLACEHOLDER = r"(?i)^(\?+|-+|n/a|null|unk|unkn|unknown|unid|unidentified|unmarked|no ?id)$"
_MOST_NAMED = 5


def require_few_enough(n_ids: int, source: str) -> None:
    if n_ids > MAX_ANIMALS:
        raise DataError(
            f"{source} has {n_ids:,} different ids, and the limit is {MAX_ANIMALS:,}. The wrong "
            "column was probably read as the id: name the right one with individual=."
        )


def check_ids(ids: Coded, where: Callable[[np.ndarray], str], reading: Reading) -> None:
    """Note doubtful ids. `where` turns a mask of sightings into words."""

    def shown(code: int) -> str:
        place = where(ids.codes == code)
        return repr(ids.values[code].as_py()) + (f" ({place})" if place else "")

    def several(codes: np.ndarray) -> str:
        more = len(codes) - _MOST_NAMED
        return ", ".join(map(shown, codes[:_MOST_NAMED])) + (f" and {more:,} more" * (more > 0))

    damaged = np.flatnonzero(matches(ids.values, _DAMAGED))
    if len(damaged):
        reading.doubt(
            "damaged_id",
            len(damaged),
            f"{several(damaged)} {'looks like a tag' if len(damaged) == 1 else 'look like tags'} "
            "damaged by a spreadsheet, which can give different animals one id. Go back to the "
            "original file, and open its ids as text.",
        )
    placeholders = np.flatnonzero(matches(ids.values, _PLACEHOLDER))
    if len(placeholders):
        marks = ["NA", *(ids.values[code].as_py() for code in placeholders[:_MOST_NAMED])]
        reading.doubt(
            "placeholder_id",
            len(placeholders),
            f"Read as the id of one animal: {several(placeholders)}. If it marks any animal "
            f"that was not identified, give missing={marks}.",
        )
    alike = _alike(ids)
    if alike:
        cases = "; ".join(" and ".join(map(shown, codes[:3])) for codes in alike[:_MOST_NAMED])
        more = len(alike) - _MOST_NAMED
        reading.doubt(
            "similar_ids",
            sum(map(len, alike)),
            "These ids differ only in case, spacing, accents or leading zeros, and were kept as "
            f"different animals: {cases}"
            + f"; and {counted(more, 'other set')}" * (more > 0)
            + ".",
        )
    if len(ids.values) == len(ids.codes) >= 50:
        reading.doubt(
            "ids_never_repeat",
            len(ids.values),
            f"Each of the {len(ids.values):,} ids ({listing(ids.values[:3].to_pylist())}, ...) "
            "occurs only once. If they number the rows, name the animals' column with individual=.",
        )


def _alike(ids: Coded) -> list[list[int]]:
    plain = pc.replace_substring_regex(
        pc.ascii_lower(ids.values), r"[\s_]+|^0+(\d+$)|^(\d+)\.0$", r"\1\2"
    )
    foreign = ~mask(pc.string_is_ascii(plain))
    if not foreign.any() and len(pc.unique(plain)) == len(plain):
        return []
    sets = defaultdict(list)
    for code, text in enumerate(plain.to_pylist()):
        if foreign[code]:
            letters = unicodedata.normalize("NFKD", text.casefold())
            text = re.sub(r"[\s\u0300-\u036f\u200b-\u200f\u2060\ufeff]", "", letters)
        sets[text].append(code)
    return [codes for codes in sets.values() if len(codes) > 1]
