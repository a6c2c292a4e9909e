"""Choosing λ from the levels of held-out rows, which already hold the answer for every λ."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer

from hncseg.arrays import Array, Floats, Integers
from hncseg.learn.links import Labelled

type Scoring = str | Callable[..., float] | None

# The values of λ that are scored; more is finer and slower.
CANDIDATES = 61
# They reach at most this many times the median level from 0, so a few huge levels do not thin them.
REACH = 5.0
# Scores are averaged over this share of the range at 100 rows, and less as rows grow. More
# ignores more luck, and blurs a sharp optimum.
SMOOTHING = 0.1
# The extremes of λ must win by the score of this many rows; it keeps tiny tables near λ = 0.
INERTIA_ROWS = 2.0
# A λ that finds under this share of a class's number of rows has all but dropped the class.
LEAST_FOUND = 0.25
# With this many held-out rows of the rarer class, their λ counts as much as the neutral one.
NEUTRAL_ROWS = 5
# This many times more rows than were labelled should hold both classes, unless their margins
# are beyond doubt.
MANY_TIMES, DOUBTFUL = 10, 0.5
# Stands in for the infinite level of a row whose side no λ changes.
FAR = 1e9


def folds(codes: Integers, count: int, most_rows: int) -> list[Integers]:
    """Split the first `most_rows` rows into stratified folds, each at most 1 / `count` of all."""
    by_class = np.argsort(codes[:most_rows], kind="stable")
    needed = min(int(np.ceil(count * len(by_class) / len(codes))), len(by_class))
    return [by_class[start::needed] for start in range(needed)]


def given_folds(
    splits: Iterable[tuple[Integers, Integers]], places: Integers, most_rows: int
) -> list[Integers]:
    """Return the `places` of each split's test rows, but for those with a copy in training."""
    tested = (np.setdiff1d(places[test], places[train]) for train, test in splits)
    return [fold[fold < most_rows] for fold in tested if (fold < most_rows).any()]


def margins(levels: Floats, lam: float, codes: Integers) -> Floats:
    """Return λ − level: one column for two classes, or else one a class.

    Raising every class alike would change nothing, so among many classes λ counts in proportion
    to how much rarer a class is than the commonest in `codes`.
    """
    if levels.shape[1] == 1:
        return lam - levels[:, 0]
    counts = np.bincount(codes, minlength=levels.shape[1])
    return lam * (1 - counts / counts.max()) - levels


def winners(scores: Floats) -> Integers:
    """Return the class that each row's margins choose."""
    return (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)


def best_lambda(
    levels: Floats,
    held_out: Labelled,
    score: Callable[[Floats, Integers], float],
    labelled: Labelled,
) -> float:
    """Return the λ around which the held-out rows with these `levels` score best."""
    finite = levels[abs(levels) < FAR / 2]
    if not finite.any():
        return 0.0
    reach = REACH * np.median(abs(finite[finite != 0]))
    low, high = np.clip([finite.min(), finite.max()], -reach, reach)
    candidates = np.linspace(low, high, CANDIDATES)
    truth, codes = held_out.codes, labelled.codes
    expected = np.bincount(truth, held_out.weights)
    scores, keeps_classes = np.empty(CANDIDATES), np.ones(CANDIDATES, bool)
    for position, lam in enumerate(candidates):
        decided = margins(levels, lam, codes)
        scores[position] = score(decided, truth)
        if decided.ndim == 1:
            found = np.bincount(winners(decided), held_out.weights, 2)[: len(expected)]
            keeps_classes[position] = (found >= LEAST_FOUND * expected)[expected >= 1].all()

    width = SMOOTHING * CANDIDATES * (100 / max(len(truth), 100)) ** 0.2
    merit = gaussian_filter1d(np.nan_to_num(scores), width, mode="nearest")
    merit -= INERTIA_ROWS / len(truth) * (candidates / abs(candidates).max()) ** 2
    if keeps_classes.any():
        merit[~keeps_classes] = -np.inf
    best = float(candidates[merit.argmax()])
    return _tempered(best, truth, labelled) if levels.shape[1] == 1 else best


def _tempered(lam: float, truth: Integers, labelled: Labelled) -> float:
    """Move a λ that few rows chose towards the level of a row with average neighbours.

    Rows fall on both sides of that level, so a handful of labels does not make them all one class.
    """
    neutral = 1 - 2 * np.average(labelled.codes, weights=labelled.weights)
    evidence = np.bincount(truth, minlength=2).min()
    return float(neutral + (lam - neutral) * evidence / (evidence + NEUTRAL_ROWS))


def with_both_classes(scores: Floats, codes: Integers) -> Floats:
    """Move a λ that a handful of labels chose to a breakpoint that leaves each class rows.

    The move is bounded, so rows that are clearly all of one class stay so.
    """
    if len(scores) < MANY_TIMES * len(codes):
        return scores
    negative, positive = LEAST_FOUND * np.bincount(codes) / len(codes)
    low, high = np.quantile(scores, [negative, 1 - positive])
    return scores - np.clip(np.clip(0, low, high), -DOUBTFUL, DOUBTFUL)


def margin_scorer(
    scoring: Scoring, classes: Array, weights: Floats
) -> Callable[[Floats, Integers], float]:
    """Adapt a scikit-learn scorer to the margins and class codes of rows with these `weights`.

    "f1" and its kin score the label 1, or else the later of two classes, or else the mean class.
    """
    scoring = "accuracy" if scoring is None else scoring  # as the classifier's own `score` is
    if isinstance(scoring, str):
        if len(classes) > 2 and scoring in ("f1", "precision", "recall", "jaccard"):
            scoring += "_macro"
        if classes.dtype.kind not in "iuf" or 1 not in classes:
            classes = np.arange(len(classes))
    scorer, decided = get_scorer(scoring), _Decided(classes)
    weighted = {"sample_weight": weights} if np.ptp(weights) else {}
    return lambda scores, truth: float(scorer(decided, scores, classes[truth], **weighted))


class _Decided(ClassifierMixin, BaseEstimator):
    """What a scorer is shown: a classifier whose input is its own margins."""

    def __init__(self, classes_: Array) -> None:
        self.classes_ = classes_

    def decision_function(self, scores: Floats) -> Floats:
        return scores

    def predict(self, scores: Floats) -> Any:
        return self.classes_[winners(scores)]
