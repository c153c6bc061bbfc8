"""Keep as many sightings as possible, while no animal has two within the spacing."""

import numpy as np

from ..study import Sightings
from ..study.sightings import run_starts
from .reshape import kept_sightings

# Lengths of a stretch to try, as multiples of the spacing.
_WIDTHS = (0.0, 0.25, 0.5, 1.0, 2.0)


def spaced_sightings(sightings: Sightings, spacing: int, stretches: bool = True) -> Sightings:
    """Stretches of periods `spacing` apart, with each animal's first period in each stretch.

    Where most animals are seen in every period a stretch is one period. In sparse data longer
    stretches keep far more. The choice does not depend on who was with whom from one stretch to
    the next, which is what the test is about.
    """
    if spacing == 1:
        return sightings
    presence = sightings.presence
    effort = np.bincount(presence.period).astype(float)
    best, best_score = np.ones(0, bool), -1.0
    for width in sorted({int(share * spacing) + 1 for share in _WIDTHS} if stretches else {1}):
        period_stretch = _stretches(sightings.step, effort, width, spacing)
        stretch = period_stretch[presence.period]
        first = (stretch >= 0) & (run_starts(stretch) | run_starts(presence.individual))
        kept = first[presence.cell]
        sizes = np.bincount(sightings.group, kept, sightings.n_groups)
        pairs = np.bincount(period_stretch[sightings.group_period] + 1, sizes * (sizes - 1))
        # The evidence is in the comparisons of a pair of one stretch with a pair of another.
        score = pairs.sum() ** 2 - pairs @ pairs
        if score > 1.05 * best_score:
            best, best_score = kept, score
    return kept_sightings(sightings, best)


def _stretches(step: np.ndarray, effort: np.ndarray, width: int, spacing: int) -> np.ndarray:
    """Each period's stretch, or -1, chosen by dynamic programming to hold the most effort."""
    n = len(step)
    end = np.searchsorted(step, step + width)
    following = np.searchsorted(step, step[end - 1] + spacing).tolist()
    before = np.concatenate(([0], np.cumsum(effort)))
    # The root favours two stretches to one, however rich.
    worth = np.sqrt(before[end] - before[:-1]).tolist()
    most = [0.0] * (n + 1)
    for period in reversed(range(n)):
        most[period] = max(most[period + 1], worth[period] + most[following[period]])
    stretch, period, count = np.full(n, -1), 0, 0
    while period < n:
        if worth[period] + most[following[period]] >= most[period + 1]:
            stretch[period : end[period]] = count
            period, count = following[period], count + 1
        else:
            period += 1
    return stretch
