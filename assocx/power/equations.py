"""Equations 1, 4 and 5 of Whitehead (2008), each solved both ways.

Every argument may be one number or several.
"""

from typing import Any

import numpy as np

from ..association.differentiation import REJECTION_THRESHOLD
from ..errors import DataError


def index_error(index: Any, observations: Any) -> Any:
    """The standard error of an association index (equation 1).

    Args:
        index: the index.
        observations: its denominator, the periods in which either animal was seen.
    """
    index = _share(index, "index")
    return _plain(np.sqrt(index * (1 - index) / _positive(observations, "observations")))


def observations_for_error(index: Any, se: Any) -> Any:
    """The denominator at which an index has a given standard error (equation 1).

    Times the index, it is how often the pair must be seen together.

    Args:
        index: the index.
        se: the standard error wanted.
    """
    index = _share(index, "index")
    return _plain(index * (1 - index) / _positive(se, "se") ** 2)


def associations_per_dyad(S: Any, r: Any = 0.8) -> Any:
    """G, the mean associations to observe per pair for a correlation r (equation 4).

    Args:
        S: the social differentiation.
        r: the correlation wanted between true and estimated indices.
    """
    return _plain(signal_to_noise(_share(r, "r")) / _positive(S, "S") ** 2)


def expected_correlation(S: Any, G: Any) -> Any:
    """r, the correlation between true and estimated indices (equation 4).

    Args:
        S: the social differentiation.
        G: the mean number of associations observed per pair.
    """
    signal = _positive(S, "S") ** 2 * _positive(G, "G")
    return _plain(np.sqrt(signal / (1 + signal)))


def associations_per_individual(S: Any) -> Any:
    """H, the mean associations to observe per animal for a likely rejection (equation 5).

    Args:
        S: the social differentiation.
    """
    return _plain(REJECTION_THRESHOLD / _positive(S, "S") ** 2)


def detectable_differentiation(H: Any) -> Any:
    """The least S at which the test for preferred companions usually rejects (equation 5).

    Args:
        H: the mean number of associations observed per animal.
    """
    return _plain(np.sqrt(REJECTION_THRESHOLD / _positive(H, "H")))


def signal_to_noise(r: np.ndarray) -> np.ndarray:
    """The variance of the true indices over that of their errors. It grows as the effort does."""
    with np.errstate(divide="ignore"):
        return r**2 / (1 - r**2)


def _numbers(value: Any, name: str, top: float, wanted: str) -> np.ndarray:
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "iuf" or not ((numbers > 0) & (numbers < top)).all():
        raise DataError(f"{name} must be {wanted}, not {value!r}.")
    return numbers.astype(float)


def _positive(value: Any, name: str) -> np.ndarray:
    return _numbers(value, name, np.inf, "above 0")


def _share(value: Any, name: str) -> np.ndarray:
    return _numbers(value, name, 1, "between 0 and 1")


def _plain(values: np.ndarray) -> Any:
    return float(values) if np.ndim(values) == 0 else values
