"""Draws of who fills each slot: by exact shuffles, or by a chain of swaps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..kernels import permute as kernels
from ..study import Sightings, require_matrix_fits
from ..study.sightings import offsets, renumber_runs, run_starts

# A chain is long enough once this share of slots still remembers who filled it. Both members of
# a pair must be remembered at both ends of the path for the observed pair to show in a draw.
_MOST_MEMORY = 0.1
_SWAPS_A_SLOT = 1.4
_CHEAP_TRIALS = 10_000
_MOST_SWEEPS = 200.0
_MOST_TABLE_CELLS = 2**24


class Mixing(NamedTuple):
    """How well a chain forgets where it began."""

    trials: int  # swaps tried for each permutation
    acceptance: float  # the share of them that succeed
    memory: float  # the share of sightings still in their place, beyond chance

    @property
    def adequate(self) -> bool:
        return self.memory <= _MOST_MEMORY


@dataclass(frozen=True, eq=False)
class Shuffle:
    """Animals of one class trade all their sightings of a period."""

    animals: np.ndarray  # uint32: the cells' animals, by class
    class_start: np.ndarray
    slot_position: np.ndarray  # uint32: the position in `animals` that fills each slot
    mixing = None

    @property
    def cost(self) -> float:
        return len(self.slot_position)

    def draw(self, state: np.uint64) -> np.ndarray:
        member = np.empty(len(self.slot_position), np.uint32)
        kernels.shuffle_classes(
            self.animals.copy(), self.class_start, self.slot_position, state, member
        )
        return member


def cell_classes(
    sightings: Sightings, slot_kind: np.ndarray, keeps_counts: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """The cells in order of class, and where each class starts.

    The cells of a class are of one period, and fill slots of the same kinds: equally many of
    each, if `keeps_counts`.
    """
    presence = sightings.presence
    counted = np.ones(len(slot_kind), bool)
    if not keeps_counts:
        packed = presence.cell.astype(np.int64) << 32 | slot_kind
        counted = np.bincount(np.unique(packed, return_index=True)[1], minlength=len(packed)) > 0
    signature = _sum_by_cell(sightings, (slot_kind + 1) * counted)
    order = np.lexsort((signature, presence.period))
    opens = run_starts(presence.period[order]) | run_starts(signature[order])
    return order, np.append(np.flatnonzero(opens), len(order))


def shuffle_of(
    sightings: Sightings, slot_kind: np.ndarray, keeps_counts: bool = True
) -> Shuffle | None:
    """None if no shuffle would move an animal to other companions."""
    presence = sightings.presence
    order, class_start = cell_classes(sightings, slot_kind, keeps_counts)
    accompanied = np.diff(sightings.group_start)[sightings.group] > 1
    company = _sum_by_cell(sightings, (sightings.group + 1) * accompanied)[order]
    differs = run_starts(company)
    differs[class_start[:-1]] = False
    if not differs.any():
        return None
    position = np.empty(len(order), np.uint32)
    position[order] = np.arange(len(order))
    return Shuffle(
        presence.individual[order].astype(np.uint32), class_start, position[presence.cell]
    )


def _sum_by_cell(sightings: Sightings, labels: np.ndarray) -> np.ndarray:
    """Equal for two cells when their slots have the same labels, in any order; 0 is no label."""
    # Sums of fixed random 64-bit numbers collide too rarely to matter.
    hashes = np.random.default_rng(0).integers(2**64, size=labels.max() + 1, dtype=np.uint64)
    hashes[0] = 0
    total = np.zeros(len(sightings.presence.period), np.uint64)
    np.add.at(total, sightings.presence.cell, hashes[labels])
    return total


@dataclass(frozen=True, eq=False)
class Swaps:
    """A symmetric chain of swaps between the slots of one kind in one window."""

    observed: np.ndarray  # uint32, by slot, in the chain's own numbering of animals
    places: np.ndarray
    window_start: np.ndarray
    kernel: str
    tables: tuple[np.ndarray, ...] = ()
    scratch: int = 0
    # Where animals are numbered within their window: each slot's offset into `animal`.
    offset: np.ndarray | None = None
    animal: np.ndarray | None = None

    def run(self, start: np.ndarray, sweeps: float, state: np.uint64) -> tuple[np.ndarray, int]:
        """Where the chain stands after so many trials a slot, and how many succeeded."""
        member = start.copy()
        function: Callable[..., Any] = getattr(kernels, self.kernel)
        extra = (*self.tables, np.zeros(self.scratch, np.uint8)) if self.scratch else ()
        return member, function(member, self.places, self.window_start, sweeps, state, *extra)

    def animals(self, member: np.ndarray) -> np.ndarray:
        return member if self.animal is None else self.animal.take(self.offset + member)


def swaps_of(
    sightings: Sightings, group_window: np.ndarray, slot_kind: np.ndarray, distinct_pairs: bool
) -> Swaps | None:
    """None if no two slots may trade. With `distinct_pairs` the groups are pairs or lone."""
    window, size = group_window[sightings.group], np.diff(sightings.group_start)
    slots = np.flatnonzero(size[sightings.group] > distinct_pairs)
    if not len(slots) or size.max() < 2:
        return None
    label = (window.astype(np.int64) << 32 | slot_kind)[slots]
    order = np.argsort(label, kind="stable")
    slots, kind = slots[order], renumber_runs(label[order])[1]
    kind_start, group = offsets(kind, kind[-1] + 1), sightings.group[slots]
    places = np.column_stack(
        [
            slots,
            kind_start[kind],
            np.diff(kind_start)[kind],
            sightings.group_start[group],
            size[group],
        ]
    ).astype(np.uint32)
    windows, place_window = renumber_runs(window[slots])
    chain = (places, offsets(place_window, len(windows)))

    n_windows = int(group_window[-1]) + 1
    cells, cell = np.unique(
        window.astype(np.int64) << 32 | sightings.individual, return_inverse=True
    )
    cell_start = offsets(cells >> 32, n_windows)
    crowd, offset = np.diff(cell_start), cell_start[window].astype(np.uint32)
    local, animal = (cell - offset).astype(np.uint32), (cells & 0xFFFFFFFF).astype(np.uint32)
    if distinct_pairs:
        most = int(crowd.max())
        require_matrix_fits(most, most, "Permuting one period's associations")
        return Swaps(local, *chain, "swap_partners", (crowd[windows],), most**2, offset, animal)
    first_group = offsets(group_window, n_windows)
    most = int((np.diff(first_group) * crowd).max())
    if most > min(_MOST_TABLE_CELLS, 8 * size[sightings.group].sum()):
        return Swaps(sightings.individual.astype(np.uint32), *chain, "swap_members")
    slot_start = sightings.group_start[np.column_stack([first_group[:-1], first_group[1:]])]
    slot_row = ((sightings.group - first_group[window]) * crowd[window]).astype(np.uint32)
    tables = (slot_start, slot_row)
    return Swaps(local, *chain, "swap_members_by_table", tables, most, offset, animal)


@dataclass(frozen=True, eq=False)
class Chain:
    """Besag and Clifford's (1989) parallel method.

    The chain runs from the data to a hub, and from the hub equally far to every draw. Under the
    null the data are then one more such draw, however short the run.
    """

    swaps: Swaps
    hub: np.ndarray
    sweeps: float
    mixing: Mixing

    @property
    def cost(self) -> float:
        return 2.0 * self.mixing.trials

    def draw(self, state: np.uint64) -> np.ndarray:
        return self.swaps.animals(self.swaps.run(self.hub, self.sweeps, state)[0])


def chain_of(swaps: Swaps | None, rng: np.random.Generator, thorough: bool) -> Chain | None:
    """Choose the length of the runs by a pilot. None if no swap can be found."""
    if swaps is None:
        return None

    def run(start: np.ndarray, sweeps: float) -> tuple[np.ndarray, int]:
        return swaps.run(start, float(sweeps), rng.integers(2**64, dtype=np.uint64))

    n_slots = len(swaps.places)
    pilot = max(4.0, 10 * _CHEAP_TRIALS / n_slots)
    start, done = run(swaps.observed, pilot)
    if not done:
        start, done = run(start, max(10 * pilot, 20.0))
        if not done:
            return None
    acceptance = max(run(start, pilot)[1], 1) / (pilot * n_slots + len(swaps.window_start))
    needed = _SWAPS_A_SLOT / acceptance
    longest = max(_MOST_SWEEPS, 10 * _CHEAP_TRIALS / n_slots)
    sweeps = max(needed, 4 * needed if thorough else min(4 * needed, _CHEAP_TRIALS / n_slots))
    repeats = int(np.clip(_CHEAP_TRIALS // (4 * n_slots), 1, 200))
    while True:
        sweeps = min(sweeps, longest)
        memory = _memory(run, start, sweeps, repeats)
        if memory <= _MOST_MEMORY or sweeps >= longest:
            break
        sweeps *= 1.5
    mixing = Mixing(int(sweeps * n_slots), acceptance, memory)
    return Chain(swaps, run(swaps.observed, sweeps)[0], float(sweeps), mixing)


def _memory(run: Callable[..., Any], start: np.ndarray, sweeps: float, repeats: int) -> float:
    """The excess of slots unchanged after one run, over those unchanged after a long one."""
    near = far = 0.0
    for _ in range(repeats):
        after = run(start, sweeps)[0]
        later = run(after, 5 * sweeps)[0]
        near += np.count_nonzero(after != start)
        far += np.count_nonzero(later != start)
        start = later
    return max(0.0, float(1 - near / far)) if far else 1.0
