"""The general simulator: a society, and observers who sample it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import DataError, NotEstimableError
from ..inference.arguments import as_int, as_list, as_positive, as_proportion, is_number
from ..inference.seeds import Rng, as_generator
from ..study import StudyTables
from .society import Population, Society, clan_of_group, group_choices
from .truth import Simulation

_MOST_ANIMAL_PERIODS = 2 * 10**9
_MOST_CHOICES = 10**8


def fission_fusion(
    n_individuals: int = 60,
    n_groups: int = 12,
    periods: Any = 60,
    *,
    switch: float = 1.0,
    n_units: int | None = None,
    n_clans: int = 1,
    mixing: float = 0.0,
    fidelity: float = 0.0,
    death: float = 0.0,
    leave: float = 0.0,
    come_back: float = 0.0,
    group_detection: float = 1.0,
    groups_per_period: int | None = None,
    detection: Any = 1.0,
    keys_per_group: int | None = None,
    start: str | None = None,
    rng: Rng = None,
) -> Simulation:
    """Simulate a society whose groups split and merge, and a study of it.

    By default nobody prefers anybody, groups form anew each period, and all animals are seen.
    Chances are per period.

    Args:
        n_individuals: the size of the population at any time.
        n_groups: the number of groups, some of which may be empty.
        periods: the number of consecutive periods observed, or a list of their numbers.
        switch: the chance that an animal, or its unit, chooses its group anew.
        n_units: assign the animals at random to so many permanent units, which move as one.
        n_clans: divide animals and groups among so many clans.
        mixing: the chance that a choice is among all groups alike, whatever the clan or home.
        fidelity: graded preferences. Groups lie on a ring, and each unit favours those near its
            home with this von Mises concentration: 2 gives an S of about 0.7.
        death: the chance of dying, and being replaced by a new animal.
        leave: the chance that an animal leaves the study area.
        come_back: the chance that one outside returns.
        group_detection: the chance that a group is found.
        groups_per_period: instead, find the groups of so many animals drawn at random, which
            favours large groups.
        detection: the chance that a member of a found group is identified; or a lowest and a
            highest chance, between which the animals differ.
        keys_per_group: at most so many members of a found group, at random, are key.
        start: a date for period 1, to give the study days rather than numbers.
        rng: a seed or generator.
    """
    generator = as_generator(rng)
    size, n_groups = as_int(n_individuals, "n_individuals", 2), as_int(n_groups, "n_groups")
    times = _times(periods, size)
    n_clans = as_int(n_clans, "n_clans")
    if n_clans > n_groups:
        raise DataError("Each clan needs a group: n_clans cannot exceed n_groups.")
    fidelity = as_positive(fidelity, "fidelity") if fidelity else 0.0
    if n_groups * (n_groups if fidelity else n_clans) > _MOST_CHOICES:
        raise DataError(f"n_groups={n_groups:,} is too many to simulate.")
    given = {"switch": switch, "death": death, "leave": leave, "come_back": come_back}
    chances = {name: as_proportion(value, name, closed=True) for name, value in given.items()}
    if leave + come_back > 1:
        raise DataError("leave and come_back must not add up to more than 1.")
    n = size if n_units is None else as_int(n_units, "n_units")
    home = generator.integers(n_groups, size=n) if fidelity else None
    clan = np.arange(n) % n_clans if home is None else clan_of_group(n_groups, n_clans)[home]
    society = Society(
        unit=np.arange(size) if n_units is None else generator.integers(n, size=size),
        kind=clan if home is None else home,
        clan=clan,
        choice=group_choices(n_groups, n_clans, as_proportion(mixing, "mixing", True), fidelity),
        **chances,
    )
    limits = [as_proportion(value, "detection", closed=True) for value in as_list(detection)]
    if len(limits) not in (1, 2):
        raise DataError("detection must be one chance, or a lowest and a highest.")
    observers = _Observers(
        n_groups,
        as_proportion(group_detection, "group_detection", closed=True),
        None if groups_per_period is None else as_int(groups_per_period, "groups_per_period"),
        generator.uniform(min(limits), max(limits), size),
        None if keys_per_group is None else as_int(keys_per_group, "keys_per_group"),
    )
    return _run(society, observers, times, start, n_units is not None, generator)


@dataclass(frozen=True)
class _Observers:
    n_groups: int
    group_detection: float
    groups_per_period: int | None
    detection: np.ndarray  # by place
    keys_per_group: int | None

    def survey(self, population: Population, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The animals identified, their groups, and which of them are key."""
        group, present = population.group, np.flatnonzero(population.present)
        if self.groups_per_period is None:
            found = rng.random(self.n_groups) < self.group_detection
        else:
            drawn = rng.choice(present, min(self.groups_per_period, len(present)), replace=False)
            found = np.bincount(group[drawn], minlength=self.n_groups) > 0
        places = present[found[group[present]]]
        places = places[rng.random(len(places)) < self.detection[places]]
        key = np.ones(len(places), bool)
        if self.keys_per_group is not None:
            places = places[np.argsort(group[places] + rng.random(len(places)))]
            rank = np.arange(len(places)) - np.searchsorted(group[places], group[places])
            key = rank < self.keys_per_group
        return population.animal[places], group[places], key


def _times(periods: Any, size: int) -> np.ndarray:
    count = as_int(periods, "periods") if is_number(periods) else len(as_list(periods))
    if not 0 < count * size <= _MOST_ANIMAL_PERIODS:
        raise DataError(
            f"n_individuals times the number of periods must be 1 to {_MOST_ANIMAL_PERIODS:,}."
        )
    if is_number(periods):
        return np.arange(1, count + 1)
    return np.unique([as_int(time, "periods", 0) for time in as_list(periods)])


def _run(
    society: Society,
    observers: _Observers,
    times: np.ndarray,
    start: str | None,
    has_units: bool,
    rng: np.random.Generator,
) -> Simulation:
    population = Population(society, rng)
    surveys = []
    for number, gap in enumerate(np.diff(times, prepend=times[0])):
        population.advance(int(gap))
        animal, group, key = observers.survey(population, rng)
        surveys.append((animal, number * observers.n_groups + group, key))
    animal, group, key = (np.concatenate(part) for part in zip(*surveys, strict=True))
    if len(animal) == 0:
        raise NotEstimableError("No animal was seen in this simulation. Raise the detection.")
    individual, animals = pd.factorize(animal, sort=True)
    group, found = pd.factorize(group, sort=True)
    time = times[found // observers.n_groups]
    if start is not None:
        try:
            time = np.datetime64(str(start), "D") + (time - 1)
        except ValueError:
            raise DataError(f"start must be a date such as '2021-05-01', not {start!r}.") from None

    places = population.places[animals]
    units = society.unit[places]
    width = len(str(animals[-1] + 1))
    individuals = pd.DataFrame(index=[f"A{number + 1:0{width}}" for number in animals])
    if has_units:
        individuals["unit"] = [f"U{unit + 1}" for unit in units]
    if society.clan.any():
        individuals["clan"] = [f"C{clan + 1}" for clan in society.clan[units]]
    groups = pd.DataFrame({"time": time, "label": found % observers.n_groups + 1})
    tables = StudyTables(individuals, groups, individual, group, key, attrs={"source": "simulated"})
    return Simulation(tables.build(), society, places)
