"""Small matrices, and slow definitions to check against."""

from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd


def frame(values, ids=None):
    ids = list(ids or (f"a{number}" for number in range(len(values))))
    return pd.DataFrame(np.array(values, float), ids, ids)


def noise(rng, n):
    values = rng.normal(size=(n, n))
    return frame(values + values.T)


def pairs(matrix):
    return np.asarray(matrix, float)[np.triu_indices(len(matrix), 1)]


def ties(ids, **weights):
    """A network from one-letter ids and keywords such as ab=0.5."""
    matrix = frame(np.zeros((len(ids), len(ids))), ids)
    for (a, b), weight in weights.items():
        matrix.loc[a, b] = matrix.loc[b, a] = weight
    return matrix


def measures(matrix):
    w = np.nan_to_num(np.asarray(matrix, float))
    strength, rows = w.sum(axis=1), []
    graph = nx.from_numpy_array(w)
    for _, _, tie in graph.edges(data=True):
        tie["length"] = 1 / Fraction(tie["weight"]).limit_denominator(10_000)
    betweenness = nx.betweenness_centrality(graph, weight="length", normalized=False)
    for i in range(len(w)):
        mates = np.flatnonzero(w[i])
        both = list(combinations(mates, 2))
        reach = sum(w[i, j] * strength[j] for j in mates)
        row = {"strength": strength[i], "degree": len(mates), "reach": reach}
        row["affinity"] = reach / strength[i] if len(mates) else np.nan
        row["clustering"] = row["holme_clustering"] = np.nan
        if both:
            closed = sum(w[i, j] + w[i, k] for j, k in both if w[j, k])
            row["clustering"] = closed / sum(w[i, j] + w[i, k] for j, k in both)
            weights = [w[i, j] * w[i, k] for j, k in both]
            row["holme_clustering"] = np.average([w[p] for p in both], weights=weights) / w.max()
        rows.append(row | {"betweenness": betweenness[i]})
    return pd.DataFrame(rows)
