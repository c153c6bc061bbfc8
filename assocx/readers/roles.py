"""Which column plays which part, and which layout a table resembles."""

import difflib
import re
from typing import Any

from ..errors import DataError, listing
from ..inference.arguments import as_list
from .calendar import looks_like_date
from .cells import NO, YES, as_text
from .table import Table, folded


def with_endings(words: str, endings: str = "") -> frozenset[str]:
    return frozenset(word + end for word in words.split() for end in ["", *endings.split()])


_SPECIES = "bird whale dolphin shark fish bat monkey elephant giraffe hyena cow sheep horse"
_NUMBERED = "id no nr number code name"
_PAIRED = "id individual ind animal name tag bird"
_ANIMAL = with_endings("individual animal tag", _NUMBERED) | with_endings("id name")
# For each role, the usual names, and then those that count only if none of these is there.
USUAL = {
    "individual": (
        _ANIMAL,
        with_endings(f"ind indiv subject ring band pit pittag rfid {_SPECIES}", _NUMBERED)
        | with_endings("identity individuallocalidentifier"),
    ),
    "members": (
        with_endings("ids individuals animals members names tags groupmembers composition"),
        _ANIMAL | with_endings(_SPECIES, "s") | with_endings("present associates"),
    ),
    "group": (
        with_endings("group party session encounter flock", _NUMBERED),
        with_endings(
            "grp subgroup sighting roost herd pod school shoal event scan pair", _NUMBERED
        ),
    ),
    "first": (
        frozenset(name + end for name in _PAIRED.split() for end in "1a") | {"i1"},
        _ANIMAL | with_endings("focal actor from source", "id"),
    ),
    "associate": (
        frozenset(name + end for name in _PAIRED.split() for end in "2b") | {"i2"},
        with_endings("associate partner recipient receiver neighbour neighbor to target", "id"),
    ),
    "time": (
        with_endings("time date day datetime timestamp"),
        with_endings("period night week daynumber dayno studyday samplingperiod datum fecha")
        | frozenset(
            start + end
            for start in ("obs", "observation", "sighting", "survey", "start", "event")
            for end in ("date", "time", "datetime")
        ),
    ),
    "location": (
        with_endings("location site place feeder station", _NUMBERED),
        with_endings("loc antenna receiver reader logger camera box nestbox roost area", _NUMBERED),
    ),
}
_PLAYS = {
    "individual": "the animals' ids",
    "members": "the lists of ids",
    "first": "the first animal of each pair",
    "associate": "the second animal of each pair",
    "group": "the groups",
    "time": "the times",
    "location": "the places",
}
_SHAPES = {
    "long": "a row for each animal sighted",
    "groups": "a row for each group, with its ids in one cell",
    "gbi": "a group-by-individual matrix",
    "dyads": "a row for each pair",
    "individual_by_period": "a row for each animal and a column for each period",
    "detections": "a row for each detection of one animal",
}
ALL_USUAL = frozenset().union(*(names for tiers in USUAL.values() for names in tiers))


def is_none(table: Table, given: Any) -> bool:
    """The user has said that no column plays this part."""
    items = as_list(given)
    return given is False or (
        len(items) == 1 and folded(items[0]) == "none" and not named(table, {"none"})
    )


def named(table: Table, names: frozenset[str] | set[str]) -> list[int]:
    known = table.columns_by_name
    return sorted(column for name in known.keys() & names for column in known[name])


def usual(table: Table, role: str, taken: set[int] | None = None) -> list[int]:
    """The columns that have a usual name for a role."""
    for names in USUAL[role]:
        found = [column for column in named(table, names) if column not in (taken or ())]
        if found:
            return found
    return []


def matching(table: Table, name: Any) -> list[int]:
    """The columns with this header; failing that, with it in another case or spacing."""
    text = as_text(name).strip()
    exact = [column for column, header in enumerate(table.headers) if header == text]
    return exact or [c for c, h in enumerate(table.headers) if folded(h) == folded(text) != ""]


def all_matching(table: Table, given: Any) -> list[int]:
    """Those of one name or several. Unlike `columns_named`, it passes over a name that has none."""
    return [column for name in as_list(given) for column in matching(table, name)]


def likely(table: Table, role: str, given: Any) -> list[int]:
    return all_matching(table, given) or usual(table, role)


def columns_named(table: Table, given: Any, option: str) -> list[int]:
    columns = []
    for name in as_list(given):
        found = matching(table, name)
        if len(found) > 1:
            raise DataError(f"{table.source} has {len(found)} columns named {name!r}. Rename one.")
        if not found:
            near = difflib.get_close_matches(as_text(name), table.headers[:1000], n=1)
            raise DataError(
                f"{table.source} has no column {name!r}, which {option}= names. Its columns are "
                f"{listing(table.headers, 12)}." + (f" Did you mean {near[0]!r}?" if near else "")
            )
        columns += found
    return columns


def choose(table: Table, role: str, given: Any, taken: set[int], option: str = "") -> list[int]:
    """The columns that the user named, or else the one with a usual name, or else none."""
    option = option or role
    if is_none(table, given):
        return []
    if as_list(given):
        return columns_named(table, given, option)
    found = usual(table, role, taken)
    if len(found) > 1:
        first, second = (table.headers[column] for column in found[:2])
        both = f", or group={[first, second]} if it takes both" if role == "group" else ""
        raise DataError(
            f"In {table.source}, {_PLAYS[role]} could be in any of the columns "
            f"{listing(table.headers[column] for column in found)}. Say which, as in "
            f"{option}={first!r}{both}."
        )
    return found


def not_found(table: Table, role: str, layout: str, option: str = "", more: str = "") -> DataError:
    return DataError(
        f"Cannot tell which column of {table.source} holds {_PLAYS[role]}: its columns are "
        f"{listing(table.headers, 12)}. Name it with {option or role}=.{more}"
        + resemblance(table, layout)
    )


def require_one(
    table: Table, role: str, given: Any, taken: set[int], layout: str, option: str = ""
) -> int:
    found = choose(table, role, given, taken, option)
    if not found:
        raise not_found(table, role, layout, option)
    if len(found) > 1:
        raise DataError(f"{option or role}= takes one column, not {len(found)}.")
    return found[0]


def resemblance(table: Table, layout: str) -> str:
    """A sentence that names the layout which the table looks like, if that is another one."""
    other = _resembled(table)
    if other in ("", layout):
        return ""
    return f" It looks like {_SHAPES[other]}: try layout={other!r}."


def _resembled(table: Table) -> str:
    samples = [table.sample(column) for column in range(min(len(table.headers), 60))]
    flags = [bool(s) and all(value.lower() in YES | NO for value in s) for s in samples]
    dated = [looks_like_date(h) or h.isdigit() for h in table.headers[1:60]]
    unnamed = [f for c, f in enumerate(flags) if c not in named(table, ALL_USUAL)]
    by_period = len(dated) > 1 and sum(dated) > len(dated) / 2
    if sum(unnamed) >= max(2, len(flags) / 2) and (not by_period or all(flags[1:])):
        return "gbi"
    if by_period:
        return "individual_by_period"
    if usual(table, "associate") and usual(table, "first"):
        return "dyads"
    lists = usual(table, "members") or range(len(samples))
    if named(table, USUAL["members"][0]) or any(holds_lists(table.sample(c)) for c in lists):
        return "groups"
    if usual(table, "individual") and usual(table, "group"):
        return "long"
    placed = usual(table, "location") or named(table, {"x", "lat", "latitude", "easting"})
    return "detections" if placed and usual(table, "individual") and usual(table, "time") else ""


def holds_lists(values: list[str]) -> bool:
    """The cells look like lists of ids: a word of one is a whole cell, or changes its place."""
    lists = [re.split(r"[\s,;|]+", value) for value in values if not looks_like_date(value)]
    later = {word for words in lists for word in words[1:]}
    return any(words[0] in later for words in lists)
