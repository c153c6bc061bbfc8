"""How two sets of values are judged."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .peers import Peers
from .sample import Sample

AGREES = "agrees"
KNOWN = "known difference"
DISAGREES = "disagrees"
NOT_INSTALLED = "package not installed"
NOT_COMPARED = "not compared"

EXACT = 1e-10
# Two random answers differ by more than this many standard errors once in 150,000 times.
STANDARD_ERRORS = 4.5


class Row(NamedTuple):
    """Of several values, those shown are the ones furthest apart."""

    quantity: str
    assocx: float = np.nan
    r: float = np.nan
    difference: float = np.nan
    tolerance: float = np.nan
    verdict: str = NOT_COMPARED
    reason: str = ""
    n_values: int = 0
    scope: str = ""


class Check(NamedTuple):
    quantity: str
    package: str
    run: Callable[[Sample, Peers], Iterator[Row]]


def compare(
    quantity: str,
    sample: Sample,
    ours: Any,
    theirs: Any,
    tolerance: Any = EXACT,
    known: tuple[str, Any] | None = None,
) -> Row:
    """`known` is a reason, and what our own numbers become under that behaviour of the peer.

    It counts only if it gives every one of the peer's values, to the same tolerance.
    """
    ours, theirs = (np.asarray(values, float).ravel() for values in (ours, theirs))
    if len(ours) != len(theirs):
        reason = f"assocx gives {len(ours):,} values and R {len(theirs):,}."
        return Row(quantity, verdict=DISAGREES, reason=reason, scope=sample.scope)
    if not len(ours):
        return Row(quantity, reason="There are no values.", scope=sample.scope)
    allowed = np.broadcast_to(tolerance, ours.shape)
    gaps = _gaps(ours, theirs)
    verdict, reason = AGREES if (gaps <= allowed).all() else DISAGREES, ""
    if verdict == DISAGREES and known and (_gaps(np.ravel(known[1]), theirs) <= allowed).all():
        verdict, reason = KNOWN, known[0]
    worst = np.lexsort([np.nan_to_num(np.abs(ours), nan=-1), gaps / allowed])[-1]
    shown = ours[worst], theirs[worst], ours[worst] - theirs[worst], allowed[worst]
    return Row(quantity, *shown, verdict, reason, len(ours), sample.scope)


def _gaps(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Infinite where only one side has a value."""
    same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    with np.errstate(invalid="ignore"):
        return np.where(same, 0, np.nan_to_num(np.abs(ours - theirs), nan=np.inf, posinf=np.inf))


def relative(values: Any, share: float, least: float = EXACT) -> np.ndarray:
    return np.fmax(share * np.abs(np.asarray(values, float)), least).ravel()


def compare_draws(quantity: str, sample: Sample, ours: Any, theirs: Any) -> Iterator[Row]:
    """Two samples of one distribution have the same mean and variance, within sampling error."""
    draws = [np.asarray(values, float) for values in (ours, theirs)]
    pooled = np.concatenate(draws)
    weight = STANDARD_ERRORS * np.sqrt(sum(1 / len(values) for values in draws))
    squares = (pooled - pooled.mean()) ** 2
    for name, moment, error in (
        ("mean", np.mean, pooled.std()),
        ("variance", np.var, squares.std()),
    ):
        allowed = max(weight * error, EXACT * abs(moment(pooled)), EXACT**2)
        yield compare(f"{quantity}: {name}", sample, moment(draws[0]), moment(draws[1]), allowed)
