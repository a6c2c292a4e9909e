"""Fit the models that `hncseg.image.features.combining` reads."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from store import store

from hncseg.image.features.combining import log_odds

FOLDS = 5


def fit(rows, hidden=0, penalty=1.0):
    """Return a model with so many `hidden` units.

    A row is a picture's number, its cues as a column a name, their truths and their weights.
    """
    _, cues, truths, weights = zip(*rows, strict=True)
    table = np.vstack([np.column_stack(list(each.values())) for each in cues])
    mean, spread, weights = table.mean(axis=0), table.std(axis=0), np.concatenate(weights)
    layout = (hidden,) if hidden else ()
    model = MLPClassifier(layout, "tanh", solver="lbfgs", alpha=penalty, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit((table - mean) / spread, np.concatenate(truths), weights / weights.mean())
    model.coefs_[0] /= spread[:, None]
    model.intercepts_[0] -= mean @ model.coefs_[0]
    layers = map(np.vstack, zip(model.coefs_, model.intercepts_, strict=True))
    return {"cues": list(cues[0]), "layers": [layer.round(3).tolist() for layer in layers]}


def by_fold(rows, **options):
    """Return a model for each fold, fitted on the pictures of the others."""
    return [fit([row for row in rows if row[0] % FOLDS != k], **options) for k in range(FOLDS)]


def cross_validated(name, rows, tried, **options):
    """Store the model of all rows. Return held-out log odds for each number and cues `tried`."""
    store(name, fit(rows, **options))
    models = by_fold(rows, **options)
    return [log_odds(models[k % FOLDS], cues) if cues else np.zeros(0) for k, cues in tried]
