"""How far apart two periods must be before a lasting group no longer links them.

The thresholds were set by simulation: rerun validation.calibration.permutation after any change.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..study import PeriodRule, Sightings
from .excess import LEAST_BINS, Excess, excess_of

# In standard errors: a hint of decay, a decay, a further decay, and a lasting excess.
_HINT, _DECAY, _FURTHER, _SURE, _LIKELY = 1.5, 2.5, 3.5, 3, 2
# What is left of casual bonds shifts the test statistic by about its ratio to the chance rate,
# times the number of associates, in standard deviations. This much moves a 5% level to 6%.
_TOLERATED_SHIFT = 0.1
# A lasting excess that loses less than this share over the whole study is level.
_LEVEL = 0.1
# A further decay is one that is so many times slower.
_SLOWER = 1.3
# A bond that outlasts so many changes of group is a preference, even if it fades in the end.
_REGROUPINGS = 50
# Lasting groups keep at least this share of the pairs that chance would part, for a while.
_KEPT_BY_GROUPS = 0.25
_STRETCHES = 8


class Spacing(NamedTuple):
    """`periods` is None where no spacing can tell lasting groups from preference."""

    periods: int | None
    reason: str


@dataclass(frozen=True, eq=False)
class _Decay:
    """A constant plus `height * exp(-(lag - start) / life)`, for each life that fits about best."""

    start: int
    life: np.ndarray
    height: np.ndarray
    best_life: float
    # The least constant that the data allow, by number of standard errors.
    lasting: dict[int, float]

    def lag_at(self, remainder: float) -> float:
        return self.start + float(np.max(self.life * np.log(self.height / remainder)))


def choose_spacing(sightings: Sightings, shuffled: Sightings | None, stretch: int) -> Spacing:
    """The least lag at which the fading part of the excess of repeats no longer matters.

    Args:
        sightings: the study.
        shuffled: a draw from the null, where the repeats expected by chance have no formula.
        stretch: multiplies the lag, for a statistic whose memory is longer than a pair's.
    """
    excess = excess_of(sightings, shuffled)
    if excess is None:
        return Spacing(None, "Pairs were seen again at too few lags to show how long groups last.")
    # In sparse data the jackknife takes a decay for noise, so it is used only where bonds that
    # last add noise of their own.
    robust = _has_late_excess(excess)
    decay = _decay_to_level(excess, 0, _DECAY, robust)
    if decay is None and not robust:
        decay = _decay_to_nothing(excess)
    if decay is None:
        return _without_clear_decay(excess, robust, sightings.rule)
    lag, reason = _lag_for(decay, excess, sightings)
    longest, duration = excess.lags[-1], sightings.rule.duration
    periods = max(int(np.ceil(max(lag, min(stretch * lag, longest / 2)))), 1)
    if periods > longest:
        return Spacing(
            None,
            "Bonds may still have been fading at the longest lag at which pairs were seen again, "
            f"{duration(longest)}.",
        )
    return Spacing(periods, f"{reason}, so sightings {duration(periods)} apart are compared.")


def _lag_for(decay: _Decay, excess: Excess, sightings: Sightings) -> tuple[float, str]:
    sizes, duration = np.diff(sightings.group_start), sightings.rule.duration
    associates = max(1.0, float(sizes @ (sizes - 1)) / len(sightings.group))
    negligible = _TOLERATED_SHIFT * excess.chance / associates
    changed = np.flatnonzero(excess.value < (1 - excess.chance) / 2)
    regrouping = float(excess.first_lags[changed[0]]) if len(changed) else np.inf
    life, longest = duration(float(f"{decay.best_life:.2g}")), excess.lags[-1]
    if decay.life[0] > _REGROUPINGS * regrouping:
        return regrouping * np.log(1 / negligible), (
            f"Bonds that fade over about {life} count as preferences, since they outlast many "
            f"groups. Most groups change within {duration(regrouping)}"
        )
    lag, sure, likely = decay.lag_at(negligible), decay.lasting[_SURE], decay.lasting[_LIKELY]
    if sure > 0:
        # Some bonds plainly outlast the groups, so there is less to lose by keeping more periods.
        lag = min(lag, max(decay.lag_at(sure / 4), longest / _STRETCHES))
    else:
        lag = max(lag, _slower_lag(excess, decay, negligible, _REGROUPINGS * regrouping))
        if lag > longest and likely > 0:
            lag = max(decay.lag_at(likely / 4), longest / 2)
    return lag, f"Casual bonds last about {life}"


def _slower_lag(excess: Excess, decay: _Decay, negligible: float, longest_life: float) -> float:
    """The lag that any slower kinds of casual bond call for; 0 if there are none."""
    lag = 0.0
    while True:
        first = int(np.searchsorted(excess.first_lags, decay.start + 2 * decay.life[-1]))
        tail = _decay_to_level(excess, first, _FURTHER, True)
        if tail is None or not _SLOWER * decay.life[-1] < tail.life[0] < longest_life:
            return lag
        decay, lag = tail, tail.lag_at(negligible)


def _has_late_excess(excess: Excess) -> bool:
    late = excess.first_lags >= min(excess.lags[-1] / 4, excess.first_lags[-1])
    mean = late / excess.least_variance
    return bool(mean @ excess.value > _LIKELY * excess.standard_error(mean))


def _stands_out(excess: Excess, contrast: np.ndarray, z: float, robust: bool) -> bool:
    first = len(excess.value) - len(contrast)
    random_error = np.sqrt(contrast**2 @ excess.random_variance[first:])
    error = excess.standard_error(contrast, first) if robust else random_error
    return bool(contrast @ excess.value[first:] > z * error)


def _without_clear_decay(excess: Excess, robust: bool, rule: PeriodRule) -> Spacing:
    """Every period is used only if the data show that groups do not last."""
    weight = np.append(0, 1 / excess.variance[1:])
    contrast = (weight == 0) - weight / weight.sum()
    most_fall = contrast @ excess.value + _LIKELY * np.sqrt(contrast**2 @ excess.random_variance)
    periods = int(excess.first_lags[1])
    if not robust and most_fall > _KEPT_BY_GROUPS * (1 - excess.chance):
        periods = max(periods, int(excess.lags[-1]) // 4)
        reason = "The data are too sparse to rule out groups that last"
    elif _stands_out(excess, contrast, _HINT, robust):
        reason = "There is a hint that groups last briefly"
    else:
        reason = "Pairs were no likelier to be together again soon than much later"
        return Spacing(1, f"{reason}, so every period is used.")
    return Spacing(periods, f"{reason}, so sightings {rule.duration(periods)} apart are compared.")


def _decay_to_level(excess: Excess, first: int, z: float, robust: bool) -> _Decay | None:
    """Weighted least squares on the bins from `first` on. None unless the decay stands out."""
    if len(excess.value) - first < LEAST_BINS:
        return None
    life, curves = excess.decay_curves(first)
    value, weight = excess.value[first:], 1 / excess.variance[first:]
    mean = curves @ weight / weight.sum()
    centred = curves - mean[:, None]
    spread = centred**2 @ weight
    for_height = centred * weight / spread[:, None]
    for_lasting = weight / weight.sum() - mean[:, None] * for_height
    height, lasting = for_height @ value, for_lasting @ value
    gain = np.where(height > 0, height**2 * spread, -np.inf)
    best = int(gain.argmax())
    start, end = lasting[best] + height[best] * curves[best, [0, -1]]
    level = start - end < _LEVEL * end and life[best] > excess.lags[-1] / _STRETCHES
    if level or not _stands_out(excess, for_height[best], z, robust):
        return None
    # The bins are correlated, so a difference in fit is worth less than its chi-square.
    worth = max(1.0, excess.standard_error(for_height[best], first) ** 2 * spread[best])
    loss, error = (gain[best] - gain) / worth, excess.standard_error(for_lasting, first)
    least = {k: (lasting - k * error)[loss <= k**2].min() for k in (_SURE, _LIKELY)}
    return _Decay(excess.first_lags[first], life[loss <= 1], height[loss <= 1], life[best], least)


def _decay_to_nothing(excess: Excess) -> _Decay | None:
    """In data too sparse to show a decay: lasting groups, if they fit better than a level."""
    life, curves = excess.decay_curves(0)
    weight = 1 / excess.random_variance
    spread = curves**2 @ weight
    height = curves @ (weight * excess.value) / spread
    z = height * np.sqrt(spread)
    best, level_z = int(z.argmax()), weight @ excess.value / np.sqrt(weight.sum())
    if z[best] < max(_HINT, level_z) or height[best] < _KEPT_BY_GROUPS * (1 - excess.chance):
        return None
    close = (z > 0) & (z**2 >= z[best] ** 2 - 1)
    nothing = dict.fromkeys((_SURE, _LIKELY), 0.0)
    return _Decay(excess.first_lags[0], life[close], height[close], life[best], nothing)
