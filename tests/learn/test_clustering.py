import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from hncseg import HNCClustering, SparseGrid, row_graph


@pytest.mark.parametrize(
    ("X", "y"),
    [
        make_moons(400, noise=0.06, random_state=0),
        make_circles(400, noise=0.04, factor=0.4, random_state=0),
        make_blobs([900, 20], centers=[[0, 0], [9, 9]], random_state=0),
        make_blobs(300, centers=9 * np.eye(6), random_state=0),
        make_blobs(12, centers=9 * np.eye(3), random_state=0),
    ],
)
def test_shapes_and_small_groups_are_found(X, y):
    labels = HNCClustering(y.max() + 1).fit_predict(X)
    assert adjusted_rand_score(y, labels) == 1
    assert (np.diff(np.bincount(labels)) <= 0).all()


@pytest.mark.parametrize("graph", ["exact", "complete", SparseGrid(6)])
def test_every_graph_finds_the_wines(graph):
    X, y = load_wine(return_X_y=True)
    assert adjusted_rand_score(y, HNCClustering(3, graph=graph).fit_predict(X)) > 0.7


@pytest.mark.parametrize("n_clusters", [2, 4])
def test_the_reported_values_add_up_to_the_normalized_cut(n_clusters):
    X, _ = load_wine(return_X_y=True)
    model, weights = HNCClustering(n_clusters).fit(X), row_graph(X).to_scipy().toarray()
    members = [model.labels_ == label for label in range(n_clusters)]
    expected = sum(weights[inside][:, ~inside].sum() / weights[inside].sum() for inside in members)
    assert model.cut_values_.sum() == pytest.approx(expected)


def test_islands_of_text_are_grouped_by_likeness():
    rows = np.arange(1200)
    side, island = rows % 2, rows % 24
    measures = np.random.default_rng(0).normal(12 * side, size=(3, 1200)).T
    frame = pd.DataFrame(measures).add_prefix("x").assign(site=island.astype(str))
    assert adjusted_rand_score(side, HNCClustering().fit_predict(frame)) == 1


def test_duplicates_change_nothing():
    X, _ = load_wine(return_X_y=True)
    rows = np.r_[np.arange(len(X)), [5] * 40]
    once, again = (HNCClustering(3).fit_predict(table) for table in (X, X[rows]))
    assert adjusted_rand_score(once[rows], again) == 1


def test_too_few_distinct_rows_give_fewer_clusters():
    frame = pd.DataFrame({"colour": ["red", "red", None, "red"], "size": [1, 1, np.nan, 1]})
    assert HNCClustering(3).fit_predict(frame).tolist() == [0, 0, 1, 0]
    assert HNCClustering(3).fit(np.ones((5, 2))).n_clusters_ == 1


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_conventions():
    results = check_estimator(HNCClustering(), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("wild", [[-9999], [-99], [1e30], [999, -9999], [-9999] * 8])
@pytest.mark.parametrize("n_rows", [60, 200])
def test_wild_cells_do_not_set_the_scale(wild, n_rows):
    y = np.arange(n_rows) % 2
    X = np.random.default_rng(n_rows).normal(size=(n_rows, 2)) + np.outer(y, [8, 0])
    X[: len(wild), 0] = wild
    labels = HNCClustering().fit_predict(X)
    assert adjusted_rand_score(y[len(wild) :], labels[len(wild) :]) == 1


def test_a_small_group_that_lies_far_out_is_still_a_cluster():
    X, y = make_blobs([500, 20], centers=[[0, 0], [900, 0]], random_state=0)
    assert adjusted_rand_score(y, HNCClustering().fit_predict(X)) == 1
