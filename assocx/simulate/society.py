"""Who belongs where, and how the society changes between observations."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Society:
    """A population of fixed size. A newborn takes the place, unit and group of the dead.

    Units with the same habits are of one kind: `choice[kind]` is the chance of each group.
    """

    unit: np.ndarray  # by place
    kind: np.ndarray  # by unit
    clan: np.ndarray  # by unit
    choice: np.ndarray
    switch: float
    death: float
    leave: float
    come_back: float

    @property
    def share_present(self) -> float:
        """The long-run share inside the study area; all, if those who leave never return."""
        return self.come_back / (self.leave + self.come_back) if self.come_back else 1.0

    @property
    def presence_memory(self) -> float:
        """The factor by which a period shrinks what presence says about later presence."""
        return 1 - self.leave - self.come_back

    @property
    def settled_presence(self) -> float:
        """The chance that an animal is present long after it was seen."""
        return 0.0 if self.leave and not self.come_back else self.share_present


def group_choices(n_groups: int, n_clans: int, mixing: float, fidelity: float) -> np.ndarray:
    """The chance of each group (columns) for each kind of unit (rows).

    A clan has its own share of the groups. With fidelity these lie on a ring, and there is a kind
    for each home group; otherwise one for each clan.
    """
    owner = clan_of_group(n_groups, n_clans)
    if fidelity:
        sizes = np.bincount(owner)
        angle = 2 * np.pi * (np.arange(n_groups) - np.searchsorted(owner, owner)) / sizes[owner]
        weight = np.exp(fidelity * (np.cos(angle[:, None] - angle) - 1)) * (owner[:, None] == owner)
    else:
        weight = np.arange(n_clans)[:, None] == owner
    return (1 - mixing) * weight / weight.sum(axis=1, keepdims=True) + mixing / n_groups


def clan_of_group(n_groups: int, n_clans: int) -> np.ndarray:
    return np.arange(n_groups) * n_clans // n_groups


class Population:
    """The state of a society, advanced straight from one observation to the next."""

    def __init__(self, society: Society, rng: np.random.Generator) -> None:
        self._society, self._rng = society, rng
        size = len(society.unit)
        # Row k of the cumulative chances is shifted to lie in (k, k + 1], so one search serves all.
        cumulative = society.choice.cumsum(axis=1)
        self._ladder = (
            cumulative / cumulative[:, -1:] + np.arange(len(cumulative))[:, None]
        ).ravel()
        self._unit_group = self._choose(society.kind)
        self.animal = np.arange(size)
        self.present = rng.random(size) < society.share_present
        self._places = [self.animal.copy()]
        self._born = size

    @property
    def group(self) -> np.ndarray:
        return self._unit_group[self._society.unit]

    @property
    def places(self) -> np.ndarray:
        """The place of every animal that has lived."""
        return np.concatenate(self._places)

    def advance(self, periods: int) -> None:
        society, random = self._society, self._rng.random
        moving = random(len(society.kind)) >= (1 - society.switch) ** periods
        self._unit_group[moving] = self._choose(society.kind[moving])
        if society.death:
            dead = np.flatnonzero(random(len(self.animal)) >= (1 - society.death) ** periods)
            self.animal[dead] = self._born + np.arange(len(dead))
            self._born += len(dead)
            self._places.append(dead)
        if society.leave:
            settled = society.settled_presence
            chance = settled + (self.present - settled) * society.presence_memory**periods
            self.present = random(len(chance)) < chance

    def _choose(self, kinds: np.ndarray) -> np.ndarray:
        draws = kinds + self._rng.random(len(kinds))
        return np.searchsorted(self._ladder, draws, side="right") % self._society.choice.shape[1]
