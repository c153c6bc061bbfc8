"""The counts behind the intermediate association rate."""

import numpy as np

from ..inference.tasks import iter_tasks
from ..kernels.intermediate import count_intermediate
from ..study import Sightings
from .counts import LagCounts, accumulators
from .keys import Keys

_CELLS_A_TASK = 60_000_000


def intermediate_counts(
    sightings: Sightings,
    blocks: np.ndarray | None,
    max_lag: int | None,
    standardized: bool,
    keys: Keys,
) -> LagCounts:
    """How often pairs were together between their first and last association."""
    presence, n_animals = sightings.presence, sightings.n_individuals
    half = max(1, int(sightings.step[-1] - sightings.step[0]) // 2)
    block, totals, touching = accumulators(sightings, blocks, min(half, max_lag or half), 2)
    step, block = sightings.step[presence.period], block[presence.period]
    amounts = np.column_stack([keys.weight, keys.weight * (keys.associates if standardized else 1)])
    most_partners = np.bincount(presence.individual, keys.associates, n_animals).clip(max=n_animals)
    history_size = most_partners.astype(np.int64) * sightings.periods_seen
    ever_key = np.bincount(presence.individual, keys.weight, n_animals) > 0
    animals = np.flatnonzero(ever_key & (sightings.periods_seen > 2))
    task = np.cumsum(history_size[animals]) // max(_CELLS_A_TASK, 20 * touching.size)

    def count(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sums = np.zeros(totals.shape), np.zeros(touching.shape)
        count_intermediate(
            part,
            presence.start,
            presence.groups_start,
            presence.groups,
            sightings.group_start,
            sightings.individual,
            sightings.is_column,
            step,
            block,
            amounts,
            np.full(n_animals, -1),
            np.zeros((n_animals, 3), np.int64),
            np.zeros(history_size[part].max(initial=0), bool),
            *sums,
        )
        return sums

    parts = np.split(animals, np.flatnonzero(np.diff(task)) + 1)
    for part_totals, part_touching in iter_tasks(count, parts, label="Intermediate rate"):
        totals += part_totals
        touching += part_touching
    return LagCounts.from_dense(totals, touching)
