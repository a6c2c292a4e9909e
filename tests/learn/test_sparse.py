import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from hncseg import SNC, InputError, SparseGrid, row_graph
from hncseg.graph import squared_distances
from hncseg.learn import sparse
from hncseg.learn.sparse import Blocks, principal_axes


def pairs_by_definition(projected, k):
    """Compare the intervals of every two rows."""
    edges = [np.linspace(axis.min(), axis.max(), k + 1)[1:-1] for axis in projected.T]
    intervals = np.column_stack(list(map(np.digitize, projected.T, edges, strict=True)))
    touching = cdist(intervals, intervals, "chebyshev") <= 1
    return set(zip(*np.nonzero(np.triu(touching, 1)), strict=True))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(2, 80), st.integers(1, 4), st.integers(1, 12))
def test_pairs_are_the_rows_of_touching_blocks_each_once(seed, n, p, k):
    random = np.random.default_rng(seed)
    projected, first = random.normal(size=(n, p)), random.integers(1, n + 1)
    expected = pairs_by_definition(projected, k)
    blocks = Blocks(projected, SparseGrid(k))
    found = [pair for u, v in blocks.pairs(first) for pair in zip(u, v, strict=True)]
    assert sorted(found) == sorted(pair for pair in expected if pair[0] < first)
    assert blocks.count() == len(expected)
    assert blocks.count(slice(first)) == sum(v < first for _, v in expected)


def test_chunks_share_no_pair(monkeypatch):
    monkeypatch.setattr(sparse, "CHUNK_PAIRS", 50)
    projected = np.random.default_rng(0).normal(size=(100, 3))
    chunks = list(Blocks(projected, SparseGrid(5)).pairs(100))
    found = [pair for u, v in chunks for pair in zip(u, v, strict=True)]
    assert len(chunks) > 10
    assert sorted(found) == sorted(pairs_by_definition(projected, 5))


def test_sampled_axes_span_the_leading_components():
    random = np.random.RandomState(0)
    rotation = np.linalg.qr(random.normal(size=(8, 8))).Q
    points = (random.normal(size=(2000, 8)) * [9, 7, 5, 0.1, 0.1, 0.1, 0.1, 0.1]) @ rotation
    overlap = np.linalg.svdvals(rotation[:3] @ principal_axes(points, 3, 30, random))
    assert overlap.min() > 0.99


@pytest.mark.parametrize("width", [1, 4, 7])
def test_distances_use_every_attribute(width):
    points = np.random.default_rng(0).normal(size=(9, width))
    u, v = np.triu_indices(9, 1)
    assert np.allclose(squared_distances(points, u, v), cdist(points, points, "sqeuclidean")[u, v])


@pytest.mark.parametrize("graph", ["complete", SparseGrid(2)])
def test_resolution_two_is_the_complete_graph_with_the_published_weights(graph):
    points = np.random.default_rng(0).uniform(-5, 9, size=(30, 6))
    unit = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    expected = np.exp(-cdist(unit, unit, "sqeuclidean") / (2 * 0.4**2)) - np.eye(30)
    assert np.allclose(row_graph(points, graph, epsilon=0.4).to_scipy().toarray(), expected)


def test_the_default_limit_needs_nothing_that_windows_lacks(monkeypatch):
    monkeypatch.delattr("os.sysconf")
    points = np.random.default_rng(0).random((6, 2))
    assert len(row_graph(points, graph=SparseGrid(2)).weights) == 6 * 5 / 2


def test_a_coarse_grid_on_a_large_table_is_refused_with_advice():
    points = np.random.default_rng(0).uniform(size=(200_000, 3))
    with pytest.raises(InputError, match=r"pairs of rows, over the limit.*resolution \d+"):
        row_graph(points, SparseGrid(4), epsilon=1)
    with pytest.raises(InputError, match="has 4,950 pairs of rows, over the limit of 4,949"):
        row_graph(points[:100], SparseGrid(2, max_edges=4949))
    with pytest.raises(InputError, match="over the limit"):
        SNC(graph="complete", epsilon=1, lam=0).fit(points[:9], np.arange(9) % 2).predict(points)
