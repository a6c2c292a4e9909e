import numpy as np
import pytest
from scipy import linalg

import hncseg
from hncseg.cuts import eigensolvers
from hncseg.cuts.criteria import Criterion, normalized_cut
from hncseg.cuts.spectral import fills_in
from tests.cuts.oracles import WEIGHT_KINDS, Case, picture_problem


@pytest.mark.parametrize("weights", ["degree", "uniform", "random"])
@pytest.mark.parametrize("scale", [1, 1e-30])
@pytest.mark.parametrize("factored", [True, False])
def test_the_eigenpair_is_that_of_a_dense_solver(weights, scale, factored):
    graph, _, _ = picture_problem(0, alpha=10, size=(15, 20))
    choices = {"degree": graph.degrees, "uniform": np.ones(300)}
    q = choices.get(weights, np.random.default_rng(0).uniform(0.1, 9, 300))
    values, vectors = linalg.eigh(np.diag(graph.degrees) - graph.to_scipy(), np.diag(q))
    scaled = hncseg.Graph.from_edges(300, graph.u, graph.v, scale * graph.weights)
    found = hncseg.fiedler(scaled, q, factored=factored)
    assert found.value == pytest.approx(scale * values[1], rel=1e-6, abs=0)
    assert abs(np.corrcoef(found.vector, vectors[:, 1])[0, 1]) > 1 - 1e-6


@pytest.mark.parametrize("kind", WEIGHT_KINDS)
def test_no_set_is_below_the_eigenvalue(kind):
    for seed in range(25):
        case = Case.random(seed, kind, plain=True, most_nodes=7)
        case.source, case.sink, degrees = [], [], case.graph.degrees
        if degrees.any():
            least = min(Criterion("nc").of_mask(case.graph, mask, degrees) for mask in case.sets)
            assert 0 <= hncseg.fiedler(case.graph).value <= least * (1 + 1e-9)


@pytest.mark.parametrize(("name", "b"), [("nc", None), ("hnc1", None), ("rayleigh", 2.0)])
def test_the_sweep_takes_the_best_allowed_prefix_from_either_end(name, b):
    graph, _, _ = picture_problem(1, alpha=10, size=(12, 14))
    rule, q, rank = (
        Criterion(name, b),
        graph.degrees,
        hncseg.fiedler(graph).vector.argsort().argsort(),
    )
    masks = [side for size in range(1, 168) for side in (rank < size, rank >= size)]
    allowed = [mask for mask in masks if 0.2 <= q[mask].sum() / q.sum() <= 0.8]
    found = hncseg.spectral_cut(graph, name, b=b, min_share=0.2)
    assert found.value == pytest.approx(min(rule.of_mask(graph, mask, q) for mask in allowed))
    assert found.value == pytest.approx(rule.of_mask(graph, found.mask, q))
    assert not found.optimal


def test_seeds_stay_on_their_side():
    graph, source, sink = picture_problem(2, size=(20, 20))
    mask = hncseg.spectral_cut(graph, "nc", source, sink).mask
    assert mask[source].all()
    assert not mask[sink].any()


def test_components_are_parted_without_a_cut():
    graph = hncseg.Graph.from_edges(6, [0, 1, 3], [1, 2, 4], [1.0, 2.0, 3.0])
    assert normalized_cut(graph, hncseg.spectral_cut(graph, min_share=0.1).mask) == 0


def test_an_eigensolver_that_runs_out_of_iterations_says_so(monkeypatch):
    monkeypatch.setattr(eigensolvers, "BASIS", 2)
    monkeypatch.setattr(eigensolvers, "SMALL", 0)
    monkeypatch.setattr(eigensolvers, "TOLERANCE", 1e-15)
    monkeypatch.setattr(eigensolvers, "MOST_RESTARTS", 1)
    with pytest.raises(hncseg.ConvergenceError):
        hncseg.fiedler(picture_problem(0, alpha=1)[0])


def test_an_iteration_that_stops_short_says_so(monkeypatch):
    monkeypatch.setattr(eigensolvers, "MOST_ITERATIONS", 2)
    with pytest.raises(hncseg.ConvergenceError):
        hncseg.fiedler(picture_problem(0)[0], factored=False)


def test_the_residual_is_that_of_the_equation():
    graph, _, _ = picture_problem(0, alpha=10, size=(15, 20))
    found = hncseg.fiedler(graph, factored=False)
    pulled = graph.degrees * found.vector
    misfit = pulled - graph.to_scipy() @ found.vector - found.value * pulled
    assert found.residual == pytest.approx(abs(misfit).max() / abs(pulled).max(), rel=1e-4)
    assert found.residual < 1e-4


def test_both_eigensolvers_take_nodes_without_weight_or_edges():
    graph, _, _ = picture_problem(0, alpha=10, size=(15, 20))
    graph = hncseg.Graph.from_edges(305, graph.u, graph.v, graph.weights)
    q = graph.degrees * (np.arange(305) % 3 > 0)
    exact, iterated = (hncseg.fiedler(graph, q, factored=way).value for way in (True, False))
    assert iterated == pytest.approx(exact, rel=1e-5)


def test_only_a_large_network_fills_in():
    rng, n = np.random.default_rng(0), 12_000
    later = np.arange(1, n)
    tree = hncseg.Graph.from_edges(n, later // 8, later, np.ones(n - 1))
    network = hncseg.Graph.from_edges(n, *rng.integers(n, size=(2, 8 * n)), np.ones(8 * n))
    picture, _, _ = picture_problem(0, size=(100, 120))
    assert list(map(fills_in, (tree, picture, network))) == [False, False, True]


def test_a_tree_has_the_eigenvalue_of_a_dense_solver():
    nodes = np.arange(1, 1500)
    graph = hncseg.Graph.from_edges(1500, nodes, (nodes - 1) // 3, 1 + nodes % 5)
    degrees = np.diag(graph.degrees)
    expected = linalg.eigh(degrees - graph.to_scipy(), degrees, eigvals_only=True)[1]
    assert hncseg.fiedler(graph).value == pytest.approx(expected, rel=1e-6)
