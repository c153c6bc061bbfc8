"""Association indices, their precision, and social differentiation."""

from .formulas import denominator, index_name
from .indices import AssociationIndex, association_index
from .pairs import PairCounter, Pairs

__all__ = [
    "AssociationIndex",
    "PairCounter",
    "Pairs",
    "association_index",
    "denominator",
    "index_name",
]
