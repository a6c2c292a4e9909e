import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

from hncseg.learn import neighbors
from hncseg.learn.neighbors import nearest, nearest_others
from hncseg.learn.threads import sleeping_threads, thread_count


@pytest.fixture
def small_cells(monkeypatch):
    monkeypatch.setattr(neighbors, "EXACT_PAIRS", 0)
    monkeypatch.setattr(neighbors, "CELL_ROWS", 40)


def test_the_search_by_cell_finds_nearly_every_true_neighbour(small_cells):
    queries, points = np.split(np.random.default_rng(0).normal(size=(4500, 4)), [500])
    rows, squared = nearest(queries, points, 8)
    assert np.mean(rows == KDTree(points).query(queries, 8)[1]) > 0.98
    assert np.allclose(squared, ((points[rows] - queries[:, None]) ** 2).sum(axis=2), atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_the_exact_search_finds_the_distances_that_scipy_does(small_cells, seed):
    random = np.random.default_rng(seed)
    n, k = random.integers(2, 1500), random.integers(1, 700)
    measures = random.normal(size=(n + 50, random.integers(1, 9))).round(seed % 3)
    table = np.c_[measures, np.eye(5)[random.integers(5, size=n + 50)]]
    queries, points = table[:50], table[50:]
    rows, squared = nearest(queries, points, k, exact=True)
    assert np.allclose(squared, np.sort(cdist(queries, points, "sqeuclidean"))[:, :k], atol=1e-5)
    assert np.allclose(squared, ((points[rows] - queries[:, None]) ** 2).sum(axis=2), atol=1e-5)
    assert all(len(set(own)) == len(own) for own in rows)


def test_the_libraries_get_one_thread_and_the_result_does_not_depend_on_ours(small_cells):
    points, found = np.random.default_rng(0).normal(size=(9000, 5)), []
    for allowed in 1, 2:
        with threadpool_limits(allowed):
            with sleeping_threads():
                assert {pool["num_threads"] for pool in threadpool_info()} == {1}
                assert thread_count() == allowed
                found.append(nearest_others(points, 4).rows)
            assert {pool["num_threads"] for pool in threadpool_info()} == {allowed}
    assert np.array_equal(*found)


def test_skipping_distant_cells_loses_no_neighbour(small_cells, monkeypatch):
    monkeypatch.setattr(neighbors, "PROBES", 25)
    points = np.random.default_rng(0).uniform(size=(3000, 2))
    expected = KDTree(points).query(points, 6)[0][:, 1:] ** 2
    assert np.allclose(nearest_others(points, 5).squared, expected, atol=1e-7)


@pytest.mark.parametrize("exact", [True, False])
def test_no_row_is_its_own_neighbour_among_duplicates(small_cells, exact):
    points = np.repeat(np.eye(3), 300, axis=0)
    rows, squared = nearest_others(points, 5, exact=exact)
    assert (rows != np.arange(900)[:, None]).all()
    assert (rows // 300 == np.arange(900)[:, None] // 300).all()
    assert squared.max() < 1e-6
