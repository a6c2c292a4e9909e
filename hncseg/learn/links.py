"""The cut problem of some unlabelled rows, with the labelled rows merged into one seed a class."""

from typing import NamedTuple, Protocol

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.cuts.solve import parametric_cut
from hncseg.graph import Graph

# A row's edges to unlabelled rows weigh at most this times those to labelled rows. With more,
# unlabelled rows correct each other more, until they all take one class.
UNLABELLED_SHARE = 0.15

# The values of λ between which levels are wanted; others come back infinite.
type Window = tuple[float, float]


class Labelled(NamedTuple):
    """Labelled rows in random order; `codes` number the classes from 0, and `weights` average 1."""

    points: Floats
    codes: Integers
    n_classes: int
    weights: Floats

    def take(self, rows: Integers | slice) -> Labelled:
        """Return these rows."""
        return Labelled(self.points[rows], self.codes[rows], self.n_classes, self.weights[rows])

    def without(self, rows: Integers) -> Labelled:
        """Return the other rows."""
        return self.take(np.delete(np.arange(len(self.codes)), rows))

    def tally(self, rows: Integers, weights: Floats) -> Floats:
        """Add up by class the `weights` of each list of `rows`, times the rows' own."""
        slots = np.arange(len(rows))[:, None] * self.n_classes + self.codes[rows]
        weights = weights * self.weights[rows]
        totals: Array = np.bincount(slots.ravel(), weights.ravel(), len(rows) * self.n_classes)
        return totals.reshape(len(rows), self.n_classes)


class Links(NamedTuple):
    """The `graph` among unlabelled rows, the weight that joins each to each class, and q."""

    graph: Graph
    pull: Floats
    degrees: Floats

    @classmethod
    def of(cls, graph: Graph, pull: Floats) -> Links:
        """Return the links whose degrees count every edge."""
        return cls(graph, pull, graph.degrees + pull.sum(axis=1))

    def levels(self, code: int, node_weights: Floats, window: Window) -> Floats:
        """Return the λ above which each row joins class `code`, against all other classes."""
        costs = self.pull.sum(axis=1) - 2 * self.pull[:, code]
        return parametric_cut(
            self.graph, node_weights=node_weights, costs=costs, window=window
        ).levels

    def damped(self) -> Links:
        """Weaken the edges among unlabelled rows wherever they would drown the labels.

        The degrees then leave those edges out, so that a tuned λ suits any number of rows.
        """
        graph, to_labelled = self.graph, self.pull.sum(axis=1)
        allowed = UNLABELLED_SHARE * to_labelled
        factor = allowed / np.maximum(graph.degrees, allowed)
        weights = graph.weights * np.minimum(factor[graph.u], factor[graph.v])
        return Links(Graph(graph.n_nodes, graph.u, graph.v, weights), self.pull, to_labelled)


class Linker(Protocol):
    """A fitted rule that joins unlabelled rows to labelled ones and to each other."""

    @property
    def scales(self) -> Floats | float:
        """What the columns are multiplied by before distances are taken."""

    def link(self, points: Floats, labelled: Labelled, held_out: Integers | None) -> Links:
        """Link `points`. In validation, `held_out` says which of the fitted rows they are."""
