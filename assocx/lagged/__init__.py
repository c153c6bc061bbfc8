"""How long bonds last: lagged rates and their decay models (Whitehead 1995)."""

from .curve import LaggedRate
from .rates import (
    intermediate_association_rate,
    lagged_association_rate,
    lagged_identification_rate,
)

__all__ = [
    "LaggedRate",
    "intermediate_association_rate",
    "lagged_association_rate",
    "lagged_identification_rate",
]
