"""Planning a study: how much data a question needs."""

from .equations import (
    associations_per_dyad,
    associations_per_individual,
    detectable_differentiation,
    expected_correlation,
    index_error,
    observations_for_error,
)
from .pilot import Plan, plan
from .simulation import PowerCurve, simulate

__all__ = [
    "Plan",
    "PowerCurve",
    "associations_per_dyad",
    "associations_per_individual",
    "detectable_differentiation",
    "expected_correlation",
    "index_error",
    "observations_for_error",
    "plan",
    "simulate",
]
