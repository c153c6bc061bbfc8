"""Dense blocks of the association array, from the table of sightings."""

import numpy as np

from .jit import kernel


@kernel
def fill_associated(
    individual: np.ndarray,
    group_start: np.ndarray,
    group_slot: np.ndarray,
    row_slot: np.ndarray,
    column_slot: np.ndarray,
    out: np.ndarray,
) -> None:
    """Mark the pairs of every group; a slot is a position in `out`, or -1 if not wanted."""
    for group in range(len(group_slot)):
        period = group_slot[group]
        if period < 0:
            continue
        for i in range(group_start[group], group_start[group + 1]):
            row = row_slot[individual[i]]
            if row < 0:
                continue
            for j in range(group_start[group], group_start[group + 1]):
                column = column_slot[individual[j]]
                if column >= 0 and i != j:
                    out[row, column, period] = True
