"""Parts of a study, for errors and for checks of one part by another."""

import numpy as np

from ..study import Sightings
from ..study.sightings import renumber_runs

BLOCKS = 10
_WELL_SEEN = 5
_LONG_STRETCH = 25


def typical_stay(sightings: Sightings, times: np.ndarray) -> int:
    """The median time from a well-seen animal's first sighting to its last, by period `times`."""
    presence, known = sightings.presence, sightings.periods_seen >= _WELL_SEEN
    if not known.any():
        return int(times[-1] - times[0]) + 1
    first, last = presence.start[:-1][known], presence.start[1:][known] - 1
    return int(np.median(times[presence.period[last]] - times[presence.period[first]])) + 1


def stretches_of(sightings: Sightings) -> np.ndarray:
    """Each period's stretch: a run of periods at most about a tenth as long as an animal's stay.

    Dealt in turn to the blocks, stretches spread each block over the whole study, so that leaving
    one out takes a share of every animal's life and not the whole of a few.
    """
    n = sightings.n_periods
    stay = typical_stay(sightings, np.arange(n))
    # With turnover, long stretches pass off a change of contemporaries as sampling error.
    finer = np.clip(stay // (BLOCKS * _LONG_STRETCH), 1, 4) if 2 * stay <= n else 1
    rounds = round(n / stay * finer)
    return renumber_runs(np.arange(n) * (BLOCKS * rounds) // n)[1]


def serial_inflation(replicates: np.ndarray) -> float:
    """The factor by which likeness of neighbouring blocks makes a jackknife variance too small.

    It is exact in expectation if only neighbours are correlated, and is pooled over the animals,
    which are in the columns.
    """
    k = len(replicates)
    deviations = np.nan_to_num(replicates - replicates.mean(axis=0))
    total = np.square(deviations).sum()
    if k <= 3 or total == 0:
        return 1.0
    correlation = (deviations * np.roll(deviations, 1, axis=0)).sum() / total
    return float(max(1, 1 + 2 * (1 + (k - 1) * correlation) / (k - 3)))
