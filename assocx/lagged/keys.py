"""Key individuals: how much each counts in each period, and how many associates it had."""

from typing import NamedTuple

import numpy as np

from ..kernels.lags import count_associates
from ..study import Sightings


class Keys(NamedTuple):
    """By cell of `Presence`."""

    weight: np.ndarray  # the chance of being a key individual in that period
    associates: np.ndarray

    @property
    def mean_associates(self) -> float:
        """The paper's M; a lone animal counts 0."""
        total = self.weight.sum()
        return float(self.weight @ self.associates / total) if total else np.nan


def keys_of(sightings: Sightings, max_keys_per_group: int | None = None) -> Keys:
    """A cap gives each animal its exact chance of being drawn, so nothing hangs on a seed."""
    presence = sightings.presence
    weight = (presence.key & sightings.is_row[presence.individual]).astype(float)
    if max_keys_per_group is not None:
        sightings.require_groups("max_keys_per_group")
        eligible = sightings.key & sightings.is_row[sightings.individual]
        rivals = np.bincount(sightings.group, eligible)[sightings.group]
        drawn = eligible * max_keys_per_group / np.maximum(rivals, max_keys_per_group)
        never = np.ones(len(weight))
        np.multiply.at(never, presence.cell, 1 - drawn)
        weight = 1 - never
    associates = np.zeros(len(weight))
    count_associates(
        presence.individual,
        presence.groups_start,
        presence.groups,
        sightings.group_start,
        sightings.individual,
        sightings.is_column,
        np.bincount(sightings.group, sightings.is_column[sightings.individual]),
        np.full(sightings.n_individuals, -1),
        associates,
    )
    return Keys(weight, associates)
