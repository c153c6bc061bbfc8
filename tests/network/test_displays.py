import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

import assocx as asx
from assocx.simulate import example, fission_fusion
from tests.network.references import frame, pairs, ties
from tests.support import study_of

FOUR = ties("abcd", ab=0.9, cd=0.7, ac=0.2, bd=0.4)
ODD = [r"$\frac{$", "<b>&", "_x", "007"]


def test_average_linkage_by_hand():
    result = asx.hierarchical_clustering(FOUR)
    assert_allclose(result.to_frame()["level"], [0.9, 0.7, 0.15])
    joined_at = [0.9, 0.15, 0.15, 0.15, 0.15, 0.7]
    assert result.cophenetic_correlation == pytest.approx(np.corrcoef(pairs(FOUR), joined_at)[0, 1])
    assert [result.cut(level).nunique() for level in (1, 0.9, 0.5, 0)] == [4, 3, 2, 1]
    assert [label.get_text() for label in result.plot().get_yticklabels()] == result.order


def test_the_spanning_tree_is_the_heaviest():
    study = fission_fusion(30, 8, 30, n_clans=2, rng=1).study
    tree, expected = asx.spanning_tree(study), nx.maximum_spanning_tree(asx.to_networkx(study))
    assert tree.to_frame()["index"].sum() == pytest.approx(expected.size("weight"))
    assert tree.n_trees == 2
    assert len(tree.plot(color="clan").collections[0].get_segments()) == 28


def test_ordination_recovers_points_in_a_plane():
    distances = pdist(np.random.default_rng(0).random((9, 2)) / 2)
    result = asx.ordination(frame(1 - squareform(distances) ** 2))
    assert_allclose(pdist(result.coordinates), distances)
    assert_allclose([result.explained.sum(), result.correlation], 1)


def test_the_heat_map_sorts_by_class_and_masks_unknown_pairs():
    matrix = ties("abcd", ab=0.9, cd=np.nan, ac=0.2)
    ax = asx.plot_heatmap(matrix, by={"a": 2, "b": 1, "c": 2, "d": 1})
    order = [label.get_text() for label in ax.get_yticklabels()]
    assert set(order[:2]) == {"b", "d"}
    expected = matrix.loc[order, order].mask(np.eye(4, dtype=bool))
    assert_allclose(ax.images[0].get_array().filled(np.nan), expected)


def test_the_network_hides_no_animal_and_keeps_clans_apart():
    study = example().study
    ax = asx.plot_network(study, color="clan")
    points, clan = np.asarray(ax.collections[1].get_offsets()), study["clan"].values
    distance, same = pdist(points), pairs(clan[:, None] == clan) > 0
    assert distance.min() > 0.02 * np.ptp(points[:, 0])
    assert distance[same].mean() < distance[~same].mean() / 2
    assert f"{len(ax.collections[0].get_segments())} of 1,815 ties" in ax.get_xlabel()


@pytest.mark.filterwarnings("error")
def test_the_caption_says_what_is_left_out():
    ax = asx.plot_network(ties("abcz", ab=0.9, bc=0.1), threshold=0.5, labels=False)
    ax.figure.canvas.draw()
    caption = " ".join(ax.get_xlabel().split())
    assert "1 of 2 ties" in caption
    assert "1 animal without an associate" in caption
    assert "0 of 4" in asx.plot_network(FOUR, threshold=2).get_xlabel()


def test_ids_and_attributes_stay_text_in_every_plot():
    study = study_of([(1, ODD[:2]), (2, ODD[1:3]), (3, ODD[3:])])
    kind = pd.Series(ODD, ODD, name=ODD[0])
    network = asx.plot_network(study, color=kind, communities=asx.find_communities(study, rng=1))
    shown = {text.get_text().replace(r"\$", "$").lstrip("\u200b") for text in network.texts}
    assert shown == set(ODD)
    results = (asx.hierarchical_clustering, asx.ordination, asx.spanning_tree, asx.network_measures)
    for ax in [network, asx.plot_heatmap(study, by=kind), *(f(study).plot() for f in results)]:
        ax.figure.canvas.draw()


def test_graphml_round_trip(tmp_path):
    study = study_of([(1, ODD[:2]), (2, ODD[1:3]), (3, ODD[3:])])
    born = pd.to_datetime(["2020-01-02", None, "2021-01-01", "2021-01-01"])
    study = study.assign_coords(born=("individual", born), tagged=("individual", [True] * 4))
    extras = {"communities": asx.find_communities(study), "measures": asx.network_measures(study)}
    asx.write_graphml(study, tmp_path / "net.graphml", **extras)
    graph = nx.read_graphml(tmp_path / "net.graphml")
    assert set(graph) == set(ODD)
    assert graph.edges[ODD[0], ODD[1]]["weight"] == 0.5
    first = graph.nodes[ODD[0]]
    assert (first["born"], first["tagged"], first["community"]) == ("2020-01-02", True, 1)
    assert "community" not in graph.nodes["007"]
    with pytest.raises(asx.DataError, match="control character"):
        asx.write_graphml(frame([[0, 1], [1, 0]], ["a\x01", "b"]), tmp_path / "net.graphml")
    assert len(nx.read_graphml(tmp_path / "net.graphml")) == 4
