"""Which pairs of rows an estimator's `graph` option joins."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse

from hncseg.arrays import INDEX, Floats, Integers
from hncseg.graph import Graph
from hncseg.learn.neighbors import nearest_others
from hncseg.learn.sparse import Blocks, SparseGrid, principal_axes
from hncseg.options import ROW_GRAPHS, check_choice

NEIGHBOR_GRAPHS = ("neighbors", "exact")


class Pairing(Protocol):
    """A rule for choosing the pairs of rows that get an edge."""

    def pairs(self, points: Floats, first: int) -> Iterable[tuple[Integers, Integers]]:
        """Give in chunks every pair u < v whose u is one of the `first` so many rows."""


@dataclass(frozen=True)
class NeighborPairing:
    """Pairs two rows if either is among the other's `n_neighbors` nearest."""

    n_neighbors: int
    exact: bool

    def pairs(self, points: Floats, first: int) -> Iterable[tuple[Integers, Integers]]:
        rows = nearest_others(points, self.n_neighbors, exact=self.exact).rows
        graph = arc_graph(rows, np.ones(rows.shape))
        wanted = graph.u < first
        return [(graph.u[wanted], graph.v[wanted])]


@dataclass(frozen=True, eq=False)
class GridPairing:
    """Pairs rows by sparse computation on fixed `axes`."""

    grid: SparseGrid
    axes: Floats

    def pairs(self, points: Floats, first: int) -> Iterable[tuple[Integers, Integers]]:
        blocks = Blocks(points @ self.axes, self.grid)
        blocks.check_size(stored=slice(first))
        return blocks.pairs(first)


def fit_pairing(
    graph: str | SparseGrid, points: Floats, n_neighbors: int, random: np.random.RandomState
) -> Pairing:
    """Return the rule that `graph` names, with any axes estimated from `points`."""
    if not isinstance(graph, SparseGrid):
        check_choice("graph", graph, ROW_GRAPHS)
        if graph in NEIGHBOR_GRAPHS:
            return NeighborPairing(n_neighbors, exact=graph == "exact")
        graph = SparseGrid(resolution=1)
    return GridPairing(graph, principal_axes(points, graph.components, graph.sample_rows, random))


def arc_graph(rows: Integers, weights: Floats) -> Graph:
    """Join each row to its list of `rows`. An edge takes half the weight from each direction."""
    n, k = rows.shape
    arcs = sparse.csr_array((weights.ravel() / 2, rows.ravel(), np.arange(n + 1) * k), (n, n))
    edges = sparse.triu(arcs + arcs.T)
    return Graph(n, edges.row.astype(INDEX), edges.col.astype(INDEX), edges.data)
