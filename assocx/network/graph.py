"""A network as a sparse matrix, with the sightings behind it where there are any."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse
from scipy.sparse import csgraph

from ..association import AssociationIndex, PairCounter, association_index
from ..association.gaps import has_times, never_key, require_all_pairs
from ..errors import DataError, NotEstimableError, counted
from ..inference.results import Results
from ..study import attributes_of
from ..study.sightings import offsets, slots
from .matrices import as_matrix, unknown_block


@dataclass(frozen=True, eq=False)
class Source:
    """The sightings from which a network can be counted again."""

    study: xr.Dataset
    counter: PairCounter
    animals: np.ndarray  # the network's animals, as ascending positions in the sightings' ids

    def ties(self, weights: np.ndarray | None = None) -> sparse.csr_array:
        """The index above the diagonal, from the periods whose weight is not 0."""
        pairs, values = self.counter.values(weights)
        n = len(self.animals)
        slot = slots(self.animals, self.counter.sightings.n_individuals)
        start = offsets(slot[pairs.a], n).astype(np.int32)
        return sparse.csr_array((values, slot[pairs.b], start), shape=(n, n))

    def recounted(self, sightings: Any) -> "Source":
        """The same animals and index in other sightings, such as permuted ones."""
        return replace(self, counter=PairCounter(sightings, self.counter.index))


class Tied:
    """What follows from the ties above the diagonal."""

    ties: sparse.csr_array

    @cached_property
    def symmetric(self) -> sparse.csr_array:
        return both_ways(self.ties)

    @cached_property
    def strength(self) -> np.ndarray:
        return strength_of(self.ties)


@dataclass(frozen=True, eq=False)
class Network(Tied):
    """Ties above the diagonal. An unknown pair has no tie: see `require_all_pairs`."""

    ids: pd.Index
    ties: sparse.csr_array
    attributes: pd.DataFrame
    never_key: np.ndarray  # animals whose ties with one another could not have been recorded
    source: Source | None = None
    missing: sparse.csr_array | None = None  # unknown pairs of a given matrix
    remarks: tuple[str, ...] = ()

    @cached_property
    def components(self) -> np.ndarray:
        return csgraph.connected_components(self.ties, directed=False)[1]

    @property
    def partly_hidden(self) -> bool:
        return bool(self.never_key.sum() > 1)

    @property
    def timed(self) -> bool:
        return self.source is not None and has_times(self.source.study)

    def require_all_pairs(self, what: str, otherwise: str = "") -> None:
        require_all_pairs(self.never_key, what, otherwise)

    def require_ties(self, what: str) -> None:
        if self.ties.nnz == 0:
            raise NotEstimableError(f"No two animals were seen together, so there {what}.")

    def require_source(self, what: str) -> Source:
        if self.source is None:
            raise NotEstimableError(
                f"{what} needs the sightings, and a matrix has none. Pass the study, or the result "
                "of association_index."
            )
        return self.source

    def notes(self) -> list[str]:
        notes = list(self.remarks)
        if self.partly_hidden:
            notes.append(
                f"Ties among the {self.never_key.sum():,} animals that were never key (focal) are "
                "unknown, not absent."
            )
        elif unknown := 0 if self.missing is None else self.missing.nnz:
            notes.append(f"Pairs without an index count as having no tie ({unknown:,} of them).")
        return notes


def both_ways(ties: sparse.csr_array) -> sparse.csr_array:
    whole = ties + ties.T
    whole.sort_indices()
    return whole


def strength_of(ties: sparse.csr_array) -> np.ndarray:
    return summed_over_associates(ties, np.ones(ties.shape[0]))


def summed_over_associates(ties: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """The symmetric matrix times `values`, without building that matrix."""
    return ties @ values + ties.T @ values


def as_index(given: Any) -> Any:
    """A study stands for its simple ratio index."""
    return association_index(given) if isinstance(given, xr.Dataset) else given


def network_of(given: Any, signed: bool = False) -> Network:
    """The network of a study, an index result or a labelled matrix.

    Negative values are kept if `signed`. Otherwise those of affiliation indices, which mean
    avoidance, are no ties, and those of a bare matrix are refused.
    """
    if isinstance(given, Network):
        return given
    given = as_index(given)
    if isinstance(given, AssociationIndex):
        return _from_sightings(given._study, given._counter)
    ids, values = as_matrix(given, "The network")
    remarks: tuple[str, ...] = ()
    if not signed and (values < 0).any():
        if not isinstance(given, Results):
            raise DataError(
                "The network has negative values, and ties cannot be negative. Set them to 0 first."
            )
        values = np.maximum(values, 0)
        remarks = ("Only positive affiliations count as ties.",)
    unknown = np.isnan(values)
    kept = np.flatnonzero(~unknown.all(axis=1))
    if len(kept) < 2:
        raise NotEstimableError("A network needs at least two animals with a known pair.")
    if len(kept) < len(ids):
        remarks += (f"Left out, with no known pair: {counted(len(ids) - len(kept), 'animal')}.",)
    inside = np.ix_(kept, kept)
    attributes = getattr(given, "_attributes", None) if isinstance(given, Results) else None
    return Network(
        ids[kept],
        sparse.csr_array(np.triu(np.nan_to_num(values[inside]), 1)),
        pd.DataFrame(attributes).reindex(ids[kept]),
        unknown_block(unknown)[kept],
        missing=sparse.csr_array(np.triu(unknown[inside], 1), dtype=float),
        remarks=remarks,
    )


def _from_sightings(study: xr.Dataset, counter: PairCounter) -> Network:
    sightings = counter.sightings
    if not (sightings.is_row & sightings.is_column).all():
        raise NotEstimableError(
            "A network needs the same animals as individuals and as associates. Restrict both "
            "with subset_study, or analyse the whole study and compare classes with `by`."
        )
    source = Source(study, counter, np.flatnonzero(sightings.periods_seen))
    if len(source.animals) < 2:
        raise NotEstimableError("A network needs at least two animals.")
    attributes = attributes_of(study, sightings).iloc[source.animals]
    hidden = never_key(counter)[source.animals]
    return Network(attributes.index, source.ties(), attributes, hidden, source)
