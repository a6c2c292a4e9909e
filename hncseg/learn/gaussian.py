"""The published graph: w = exp(−dist² / 2ε²) on attributes scaled to [0, 1]."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.graph import Graph, squared_distances
from hncseg.learn.links import Labelled, Links
from hncseg.learn.neighbors import nearest, nearest_others
from hncseg.learn.pairs import Pairing
from hncseg.options import check_range

# ε is tuned among these multiples of the usual distance from a row to its neighbours. The first
# wins a tie: with a small ε, rows that are predicted together hardly feel the labelled ones.
EPSILON_FACTORS = np.array([0.5, 1.0, 0.25, 0.125])
# That distance is measured from this many rows to this many neighbours each.
PROBE_ROWS, PROBE_NEIGHBORS = 500, 10
# An edge this much lighter than the pull on both its ends moves no level beyond rounding.
NEGLIGIBLE = 1e-14
# A row with no labelled partner gets an edge of this share of its degree to the nearest one.
FAINT = 1e-6


@dataclass(frozen=True, eq=False)
class GaussianLinker:
    """Weighs the pairs of `pairing`. With `guarded`, a majority of unlabelled rows is damped."""

    pairing: Pairing
    epsilon: float
    guarded: bool
    scales: float = 1.0

    def link(self, points: Floats, labelled: Labelled, held_out: Integers | None) -> Links:
        n, n_classes = len(points), labelled.n_classes
        pull = np.zeros((n, n_classes))
        edges = []
        every_row = np.vstack([points, labelled.points])
        for u, v, weights in gaussian_edges(self.pairing, every_row, n, self.epsilon):
            seed = v >= n
            slots = u[seed].astype(np.intp) * n_classes + labelled.codes[v[seed] - n]
            pulls = weights[seed] * labelled.weights[v[seed] - n]
            pull += np.bincount(slots, pulls, pull.size).reshape(pull.shape)
            edges.append((u[~seed], v[~seed], weights[~seed]))
        floor = NEGLIGIBLE * pull.sum(axis=1)
        for position, (u, v, weights) in enumerate(edges):
            felt = weights > np.minimum(floor[u], floor[v])
            edges[position] = u[felt], v[felt], weights[felt]
        graph = Graph(n, *map(np.concatenate, zip(*edges, strict=True)))

        adrift = np.flatnonzero(pull.sum(axis=1) < np.finfo(float).tiny / FAINT)
        if len(adrift):
            codes = labelled.codes[nearest(points[adrift], labelled.points, 1).rows[:, 0]]
            faint = FAINT * graph.degrees[adrift]
            pull[adrift, codes] = np.where(faint > np.finfo(float).tiny, faint, 1)
        links = Links.of(graph, pull)
        return links.damped() if self.guarded and n > len(labelled.codes) else links


def gaussian_edges(
    pairing: Pairing, points: Floats, first: int, epsilon: float
) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Yield in chunks the weighed pairs that hold one of the `first` so many rows."""
    for u, v in pairing.pairs(points, first):
        yield u, v, np.exp(squared_distances(points, u, v) / (-2 * epsilon**2))


def usual_distance(points: Floats) -> float:
    """Return the root mean square distance from a row to its neighbours, or 1 if that is 0."""
    squared = nearest_others(points, PROBE_NEIGHBORS, first=PROBE_ROWS).squared
    return float(np.sqrt(squared.mean())) or 1.0


def check_epsilon(epsilon: float | None) -> None:
    """Refuse an ε whose square is no positive number."""
    check_range("epsilon", epsilon, 1e-100, 1e100)
