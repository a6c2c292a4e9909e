import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_digits, make_blobs, make_classification
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hncseg import KSNC, SNC, InputError, SparseGrid
from hncseg.learn import forest
from hncseg.learn.classifiers import TRANSDUCTIVE_FAILURES


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr(forest, "TREES", 25)


def blobs(n=120, centers=2):
    X, y = make_blobs(n, centers=8 * np.eye(centers), random_state=0)
    return X[: n // 2], y[: n // 2], X[n // 2 :], y[n // 2 :]


def best_labels_by_enumeration(known, y, new, epsilon, lam, k):
    """Minimise C(S, S̄) − λ q(S) on the complete graph of all rows."""
    unit = (np.vstack([new, known]) - known.min(axis=0)) / np.ptp(known, axis=0)
    squared = cdist(unit, unit, "sqeuclidean")
    weights = np.exp(-squared / (2 * epsilon**2)) - np.eye(len(unit))
    q = y[squared[:, len(new) :].argsort()[:, :k]].mean(axis=1) if k else weights.sum(axis=1)
    sets = np.array([[*free, *y] for free in product((0, 1), repeat=len(new))])
    values = np.einsum("si,ij,sj->s", sets, weights, 1 - sets) - lam * sets @ q
    return sets[values.argmin(), : len(new)]


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("seed", range(6))
def test_the_literal_form_minimises_the_published_objective(seed, k):
    random = np.random.default_rng(seed)
    known, new, y = random.normal(size=(8, 3)), random.normal(size=(9, 3)), np.arange(8) % 2
    for lam, epsilon in product((-0.3, 0.0, 0.05, 0.4), (0.15, 0.4)):
        options = {"graph": "complete", "epsilon": epsilon, "lam": lam}
        model = KSNC(k=k, **options) if k else SNC(**options)
        expected = best_labels_by_enumeration(known, y, new, epsilon, lam, k)
        assert model.fit(known, y).predict(new).tolist() == expected.tolist()
        assert (model.decision_function(new) > 0).tolist() == expected.tolist()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [SNC(cv=2, lam=0), KSNC(cv=2, forest=False)])
def test_scikit_learn_conventions(model):
    results = check_estimator(model, expected_failed_checks=TRANSDUCTIVE_FAILURES, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("make", [SNC, KSNC])
@pytest.mark.parametrize(
    "options",
    [{}, {"forest": False}, {"graph": "complete"}, {"graph": SparseGrid(5)}, {"epsilon": 0.1}],
)
def test_every_graph_separates_three_blobs(make, options):
    X, y, new, truth = blobs(centers=3)
    model = make(cv=2, **options).fit(X, y)
    assert model.score(new, truth) == 1
    assert model.decision_function(new).shape == (len(new), 3)
    assert model.predict(new[:1]) == truth[0]


@pytest.mark.parametrize(
    "names", [[-1, 1], [1, 2], [False, True], ["no", "yes"], np.array([3, 7], object)]
)
def test_labels_come_back_as_given(names):
    X, y, new, truth = blobs()
    names = np.asarray(names)
    assert SNC("f1", cv=2).fit(X, names[y]).predict(new).tolist() == names[truth].tolist()


def test_a_data_frame_may_hold_text_dates_and_gaps():
    y = np.arange(90) % 3
    frame = pd.DataFrame(
        {
            "site": pd.Categorical(np.where(y == 0, "north", "south")),
            "mass": pd.array([None if label == 1 else 5 for label in y], "Int64"),
            "day": pd.date_range("2024-01-01", periods=90)[np.arange(90) % 7],
            "note": [None, "x"] * 45,
            "constant": 1.0,
        }
    )
    model = SNC(cv=2).fit(frame[:60], y[:60])
    assert model.score(frame[60:].assign(note="unseen"), y[60:]) == 1


def test_pipelines_grid_search_and_pickling():
    X, y, new, truth = blobs()
    pipeline = make_pipeline(StandardScaler(), SNC(forest=False))
    search = GridSearchCV(pipeline, {"snc__lam": [-50, 0, 50]}, cv=2).fit(X, y)
    assert search.best_params_ == {"snc__lam": 0}
    assert pickle.loads(pickle.dumps(search)).score(new, truth) == 1


def test_lambda_follows_the_scoring_and_scores_rank_rows():
    X, y = make_classification(1600, 6, weights=[0.85], class_sep=0.7, random_state=1)
    strict, eager = (SNC(s, cv=3).fit(X[:800], y[:800]) for s in ("accuracy", "balanced_accuracy"))
    few, many, truth = strict.predict(X[800:]), eager.predict(X[800:]), y[800:]
    assert eager.lambda_ > strict.lambda_
    assert recall_score(truth, many) > recall_score(truth, few)
    assert precision_score(truth, few) > precision_score(truth, many)
    scores = strict.decision_function(X[800:])
    assert ((scores > 0) == few).all()
    assert roc_auc_score(truth, scores) > 0.85


@pytest.mark.parametrize("make", [SNC, KSNC])
@pytest.mark.parametrize("seed", range(3))
def test_one_percent_of_labels_does_not_collapse(make, seed):
    X, y = load_breast_cancer(return_X_y=True)
    random = np.random.default_rng(seed)
    given = [row for k in (0, 1) for row in random.choice(np.flatnonzero(y == k), 2 + 2 * k)]
    predicted = make().fit(X[given], y[given]).predict(X)
    assert f1_score(y, predicted, average="macro") > 0.6  # one class alone scores 0.39


def test_two_labels_a_digit_find_every_digit():
    X, y = load_digits(return_X_y=True)
    predicted = SNC().fit(X[:20], y[:20]).predict(X)
    assert np.bincount(predicted).min() > 30
    assert np.mean(predicted == y) > 0.6


def test_doubtful_rows_are_shared_between_classes_with_one_label_each():
    labelled, new = [[0], [10]], np.linspace(4.6, 4.9, 80)[:, None]
    assert not SNC(forest=False, lam=0).fit(labelled, [0, 1]).predict(new).any()
    assert SNC(forest=False).fit(labelled, [0, 1]).predict(new).tolist() == [0] * 70 + [1] * 10


@pytest.mark.parametrize("n_labelled", [2, 8])
def test_a_batch_of_one_class_stays_one_class(n_labelled):
    X, y = np.resize([[8, 0], [0, 8]], (n_labelled, 2)), np.arange(n_labelled) % 2
    new = np.random.default_rng(0).normal([8, 0], size=(300, 2))
    assert not SNC().fit(X, y).predict(new).any()


@pytest.mark.parametrize("graph", ["neighbors", "complete"])
def test_degenerate_tables_give_finite_scores(graph):
    X, y, new, truth = blobs()
    lone = SNC(graph=graph, cv=2).fit(np.vstack([X, X, [[-40, -40]]]), [*y, *y, 2])
    assert lone.predict([*new, [-40, -40]]).tolist() == [*truth, 2]
    assert np.isfinite(lone.decision_function([[1e300, np.nan]])).all()
    assert SNC(graph=graph).fit([[0], [9]], [0, 1]).predict([[1], [8]]).tolist() == [0, 1]
    flat = SNC(graph=graph).fit(np.ones((6, 2)), [0, 1] * 3)
    assert np.isfinite(flat.decision_function(np.ones((3, 2)))).all()


@pytest.mark.parametrize(
    ("options", "y", "cause"),
    [
        ({}, [1, 1, 1], "only one class"),
        ({}, ["a", None, "b"], "unlabelled rows"),
        ({"graph": "dense"}, [0, 1, 1], "graph must be one of"),
        ({"epsilon": 0}, [0, 1, 1], "epsilon"),
        ({"lam": np.nan}, [0, 1, 1], "lambda"),
    ],
)
def test_bad_input_names_its_cause(options, y, cause):
    with pytest.raises(InputError, match=cause):
        SNC(**options).fit(np.eye(3), y)


def test_no_scoring_is_accuracy():
    X, y = make_classification(150, 5, random_state=0)
    assert SNC(None).fit(X, y).lambda_ == SNC("accuracy").fit(X, y).lambda_


@pytest.mark.parametrize("model", [SNC(), KSNC(), SNC(graph="complete")])
@pytest.mark.parametrize("heavy", [9, 1e7])
def test_the_heavier_class_wins_where_two_overlap(model, heavy):
    X, y = np.random.default_rng(0).normal(size=(300, 2)), np.arange(200) % 2
    for code in 0, 1:
        model.fit(X[:200], y, sample_weight=np.where(y == code, heavy, 1))
        assert np.mean(model.predict(X[200:]) == code) > 0.7


def test_rows_of_no_weight_are_left_out():
    X, y = make_classification(150, 5, random_state=0)
    weights = np.random.default_rng(0).uniform(size=150) * (np.arange(150) < 100)
    weighted, shorter = SNC().fit(X, y, weights), SNC().fit(X[:100], y[:100], weights[:100])
    assert np.array_equal(weighted.decision_function(X), shorter.decision_function(X))


STORED_AS = {
    "integers": lambda values: values.astype("category"),
    "floats": lambda values: values.astype(float).astype("category"),
    "gap": lambda values: values.where(values.index > 0).astype("category"),
    "nullable": lambda values: values.astype("Int64").astype("category"),
    "text": lambda values: values.astype(float).astype(str),
    "truths": lambda values: values.astype(bool).astype("category"),
}


@pytest.mark.parametrize("fitted", STORED_AS)
def test_categories_match_however_they_are_stored(fitted):
    y = pd.Series(np.arange(60) % 2)
    model = SNC(cv=2).fit(STORED_AS[fitted](y).to_frame("group"), y)
    for stored in *STORED_AS.values(), pd.Series:
        assert model.predict(stored(y).to_frame("group"))[1:].tolist() == y[1:].tolist()


def test_numbers_in_place_of_fitted_dates_are_refused():
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=20)})
    model = SNC(cv=2).fit(days, np.arange(20) // 10)
    with pytest.raises(InputError, match="'day' holds dates in only one"):
        model.predict(pd.DataFrame({"day": [45292]}))


@pytest.mark.parametrize("options", [{"forest": False}, {"graph": "complete"}])
def test_a_wild_labelled_cell_does_not_hide_its_column(options):
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 3)) + np.outer(y, [8, 0, 0])
    X[7, 0] = -9999
    assert SNC(**options).fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.97
