import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from hncseg import Graph, InputError


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, [0], [1], [np.nan]), "finite"),
        ((3, [0], [1], [np.inf]), "finite"),
        ((3, [0], [1], [-1e-300]), "negative"),
        ((3, [0], [3], [1]), "names node 3"),
        ((3, [-1], [1], [1]), "names node -1"),
        ((3, [0], [2**32], [1]), "names node"),
        ((3, [0.5], [1], [1]), "whole node numbers"),
        ((3, [0, 1], [1], [1]), "one length"),
        ((3, [0], [1], [1j]), "real numbers"),
        ((3, [0, 1], [1, 2], [1e308, 1e308]), "too large"),
        ((-1, [], [], []), "number of nodes"),
        ((2.5, [], [], []), "number of nodes"),
    ],
)
def test_bad_edges_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Graph.from_edges(*arguments)


def test_parallel_edges_add_up_and_loops_vanish():
    graph = Graph.from_edges(3, [0, 1, 2], [1, 0, 2], [1.0, 2.0, 9.0])
    assert graph.to_scipy().toarray().tolist() == [[0, 3, 0], [3, 0, 0], [0, 0, 0]]
    assert graph.degrees.tolist() == [3, 3, 0]


def test_later_changes_to_the_arrays_do_not_reach_the_graph():
    u, v, w = np.array([0], np.uint32), np.array([1], np.uint32), np.array([1.0])
    graph = Graph.from_edges(2, u, v, w)
    u[0], w[0] = 7, np.nan
    assert (graph.u[0], graph.weights[0]) == (0, 1)


@pytest.mark.parametrize("part", [np.triu, np.tril, np.asarray])
@pytest.mark.parametrize("form", [sparse.coo_array, sparse.coo_matrix, np.asarray])
def test_a_symmetric_matrix_or_one_triangle_gives_each_edge_once(form, part):
    rng = np.random.default_rng(0)
    upper = np.triu(rng.random((7, 7)) * (rng.random((7, 7)) < 0.5), 1)
    graph = Graph.from_scipy(form(part(upper + upper.T)))
    assert len(graph.weights) == np.count_nonzero(upper)
    assert np.array_equal(graph.to_scipy().toarray(), upper + upper.T)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 1], [2, 0]], "not symmetric"),
        ([[0, 1, 1]], "square"),
        ([[0, -1], [-1, 0]], "negative"),
    ],
)
def test_bad_matrices_are_refused(matrix, message):
    with pytest.raises(InputError, match=message):
        Graph.from_scipy(np.array(matrix))


def test_subgraph_and_sum_agree_with_the_matrices():
    rng = np.random.default_rng(1)
    first, second = (
        Graph.from_edges(9, *rng.integers(0, 9, (2, 20)), rng.random(20)) for _ in "ab"
    )
    matrix, mask = first.to_scipy().toarray(), rng.random(9) < 0.6
    assert np.allclose(first.subgraph(mask).to_scipy().toarray(), matrix[mask][:, mask])
    assert np.isclose(first.cut(mask), matrix[mask][:, ~mask].sum())
    for other in (first, second):
        assert np.allclose(first.plus(other).to_scipy().toarray(), matrix + other.to_scipy())


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("weight", ["weight", "length", None])
def test_networkx_nodes_keep_their_order(kind, weight):
    g = nx.MultiGraph()
    g.add_nodes_from(["z", (1, 2), 7, "alone", "a"])
    g.add_edges_from([("a", "z", {"weight": 2.5}), (7, "z", {"length": 4}), (7, (1, 2)), (7, 7)])
    g.add_edge("z", "a", weight=1)
    g = kind(g.to_directed() if kind().is_directed() else g)
    expected = nx.to_numpy_array(g, weight=weight) * (1 - np.eye(5))
    assert np.array_equal(Graph.from_networkx(g, weight).to_scipy().toarray(), expected)


@pytest.mark.parametrize(
    ("g", "message"),
    [
        (nx.DiGraph([(0, 1)]), "unequal"),
        (nx.DiGraph([(1, 0)]), "unequal"),
        (nx.DiGraph([(0, 1, {"weight": 2}), (1, 0)]), "unequal"),
        (nx.Graph([(0, 1, {"weight": -1})]), "negative"),
        (nx.Graph([(0, 1, {"weight": "heavy"})]), "real numbers"),
        (np.eye(2), "NetworkX"),
    ],
)
def test_what_networkx_holds_and_a_cut_cannot_is_refused(g, message):
    with pytest.raises(InputError, match=message):
        Graph.from_networkx(g)
