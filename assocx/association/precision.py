"""Standard errors and limits of single pairs' indices."""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np

from ..inference.jackknife import critical_value
from .formulas import ratio, wilson_limits
from .intervals import score_limits
from .pairs import Pairs
from .resampling import Resampler
from .variance import degrees_of_freedom, effort_shares

# A pair's own design effect counts as much as the study's once it has this many associations.
_OWN_EVIDENCE = 20


@dataclass(frozen=True, eq=False)
class PairErrors:
    """The errors of the pairs ever together.

    Resampled errors are 0 at an index of 0 or 1, and poor near them. So they enter the limits as
    a design effect, the ratio of the resampled to the binomial variance, which divides the counts.
    HWIG, which is the half-weight times a `scale` for each animal, is taken as a Poisson count.
    """

    pairs: Pairs
    values: np.ndarray
    se: np.ndarray
    effect: np.ndarray | float = 1.0
    pooled_effect: float = 1.0
    df: float | None = None
    scale: np.ndarray | None = None

    @classmethod
    def resampled(cls, resampler: Resampler, executor: Executor | None = None) -> "PairErrors":
        counter, pairs, values = resampler.counter, resampler.pairs, resampler.values
        se, correction = resampler.spread(executor)
        scale = counter.gregariousness_scale() if counter.index == "hwig" else None
        count = pairs.x if scale is not None else pairs.x * (1 - values)
        variance = correction * (se * pairs.x / values) ** 2
        known = ~np.isnan(variance) & (count > 0)
        pooled = float(variance[known].sum() / count[known].sum()) if variance[known].any() else 1.0
        if np.isnan(correction):  # too few blocks
            pooled = np.nan
        own = np.where(known, variance, count * pooled)
        effect = (own + _OWN_EVIDENCE * pooled) / (count + _OWN_EVIDENCE)
        df = degrees_of_freedom(effort_shares(counter, resampler.block))
        return cls(pairs, values, se, effect, pooled, df, scale)

    @property
    def binomial(self) -> bool:
        return self.df is None

    def wilson(self, alpha: float) -> np.ndarray:
        x, d, t = self.pairs.x, self.pairs.d, critical_value(alpha, self.df)
        if self.scale is None:
            return wilson_limits(x / self.effect, d / self.effect, t)
        return score_limits(x, x * self.effect, self.effect, t) * (self.values / x)[:, None]

    def normal(self, alpha: float) -> np.ndarray:
        limits = self.values[:, None] + np.outer(self.se, [-1, 1]) * critical_value(alpha, self.df)
        return limits.clip(0, 1 if self.scale is None else None)

    def upper_for_zero(
        self, a: np.ndarray, b: np.ndarray, d: np.ndarray, alpha: float
    ) -> np.ndarray:
        """The upper limit of `wilson` for pairs that were never together."""
        unseen = critical_value(alpha, self.df) ** 2 * self.pooled_effect
        if self.scale is None:
            return unseen / (d + unseen)
        return ratio(unseen * self.scale[a] * self.scale[b], d)
