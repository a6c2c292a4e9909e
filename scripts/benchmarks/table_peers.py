"""The classifiers that the slides compare SNC with, each with its settings and threshold tuned."""

import warnings
from time import process_time
from typing import NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import ParameterGrid, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

# Above this many rows, one fold is validation enough.
LARGE = 5000
# The SVC's gamma is given in multiples of 1 / columns.
PEERS = {
    "Forest": (RandomForestClassifier(500, oob_score=True, random_state=0), {}),
    "SVC": (SVC(), {"C": [1, 10, 100], "gamma": [0.1, 0.5, 2.5]}),
    "KNN": (KNeighborsClassifier(weights="distance"), {"n_neighbors": [3, 7, 15, 40, 80]}),
    "Network": (MLPClassifier(50, solver="lbfgs", random_state=0), {"alpha": [1, 10]}),
    "Tree": (DecisionTreeClassifier(random_state=0), {"min_samples_leaf": [1, 5, 15, 50]}),
    "Logistic": (LogisticRegression(max_iter=1000), {"C": [0.1, 1, 100]}),
    "Lasso": (Lasso(), {"alpha": [0.001, 0.01, 0.05]}),
    "Linear": (LinearRegression(), {}),
}


class Scores(NamedTuple):
    """A peer's scores for held-out training rows, whose labels are `truth`, and for new rows."""

    held_out: np.ndarray
    truth: np.ndarray
    new: np.ndarray
    seconds: float


def peer_scores(name, X, y, X_new):
    """Choose the peer's settings by validation, fit it on all of `X`, and score `X_new`."""
    start = process_time()
    scaler = StandardScaler().fit(X)
    X, X_new = scaler.transform(X), scaler.transform(X_new)
    base, grid = PEERS[name]
    with warnings.catch_warnings(action="ignore"):
        if name == "Forest":
            model = clone(base).fit(X, y)
            held_out, truth = model.oob_decision_function_[:, 1] - 0.5, y
        else:
            models = [configured(base, settings, X.shape[1]) for settings in ParameterGrid(grid)]
            trials = [(model, *validate(model, X, y)) for model in models]
            model, held_out, truth = max(trials, key=lambda trial: best_threshold(*trial[1:])[1])
            model.fit(X, y)
    return Scores(held_out, truth, decision(model, X_new), process_time() - start)


def best_threshold(scores, truth):
    """Return the threshold with the highest F1, midway between two scores, and that F1."""
    precision, recall, thresholds = precision_recall_curve(truth, scores)
    f1 = (2 * precision * recall / np.maximum(precision + recall, 1e-12))[:-1]
    best = f1.argmax()
    below = thresholds[best - 1] if best else thresholds[0] - 1
    return (below + thresholds[best]) / 2, f1[best]


def configured(base, settings, columns):
    if "gamma" in settings:
        settings = settings | {"gamma": settings["gamma"] / columns}
    return clone(base).set_params(**settings)


def validate(model, X, y):
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
    folds = folds[:1] if len(y) > LARGE else folds
    scores = [decision(model.fit(X[fit], y[fit]), X[held]) for fit, held in folds]
    return np.concatenate(scores), np.concatenate([y[held] for _, held in folds])


def decision(model, X):
    """Return scores that are positive where the untuned model says 1."""
    if isinstance(model, SVC):
        return model.decision_function(X)
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, 1] - 0.5
    return model.predict(X) - 0.5
