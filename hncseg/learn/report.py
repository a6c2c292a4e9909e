"""What the table commands show of a result: validation scores, and a view of the rows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import precision_recall_fscore_support
from sklearn.utils.extmath import randomized_svd

from hncseg.arrays import Floats, Integers
from hncseg.errors import InputError
from hncseg.learn import tuning
from hncseg.learn.encoding import Encoder
from hncseg.learn.progress import tracked

FOLDS = 5
# Folds stop once this many rows are scored, which fixes accuracy to a third of a point.
ENOUGH_ROWS = 20_000


class Scores(NamedTuple):
    """The scores of some predictions: a value a class, and the `accuracy` over all."""

    f1: Floats
    precision: Floats
    recall: Floats
    rows: Integers
    accuracy: float

    @classmethod
    def of(cls, truth: Integers, predicted: Integers, n_classes: int) -> Scores:
        """Score predicted class numbers."""
        precision, recall, f1, rows = precision_recall_fscore_support(
            truth, predicted, labels=np.arange(n_classes), average=None, zero_division=0
        )
        return cls(f1, precision, recall, rows.astype(int), float(np.mean(truth == predicted)))


def cross_validate(model: Any, frame: pd.DataFrame, codes: Integers) -> Scores:
    """Score each labelled row by a model that is fitted and tuned without it.

    A class's only row is never held out, as nothing could find it.
    """
    counts = np.bincount(codes)
    rows = np.random.default_rng(model.random_state).permutation(np.flatnonzero(counts[codes] > 1))
    if not len(rows):
        raise InputError("validation needs a class with at least two labelled rows")
    folds = [rows[fold] for fold in tuning.folds(codes[rows], FOLDS, len(rows))]
    folds = folds[: -(-ENOUGH_ROWS // len(folds[0]))]
    predicted = []
    for fold in tracked(folds, "Validating"):
        rest = np.delete(np.arange(len(codes)), fold)
        predicted.append(clone(model).fit(frame.iloc[rest], codes[rest]).predict(frame.iloc[fold]))
    return Scores.of(codes[np.concatenate(folds)], np.concatenate(predicted), len(counts))


def leading_components(frame: pd.DataFrame) -> Floats:
    """Return each row's first two principal components, of attributes scaled to [0, 1]."""
    points = Encoder(frame, unit_range=True).points(frame)
    points -= points.mean(axis=0)
    axes = randomized_svd(points, 2, random_state=0)[2]
    return np.pad(points @ axes.T, ((0, 0), (0, 2 - len(axes))))
