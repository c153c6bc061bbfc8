"""Other views of the same sightings: a part of them, longer periods, or pairs for groups."""

from dataclasses import replace

import numpy as np

from ..errors import NotEstimableError
from ..study import PeriodRule, Sightings
from ..study.sightings import renumber_runs, run_starts

MAX_PAIR_RECORDS = 30_000_000


def kept_sightings(sightings: Sightings, kept: np.ndarray) -> Sightings:
    """Only the sightings marked in `kept`, without the groups and periods that become empty."""
    if kept.all():
        return sightings
    groups, group = renumber_runs(sightings.group[kept])
    periods, group_period = renumber_runs(sightings.group_period[groups])
    return replace(
        sightings,
        individual=sightings.individual[kept],
        group=group,
        key=sightings.key[kept],
        group_period=group_period,
        group_row=sightings.group_row[groups],
        period_row=sightings.period_row[periods],
        period_labels=sightings.period_labels[periods],
        step=sightings.step[periods],
    )


def with_periods(sightings: Sightings, rule: PeriodRule, group_step: np.ndarray) -> Sightings:
    """The same groups in the periods of `rule`."""
    step, group_period = renumber_runs(group_step)
    return replace(
        sightings,
        group_period=group_period,
        period_row=sightings.period_row[sightings.group_period[run_starts(group_step)]],
        period_labels=rule.starts(step),
        step=step,
        rule=rule,
    )


def with_members(sightings: Sightings, member: np.ndarray) -> Sightings:
    """The same groups with other animals in their slots."""
    packed = sightings.group.astype(np.int64) << 32 | member.astype(np.int64) << 1 | sightings.key
    packed.sort()
    individual = ((packed & 0xFFFFFFFF) >> 1).astype(np.int32)
    return replace(sightings, individual=individual, key=(packed & 1).astype(bool))


def slot_pairs(sightings: Sightings) -> tuple[np.ndarray, np.ndarray]:
    """Every two slots of one group, the earlier first."""
    slots = np.arange(len(sightings.group))
    later = sightings.group_start[sightings.group + 1] - slots - 1
    if later.sum() > MAX_PAIR_RECORDS:
        raise NotEstimableError(
            f"These groups hold {later.sum():,} pairs, and associations can be permuted for at "
            f"most {MAX_PAIR_RECORDS:,}. Use scheme='groups_within_periods'."
        )
    first = np.repeat(slots, later)
    return first, first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)


def as_pairs(sightings: Sightings) -> Sightings:
    """Each association once a period, and the animals that had none as lone ones."""
    presence = sightings.presence
    first, second = slot_pairs(sightings)
    a, b = presence.cell[first].astype(np.int64), presence.cell[second]
    recorded = np.flatnonzero(presence.key[a] | presence.key[b])
    distinct = recorded[np.unique((a << 32 | b)[recorded], return_index=True)[1]]
    a, b = a[distinct], b[distinct]
    lone = np.flatnonzero(np.bincount(np.append(a, b), minlength=len(presence.key)) == 0)
    source = np.append(
        sightings.group[first[distinct]], presence.groups[presence.groups_start[lone]]
    )
    order = np.argsort(source, kind="stable")
    cells = np.column_stack([np.append(a, lone), np.append(b, np.full(len(lone), -1))])[order]
    group, _ = np.nonzero(cells >= 0)
    cells = cells[cells >= 0]
    return replace(
        sightings,
        individual=presence.individual[cells],
        group=group.astype(np.int32),
        key=presence.key[cells],
        group_period=sightings.group_period[source[order]],
        group_row=sightings.group_row[source[order]],
        has_groups=False,
    )
