import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hncseg
from hncseg.cuts.dissection import Dissection
from hncseg.cuts.elimination import Factors


def solved(graph, diagonal, right):
    weights = graph.to_scipy()
    return Factors.of(weights, diagonal, Dissection.of(weights)).solve(right)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(1, 150), st.floats(0, 5), st.integers(1, 150), st.integers(0, 99))
def test_any_graph_gives_the_solution_of_a_dense_solver(n, density, reach, seed):
    rng = np.random.default_rng(seed)
    u = rng.integers(n, size=int(density * n))
    v = (u + rng.integers(reach, size=len(u))) % n
    graph = hncseg.Graph.from_edges(n, u, v, rng.integers(0, 4, len(u)))
    diagonal, right = rng.uniform(0.01, 1, n), rng.normal(size=n)
    dense = np.diag(graph.degrees + diagonal) - graph.to_scipy()
    assert solved(graph, diagonal, right) == pytest.approx(np.linalg.solve(dense, right))


def test_a_tiny_leak_is_not_lost_in_rounding():
    """All that is put in must leave through the diagonal, so the solution is about 1 / leak."""
    graph = hncseg.pixel_graph(np.random.default_rng(0).random((30, 40)))
    assert solved(graph, np.full(1200, 1e-25), np.ones(1200)) == pytest.approx(1e25, rel=1e-9)


def test_a_picture_is_parted_at_lines_about_as_long_as_its_side():
    dissection = Dissection.of(hncseg.pixel_graph(np.zeros((60, 60))).to_scipy())
    assert sorted(dissection.order) == [*range(3600)]
    assert np.diff(dissection.starts).max() < 1.5 * 60
