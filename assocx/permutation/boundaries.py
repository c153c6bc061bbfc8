"""Groups that last across the boundary of two periods, which only the groups' own times show."""

from dataclasses import dataclass, replace

import numpy as np

from ..study import PeriodRule, Sightings
from .reshape import with_periods
from .spacing import Spacing

# A period of a day or less, or of plain numbers, is cut into at most so many parts.
_PARTS = 24
# Periods of a day or less are parted by a pause of this share of one, such as a night.
_PAUSE = 0.25


@dataclass(frozen=True, eq=False)
class FinerPeriods:
    """A study in shorter periods, with the `first` and `last` of them in each of its own."""

    sightings: Sightings
    first: np.ndarray
    last: np.ndarray
    parts: float  # to one of the study's periods

    def widen(self, coarse: Spacing, fine: Spacing, study: Sightings) -> Spacing:
        """`coarse`, or more of the study's periods if the spacing of the shorter ones needs it."""
        if fine.periods is None:
            return fine
        # Few sightings of two periods are as close as their facing ends, so those may be closer.
        gap = max(fine.periods - self.parts / 2, 2 * fine.periods / 3)
        linked = np.searchsorted(self.first, self.last + gap) - 1
        periods = int((study.step[linked] - study.step).max()) + 1
        if periods <= (coarse.periods or np.inf):
            return coarse
        apart = self.sightings.rule.duration(fine.periods)
        if study.rule.days is None:
            apart = study.rule.duration(float(f"{fine.periods / self.parts:.2g}"))
        reason = f"By the groups' own times, sightings within {apart} may be of one lasting group"
        if periods > study.step[-1] - study.step[0]:
            return Spacing(None, f"{reason}. No two periods are so far apart: try shorter ones.")
        return Spacing(
            periods,
            f"{reason}, so periods that start {study.rule.duration(periods)} apart are used.",
        )


def finer_periods(study: Sightings, times: np.ndarray) -> FinerPeriods | None:
    """Days, or parts of a period. None if the groups' `times` add nothing to their periods."""
    starts, ends = study.period_start[:-1], study.period_start[1:] - 1
    if study.n_periods < 2 or (times[starts] == times[ends]).all():
        return None
    rule, days = study.rule, study.rule.days
    if days is not None and days > 1:
        finer, parts = replace(PeriodRule.parse("1D", None, times), anchor=rule.anchor), days
    else:
        gaps = np.diff(times) if days is None else np.diff(times) / np.timedelta64(1, "us")
        if days is not None and np.median(gaps[ends[:-1]]) > _PAUSE * rule.length:
            return None
        finer = replace(rule, length=max(float(gaps[gaps > 0].min()), rule.length / _PARTS))
        parts = rule.length / finer.length
    step = finer.steps(times)
    return FinerPeriods(with_periods(study, finer, step), step[starts], step[ends], parts)
