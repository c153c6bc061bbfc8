"""A simulated study, with the exact values of what it estimates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..inference.arguments import as_list
from ..study import require_matrix_fits
from .society import Society


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """A simulated `study` and the truth about its society, whatever the observers missed."""

    study: xr.Dataset
    _society: Society
    _places: np.ndarray  # of the study's animals

    def __repr__(self) -> str:
        sizes = self.study.sizes
        return (
            f"Simulation: {sizes['individual']:,} animals seen in {sizes['period']:,} periods. "
            "See study, true_rate, true_index and true_S."
        )

    @cached_property
    def true_classes(self) -> pd.DataFrame:
        """The true lagged rate as a sum of `share * exp(-mu * lag)`, the fastest class first."""
        society = self._society
        chance = self._overlap
        lopsided = society.choice**2 @ society.choice.T
        pairs = self._pairs_by_kind
        # Both units stayed, one chose again, or both did: a^2, 2a(1 - a) and (1 - a)^2.
        both, one, neither = ((pairs * m).sum() for m in (chance, lopsided, chance**2))
        stay = 1 - society.switch
        together = [
            (both - 2 * one + neither, stay**2),
            (2 * (one - neither), stay),
            (neither + self._unit_pairs, 1.0),
        ]
        settled = society.settled_presence
        present = [(1 - settled, society.presence_memory), (settled, 1.0)]
        total = both + self._unit_pairs
        terms = pd.DataFrame(
            [
                (share * share_here / total, factor * factor_here * (1 - society.death))
                for share, factor in together
                for share_here, factor_here in present
            ],
            columns=["share", "factor"],
        )
        shares = terms.groupby("factor")["share"].sum().loc[lambda share: share.abs() > 1e-12]
        with np.errstate(divide="ignore"):
            return pd.DataFrame({"share": shares.to_numpy(), "mu": np.log(1 / shares.index)})

    @cached_property
    def true_M(self) -> float:
        """The mean number of associates."""
        pairs = (self._pairs_by_kind * self._overlap).sum() + self._unit_pairs
        return float(self._society.share_present * pairs / len(self._society.unit))

    def true_rate(self, lags: Any, standardized: bool = False) -> np.ndarray:
        """The chance that an animal's associate is one again so many periods later.

        It is that of an association drawn at random. Finding large groups more often, with all
        their members key, oversamples them; and missing members lowers the unstandardized rate.
        Standardized, it is that chance over `true_M`; the estimator weights animals by their
        number of associates, and so runs lower where groups differ in size.
        """
        classes = self.true_classes
        remaining = np.exp(-classes["mu"].to_numpy()) ** np.array(as_list(lags), float)[:, None]
        return remaining @ classes["share"].to_numpy() / (self.true_M if standardized else 1)

    def true_identification_rate(self, lags: Any) -> np.ndarray:
        """The chance that an animal drawn from the area so many periods later is the same one."""
        society, lag = self._society, np.array(as_list(lags), float)
        if society.leave and not society.come_back:
            return np.full(len(lag), np.nan)  # the area empties, so the rate has no fixed value
        share = society.share_present
        present = share + (1 - share) * society.presence_memory**lag
        return present * (1 - society.death) ** lag / (share * len(society.unit))

    @cached_property
    def true_index(self) -> xr.DataArray:
        """The long-run share of time that each pair is together, while both live in the area."""
        places, units = self._places, self._society.unit[self._places]
        require_matrix_fits(len(places), len(places), "The true index")
        kinds = self._society.kind[units]
        index = np.where(units[:, None] == units, 1, self._overlap[np.ix_(kinds, kinds)])
        index[places[:, None] == places] = np.nan  # an animal with itself, or with its successor
        axes = ("individual", "associate")
        return xr.DataArray(index, {axis: self.study[axis].values for axis in axes}, axes)

    @cached_property
    def true_S(self) -> float:
        """Social differentiation: the CV of `true_index`."""
        index = self.true_index.values
        return float(np.nanstd(index) / np.nanmean(index))

    @cached_property
    def _overlap(self) -> np.ndarray:
        return self._society.choice @ self._society.choice.T

    @cached_property
    def _unit_sizes(self) -> np.ndarray:
        return np.bincount(self._society.unit, minlength=len(self._society.kind)).astype(float)

    @property
    def _unit_pairs(self) -> float:
        return float((self._unit_sizes * (self._unit_sizes - 1)).sum())

    @cached_property
    def _pairs_by_kind(self) -> np.ndarray:
        """Ordered pairs of animals of different units."""
        kind, n = self._society.kind, len(self._society.choice)
        animals = np.bincount(kind, self._unit_sizes, n)
        return np.outer(animals, animals) - np.diag(np.bincount(kind, self._unit_sizes**2, n))
