"""The default graph: nearest neighbours, with every scale learned from the labelled rows.

An unlabelled row is joined to its nearest labelled rows by weights that add up to 1, so λ means
the same whether one row is unlabelled or nearly all. A random forest scales the columns. Its vote
is itself a weighted mean over the labelled rows that share a leaf, so it supplies edges too.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from hncseg.arrays import Floats, Integers
from hncseg.learn.links import Labelled, Links
from hncseg.learn.neighbors import nearest, nearest_others
from hncseg.learn.pairs import arc_graph

# The forest and the choice of scales see this many labelled rows; more gains little, slowly.
SAMPLE_ROWS = 20_000
# More trees steady the importances and the out-of-bag votes, at a proportional cost.
TREES = 150
# Each leaf stores a share for every class. Leaves grow by a row for this many rows × classes.
LEAF_CELLS = 600_000
# Columns are scaled by their importance to one of these powers: the higher ignores more of them.
POWERS = (0.5, 1.0)
# From a nearly equal vote of all the neighbours to nearly the closest one alone; the first
# wins a tie, and is sharp enough for a class's only row to win the rows beside it.
SHARPNESSES = (4.0, 8.0, 2.0, 16.0, 1.0, 32.0)
# The squared disagreement that it takes to move the forest's share away from one half.
SHARE_INERTIA = 8.0
# Edges from each unlabelled row to others. They are light, so more would only slow the cut.
UNLABELLED_NEIGHBORS = 8
# Squared distances below this are rounding noise between duplicate rows.
NOISE = 1e-12


@dataclass(frozen=True, eq=False)
class ForestVote:
    """A fitted forest, as class shares for any rows."""

    forest: RandomForestClassifier
    n_classes: int

    @classmethod
    def fit(
        cls, points: Floats, codes: Integers, n_classes: int, random: np.random.RandomState
    ) -> Self:
        """Grow a forest that remembers each row's votes from the trees that did not see it."""
        leaf = 1 + len(codes) * n_classes // LEAF_CELLS
        trees = RandomForestClassifier(
            TREES, min_samples_leaf=leaf, oob_score=True, random_state=random
        )
        return cls(trees.fit(points, codes), n_classes)

    def scalings(self) -> list[Floats | float]:
        """Return ways to scale the columns by their importance."""
        importances = self.forest.feature_importances_
        if not importances.any():
            return [1.0]
        return [(importances / importances.max()) ** power for power in POWERS]

    def shares(self, points: Floats, held_out: Integers | None) -> Floats:
        """Return each class's share of the votes for new `points`, or for fitted rows."""
        forest = self.forest
        votes = (
            forest.predict_proba(points)
            if held_out is None
            else forest.oob_decision_function_[held_out]
        )
        shares = np.zeros((len(votes), self.n_classes))
        shares[:, forest.classes_] = votes
        return shares


@dataclass(frozen=True, eq=False)
class AdaptiveLinker:
    """Weighs an edge by exp(−sharpness · dist² / s), s being the row's mean dist² to neighbours."""

    n_neighbors: int
    exact: bool
    scales: Floats | float
    sharpness: float
    vote: ForestVote | None
    forest_share: float

    def link(self, points: Floats, labelled: Labelled, held_out: Integers | None) -> Links:
        scaled = points * self.scales
        known = nearest(scaled, labelled.points * self.scales, self.n_neighbors, exact=self.exact)
        pull = labelled.tally(known.rows, _weights(known.squared, known.squared, self.sharpness))
        if self.vote and self.forest_share:
            pull += self.forest_share * (self.vote.shares(points, held_out) - pull)

        others = nearest_others(scaled, UNLABELLED_NEIGHBORS, exact=self.exact)
        graph = arc_graph(others.rows, _weights(others.squared, known.squared, self.sharpness))
        return Links.of(graph, pull).damped()


def fit_adaptive(
    labelled: Labelled,
    n_neighbors: int,
    *,
    exact: bool,
    forest: bool,
    random: np.random.RandomState,
) -> AdaptiveLinker:
    """Choose the scales with which the other rows best predict each sampled row's label."""
    points, codes = labelled.points[:SAMPLE_ROWS], labelled.codes[:SAMPLE_ROWS]
    vote = ForestVote.fit(points, codes, labelled.n_classes, random) if forest else None
    judged = np.flatnonzero(np.bincount(labelled.codes)[codes] > 1)  # none predicts a lone row
    truth = np.eye(labelled.n_classes)[codes[judged]]

    def trials() -> Iterator[tuple[float, Floats | float, float, Floats]]:
        for scales in vote.scalings() if vote else [1.0]:
            scaled = labelled.points * scales
            rows, squared = nearest_others(scaled, n_neighbors, first=len(codes), exact=exact)
            for sharpness in SHARPNESSES:
                pull = labelled.tally(rows, _weights(squared, squared, sharpness))[judged]
                yield round(np.sum((pull - truth) ** 2), 6), scales, sharpness, pull

    _, scales, sharpness, pull = min(trials(), key=lambda trial: trial[0])
    share = _best_share(pull, vote.shares(points, judged), truth) if vote else 0.0
    return AdaptiveLinker(n_neighbors, exact, scales, sharpness, vote, share)


def _weights(squared: Floats, to_labelled: Floats, sharpness: float) -> Floats:
    """Weigh squared distances so that each row's weights to its labelled neighbours add to 1."""
    rate = sharpness / (to_labelled.mean(axis=1, keepdims=True) + NOISE)
    total = np.exp(-rate * to_labelled).sum(axis=1, keepdims=True)
    return np.exp(-rate * squared) / total


def _best_share(neighbors: Floats, forest: Floats, truth: Floats) -> float:
    """Return the forest's share of the mixed vote with the least squared error."""
    difference = forest - neighbors
    gain = np.vdot(difference, truth - neighbors) + SHARE_INERTIA
    return float(np.clip(gain / (np.vdot(difference, difference) + 2 * SHARE_INERTIA), 0, 1))
