"""Data without preferences, made without the package's samplers, and ways to record them."""

from dataclasses import replace

import numpy as np
import xarray as xr
from scipy.special import expit

from assocx.permutation.reshape import slot_pairs
from assocx.study import build_study, sightings_of, tables_of


def _ids(n: int) -> list[str]:
    return [f"A{number:03}" for number in range(n)]


def free_groups(rng: np.random.Generator, periods: int | None = None) -> xr.Dataset:
    """Animals join groups with log-odds that add, so all tables with equal margins are as likely.

    With periods, an animal's own term changes from each to the next, and it may be absent.
    """
    n, n_groups = 25, 80
    period = np.arange(n_groups) * (periods or 1) // n_groups
    animal = rng.normal(0, 0.7, n) + rng.normal(0, 0.5, (periods or 1, n))
    if periods:
        animal[np.abs(np.arange(periods)[:, None] - rng.integers(periods, size=n)) > 8] = -np.inf
    chance = expit(-1.3 + rng.normal(0, 0.5, (n_groups, 1)) + animal[period])
    group, individual = np.nonzero(rng.random(chance.shape) < chance)
    return build_study(_ids(n), individual, group, period if periods else None)


def _pair_study(
    n: int, first: np.ndarray, second: np.ndarray, time: np.ndarray | None
) -> xr.Dataset:
    individual = np.column_stack([first, second]).ravel()
    return build_study(_ids(n), individual, np.arange(len(individual)) // 2, time, has_groups=False)


def free_associations(rng: np.random.Generator) -> xr.Dataset:
    """In each period, all networks with the same numbers of associates are as likely."""
    n, periods = 25, 20
    animal = rng.normal(-1, 0.6, n) + rng.normal(0, 0.3, (periods, n))
    linked = rng.random((periods, n, n)) < expit(animal[:, :, None] + animal[:, None])
    time, first, second = np.nonzero(np.triu(linked, 1))
    return _pair_study(n, first, second, time)


def free_records(rng: np.random.Generator) -> xr.Dataset:
    """Independent records of pairs, without times, among animals that differ in activity."""
    weight = rng.gamma(3, size=25)
    first, second = rng.choice(25, (2, 400), p=weight / weight.sum())
    return _pair_study(25, first[first != second], second[first != second], None)


def unequal_gregariousness(rng: np.random.Generator) -> xr.Dataset:
    """A third of the animals choose among only half of the groups."""
    n, n_groups, periods = 40, 8, 60
    choice = rng.integers(np.where(np.arange(n) < n // 3, 4, n_groups), size=(periods, n))
    group = (choice + n_groups * np.arange(periods)[:, None]).ravel()
    time = np.arange(periods * n_groups) // n_groups
    return build_study(_ids(n), np.tile(np.arange(n), periods), group, time)


def as_pair_records(study: xr.Dataset, neighbours: np.random.Generator | None = None) -> xr.Dataset:
    """Every two members of a group as a pair; or each member, as focal, with a random one."""
    tables, sightings = tables_of(study), sightings_of(study)
    first, second = slot_pairs(sightings)
    key = None
    if neighbours is not None:
        first, second = np.append(first, second), np.append(second, first)
        order = neighbours.permutation(len(first))
        chosen = order[np.unique(first[order], return_index=True)[1]]
        first, second, key = first[chosen], second[chosen], np.tile([True, False], len(chosen))
    return replace(
        tables,
        groups=tables.groups.iloc[tables.group[first]],
        individual=tables.individual[np.column_stack([first, second])].ravel(),
        group=np.arange(2 * len(first)) // 2,
        key=key,
        has_groups=False,
    ).build()
