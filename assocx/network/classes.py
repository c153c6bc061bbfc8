"""Association within classes of animal against that between them."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..association.formulas import ratio
from ..errors import NotEstimableError, counted
from ..inference.results import Facts, Results
from ..inference.seeds import Rng
from .attributes import attribute_of, classes_of
from .graph import network_of, strength_of
from .relabelling import as_alternative, plot_null, pvalue_of, relabelling_test

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CLASSES_SHOWN = 8
_LANES = 64  # relabellings that one pass over the ties serves


@dataclass(frozen=True, eq=False)
class _Classes:
    """The ties and the unknown pairs of the animals whose class is known."""

    codes: np.ndarray
    ties: sparse.csr_array
    missing: sparse.csr_array
    never_key: np.ndarray

    @cached_property
    def strength(self) -> np.ndarray:
        return strength_of(self.ties)

    @cached_property
    def n_pairs(self) -> int:
        hidden = int(self.never_key.sum())
        return _pairs(len(self.codes)) - _pairs(hidden) - self.missing.nnz

    def means(self, orders: np.ndarray) -> np.ndarray:
        """For each relabelling: the mean within classes, that between, and the assortativity."""
        labels = self.codes[orders]
        hidden = [_pairs(np.bincount(row[self.never_key])).sum() for row in labels]
        n_within = _pairs(np.bincount(self.codes)).sum() - _within(self.missing, labels) - hidden
        within, total = _within(self.ties, labels), self.ties.sum()
        ends = np.array([(np.bincount(row, self.strength) ** 2).sum() for row in labels])
        by_chance = ratio(ends, 4 * total**2) if self.ties.data.min() >= 0 else np.nan
        possible = np.where(by_chance < 1 - 1e-12, 1 - by_chance, np.nan)
        n_between = self.n_pairs - n_within
        return np.column_stack(
            [
                within / np.where(n_within, n_within, np.nan),
                (total - within) / np.where(n_between, n_between, np.nan),
                (ratio(within, total) - by_chance) / possible,
            ]
        )

    def table(self) -> np.ndarray:
        """The mean index between each two classes."""
        n = len(self.codes)
        member = sparse.csr_array((np.ones(n), (np.arange(n), self.codes)))
        sums, unknown = ((member.T @ m @ member).toarray() for m in (self.ties, self.missing))
        sizes, hidden = np.bincount(self.codes), np.bincount(self.codes, self.never_key)
        pairs = np.outer(sizes, sizes) - np.outer(hidden, hidden) - np.diag(sizes - hidden)
        return ratio(sums + sums.T, pairs - unknown - unknown.T)


@dataclass(frozen=True, eq=False, repr=False)
class ClassTestResults(Results):
    """Whether animals associate more with their own class.

    Attributes:
        within: the mean index of pairs of the same class.
        between: that of other pairs.
        statistic: `within` less `between`.
        pvalue: its p-value, from shuffling the classes among the animals.
        assortativity: from 0, if ties fall within classes as often as each class's gregariousness
            implies, to 1 if all do. It is negative if fewer do.
        assortativity_pvalue: its p-value. Unlike `pvalue`, it is little moved by one class
            being more gregarious, or more often identified, than another.
        null: both statistics in each permutation.
        sizes: the number of animals in each class.
    """

    attribute: str
    within: float
    between: float
    statistic: float
    pvalue: float
    assortativity: float
    assortativity_pvalue: float
    null: pd.DataFrame
    sizes: pd.Series
    alternative: str
    n_unknown: int
    _classes: _Classes

    @cached_property
    def means(self) -> pd.DataFrame:
        """The mean index between each two classes."""
        return pd.DataFrame(self._classes.table(), self.sizes.index, self.sizes.index)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "statistic": [self.statistic, self.assortativity],
                "pvalue": [self.pvalue, self.assortativity_pvalue],
            },
            index=self.null.columns,
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        label = "Mean index within classes less that between"
        return plot_null(ax, self.statistic, self.null["difference"].to_numpy(), label)

    def _title(self) -> str:
        return "Association within and between classes"

    def _facts(self) -> Facts:
        return {
            "Attribute": self.attribute,
            "Animals": int(self.sizes.sum()),
            "Classes": len(self.sizes),
            "Mean within": self.within,
            "Mean between": self.between,
            "Permutations": len(self.null),
            "Alternative": self.alternative,
        }

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        return [self.to_frame()] + ([self.means] if len(self.sizes) <= _MOST_CLASSES_SHOWN else [])

    def _notes(self) -> list[str]:
        notes = [
            "The difference also arises if a large class is the more gregarious; assortativity "
            "allows for that. Classes that share a place or a time associate more without any "
            "preference."
        ]
        if self.n_unknown:
            notes.append(f"Left out, of unknown class: {counted(self.n_unknown, 'animal')}.")
        return notes


def class_test(
    index: Any,
    attribute: Any,
    *,
    n_permutations: int = 999,
    alternative: str = "two-sided",
    rng: Rng = None,
    executor: Executor | None = None,
) -> ClassTestResults:
    """Test association within classes against that between them.

    Args:
        index: a result of `association_index`, a study, or a matrix labelled with ids.
        attribute: the name of an attribute, such as "sex", or classes labelled with ids.
        n_permutations: how many times to shuffle the classes among the animals.
        alternative: "two-sided", "greater" (more within classes) or "less".
        rng: a seed or generator.
        executor: where to run the permutations; by default on threads.
    """
    alternative = as_alternative(alternative)
    network = network_of(index, signed=True)
    values = attribute_of(network.attributes, attribute)
    known = values.notna().to_numpy()
    n_unknown = int((~known).sum())
    if network.source is not None and network.source.counter.index == "hwig":
        known = known & (network.strength > 0)  # a solitary animal has no such index
    codes, names = classes_of(values[known])
    if not 1 < len(names) < len(codes):
        raise NotEstimableError(
            f"{values.name} puts {counted(len(codes), 'animal')} in {len(names)} "
            f"{'class' if len(names) == 1 else 'classes'}, so there are not pairs both within and "
            "between classes."
        )
    missing = sparse.csr_array(network.ties.shape) if network.missing is None else network.missing
    ties, missing = (matrix[known][:, known] for matrix in (network.ties, missing))
    if ties.nnz == 0:
        raise NotEstimableError(f"No two animals of known {values.name} were seen together.")
    classes = _Classes(codes.astype(np.int32), ties, missing, network.never_key[known])
    work = (ties.nnz + missing.nnz) / 16 + 10 * len(codes)
    observed, null = relabelling_test(
        classes.means, len(codes), n_permutations, work, rng, executor
    )
    within, between, assortativity = observed.tolist()
    if np.isnan(within - between):
        raise NotEstimableError(
            f"No pair {'within a class' if np.isnan(within) else 'between classes'} has an index."
        )
    null = np.column_stack([null[:, 0] - null[:, 1], null[:, 2]])
    pvalues = pvalue_of([within - between, assortativity], null, alternative)
    return ClassTestResults(
        attribute=str(values.name),
        within=within,
        between=between,
        statistic=within - between,
        pvalue=float(pvalues[0]),
        assortativity=assortativity,
        assortativity_pvalue=float(pvalues[1]),
        null=pd.DataFrame(null, columns=["difference", "assortativity"]),
        sizes=pd.Series(np.bincount(codes), names, name="animals"),
        alternative=alternative,
        n_unknown=n_unknown,
        _classes=classes,
    )


def _pairs(n: Any) -> Any:
    return n * (n - 1) // 2


def _within(ties: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    from ..kernels.matrices import sums_within_classes

    out = np.zeros(len(labels))
    start, second = ties.indptr.astype(np.int64), ties.indices.astype(np.uint32)
    for first in range(0, len(labels) if ties.nnz else 0, _LANES):
        part = slice(first, first + _LANES)
        sums_within_classes(start, second, ties.data, labels[part].T.copy(), out[part])
    return out
