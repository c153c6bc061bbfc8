"""Counts between the first and the last association of each pair. See `lags` for the arrays."""

import numpy as np

from .jit import kernel


@kernel
def _add_span(
    first: int,
    last: int,
    left_out: int,
    sign: float,
    together: np.ndarray,
    step: np.ndarray,
    block: np.ndarray,
    amounts: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the key's cells strictly between two, except those of the block `left_out`."""
    for cell in range(first + 1, last):
        lag = min(step[cell] - step[first], step[last] - step[cell])
        if lag < len(out) and block[cell] != left_out:
            out[lag, 0] += sign * amounts[cell, 0] * together[cell]
            out[lag, 1] += sign * amounts[cell, 1]


@kernel
def _association_outside(
    begin: int, end: int, direction: int, left_out: int, together: np.ndarray, block: np.ndarray
) -> int:
    cell = begin
    while cell != end and not (together[cell] and block[cell] != left_out):
        cell += direction
    return cell


@kernel
def count_intermediate(
    keys: np.ndarray,
    start: np.ndarray,
    groups_start: np.ndarray,
    groups: np.ndarray,
    group_start: np.ndarray,
    member: np.ndarray,
    is_column: np.ndarray,
    cell_step: np.ndarray,
    cell_block: np.ndarray,
    cell_amounts: np.ndarray,
    slot: np.ndarray,
    partners: np.ndarray,
    history: np.ndarray,
    totals: np.ndarray,
    touching: np.ndarray,
) -> None:
    """`cell_amounts` holds what a cell adds to the repeats and to the potential.

    Leaving out the block of a pair's first or last association moves that end, so the pair is
    counted again for those blocks. Scratch: `slot` by animal, all -1; `partners`, with an animal
    and its first and last cell a row; and `history`, all False.
    """
    for key in keys:
        offset, n_cells = start[key], start[key + 1] - start[key]
        step, block, amounts = cell_step[offset:], cell_block[offset:], cell_amounts[offset:]
        n_partners = 0
        for cell in range(n_cells):
            for s in range(groups_start[offset + cell], groups_start[offset + cell + 1]):
                for m in range(group_start[groups[s]], group_start[groups[s] + 1]):
                    other = member[m]
                    if other == key or not is_column[other]:
                        continue
                    if slot[other] < 0:
                        slot[other] = n_partners
                        partners[n_partners, 0], partners[n_partners, 1] = other, cell
                        n_partners += 1
                    partners[slot[other], 2] = cell
                    history[slot[other] * n_cells + cell] = True
        for partner in range(n_partners):
            slot[partners[partner, 0]] = -1
            first, last = partners[partner, 1], partners[partner, 2]
            together = history[partner * n_cells :]
            opening, closing = block[first], block[last]
            for cell in range(first + 1, last):
                lag = min(step[cell] - step[first], step[last] - step[cell])
                if lag >= len(totals):
                    continue
                for quantity in range(2):
                    value = amounts[cell, quantity] * (together[cell] | (quantity == 1))
                    totals[lag, quantity] += value
                    touching[opening, lag, quantity] += value
                    if closing != opening:
                        touching[closing, lag, quantity] += value
                    if block[cell] != opening and block[cell] != closing:
                        touching[block[cell], lag, quantity] += value
            for end in range(1 + (closing != opening) if last - first > 1 else 0):
                gone = closing if end else opening
                begin = _association_outside(first, last, 1, gone, together, block)
                finish = _association_outside(last, begin, -1, gone, together, block)
                _add_span(begin, finish, gone, -1.0, together, step, block, amounts, touching[gone])
            for cell in range(first, last + 1):
                together[cell] = False
