"""The indices' names and denominators, and the binomial precision of a proportion."""

from typing import Any

import numpy as np

from ..errors import DataError
from ..inference.arguments import as_choice

INDEX_TITLES = {
    "simple_ratio": "simple ratio",
    "half_weight": "half-weight",
    "twice_weight": "twice-weight",
    "square_root": "square-root",
    "hwig": "half-weight corrected for gregariousness",
}
_SHORT_NAMES = {"SRI": "simple_ratio", "HWI": "half_weight", "TWI": "twice_weight"}


def index_name(index: Any, with_denominator: bool = False) -> str:
    """The full name of an index, checked. With `with_denominator`, HWIG is refused."""
    name = as_choice(index, "index", [*INDEX_TITLES, *_SHORT_NAMES])
    if name == "hwig" and with_denominator:
        raise DataError(
            "HWIG is not a proportion and has no denominator, which this analysis needs. "
            'Use index="half_weight".'
        )
    return _SHORT_NAMES.get(name, name)


def denominator(index: str, x: Any, n_a: Any, n_b: Any, both: Any) -> np.ndarray:
    """`d` from the periods in which a pair was together, each was seen, and both were seen."""
    if index == "simple_ratio":
        return n_a + n_b - both
    if index == "twice_weight":
        return n_a + n_b - x
    if index == "square_root":
        return np.sqrt(n_a * n_b)
    return (n_a + n_b) / 2


def excess_weight(index: str, x: Any, n_a: Any, n_b: Any, both: Any) -> np.ndarray:
    """The sum over periods of w^2 - w, where w is what a period adds to `d`.

    The square-root index is no sum over periods; it takes the value of its near twin.
    """
    if index == "simple_ratio":
        return np.zeros(np.shape(x))
    if index == "twice_weight":
        return 2.0 * (both - x)
    return (2 * both - n_a - n_b) / 4


def ratio(top: Any, bottom: Any) -> np.ndarray:
    """top / bottom, where 0 / 0 is quietly NaN."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.divide(top, bottom)


def binomial_se(x: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Equation 1 of Whitehead (2008)."""
    share = ratio(x, d)
    return np.sqrt(ratio(share * (1 - share), d))


def wilson_limits(x: np.ndarray, d: np.ndarray, z: Any) -> np.ndarray:
    """Wilson's (1927) score limits, lower then upper along a new last axis."""
    half_width = z * np.sqrt(ratio(x * (d - x), d) + z**2 / 4)
    lower = (x + z**2 / 2 - half_width) / (d + z**2)
    upper = (x + z**2 / 2 + half_width) / (d + z**2)
    # Rounding must not leave an index of 1 outside its own interval.
    return np.stack([lower, np.where(x == d, 1, upper)], -1)
