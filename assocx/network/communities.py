"""Communities, and how far the data bear them out."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..errors import NotEstimableError, counted
from ..inference.arguments import as_int, as_positive
from ..inference.results import Facts, Results
from ..inference.seeds import Rng, spawn_seeds
from ..permutation.design import Design, design_of, spacing_argument
from .drawing import plot_network
from .graph import Network, network_of
from .partitions import Modularity, Splits, held_out_pvalue, split_halves
from .resampling import typical_stay

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIRM = 0.75
_LEVEL = 0.05
_LEAST_PERMUTATIONS = round(1 / _LEVEL) - 1
_TIES_IN_ALL_SPLITS = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Communities(Results):
    """A division of the animals. Every network has a best one, so check `supported`.

    Attributes:
        membership: each animal's community, numbered from 1 by size; missing if it has no tie.
        modularity: the share of all tie weight within communities, less that expected from the
            animals' strengths. Noise inflates it.
        n_communities: their number.
        n_splits: how many times the periods are split in half, for `firmness`.
    """

    membership: pd.Series
    modularity: float
    n_communities: int
    n_splits: int
    n_permutations: int
    _network: Network
    _modularity: Modularity
    _design: Design | None
    _spacing: int | None
    _seeds: list[np.random.SeedSequence]

    @cached_property
    def _test(self) -> tuple[float, str]:
        """The p-value, or the reason why there is none."""
        try:
            source = self._network.require_source("A test")
            assert self._design is not None
            settings = (self._design, self._spacing, self.n_permutations, self._seeds[0])
            return held_out_pvalue(source, self._modularity, *settings), ""
        except NotEstimableError as error:
            return np.nan, str(error)

    @cached_property
    def _splits(self) -> Splits:
        source = self._network.source
        if source is None:
            return Splits(np.full(len(self.membership), np.nan), np.nan)
        labels = self.membership.fillna(0).to_numpy(int) - 1
        seeds = spawn_seeds(self._seeds[1], self.n_splits)
        return split_halves(source, self._modularity, labels, seeds)

    @cached_property
    def pvalue(self) -> float:
        """Whether communities found in some periods predict the companions of others."""
        return self._test[0]

    @cached_property
    def supported(self) -> bool:
        """There are several communities, and `pvalue` is at most 0.05."""
        return self.n_communities > 1 and self.pvalue <= _LEVEL

    @cached_property
    def held_out_modularity(self) -> float:
        """The modularity of one half's communities in the other half: about 0 for noise."""
        return self._splits.modularity

    @cached_property
    def firmness(self) -> pd.Series:
        """The share of splits in which each half alone puts the animal in its community."""
        return pd.Series(self._splits.firmness, self.membership.index, name="firmness")

    @cached_property
    def firm(self) -> pd.Series:
        """Whether the communities are `supported` and the animal's firmness is at least 0.75."""
        return ((self.firmness >= FIRM) & self.supported).rename("firm")

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """A row a community: its `animals`, how many are `firm`, and their mean `firmness`."""
        return (
            self.to_frame()
            .groupby("community")
            .agg(animals=("firm", "size"), firm=("firm", "sum"), firmness=("firmness", "mean"))
        )

    @cached_property
    def conclusion(self) -> str:
        """What the data show, in plain words."""
        if self.n_communities < 2:
            return "No division into communities is better than none."
        if np.isnan(self.pvalue):
            return f"These communities could not be tested, and may be noise. {self._test[1]}"
        if self.n_permutations < _LEAST_PERMUTATIONS:
            return (
                f"With {counted(self.n_permutations, 'permutation')} the p-value cannot reach "
                f"{_LEVEL}, so the test says nothing for or against these communities. Use "
                f"n_permutations of at least {_LEAST_PERMUTATIONS}, and better 199 or more."
            )
        timed = self._network.timed
        if not self.supported:
            return (
                "There is no evidence of communities: those found in some periods did not predict "
                f"companions in others (p = {self.pvalue:.2g}). This division may be noise"
                + (", or reflect only who was present when." if timed else ".")
            )
        firm, n = int(self.firm.sum()), len(self.firm)
        doubt = " So there is structure, but this division of it is uncertain." * (firm < n / 2)
        sightings = self._network.require_source("A test").counter.sightings
        if timed and 2 * typical_stay(sightings, sightings.step) <= np.ptp(sightings.step):
            doubt += " Animals came and went, so some communities may be successive cohorts."
        return (
            f"Communities found in some periods predict companions in others "
            f"(p = {self.pvalue:.2g}), and {firm:,} of {n:,} animals belong firmly to one.{doubt}"
        )

    def to_frame(self) -> pd.DataFrame:
        """A row an animal: its `community`, `firmness`, and whether it is `firm`."""
        return pd.concat([self.membership, self.firmness, self.firm], axis=1)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        return plot_network(self._network, ax, communities=self)

    def _title(self) -> str:
        return "Communities" + ", controlled for gregariousness" * self._modularity.controlled

    def _facts(self) -> Facts:
        return {
            "Animals": len(self.membership),
            "Communities": self.n_communities,
            "Modularity": self.modularity,
            "Held-out modularity": self.held_out_modularity,
            "P-value": self.pvalue,
            "Splits": self.n_splits,
        }

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        return [self.sizes]

    def _notes(self) -> list[str]:
        alone = int(self.membership.isna().sum())
        notes = [self.conclusion, *self._network.notes()]
        return notes + [f"In no community, having no tie: {counted(alone, 'animal')}."] * (
            alone > 0
        )


def find_communities(
    index: Any,
    *,
    control_gregariousness: bool = False,
    resolution: float = 1.0,
    n_splits: int | None = None,
    n_permutations: int = 199,
    scheme: str = "auto",
    strata: Any = None,
    spacing: Any = "auto",
    rng: Rng = None,
) -> Communities:
    """Divide the animals into communities by weighted modularity, and check the division.

    Args:
        index: a result of `association_index`, a study, or a matrix labelled with ids.
        control_gregariousness: divide each tie by the strengths of its two animals first, so that
            sociable animals do not dominate.
        resolution: above 1 favours smaller communities, and below 1 larger ones.
        n_splits: how many times to split the periods in half, for each animal's firmness; by
            default 20, falling to 2 in the largest networks.
        n_permutations: for the test; with fewer than 19, p cannot reach 0.05.
        scheme: as in `preference_test`.
        strata: as in `preference_test`.
        spacing: as in `preference_test`.
        rng: a seed or generator.
    """
    modularity = Modularity(as_positive(resolution, "resolution"), bool(control_gregariousness))
    network = network_of(index)
    network.require_ties("are no communities")
    network.require_all_pairs("A division into communities")
    if n_splits is None:
        n_splits = int(np.clip(_TIES_IN_ALL_SPLITS // network.ties.nnz, 2, 20))
    n_splits, n_permutations = (
        as_int(n_splits, "n_splits"),
        as_int(n_permutations, "n_permutations"),
    )
    design = design_of(network.source.study, scheme, strata) if network.source else None
    spacing = spacing_argument(spacing)
    seed, *seeds = spawn_seeds(rng, 3)
    labels = modularity.best(network.ties, seed, 30)
    membership = pd.Series(labels + 1, network.ids, "Int64", "community").mask(labels < 0)
    return Communities(
        membership=membership,
        modularity=modularity.of(network.ties, labels),
        n_communities=int(labels.max()) + 1,
        n_splits=n_splits if design else 0,
        n_permutations=n_permutations,
        _network=network,
        _modularity=modularity,
        _design=design,
        _spacing=spacing,
        _seeds=seeds,
    )
