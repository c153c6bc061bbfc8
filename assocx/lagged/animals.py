"""What the fits need to know of the animals behind a rate."""

from dataclasses import dataclass

import numpy as np

from ..study import Sightings
from ..study.sightings import run_starts
from .keys import Keys

# A lagged rate weighs animals and times unequally, so it learns less from each event than a plain
# count of the events would. Set on simulated societies with deaths.
_INEFFICIENCY = 2.0


@dataclass(frozen=True, eq=False)
class Animals:
    """The defaults are those of an identification rate, which has no associates."""

    mean_associates: float = np.nan
    mean_associates_without: np.ndarray | None = None  # by block left out
    weight: float = 1.0  # of a typical comparison: 1 unless the keys are capped
    exposure: float = 0.0  # periods between first and last sighting, summed over the animals
    hidden: float = 0.0  # the share of that time in which blocks cannot reveal an event's noise

    @classmethod
    def of(cls, sightings: Sightings, blocks: np.ndarray | None, keys: Keys) -> "Animals":
        presence = sightings.presence
        block = np.zeros(len(presence.period), int) if blocks is None else blocks[presence.period]
        seen = np.flatnonzero(sightings.is_column & (sightings.periods_seen > 0))
        first, last = (presence.period[presence.start[seen + end] - end] for end in (0, 1))
        spans = sightings.step[last] - sightings.step[first]
        new_block = run_starts(presence.individual) | run_starts(block)
        # The jackknife does see what befalls an animal that is known from just two blocks.
        hidden = (1 - 2 / np.bincount(presence.individual, new_block)[seen]).clip(0)
        links = keys.weight * keys.associates
        sums, sizes = np.bincount(block, links), np.bincount(block, keys.weight)
        with np.errstate(invalid="ignore", divide="ignore"):
            without = (sums.sum() - sums) / (sizes.sum() - sizes)
        weight = float(links @ keys.weight / links.sum()) ** 2
        exposure = float(spans.sum())
        return cls(
            keys.mean_associates, without, weight, exposure, spans @ hidden / max(exposure, 1)
        )

    def event_noise(self, rate: float) -> float:
        """The relative error of a rate that comes of there being only so many deaths or partings.

        Each shows in every block after it, so leaving out blocks of periods does not reveal it.
        """
        return float(np.sqrt(_INEFFICIENCY * self.hidden / max(rate * self.exposure, 1)))
