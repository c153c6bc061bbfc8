"""The counts behind the lagged identification rate."""

import numpy as np
from scipy import fft

from ..kernels.lags import POTENTIAL, count_resightings
from ..study import Sightings
from .counts import (
    LagCounts,
    accumulators,
    cell_pairs,
    later_cells,
    over_lag_ranges,
    require_room,
    unsigned,
)


def identification_counts(
    sightings: Sightings, blocks: np.ndarray | None = None, max_lag: int | None = None
) -> LagCounts:
    """Animals seen in both of two periods, out of the product of the numbers seen.

    A death shows in every later block, so blocks of periods alone give errors that are too small.
    Each replicate therefore also leaves one lot of the animals out of the earlier period.
    """
    presence = sightings.presence
    block, totals, touching = accumulators(sightings, blocks, max_lag, quantities=2)
    counted = sightings.is_row[presence.individual]
    lot = lots_of(sightings, len(touching))[presence.individual]
    step, cell_block = sightings.step[presence.period], unsigned(block)[presence.period]

    def count(lags: tuple[int, int]) -> None:
        near, far = (later_cells(sightings, lag) for lag in lags)
        count_resightings(
            step, cell_block, lot, near, np.where(counted, far, near), totals, touching
        )

    over_lag_ranges(count, len(totals), cell_pairs(sightings) / 3, "Identification rate")

    # Gaps beyond the longest lag are closed up, since no pair of periods spans one.
    time = np.cumsum(np.diff(sightings.step, prepend=sightings.step[0]).clip(max=len(totals)))
    require_room(int(time[-1]) + 1, len(touching))
    size = fft.next_fast_len(int(time[-1]) + len(totals), real=True)

    def products(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
        first, second = (
            fft.rfft(np.bincount(time[presence.period], n), size) for n in (earlier, later)
        )
        return np.rint(fft.irfft(first.conj() * second, size)[1 : len(totals)])

    totals[1:, POTENTIAL] = products(counted, counted)
    for left_out, lost in enumerate(touching):
        kept = counted & (cell_block != left_out)
        lost[1:, POTENTIAL] = totals[1:, POTENTIAL] - products(kept & (lot != left_out), kept)
    return LagCounts.from_dense(totals, touching)


def lots_of(sightings: Sightings, n: int) -> np.ndarray:
    """Deal the animals into lots by a hash of when they were seen, so that names play no part."""
    presence = sightings.presence
    noise = np.random.SeedSequence(0).generate_state(sightings.n_periods) >> 8
    hashed = np.bincount(presence.individual, noise[presence.period], sightings.n_individuals)
    return (hashed % n).astype(np.uint32)
