"""Stated limits, past which work is refused at once."""

from ..errors import NotEstimableError

MAX_SIGHTINGS = 200_000_000
MAX_MATRIX_SIDE = 25_000
MAX_VIEW_CELLS = 2**31


def require_matrix_fits(n_rows: int, n_columns: int, what: str) -> None:
    """Refuse a dense animal-by-animal matrix that would not fit in memory."""
    if n_rows * n_columns > MAX_MATRIX_SIDE**2:
        raise NotEstimableError(
            f"{what} needs a full matrix of {n_rows:,} by {n_columns:,} animals, and the limit is "
            f"{MAX_MATRIX_SIDE:,} by {MAX_MATRIX_SIDE:,}. If there are not really so many animals, "
            "the wrong column was probably read as the id. Otherwise keep the well-known ones "
            "with subset_study(study, min_sightings=...), or select rows with .sel(individual=...)."
        )
