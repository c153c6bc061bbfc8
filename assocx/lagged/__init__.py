"""How long bonds last: lagged rates and their decay models (Whitehead 1995)."""

from .compare import ModelComparison
from .curve import LaggedRate
from .fit import DecayFit
from .plots import plot_rates
from .rates import (
    intermediate_association_rate,
    lagged_association_rate,
    lagged_identification_rate,
)

__all__ = [
    "DecayFit",
    "LaggedRate",
    "ModelComparison",
    "intermediate_association_rate",
    "lagged_association_rate",
    "lagged_identification_rate",
    "plot_rates",
]
