"""A rate against lag, with its jackknife errors."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import counted
from ..inference.jackknife import MIN_BLOCKS, critical_value, jackknife_se
from ..inference.results import Estimates, Facts, label_limits
from ..kernels.lags import POTENTIAL, REPEATS
from ..study import PeriodRule
from .bins import Bins, summing_matrix
from .counts import LagCounts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Kind = Literal["association", "intermediate", "identification"]

NO_REPEATS = (
    "There are no repeats at any lag, so the rate is 0 throughout and no model can be fitted."
)
_NAMES = {
    "association": "lagged association rate",
    "intermediate": "intermediate association rate",
    "identification": "lagged identification rate",
}


@dataclass(frozen=True, eq=False, repr=False)
class LaggedRate(Estimates):
    """A lagged association, intermediate association or lagged identification rate.

    Attributes:
        kind: "association", "intermediate" or "identification".
        standardized: whether the rate is divided by the number of associates.
        mean_associates: the mean number of recorded associates of a key individual.
    """

    kind: Kind
    standardized: bool
    mean_associates: float
    _rule: PeriodRule
    _counts: LagCounts
    _bins: Bins
    _given_null: float | None = None

    @property
    def name(self) -> str:
        """What the rate is called, such as "standardized lagged association rate"."""
        return "standardized " * self.standardized + _NAMES[self.kind]

    @property
    def n_blocks(self) -> int:
        """The number of jackknife blocks that hold data."""
        return self._counts.n_blocks

    @property
    def counts(self) -> pd.DataFrame:
        """`repeats` and `potential` at each lag, in periods, that has data."""
        lags = pd.Index(self._counts.lags, name="lag")
        return _count_columns(self._counts.repeats, self._counts.potential).set_axis(lags)

    @property
    def params(self) -> pd.Series:
        """The rate in each bin, by its mean lag."""
        repeats, potential = self._binned(self._counts.totals)
        return self._by_lag(repeats / potential, "rate")

    @property
    def bse(self) -> pd.Series:
        """Jackknife standard errors; NaN where the rate rests on too few blocks."""
        return self._by_lag(jackknife_se(self._replicate_rates), "se")

    @property
    def null(self) -> pd.Series:
        """The rate expected of random association; NaN except for the lagged association rate."""
        return self._by_lag(self._summing @ self._null_repeats / self._potential, "null")

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Wilson limits, at the sample size that gives the jackknife's error, with Student's t."""
        rate, variance = self.params.to_numpy(), self.bse.to_numpy() ** 2
        with np.errstate(invalid="ignore", divide="ignore"):
            inverse_size = variance / (rate * (1 - rate))
        # At 0 or 1 the jackknife sees no variation, so the other bins lend their overdispersion.
        inflation = (inverse_size * self._potential)[np.isfinite(inverse_size)]
        lent = np.median(inflation) if len(inflation) else np.fmax(self.mean_associates + 1, 1) ** 2
        at_end = np.isfinite(variance) & (rate * (1 - rate) == 0)
        inverse_size[at_end] = max(lent, 1) / self._potential[at_end]
        spread = critical_value(alpha, max(self.n_blocks - 1, 1)) ** 2 * inverse_size
        half = np.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
        limits = (rate + spread / 2 + np.outer([-1, 1], half)) / (1 + spread)
        limits = np.array([np.minimum(limits[0], rate), np.maximum(limits[1], rate)]).clip(0, 1)
        return pd.DataFrame(limits.T, self.params.index, ["lower", "upper"])

    def to_frame(self) -> pd.DataFrame:
        """The binned curve, with 95% limits and the first and last lag of each bin."""
        return self._estimate_table(0.05)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        raise NotImplementedError

    def _estimate_table(self, alpha: float) -> pd.DataFrame:
        estimates = pd.concat([self.params, self.bse, self.null, self.conf_int(alpha)], axis=1)
        table = estimates.reset_index()
        for position, column in enumerate(
            _count_columns(*self._binned(self._counts.totals)).items()
        ):
            table.insert(position + 1, *column)
        ends = self._counts.lags[[[members[0], members[-1]] for members in self._bins]]
        return table.assign(first_lag=ends[:, 0], last_lag=ends[:, 1])

    @cached_property
    def _summing(self) -> sparse.csr_array:
        return summing_matrix(self._bins, len(self._counts.lags))

    @cached_property
    def _bin_lags(self) -> np.ndarray:
        """The plain mean of each bin's lags, as in the paper."""
        return self._summing @ self._counts.lags / np.diff(self._summing.indptr)

    @cached_property
    def _potential(self) -> np.ndarray:
        return self._summing @ self._counts.potential

    @cached_property
    def _replicate_rates(self) -> np.ndarray:
        """(block, bin)."""
        repeats, potential = self._binned(self._counts.replicates)
        with np.errstate(invalid="ignore"):
            return repeats / potential

    @property
    def _null_repeats(self) -> np.ndarray:
        """By lag."""
        if self._given_null is not None:
            return self._given_null * self._counts.potential
        if self.kind == "association":
            return self._counts.expected
        return np.full(len(self._counts.lags), np.nan)

    def _binned(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (self._summing @ counts[REPEATS].T).T, (self._summing @ counts[POTENTIAL].T).T

    def _by_lag(self, values: Any, name: str) -> pd.Series:
        return pd.Series(values, pd.Index(self._bin_lags, name="lag"), name=name)

    def _title(self) -> str:
        return self.name.capitalize()

    def _facts(self) -> Facts:
        lags = self._counts.lags
        facts: Facts = {
            "Period": self._rule.describe(),
            "Lags with data": f"{len(lags):,}, up to {self._rule.duration(lags[-1])}",
            "Jackknife blocks": self.n_blocks,
        }
        if self.kind != "identification":
            facts["Mean associates"] = self.mean_associates
        return facts

    def _tables(self, alpha: float) -> list[pd.DataFrame]:
        unused = ["first_lag", "last_lag"] + ["null"] * (self.kind != "association")
        return [label_limits(self._estimate_table(alpha).drop(columns=unused), alpha)]

    def _notes(self) -> list[str]:
        notes = [] if self._counts.repeats.any() else [NO_REPEATS]
        if self.n_blocks < MIN_BLOCKS:
            return [*notes, self._too_few_blocks()]
        if missing := int(self.bse.isna().sum()):
            notes.append(
                f"No error is given for {counted(missing, 'bin')} in which every comparison "
                "involves the same block of periods."
            )
        return notes

    def _too_few_blocks(self) -> str:
        return (
            f"There are no standard errors or intervals: the jackknife needs {MIN_BLOCKS} blocks "
            f"of periods with data, and has {self.n_blocks}. Choose blocks with jackknife=."
        )


def _count_columns(repeats: np.ndarray, potential: np.ndarray) -> pd.DataFrame:
    """Whole numbers, unless a cap on the keys made them expectations."""
    values = np.column_stack([repeats, potential])
    whole = (values == np.rint(values)).all()
    return pd.DataFrame(
        values.astype(np.int64) if whole else values, None, ["repeats", "potential"]
    )
