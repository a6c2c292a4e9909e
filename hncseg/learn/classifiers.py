"""SNC and KSNC: Hochbaum's normalized cut with the labelled rows as seeds."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import assert_all_finite, check_is_fitted

from hncseg.arrays import Array, Floats, Integers
from hncseg.errors import InputError
from hncseg.learn import adaptive, tuning
from hncseg.learn.encoding import Encoder, as_frame
from hncseg.learn.gaussian import EPSILON_FACTORS, GaussianLinker, check_epsilon, usual_distance
from hncseg.learn.links import Labelled, Linker, Links, Window
from hncseg.learn.neighbors import nearest
from hncseg.learn.pairs import NEIGHBOR_GRAPHS, fit_pairing
from hncseg.learn.progress import tracked
from hncseg.learn.sparse import SparseGrid
from hncseg.learn.threads import sleeping_threads
from hncseg.learn.weights import checked_weights, originals
from hncseg.options import check_range

# Each class takes a chain; a column with more values than this is seldom a class at all.
MAX_CLASSES = 200
# Gaussian weights are tuned on this many rows, since each may have thousands of partners.
GAUSSIAN_VALIDATION_ROWS = 4000
# Rows of one level are ordered by their own labelled neighbours, by this share of the level.
TIE_BREAK = 1e-9
FOLDS = 10
EVERY_LAMBDA = (-np.inf, np.inf)
# For `expected_failed_checks` in scikit-learn's `check_estimator`.
TRANSDUCTIVE_FAILURES = {
    "check_methods_subset_invariance": "a row's level depends on the rows predicted with it",
}


class SNC(ClassifierMixin, BaseEstimator):
    """Supervised normalized cut: the positive rows S minimise C(S, S̄) − λ d(S).

    The rows given to `predict` are the nodes of one graph, and the labelled rows are its seeds.
    More than two classes are each cut against the rest. Data frames may hold text and gaps.

    Parameters
    ----------
    scoring : str, callable or None
        The scikit-learn scorer that λ, and ε if there is one, are tuned for. None is accuracy.
    lam : float, optional
        λ, of either sign; raising it makes more rows positive. By default it is tuned.
    graph : {"neighbors", "exact", "complete"} or SparseGrid
        The pairs that get an edge. "neighbors" is "exact" up to about 4,000 rows.
    epsilon : float, optional
        Use the published weights exp(−dist² / 2ε²) on attributes scaled to [0, 1]. A complete
        graph or a grid always does, and tunes ε if it is not given.
    n_neighbors : int
        The number of neighbours of a row.
    forest : bool
        Whether a random forest scales the columns and adds its vote to the default weights.
    cv : int, splitter or iterable of splits
        The number of validation folds, or the test sets to hold out from all other rows.
    random_state : int, RandomState or None
        Seeds the folds, the forest and the grid's sample.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in order.
    lambda_ : float
        The λ in use.
    epsilon_ : float or None
        The ε in use, if the weights are Gaussian.

    References
    ----------
    .. [1] D. S. Hochbaum, P. Baumann and Y. T. Yang, comparative study of SNC, KSNC and other
           classifiers, European Journal of Operational Research, 2019.

    Examples
    --------
    >>> SNC().fit([[0], [1], [2], [7], [8], [9]], list("aaabbb")).predict([[1.5], [7.5]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        scoring: tuning.Scoring = "accuracy",
        *,
        lam: float | None = None,
        graph: str | SparseGrid = "neighbors",
        epsilon: float | None = None,
        n_neighbors: int = 30,
        forest: bool = True,
        cv: Any = FOLDS,
        random_state: Any = 0,
    ) -> None:
        self.scoring = scoring
        self.lam = lam
        self.graph = graph
        self.epsilon = epsilon
        self.n_neighbors = n_neighbors
        self.forest = forest
        self.cv = cv
        self.random_state = random_state

    @sleeping_threads()
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Keep the labelled rows, learn the weights, and tune λ from one chain a fold.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_rows, n_columns)
        y : array-like of shape (n_rows,)
            Labels of any type.
        sample_weight : array-like of shape (n_rows,), optional
            Multiplies a row's edges, and its part in the forest and in tuning; 0 leaves it out.

        Returns
        -------
        self
        """
        self._check_options()
        frame, labels = as_frame(self, X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(frame, labels)
        weights = checked_weights(sample_weight, len(labels))
        counted = np.flatnonzero(weights)
        self.classes_, codes = _classes(labels[counted])
        frame = _taken(frame, counted)
        rows, stands_for = np.unique(originals(frame, codes), return_inverse=True)
        frame, codes = _taken(frame, rows), codes[rows]
        weights = np.bincount(stands_for, weights[counted])
        random = check_random_state(self.random_state)
        gaussian = self.epsilon is not None or self.graph not in NEIGHBOR_GRAPHS
        self._encoder = Encoder(frame, unit_range=gaussian, tame=self.epsilon is None)
        points = self._encoder.points(frame)
        # Shuffled, so that any prefix is a sample and ties do not favour the class listed first.
        # Sorted before that, so that the order in which rows are given changes nothing.
        keys = np.einsum("ij,j->i", points, random.normal(size=points.shape[1]))
        order = random.permutation(np.lexsort((weights, codes, keys)))
        self._labelled = Labelled(points, codes, len(self.classes_), weights / weights.mean()).take(
            order
        )
        del points

        linkers = self._gaussian_linkers(random) if gaussian else [self._adaptive_linker(random)]
        if self.lam is not None and len(linkers) == 1:
            self._linker, self.lambda_ = linkers[0], float(self.lam)
        else:
            most_rows = GAUSSIAN_VALIDATION_ROWS if gaussian else adaptive.SAMPLE_ROWS
            if isinstance(self.cv, Integral):
                folds = tuning.folds(self._labelled.codes, int(self.cv), most_rows)
            else:
                places = np.full(len(labels), most_rows)
                places[counted] = np.argsort(order)[stands_for]
                folds = tuning.given_folds(check_cv(self.cv).split(X, labels), places, most_rows)
                folds = folds or tuning.folds(self._labelled.codes, FOLDS, most_rows)
            trials = [(linker, *self._validate(linker, folds)) for linker in linkers]
            self._linker, self.lambda_, _ = max(trials, key=lambda trial: trial[2])
        self.epsilon_ = self._linker.epsilon if isinstance(self._linker, GaussianLinker) else None
        return self

    def decision_function(self, X: Any) -> Floats:
        """Return λ minus each row's level, when the rows of `X` are cut together.

        Returns
        -------
        ndarray of shape (n_rows,) or (n_rows, n_classes)
            Of two classes, positive for ``classes_[1]``; of more, the largest wins.
        """
        check_is_fitted(self)
        scores = self._margins(X, EVERY_LAMBDA)
        return tuning.with_both_classes(scores, self._labelled.codes) if self._unsure else scores

    def predict(self, X: Any) -> Array:
        """Label the rows of `X` together.

        Returns
        -------
        ndarray of shape (n_rows,)
            One of `classes_` for each row.
        """
        check_is_fitted(self)
        if len(self.classes_) > 2 or self._unsure:
            return self.classes_[tuning.winners(self.decision_function(X))]
        # Only the side of λ matters, which on a dense graph is many times quicker to find.
        reach = 2 * TIE_BREAK * (1 + abs(self.lambda_))
        scores = self._margins(X, (self.lambda_ - reach, self.lambda_ + reach))
        return self.classes_[tuning.winners(scores)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _unsure(self) -> bool:
        """Whether λ was tuned on only a handful of rows of one of two classes."""
        counts = np.bincount(self._labelled.codes)
        return self.lam is None and len(counts) == 2 and int(counts.min()) < tuning.NEUTRAL_ROWS

    @sleeping_threads()
    def _margins(self, X: Any, window: Window) -> Floats:
        points = self._encoder.points(as_frame(self, X, reset=False))
        levels = self._levels(self._linker, points, self._labelled, window=window)
        return tuning.margins(levels, self.lambda_, self._labelled.codes)

    def _check_options(self) -> None:
        check_range("lambda", self.lam)
        check_range("n_neighbors", self.n_neighbors, 1)
        if isinstance(self.cv, Integral):
            check_range("cv", int(self.cv), 2)
        check_epsilon(self.epsilon)

    def _adaptive_linker(self, random: np.random.RandomState) -> Linker:
        exact = self.graph == "exact"
        return adaptive.fit_adaptive(
            self._labelled, self.n_neighbors, exact=exact, forest=self.forest, random=random
        )

    def _gaussian_linkers(self, random: np.random.RandomState) -> list[Linker]:
        points = self._labelled.points
        pairing = fit_pairing(self.graph, points, self.n_neighbors, random)
        epsilons = [self.epsilon] if self.epsilon else usual_distance(points) * EPSILON_FACTORS
        return [GaussianLinker(pairing, epsilon, guarded=self.lam is None) for epsilon in epsilons]

    def _validate(self, linker: Linker, folds: list[Integers]) -> tuple[float, float]:
        """Return the λ to use with `linker`, and its score on the held-out rows."""
        points, codes, _, weights = labelled = self._labelled
        levels = np.vstack(
            [
                self._levels(linker, points[rows], labelled.without(rows), rows)
                for rows in tracked(folds, "Tuning")
            ]
        )
        held_out = np.concatenate(folds)
        truth = codes[held_out]
        score = tuning.margin_scorer(self.scoring, self.classes_, weights[held_out])
        with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
            lam = self.lam
            if lam is None:
                lam = tuning.best_lambda(levels, labelled.take(held_out), score, labelled)
            return float(lam), score(tuning.margins(levels, lam, codes), truth)

    def _levels(
        self,
        linker: Linker,
        points: Floats,
        labelled: Labelled,
        held_out: Integers | None = None,
        window: Window = EVERY_LAMBDA,
    ) -> Floats:
        """Return the rows' levels: for the later of two classes, or else a column a class."""
        links = linker.link(points, labelled, held_out)
        weights = self._node_weights(links, linker, points, labelled)
        cut_out = [1] if labelled.n_classes == 2 else list(range(labelled.n_classes))
        columns = [
            links.levels(code, weights[:, code], window) for code in tracked(cut_out, "Cutting")
        ]
        levels = np.clip(np.column_stack(columns), -tuning.FAR, tuning.FAR)
        support = links.pull[:, cut_out] / links.pull.sum(axis=1, keepdims=True)
        return levels - TIE_BREAK * abs(levels) * support

    def _node_weights(
        self, links: Links, linker: Linker, points: Floats, labelled: Labelled
    ) -> Floats:
        """Return q for each row and class."""
        return np.broadcast_to(links.degrees[:, None], links.pull.shape)


class KSNC(SNC):
    """SNC whose node weight q is the share of positives among a row's `k` nearest labelled rows.

    The positive rows S minimise C(S, S̄) − λ q(S).

    Parameters
    ----------
    k : int
        The number of labelled rows that q is taken from.
    scoring, lam, graph, epsilon, n_neighbors, forest, cv, random_state
        As for `SNC`, whose attributes it has too.

    References
    ----------
    .. [1] D. S. Hochbaum, P. Baumann and Y. T. Yang, comparative study of SNC, KSNC and other
           classifiers, European Journal of Operational Research, 2019.

    Examples
    --------
    >>> KSNC(k=2).fit([[0], [1], [2], [7], [8], [9]], list("aaabbb")).predict([[7.5]]).tolist()
    ['b']
    """

    def __init__(
        self,
        scoring: tuning.Scoring = "accuracy",
        *,
        k: int = 3,
        lam: float | None = None,
        graph: str | SparseGrid = "neighbors",
        epsilon: float | None = None,
        n_neighbors: int = 30,
        forest: bool = True,
        cv: Any = FOLDS,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            scoring,
            lam=lam,
            graph=graph,
            epsilon=epsilon,
            n_neighbors=n_neighbors,
            forest=forest,
            cv=cv,
            random_state=random_state,
        )
        self.k = k

    def _check_options(self) -> None:
        super()._check_options()
        check_range("k", self.k, 1)

    def _node_weights(
        self, links: Links, linker: Linker, points: Floats, labelled: Labelled
    ) -> Floats:
        queries, known = points * linker.scales, labelled.points * linker.scales
        rows = nearest(queries, known, self.k, exact=self.graph == "exact").rows
        votes = labelled.tally(rows, np.ones(rows.shape))
        return votes / votes.sum(axis=1, keepdims=True)


def _taken(frame: pd.DataFrame, rows: Integers) -> pd.DataFrame:
    return frame if len(rows) == len(frame) else frame.iloc[rows]  # all rows need no copy


def _classes(labels: Array) -> tuple[Array, Integers]:
    """Return the distinct labels, and each row's number among them."""
    if pd.isna(labels).any():
        raise InputError("y contains NaN or None; give the unlabelled rows to predict, not to fit")
    if labels.dtype == object and not isinstance(labels[0], str):
        labels = np.array(labels.tolist())
    assert_all_finite(labels, input_name="y")
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError("the labelled rows hold only one class; label some rows of another")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"the labels take {len(classes):,} values, over the limit of {MAX_CLASSES} classes"
        )
    return classes, codes
