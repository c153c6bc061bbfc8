"""Every pair of a study, without a matrix: those never together are only counted, by `d`."""

from dataclasses import dataclass

import numpy as np

from ..errors import NotEstimableError
from ..kernels.association import COLUMN, ROW
from .formulas import denominator
from .pairs import PairCounter, Pairs

# A pair seen less often cannot show whether it would meet again.
REPEATED = 2


@dataclass(frozen=True, eq=False)
class Census:
    """The `pairs` ever together, and how many others (`apart_n`) have each `apart_d` above 0."""

    pairs: Pairs
    apart_d: np.ndarray
    apart_n: np.ndarray
    excess: np.ndarray | float = 0.0  # see `excess_weight`

    @property
    def n_pairs(self) -> int:
        return len(self.pairs.x) + int(self.apart_n.sum())

    @property
    def n_repeated(self) -> int:
        """The pairs that the moment estimator uses."""
        apart = self.apart_n[self.apart_d >= REPEATED].sum()
        return int(apart) + int(np.count_nonzero(self.pairs.d >= REPEATED))


def pair_census(counter: PairCounter, contemporaries: bool = False) -> Census:
    """The pairs of a row with a column, each once, among the animals that were seen."""
    require_known_denominators(counter)
    by_product = counter.index == "square_root"
    # But for `moved`, the `d` of a pair never together follows from its animals' own counts.
    pairs, excess, moved = counter.sweep(census=True)
    kinds, kind = np.unique(
        counter.times_key().astype(np.int64) << 2 | counter.role, return_inverse=True
    )
    table = pair_table(kind, kinds & 3)
    if contemporaries:
        table -= _successive_pairs(counter, kind, kinds & 3)
    table -= np.bincount(kind[pairs.a] * len(kinds) + kind[pairs.b], None, table.size).reshape(
        table.shape
    )
    totals = (np.multiply if by_product else np.add).outer(kinds >> 2, kinds >> 2)
    values, slot = np.unique(np.append(totals, np.arange(len(moved))), return_inverse=True)
    count = np.bincount(slot, np.append(table, moved))
    d = denominator(counter.index, 0, values, 1 if by_product else 0, 0).astype(float)
    kept = (count > 0) & (d > 0)
    return Census(pairs, d[kept], count[kept], excess)


def share_never_overlapped(counter: PairCounter) -> float:
    """The share of pairs in which one animal was last seen before the other was first seen."""
    role, kind = np.unique(counter.role, return_inverse=True)
    return float(_successive_pairs(counter, kind, role).sum() / pair_table(kind, role).sum())


def pair_table(kind: np.ndarray, role: np.ndarray) -> np.ndarray:
    """How many pairs of a row with a column join each two kinds, split between both orders.

    `kind` is by animal, and `role` by kind.
    """
    sizes = np.bincount(kind, minlength=len(role))
    return (np.outer(sizes, sizes) - np.diag(sizes)) / 2 * _paired(role)


def require_known_denominators(counter: PairCounter) -> None:
    if counter.index == "square_root" and counter.sightings.focal:
        raise NotEstimableError(
            "With focal data the square-root index is undefined for many pairs that never met, so "
            'a mean over pairs would be too high. Use index="simple_ratio".'
        )


def _paired(role: np.ndarray) -> np.ndarray:
    one_way = np.outer(role & ROW, role & COLUMN) > 0
    return one_way | one_way.T


def _successive_pairs(counter: PairCounter, kind: np.ndarray, role: np.ndarray) -> np.ndarray:
    """Like `pair_table`, for the pairs whose spans from first to last sighting do not meet."""
    presence, seen = counter.sightings.presence, np.flatnonzero(counter.role)
    seen = seen[np.argsort(presence.period[presence.start[seen]])]
    first, last = presence.period[[presence.start[seen], presence.start[seen + 1] - 1]]
    kind, table = kind[seen], np.zeros((len(role), len(role)))
    for earlier in np.unique(kind):
        gone = np.searchsorted(np.sort(last[kind == earlier]), first)
        table[earlier] = np.bincount(kind, gone, len(role))
    return table * _paired(role)
