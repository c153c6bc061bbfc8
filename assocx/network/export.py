"""The network for other programs."""

import os
import re
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import DataError, DataWarning
from ..inference.files import replacing
from ..inference.text import format_value
from .attributes import attribute_of
from .drawing import membership_of
from .graph import network_of

if TYPE_CHECKING:
    import networkx as nx

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_networkx(index: Any, *, communities: Any = None, measures: Any = None) -> "nx.Graph":
    """A networkx graph, with the index as each tie's `weight` and the animals' attributes.

    Args:
        index: a result of `association_index`, a study, or a matrix labelled with ids.
        communities: a result of `find_communities`, to add as `community`.
        measures: a result of `network_measures`, to add under their own names.
    """
    import networkx as nx

    network = network_of(index)
    if network.partly_hidden:
        warnings.warn(
            "Ties among animals that were never key (focal) are unknown, but other programs will "
            "take them as absent: only the focal animals' strength and degree will be right. "
            "Keep only the focal animals with subset_study.",
            DataWarning,
            stacklevel=2,
        )
    added = {} if measures is None else dict(getattr(measures, "params", measures).items())
    if communities is not None:
        added["community"] = membership_of(communities)
    columns = dict(network.attributes.items())
    for name, values in added.items():
        if name in columns:
            raise DataError(f"The animals already have an attribute {name!r}. Rename it first.")
        columns[name] = attribute_of(network.attributes, values)
    graph = nx.Graph()
    graph.add_nodes_from(network.ids)
    for name, values in columns.items():
        known = {animal: _plain(value) for animal, value in values.dropna().items()}
        nx.set_node_attributes(graph, known, str(name))
    ties, ids = network.ties.tocoo(), network.ids.to_numpy()
    graph.add_weighted_edges_from(
        zip(ids[ties.row], ids[ties.col], ties.data.tolist(), strict=True)
    )
    return graph


def write_graphml(
    index: Any, path: str | os.PathLike[str], *, communities: Any = None, measures: Any = None
) -> None:
    """Write the network as GraphML, which Gephi, Cytoscape and igraph read.

    Args:
        index: a result of `association_index`, a study, or a matrix labelled with ids.
        path: the file to write. One that exists is replaced.
        communities: a result of `find_communities`, to add as `community`.
        measures: a result of `network_measures`, to add under their own names.
    """
    import networkx as nx

    graph = to_networkx(index, communities=communities, measures=measures)
    for animal, attributes in graph.nodes(data=True):
        if _NOT_XML.search("".join(map(str, [animal, *attributes, *attributes.values()]))):
            raise DataError(
                f"The id or attributes of {animal!r} hold a control character; XML cannot."
            )
    with replacing(path) as scratch:
        nx.write_graphml(graph, scratch, infer_numeric_types=True)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic) and not isinstance(value, np.datetime64):
        value = value.item()
    return value if isinstance(value, str | int | float) else format_value(value)
