import numpy as np
import pytest
from scipy.spatial import KDTree

from hncseg.learn import neighbors
from hncseg.learn.neighbors import nearest, nearest_others


@pytest.fixture
def small_cells(monkeypatch):
    monkeypatch.setattr(neighbors, "EXACT_PAIRS", 0)
    monkeypatch.setattr(neighbors, "CELL_ROWS", 40)


def test_the_search_by_cell_finds_nearly_every_true_neighbour(small_cells):
    queries, points = np.split(np.random.default_rng(0).normal(size=(4500, 4)), [500])
    rows, squared = nearest(queries, points, 8)
    assert np.mean(rows == KDTree(points).query(queries, 8)[1]) > 0.98
    assert np.allclose(squared, ((points[rows] - queries[:, None]) ** 2).sum(axis=2), atol=1e-5)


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
