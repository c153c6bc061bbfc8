"""Grouping of lags. A grouping is a list of arrays of positions among the lags with data."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import DataError, DataWarning, NotEstimableError, listing
from ..inference.arguments import as_choice, as_int, as_list, as_positive, is_number
from .counts import LagCounts

Bins = list[np.ndarray]

_MOST_BINS = 30
_LEAST_RATIO = 1.2
# A bin needs the potential that gives this many repeats at the study's overall rate.
_LEAST_REPEATS = 25
_MOST_WINDOWS = 200


def group_lags(counts: LagCounts, bins: Any, moving_average: Any) -> Bins:
    """The grouping that a user's `bins` and `moving_average` ask for."""
    automatic = bins is None or (isinstance(bins, str) and bins == "auto")
    if moving_average is not None:
        if not automatic:
            raise DataError("Give bins or moving_average, not both.")
        return _windows(counts, as_positive(moving_average, "moving_average"))
    if automatic:
        return automatic_bins(counts)
    if isinstance(bins, str):
        each = as_choice(bins, "bins", ["auto", "each"]) == "each"
        return list(np.arange(len(counts.lags))[:, None]) if each else automatic_bins(counts)
    if is_number(bins):
        return logarithmic_bins(counts.lags, min(as_int(bins, "bins"), 10**6))
    items = as_list(bins)
    if items and all(map(is_number, items)):
        found = _between_edges(counts.lags, np.array(items, float))
    else:
        found = _listed(counts.lags, items)
    if not found:
        raise NotEstimableError(
            f"No lag in the bins has data. The lags with data are {listing(counts.lags.tolist())}."
        )
    return found


def automatic_bins(counts: LagCounts) -> Bins:
    """Bins of equal width on a log axis, joined until each has enough potential."""
    lags, total = counts.lags, counts.potential.sum()
    steps = np.log((lags[-1] + 1) / lags[0]) / np.log(_LEAST_RATIO)
    narrow = logarithmic_bins(lags, int(np.clip(steps, 1, _MOST_BINS)))
    enough = total * min(_LEAST_REPEATS / max(counts.repeats.sum(), 1), 1 / 4)
    return pooled(narrow, counts.potential, enough)


def logarithmic_bins(lags: np.ndarray, n: int) -> Bins:
    return _runs(np.floor(n * np.log(lags / lags[0]) / np.log((lags[-1] + 1) / lags[0])))


def pooled(bins: Bins, amount: np.ndarray, enough: float) -> Bins:
    """Join neighbouring bins until each holds more than `enough`; the rest joins the last."""
    joined: list[Bins] = [[]]
    held = 0.0
    for members in bins:
        joined[-1].append(members)
        held += amount[members].sum()
        if held > enough:
            joined.append([])
            held = 0.0
    if len(joined) > 1:
        rest = joined.pop()
        joined[-1] += rest
    return [np.concatenate(parts) for parts in joined]


def summing_matrix(bins: Bins, n_lags: int) -> sparse.csr_array:
    """(bin, lag), so that its product with counts by lag gives counts by bin."""
    members = np.concatenate(bins)
    starts = np.cumsum([0, *map(len, bins)])
    return sparse.csr_array((np.ones(len(members)), members, starts), (len(bins), n_lags))


def _runs(labels: np.ndarray) -> Bins:
    return np.split(np.arange(len(labels)), np.flatnonzero(np.diff(labels)) + 1)


def _between_edges(lags: np.ndarray, edges: np.ndarray) -> Bins:
    if len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise DataError(
            "A flat list of bins is read as edges, and needs two or more in rising order. "
            "To name the lags of each bin, give a list of lists: [[1], [2, 3]]."
        )
    cuts = np.append(np.searchsorted(lags, edges[:-1]), np.searchsorted(lags, edges[-1], "right"))
    return [part for part in map(np.arange, cuts[:-1], cuts[1:]) if len(part)]


def _listed(lags: np.ndarray, items: list[Any]) -> Bins:
    wanted = [[as_int(lag, "A lag in bins") for lag in as_list(item)] for item in items]
    distinct, times = np.unique([lag for item in wanted for lag in item], return_counts=True)
    if (times > 1).any():
        raise DataError(f"These lags are twice in bins: {listing(distinct[times > 1].tolist())}.")
    found = [np.flatnonzero(np.isin(lags, item)) for item in wanted]
    empty = [item for item, members in zip(wanted, found, strict=True) if not len(members)]
    if 0 < len(empty) < len(found):
        names = [f"{min(item)} to {max(item)}" if item else "none" for item in empty]
        warnings.warn(f"Bins without data were left out: lags {listing(names)}.", DataWarning, 5)
    return sorted((members for members in found if len(members)), key=min)


def _windows(counts: LagCounts, potential: float) -> Bins:
    """Overlapping runs of lags, each just long enough to hold so much potential."""
    before = np.concatenate(([0], np.cumsum(counts.potential)))
    if potential > before[-1]:
        raise NotEstimableError(
            f"moving_average is the potential that each window holds, and {potential:,g} is more "
            f"than the {before[-1]:,.0f} of all lags together."
        )
    ends = np.searchsorted(before, before[:-1] + potential)
    firsts = np.flatnonzero(ends < len(before))
    if len(firsts) > _MOST_WINDOWS:
        firsts = np.unique(np.rint(np.geomspace(1, len(firsts), _MOST_WINDOWS)).astype(int)) - 1
    return [np.arange(first, ends[first]) for first in firsts]
