"""The counts behind the lagged identification rate."""

from dataclasses import replace

import numpy as np
from scipy import fft

from ..inference.jackknife import MIN_BLOCKS
from ..kernels.lags import POTENTIAL, count_resightings
from ..study import Sightings
from .animals import first_and_last
from .counts import (
    MAX_LAGS_TIMES_BLOCKS,
    LagCounts,
    accumulators,
    cell_pairs,
    later_cells,
    over_lag_ranges,
    require_room,
    unsigned,
)

LOTS = 20


def identification_counts(
    sightings: Sightings, blocks: np.ndarray | None = None, max_lag: int | None = None
) -> LagCounts:
    """Animals seen in both of two periods, out of the product of the numbers seen.

    A death shows in every later block, so blocks of periods alone give errors that are too small.
    There is therefore a second jackknife, over lots of animals.
    """
    presence = sightings.presence
    block, totals, touching = accumulators(sightings, blocks, max_lag, quantities=2)
    # Gaps beyond the longest lag are closed up, since no pair of periods spans one.
    time = np.cumsum(np.diff(sightings.step, prepend=sightings.step[0]).clip(max=len(totals)))
    require_room(int(time[-1]) + 1, len(touching))
    n_lots = 1 if blocks is None else min(LOTS, MAX_LAGS_TIMES_BLOCKS // (int(time[-1]) + 1))
    lots, by_lot = lots_of(sightings, n_lots), np.zeros((n_lots, len(totals)))
    counted, lot = sightings.is_row[presence.individual], lots[presence.individual]
    step, cell_block = sightings.step[presence.period], unsigned(block)[presence.period]

    def count(lags: tuple[int, int]) -> None:
        near, far = (later_cells(sightings, lag) for lag in lags)
        far = np.where(counted, far, near)
        count_resightings(step, cell_block, lot, near, far, totals, touching, by_lot)

    over_lag_ranges(count, len(totals), cell_pairs(sightings) / 3, "Identification rate")
    size, cell_time = fft.next_fast_len(int(time[-1]) + len(totals), True), time[presence.period]

    def products(kept: np.ndarray) -> np.ndarray:
        spectrum = fft.rfft(np.bincount(cell_time, counted & kept), size)
        return np.append(0, np.rint(fft.irfft(np.abs(spectrum) ** 2, size)[1 : len(totals)]))

    totals[:, POTENTIAL] = products(counted)
    for left_out, lost in enumerate(touching):
        lost[:, POTENTIAL] = totals[:, POTENTIAL] - products(cell_block != left_out)
    counts = LagCounts.from_dense(totals, touching)

    seen = np.flatnonzero(sightings.is_row & (sightings.periods_seen > 0))
    stay = np.bincount(lots[seen], stays_of(sightings, seen))
    used = np.flatnonzero(stay)
    if len(used) < MIN_BLOCKS:
        return counts
    repeats = counts.repeats - by_lot[used][:, counts.lags]
    potential = np.array([products(lot != left_out)[counts.lags] for left_out in used])
    # Leaving animals out shrinks the population by a known share, which is no part of the error.
    potential /= 1 - stay[used, None] / stay.sum()
    return replace(counts, without_animals=np.array([repeats, potential]))


def stays_of(sightings: Sightings, animals: np.ndarray) -> np.ndarray:
    """The observed periods that each animal spent in the population.

    It is taken to have come one of its mean gaps before its first sighting, and gone one after.
    """
    first, last = first_and_last(sightings, animals)
    spans, n_gaps = last - first, sightings.periods_seen[animals] - 1
    gap = np.where(n_gaps > 0, spans / n_gaps.clip(1), spans.sum() / max(n_gaps.sum(), 1))
    return np.minimum(last + gap, sightings.n_periods - 1) - np.maximum(first - gap, 0) + 1


def lots_of(sightings: Sightings, n: int) -> np.ndarray:
    """Deal the animals into lots by a hash of when they were seen, so that names play no part.

    Animals that are always seen together share a lot.
    """
    presence = sightings.presence
    noise = np.random.SeedSequence(0).generate_state(sightings.n_periods) >> 8
    hashed = np.bincount(presence.individual, noise[presence.period], sightings.n_individuals)
    return (hashed % n).astype(np.uint32)
