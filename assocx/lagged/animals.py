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
    block_length: float = 0.0  # the study's span over its number of blocks
    selected: bool = False  # whether some of the animals that were seen are not counted

    @classmethod
    def of(cls, sightings: Sightings, blocks: np.ndarray | None, keys: Keys) -> "Animals":
        presence = sightings.presence
        block = np.zeros(len(presence.period), int) if blocks is None else blocks[presence.period]
        seen = np.flatnonzero(sightings.is_column & (sightings.periods_seen > 0))
        first, last = first_and_last(sightings, seen)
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
        share = spans @ hidden / max(exposure, 1)
        block_length = float(sightings.step[-1] - sightings.step[0]) / len(sizes)
        selected = not sightings.is_column[presence.individual].all()
        return cls(keys.mean_associates, without, weight, exposure, share, block_length, selected)

    def event_noise(self, rate: float) -> float:
        """The relative error of a rate that comes of there being only so many deaths or partings.

        Each shows in every block after it, so leaving out blocks of periods does not reveal it.
        That holds only for bonds that outlast a block.
        """
        blocks = rate * self.block_length
        outlasting = (1 + blocks) * np.exp(-blocks)  # their share of all the time spent in bonds
        variance = _INEFFICIENCY * self.hidden * outlasting / max(rate * self.exposure, 1)
        return float(np.sqrt(variance))


def first_and_last(sightings: Sightings, animals: np.ndarray) -> list[np.ndarray]:
    """The periods of the first and of the last sighting, for animals that were seen."""
    presence = sightings.presence
    return [presence.period[presence.start[animals + end] - end] for end in (0, 1)]
