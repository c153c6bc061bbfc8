"""An R value as a plain dictionary, which reticulate and rpy2 carry without loss.

`type` is R's `typeof`, and `attributes` maps names to further nodes. `values` is a list of nodes
for a list; float64 for doubles; and int32, with R's own NA, for integers and logicals. Text is
int32 positions, from 1, in `strings`. The type "python" wraps an object that needs no conversion,
and "closure" a function from the list of its arguments to a node.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

Node: TypeAlias = dict[str, Any]

# Of the studies and results that R users save; docs/r.md describes it.
FORMAT_VERSION = 1

NA_INTEGER = np.iinfo(np.int32).min
NA_REAL = np.array(0x7FF80000000007A2, np.uint64).view(np.float64)
NULL: Node = {"type": "NULL", "values": None, "attributes": {}}


def vector(kind: str, values: Any) -> Node:
    return {"type": kind, "values": values, "attributes": {}}


def text(values: Any) -> Node:
    """A character vector, from one string, a list of them, or an array that may have gaps."""
    if isinstance(values, str | list | tuple):
        strings = [values] if isinstance(values, str) else list(values)
        codes = np.arange(len(strings))
    else:
        codes, distinct = pd.factorize(values)
        strings = distinct.tolist()
    return vector("character", positions(codes)) | {"strings": [str(s) for s in strings]}


def positions(codes: np.ndarray) -> np.ndarray:
    """pandas' codes, from 0 with -1 for missing, as R's."""
    return np.where(codes < 0, NA_INTEGER, codes.astype(np.int32) + 1).astype(np.int32)


def named_list(items: dict[str, Node]) -> Node:
    return with_attributes(vector("list", list(items.values())), {"names": text(list(items))})


def with_attributes(node: Node, attributes: dict[str, Node]) -> Node:
    return node | {"attributes": attributes_in(node) | attributes}


def with_class(node: Node, *classes: str) -> Node:
    return with_attributes(node, {"class": text(classes)})


def attributes_in(node: Node) -> dict[str, Node]:
    return dict(node.get("attributes") or {})


def strings_in(node: Node) -> np.ndarray:
    """A character vector as objects, with None for NA."""
    return np.array([None, *node["strings"]], object)[np.maximum(node["values"], 0)]


def text_attribute(node: Node, name: str) -> list[Any]:
    attribute = attributes_in(node).get(name)
    return list(strings_in(attribute)) if attribute and attribute["type"] == "character" else []


def items_in(node: Node) -> Iterable[tuple[str, Node]]:
    """The names and elements of a list; an unnamed element has the name ""."""
    return zip(
        text_attribute(node, "names") or [""] * len(node["values"]), node["values"], strict=True
    )
