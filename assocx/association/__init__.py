"""Association indices, their precision, and social differentiation."""

from .classes import ClassMeans
from .differentiation import (
    SocialDifferentiation,
    social_differentiation,
    social_differentiation_from_counts,
)
from .formulas import denominator, index_name
from .indices import AssociationIndex, BootstrappedIndex, association_index
from .pairs import PairCounter, Pairs

__all__ = [
    "AssociationIndex",
    "BootstrappedIndex",
    "ClassMeans",
    "PairCounter",
    "Pairs",
    "SocialDifferentiation",
    "association_index",
    "denominator",
    "index_name",
    "social_differentiation",
    "social_differentiation_from_counts",
]
