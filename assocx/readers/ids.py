"""Ids that look wrong. They are named, and never repaired."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import DataError, counted, listing
from .cells import Coded, mask, matches
from .distinct import dictionary
from .letters import edge_bytes, lengths, text_bytes
from .reading import Reading

MAX_ANIMALS = 1_000_000
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_ERROR = r"#(N/A|NAME\?|VALUE!|REF!|DIV/0!|NUM!|#+)"
_DAMAGED = (
    rf"^(\d([.,]\d*)?[Ee]\+\d+|\d[.,]\d+[Ee]\d+|\d{{1,2}}-{_MONTH}|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d"
    f"|{_ERROR})$"
)
_UNKNOWN = r"\?+|[-\x{2013}\x{2014}]+|\.|n/a|null|unk|unkn|unknown|unid|unidentified"
UNKNOWN = f"(?i)^({_UNKNOWN})$"
_NOBODY = "unmarked|no ?id|none|nobody|no ?one|alone|solo|solitary"
_NO_VALUE = "(?-i:NaN|nan)|<NA>"
_DITTO = r"""["'\x{201d}\x{3003}]+|-"-|ditto|idem|same|(same )?as above"""
DITTO = f"(?i)^({_DITTO})$"
NO_GROUP = f"(?i)^({_UNKNOWN}|{_NOBODY}|{_NO_VALUE}|{_ERROR}|dead|absent|missing|not seen)$"
_NO_ANIMAL = f"(?i)^({_UNKNOWN}|{_NOBODY}|{_NO_VALUE}|{_DITTO}|calf|juv|juvenile|infant|0{{8,}})$"
_REMARK = re.compile(r"^[?*(\[]+|\s*[(\[].*[)\]]$|\s*[?*)\]]+$")
_JOINT = re.compile(r"\s*[,;+&/|]\s*|\s+(?:and\s+)?")
_MOST_NAMED = 5

# Puts a mask of sightings into words: "rows 3, 7 of a.csv".
Where = Callable[[np.ndarray], str]


def require_few_enough(n_ids: int, source: str) -> None:
    if n_ids > MAX_ANIMALS:
        raise DataError(
            f"{source} has {n_ids:,} different ids, and the limit is {MAX_ANIMALS:,}. The wrong "
            "column was probably read as the id: name the right one with individual=."
        )


def _shown(texts: Coded, code: int, where: Where) -> str:
    place = where(texts.codes == code)
    return repr(texts.values[code].as_py()[:60]) + (f" ({place})" if place else "")


def check_ids(ids: Coded, where: Where, reading: Reading) -> None:
    """Note doubtful ids."""

    def several(codes: np.ndarray) -> str:
        more = len(codes) - _MOST_NAMED
        shown = ", ".join(_shown(ids, code, where) for code in codes[:_MOST_NAMED])
        return shown + f" and {more:,} more" * (more > 0)

    broken = np.flatnonzero(mask(pc.match_substring(ids.values, "\n")))
    if len(broken):
        reading.fail(
            "broken_id",
            len(broken),
            f"An id runs over several lines: {several(broken)}. Correct it, or give "
            "layout='groups' if cells list several animals.",
        )
    damaged = np.flatnonzero(matches(ids.values, _DAMAGED))
    if len(damaged):
        reading.doubt(
            "damaged_id",
            len(damaged),
            f"{several(damaged)} {'looks like a tag' if len(damaged) == 1 else 'look like tags'} "
            "damaged by a spreadsheet, which can give different animals one id. Go back to the "
            "original file, and open its ids as text.",
        )
    placeholders = np.flatnonzero(matches(ids.values, _NO_ANIMAL))
    if len(placeholders):
        marks = ["NA", *(ids.values[code].as_py() for code in placeholders[:_MOST_NAMED])]
        reading.doubt(
            "placeholder_id",
            len(placeholders),
            f"Read as the id of one animal: {several(placeholders)}. If it marks any animal "
            f"that was not identified, or that there was none, give missing={marks}.",
        )
    remarked, joint = _built_on_others(ids)
    if len(remarked):
        reading.doubt(
            "annotated_id",
            len(remarked),
            f"Read as animals of their own, though they look like another id with a remark: "
            f"{several(remarked)}. Correct them, or list those that are unsure in missing=.",
        )
    if len(joint):
        reading.doubt(
            "joined_ids",
            len(joint),
            f"Read as one animal each, though they look like several other ids: {several(joint)}. "
            "Give each animal its own row; or, for lists, give layout='groups' and id_sep=.",
        )
    note_alike(ids, "ids", where, reading)
    if len(ids.values) == len(ids.codes) >= 50:
        reading.doubt(
            "ids_never_repeat",
            len(ids.values),
            f"Each of the {len(ids.values):,} ids ({listing(ids.values[:3].to_pylist())}, ...) "
            "occurs only once. If they number the rows, name the animals' column with individual=.",
        )


def _built_on_others(ids: Coded) -> tuple[np.ndarray, np.ndarray]:
    """The codes of ids such as 'Ansa?' and 'Ansa (calf)'; and of those such as 'Ansa + Brio'."""
    marked = np.flatnonzero(matches(ids.values, r"[\s?*(\[,;+&/|]"))
    known = set(ids.distinct) if len(marked) else set()
    texts = ids.values.take(marked).to_pylist()
    remarked = [(stem := _REMARK.sub("", text)) != text and stem in known for text in texts]
    joint = [len(parts := _JOINT.split(text)) > 1 and known.issuperset(parts) for text in texts]
    return marked[np.array(remarked, bool)], marked[np.array(joint, bool)]


def note_alike(texts: Coded, what: str, where: Where, reading: Reading, subject: str = "") -> None:
    sets = alike(texts)
    if sets:
        cases = [" and ".join(_shown(texts, c, where) for c in s[:3]) for s in sets[:_MOST_NAMED]]
        more = len(sets) - _MOST_NAMED
        reading.doubt(
            f"similar_{what}",
            sum(map(len, sets)),
            f"These {subject or what} differ only in case, spacing, accents, a full stop or "
            "leading zeros, and were kept apart: "
            + "; ".join(cases + [f"and {counted(more, 'other set')}"] * (more > 0))
            + ".",
        )


def _plain_spelling(text: pa.Array) -> pa.Array:
    """In one case, without spacing, a final stop, or zeros that do not change a number."""
    letters = text_bytes(text)
    has = {mark: bool((letters == ord(mark)).any()) for mark in " _.,;"}
    plain = pc.ascii_lower(text)
    size = lengths(text)
    # Zeros cannot make two numbers of one length alike.
    padded = ((edge_bytes(text) == ord("0")) & (size > 1)).any() and (
        np.ptp(size) > 0 or not pc.all(pc.ascii_is_decimal(text)).as_py()
    )
    if padded or has["."] or has[","] or has[";"] or letters.min(initial=127) < ord(" "):
        return pc.replace_substring_regex(plain, r"[\s_]+|[.,;]$|^0+(\d+$)|^(\d+)\.0$", r"\1\2")
    if has[" "] or has["_"]:
        plain = pc.replace_substring(plain, " ", "") if has[" "] else plain
        return pc.replace_substring(plain, "_", "") if has["_"] else plain
    one_case = letters.max(initial=0) < 128 and pc.ascii_upper(plain).equals(text)
    return text if one_case else plain


def alike(texts: Coded) -> list[list[int]]:
    """The codes of values that are probably one value, typed in different ways."""
    plain = _plain_spelling(texts.values)
    if text_bytes(plain).max(initial=0) < 128 and (
        plain.equals(texts.values) or len(dictionary(plain)[1]) == len(plain)
    ):
        return []
    foreign = ~mask(pc.string_is_ascii(plain))
    sets = defaultdict(list)
    for code, text in enumerate(plain.to_pylist()):
        if foreign[code]:
            letters = unicodedata.normalize("NFKD", text.casefold())
            text = re.sub(r"[\s\u0300-\u036f\u200b-\u200f\u2060\ufeff]", "", letters)
        sets[text].append(code)
    return [codes for codes in sets.values() if len(codes) > 1]
