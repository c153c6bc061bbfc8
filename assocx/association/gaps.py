"""What a study may lack: times, and the pairs of animals that were never key."""

import numpy as np
import xarray as xr

from ..errors import NotEstimableError
from .pairs import PairCounter


def has_times(study: xr.Dataset) -> bool:
    """Without times the periods are the groups, in an order that means nothing."""
    return "group_time" in study.variables or study.attrs["period"] != "group"


def never_key(counter: PairCounter) -> np.ndarray:
    """By animal: seen, but only as an associate. Two such animals have no index."""
    return (counter.times_key() == 0) & (counter.sightings.periods_seen > 0)


def require_all_pairs(hidden: np.ndarray, what: str, otherwise: str = "") -> None:
    """Refuse `what` if the `hidden` animals, whose pairs with one another are unknown, have any."""
    if (n := np.count_nonzero(hidden)) > 1:
        raise NotEstimableError(
            f"{what} needs every pair, but {n:,} animals were never key (focal), so their pairs "
            "with one another have no index. Keep only the focal animals, with "
            f"subset_study(study, focal_ids). {otherwise}".strip()
        )
