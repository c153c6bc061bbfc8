"""Explicit conversion between Python and R values, shared by reticulate and rpy2.

The default converters of both lose missing values, dimnames and time zones. So an R value crosses
as a `Node`, which holds only its storage type, its data and its attributes, and what these mean
is decided here, once in each direction.
"""

from .from_r import from_node
from .nodes import FORMAT_VERSION, Node
from .results import value_node
from .studies import study_from_node, study_node
from .to_r import to_node

__all__ = [
    "FORMAT_VERSION",
    "Node",
    "from_node",
    "study_from_node",
    "study_node",
    "to_node",
    "value_node",
]
