"""What the fits need to know of the animals behind a rate."""

from dataclasses import dataclass

import numpy as np

from ..study import Sightings
from .keys import Keys

# A lagged rate weighs animals and times unequally, so it learns less from each event than a plain
# count of the events would. Set on simulated societies with deaths.
_INEFFICIENCY = 1.5


@dataclass(frozen=True, eq=False)
class Animals:
    mean_associates: float
    mean_associates_without: np.ndarray  # by block left out
    weight: float  # of a typical comparison: 1 unless the keys are capped
    exposure: float  # periods between first and last sighting, summed over the animals

    @classmethod
    def of(cls, sightings: Sightings, blocks: np.ndarray | None, keys: Keys | None) -> "Animals":
        """Without keys, these are the animals of an identification rate."""
        presence = sightings.presence
        block = np.zeros(len(presence.period), int) if blocks is None else blocks[presence.period]
        counted = sightings.is_row if keys is None else sightings.is_column
        seen = np.flatnonzero(counted & (sightings.periods_seen > 0))
        first, last = (presence.period[presence.start[seen + end] - end] for end in (0, 1))
        exposure = float((sightings.step[last] - sightings.step[first]).sum())
        if keys is None:
            return cls(np.nan, np.full(block.max() + 1, np.nan), 1.0, exposure)
        links = keys.weight * keys.associates
        sums, sizes = np.bincount(block, links), np.bincount(block, keys.weight)
        with np.errstate(invalid="ignore", divide="ignore"):
            without = (sums.sum() - sums) / (sizes.sum() - sizes)
        weight = float(links @ keys.weight / links.sum()) ** 2
        return cls(keys.mean_associates, without, weight, exposure)

    def event_noise(self, rate: float) -> float:
        """The relative error that comes of there being only so many deaths or partings.

        Each shows in every block after it, so leaving out blocks of periods cannot reveal it.
        """
        return float(np.sqrt(_INEFFICIENCY / max(rate * self.exposure, 1)))
