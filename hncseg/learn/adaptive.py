"""The default graph: nearest neighbours, with every scale learned from the labelled rows.

An unlabelled row is joined to its nearest labelled rows by weights that add up to 1, so λ means
the same whether one row is unlabelled or nearly all. A random forest scales the columns. Its vote
is itself a weighted mean over the labelled rows that share a leaf, so it supplies edges too.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.learn.forest import ForestVote
from hncseg.learn.links import Labelled, Links
from hncseg.learn.metric import NOISE, refined
from hncseg.learn.neighbors import Neighbors, nearest, nearest_others
from hncseg.learn.pairs import arc_graph

# The forest and the choice of scales see this many labelled rows; more gains little, slowly.
SAMPLE_ROWS = 20_000
# From a nearly equal vote of all the neighbours to nearly the closest one alone; the first
# wins a tie, and is sharp enough for a class's only row to win the rows beside it.
SHARPNESSES = (4.0, 8.0, 2.0, 16.0, 1.0, 32.0)
# The squared disagreement that it takes to move the forest's share away from one half.
SHARE_INERTIA = 8.0
# Edges from each unlabelled row to others. They are light, so more would only slow the cut.
UNLABELLED_NEIGHBORS = 8
# A forest with a smaller share than this is not worth growing further, or asking.
LEAST_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class AdaptiveLinker:
    """Weighs an edge by exp(−sharpness · dist² / s), s being the row's mean dist² to neighbours."""

    n_neighbors: int
    exact: bool
    scales: Floats
    sharpness: float
    vote: ForestVote | None
    forest_share: float

    def link(self, points: Floats, labelled: Labelled, held_out: Integers | None) -> Links:
        scaled = points * self.scales
        known = nearest(scaled, labelled.points * self.scales, self.n_neighbors, exact=self.exact)
        weigh = _Weighing.of(known, labelled, self.sharpness)
        pull = labelled.tally(known.rows, weigh(known.squared))
        if self.vote:
            pull += self.forest_share * (self.vote.shares(points, held_out) - pull)

        others = nearest_others(scaled, UNLABELLED_NEIGHBORS, exact=self.exact)
        graph = arc_graph(others.rows, weigh(others.squared))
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
    sample = labelled.take(slice(SAMPLE_ROWS))
    vote = ForestVote.pilot(sample, random) if forest else None
    judged = np.flatnonzero(
        np.bincount(labelled.codes)[sample.codes] > 1
    )  # none predicts a lone row
    truth, weights = np.eye(labelled.n_classes)[sample.codes[judged]], sample.weights[judged, None]

    def best_trial(among: Labelled, scales: Floats) -> _Trial:
        near = nearest_others(among.points * scales, n_neighbors, first=SAMPLE_ROWS, exact=exact)
        trials = []
        for sharpness in SHARPNESSES:
            pull = among.tally(near.rows, _Weighing.of(near, among, sharpness)(near.squared))[
                judged
            ]
            error = round(np.sum(weights * (pull - truth) ** 2), 6)
            trials.append(_Trial(error, scales, sharpness, pull, near.rows))
        return min(trials, key=_error_of)

    if not vote:
        best = best_trial(labelled, np.ones(sample.points.shape[1]))
        return AdaptiveLinker(n_neighbors, exact, best.scales, best.sharpness, None, 0.0)
    best = min((best_trial(sample, scales) for scales in vote.scalings()), key=_error_of)
    if len(labelled.codes) > SAMPLE_ROWS:
        best = best_trial(labelled, best.scales)
    scales = refined(labelled, best.scales, best.rows, best.sharpness)

    def share_of(vote: ForestVote) -> float:
        return _best_share(best.pull, vote.shares(sample.points, judged), truth, weights)

    if share_of(vote) < LEAST_SHARE:
        return AdaptiveLinker(n_neighbors, exact, scales, best.sharpness, None, 0.0)
    vote = vote.grown()
    return AdaptiveLinker(n_neighbors, exact, scales, best.sharpness, vote, share_of(vote))


class _Trial(NamedTuple):
    """The sampled rows' `pull` from their neighbouring `rows` with some settings, and its error."""

    error: float
    scales: Floats
    sharpness: float
    pull: Floats
    rows: Integers


def _error_of(trial: _Trial) -> float:
    return trial.error


class _Weighing(NamedTuple):
    """Weighs squared distances so that each row's pull to its labelled neighbours adds up to 1."""

    rate: Floats
    total: Floats

    @classmethod
    def of(cls, known: Neighbors, labelled: Labelled, sharpness: float) -> _Weighing:
        rate = sharpness / (known.squared.mean(axis=1, keepdims=True) + NOISE)
        total = np.vecdot(np.exp(-rate * known.squared), labelled.weights[known.rows])
        return cls(rate, total[:, None])

    def __call__(self, squared: Floats) -> Floats:
        return np.exp(-self.rate * squared) / self.total


def _best_share(neighbors: Floats, forest: Floats, truth: Floats, weights: Floats) -> float:
    """Return the forest's share of the mixed vote with the least squared error."""
    difference = forest - neighbors
    gain = np.vdot(weights * difference, truth - neighbors) + SHARE_INERTIA
    spread = np.vdot(weights * difference, difference) + 2 * SHARE_INERTIA
    return float(np.clip(gain / spread, 0, 1))
