"""Parts of a study that are nearly independent, for errors and for checks of one by another."""

from typing import Any, NamedTuple

import numpy as np

from ..inference.seeds import as_generator
from ..permutation.design import Design, design_of
from ..study import period_blocks
from ..study.blocks import automatic_blocks
from ..study.sightings import renumber_runs
from .graph import Source

_MOST_STRETCHES = 200
_LEAST_STRETCHES = 5


class Blocks(NamedTuple):
    of_period: np.ndarray
    note: str | None = None

    @property
    def count(self) -> int:
        return int(self.of_period.max()) + 1


def window_steps(design: Design) -> np.ndarray:
    """For each period of the study, the time in the unit in which the spacing is counted."""
    windows = design.windows
    return windows.step[windows.group_period[design.whole.period_start[:-1]]]


def stretches_of(steps: np.ndarray, least_length: int) -> np.ndarray:
    """Consecutive stretches of time, numbered from 0."""
    elapsed = steps - steps[0]
    return renumber_runs(elapsed // max(least_length, elapsed[-1] // _MOST_STRETCHES + 1))[1]


def blocks_of(source: Source, given: Any, most: int, spacing: int | None = None) -> Blocks:
    """The user's blocks; or stretches that outlast casual bonds, dealt in turn to the blocks.

    Dealing spreads each block over the whole study, so that leaving one out takes a share of each
    animal's life and not all of it.
    """
    sightings = source.counter.sightings
    if not (given is None or (isinstance(given, str) and given == "auto")):
        return Blocks(period_blocks(source.study, sightings, given))
    design = design_of(source.study, "auto", None)
    spacing = design.spacing(spacing, as_generator(0)).periods
    if spacing is not None:
        stretch = stretches_of(window_steps(design), 2 * spacing - 1)
        if stretch[-1] + 1 >= _LEAST_STRETCHES or spacing == 1:
            return Blocks(stretch % most)
    return Blocks(
        automatic_blocks(sightings, _LEAST_STRETCHES),
        "The study is too short or too sparse to show that its blocks of periods outlast casual "
        "bonds. If they do not, the uncertainty is understated.",
    )
