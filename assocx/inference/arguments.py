"""Checks of arguments, lenient where R has no other way to say a thing."""

import difflib
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from ..errors import DataError, listing


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def as_int(value: Any, name: str, minimum: int = 1) -> int:
    """A whole number; 200.0 is one, since R's numbers are doubles."""
    if not is_number(value) or not float(value).is_integer():
        raise DataError(f"{name} must be a whole number, not {value!r}.")
    if value < minimum:
        raise DataError(f"{name} must be at least {minimum}, not {int(value)}.")
    return int(value)


def as_list(value: Any) -> list[Any]:
    """Several values; a single one is a list of one, and text is never split."""
    if value is None:
        return []
    if hasattr(value, "ndim"):
        return np.atleast_1d(np.asarray(value)).tolist()
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value]
    return list(value)


def as_proportion(value: Any, name: str, closed: bool = False) -> float:
    """A number between 0 and 1; the ends count only if `closed`."""
    if not is_number(value) or not (0 <= value <= 1 if closed else 0 < value < 1):
        raise DataError(f"{name} must be a number between 0 and 1, not {value!r}.")
    return float(value)


def as_positive(value: Any, name: str) -> float:
    if not is_number(value) or not 0 < value < np.inf:
        raise DataError(f"{name} must be a positive number, not {value!r}.")
    return float(value)


def as_choice(value: Any, name: str, choices: Iterable[str]) -> str:
    """One of `choices`, in any letter case and with '-' or ' ' for '_'."""

    def folded(text: object) -> str:
        return str(text).strip().lower().replace("-", "_").replace(" ", "_")

    options = list(choices)
    if value in options:
        return value
    known = {folded(choice): choice for choice in options}
    if folded(value) in known:
        return known[folded(value)]
    near = difflib.get_close_matches(folded(value), known, n=1)
    hint = f" Did you mean {known[near[0]]!r}?" if near else ""
    raise DataError(f"{name} must be one of {listing(options, 20)}, not {value!r}.{hint}")
