"""The solver on graphs too large for brute force: against PyMaxflow, and against itself."""

import _thread
import threading

import maxflow
import numpy as np
import pytest

import hncseg
from hncseg.cuts.problem import Problem
from hncseg.flow import layouts, solver
from hncseg.flow.numbering import local_numbers
from tests.cuts.oracles import picture_problem


def peer_cut(graph, source, sink, unary):
    unary = unary.copy()
    unary[source], unary[sink] = -1e9, 1e9
    network = maxflow.Graph[float]()
    nodes = network.add_nodes(graph.n_nodes)
    network.add_edges(graph.u, graph.v, graph.weights, graph.weights)
    network.add_grid_tedges(nodes, np.maximum(-unary, 0), np.maximum(unary, 0))
    network.maxflow()
    return ~network.get_grid_segments(nodes)


def layout_name(graph):
    side = np.zeros(graph.n_nodes, np.int8)
    return layouts.name_of(layouts.lay_out(graph.u, graph.v, graph.weights, side)[0])


@pytest.mark.parametrize("costly", [False, True])
@pytest.mark.parametrize(("neighbors", "alpha"), [(4, 100), (4, 10), (8, 100), (8, 1000)])
def test_no_set_of_pymaxflow_is_better(neighbors, alpha, costly):
    graph, source, sink = picture_problem(0, neighbors, alpha)
    q = graph.degrees
    costs = costly * np.random.default_rng(0).normal(0, 0.3, graph.n_nodes) * q
    chain = hncseg.parametric_cut(graph, source, sink, costs=costs)
    points = np.quantile(chain.breakpoints, np.linspace(0, 1, 7), method="nearest")
    assert len(chain.breakpoints) > 20
    for beta in np.outer(points, [1 - 1e-6, 1 + 1e-6]).ravel():
        unary = costs - beta * q
        peer = peer_cut(graph, source, sink, unary)
        for ours in chain.at(beta), hncseg.minimum_cut(graph, source, sink, q, costs, beta=beta):
            above = graph.cut(ours) - graph.cut(peer) + unary @ (1.0 * ours - peer)
            assert above <= 1e-9 * (graph.cut(ours) + abs(beta) * q.sum())


def test_a_large_scattered_graph_is_renumbered_without_changing_its_levels():
    graph, source, sink = picture_problem(2, 4, size=(250, 250))
    n = graph.n_nodes + 50  # with nodes that have no edge
    rng = np.random.default_rng(2)
    new, q, costs = rng.permutation(n), rng.random(n) + 0.1, rng.normal(0, 0.1, n)
    ordered = hncseg.Graph.from_edges(n, graph.u, graph.v, graph.weights)
    scattered = hncseg.Graph.from_edges(n, new[graph.u], new[graph.v], graph.weights)
    assert local_numbers(ordered.u, ordered.v, n) is None
    numbers = local_numbers(scattered.u, scattered.v, n).astype(int)
    assert np.array_equal(np.sort(numbers), np.arange(n))
    assert abs(numbers[scattered.u] - numbers[scattered.v]).max() < 1000
    old = np.argsort(new)
    expected = hncseg.parametric_cut(ordered, source, sink, q, costs).levels
    levels = hncseg.parametric_cut(scattered, new[source], new[sink], q[old], costs[old]).levels
    np.testing.assert_allclose(levels[new], expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("neighbors", "size"), [(4, (72, 80)), (8, (72, 80)), (6, (14, 18, 20)), (4, (1, 5001))]
)
def test_both_layouts_give_the_same_levels(neighbors, size):
    graph, source, sink = picture_problem(1, neighbors, size=size)
    source, sink = source[:1], np.setdiff1d(sink, source)[:300]
    rng = np.random.default_rng(1)
    q = graph.degrees * (rng.random(graph.n_nodes) < 0.8)
    new = rng.permutation(graph.n_nodes)
    old = np.argsort(new)
    shuffled = hncseg.Graph.from_edges(graph.n_nodes, new[graph.v], new[graph.u], graph.weights)
    assert layout_name(shuffled) == "sparse"
    assert layout_name(graph) == ("sparse" if size[0] == 1 else f"banded{neighbors}")
    found = hncseg.parametric_cut(graph, source, sink, q).levels
    expected = hncseg.parametric_cut(shuffled, new[source], new[sink], q[old]).levels[new]
    np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_a_grid_may_list_its_edges_twice_in_any_order():
    graph, source, sink = picture_problem(2)
    order = np.random.default_rng(2).permutation(2 * len(graph.u))
    ends = np.r_[graph.u, graph.v][order], np.r_[graph.v, graph.u][order]
    halves = hncseg.Graph.from_edges(graph.n_nodes, *ends, np.tile(graph.weights / 2, 2)[order])
    assert layout_name(halves) == "banded4"
    found, expected = (hncseg.parametric_cut(g, source, sink).levels for g in (halves, graph))
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("scale", [1e-30, 1e12])
def test_levels_do_not_depend_on_the_scale(scale):
    graph, source, sink = picture_problem(3)
    scaled = hncseg.Graph.from_edges(graph.n_nodes, graph.u, graph.v, scale * graph.weights)
    found, expected = (hncseg.parametric_cut(g, source, sink) for g in (scaled, graph))
    np.testing.assert_allclose(found.levels, expected.levels, rtol=1e-9, atol=1e-15)


def test_a_flat_grid_has_the_levels_of_a_path():
    height, width = 60, 101
    graph = hncseg.pixel_graph(np.zeros((height, width)), neighbors=4)
    first, last = np.arange(height) * width, np.arange(height) * width + width - 1
    chain = hncseg.parametric_cut(graph, first, last, np.ones(graph.n_nodes))
    assert chain.breakpoints.tolist() == [0.0]


def test_cuts_in_any_order_reuse_the_flow_and_agree_with_the_chain():
    graph, source, sink = picture_problem(4)
    chain = hncseg.parametric_cut(graph, source, sink)
    resumable = Problem.checked(graph, source, sink).solver()
    for beta in np.random.default_rng(4).choice(chain.sets.beta, 12):
        assert np.array_equal(resumable.cut_at(beta), chain.at(beta))
    np.testing.assert_allclose(resumable.levels(), chain.levels, rtol=1e-9)


def test_threads_change_no_bit(monkeypatch):
    problem = picture_problem(5, size=(150, 160))
    expected = hncseg.parametric_cut(*problem).levels
    monkeypatch.setattr(solver, "BRIEF_ARCS", 0)
    monkeypatch.setattr(solver, "TASK_NODES", 50)
    for threads in (1, 2, 5):
        assert np.array_equal(hncseg.parametric_cut(*problem, threads=threads).levels, expected)


def test_ctrl_c_ends_a_solve_and_its_threads(monkeypatch):
    def interrupted_wait(running, **_):
        _thread.interrupt_main()
        return set(), running

    problem, before = picture_problem(6, size=(400, 400)), threading.active_count()
    monkeypatch.setattr(solver, "wait", interrupted_wait)
    with pytest.raises(KeyboardInterrupt):
        hncseg.parametric_cut(*problem)
    assert threading.active_count() == before


def test_levels_that_round_to_either_side_of_a_windows_end():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        graph = hncseg.pixel_graph(rng.random((9, 9)), alpha=30)
        q = rng.random(81)
        costs = q * np.clip(rng.normal(0, 9, 81), -4, 4)
        whole = hncseg.parametric_cut(graph, node_weights=q, costs=costs)
        low, high = np.sort(rng.choice(whole.breakpoints, 2, replace=False))
        found = hncseg.parametric_cut(graph, node_weights=q, costs=costs, window=(low, high))
        between = (low < whole.levels) & (whole.levels < high)
        np.testing.assert_allclose(found.levels[between], whole.levels[between], rtol=1e-9)
