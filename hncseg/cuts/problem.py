"""The one problem, P(β), with its inputs checked."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Floats, Integers, Mask
from hncseg.errors import InputError
from hncseg.flow.layouts import BANDED_NODES
from hncseg.flow.network import CACHED_NODES, SINK, SOURCE
from hncseg.flow.solver import Solver
from hncseg.graph import Graph, node_indices, real_numbers


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise C(S, S̄) + Σ over S of (cᵢ − β qᵢ), with each seed on its side."""

    graph: Graph
    side: Integers
    node_weights: Floats
    costs: Floats | None

    @classmethod
    def checked(
        cls,
        graph: Graph,
        source: ArrayLike | None = None,
        sink: ArrayLike | None = None,
        node_weights: ArrayLike | None = None,
        costs: ArrayLike | None = None,
    ) -> Self:
        """Check and copy a caller's arrays. Seeds are node numbers, or a mask over the nodes."""
        if not isinstance(graph, Graph):
            raise InputError("the graph must come from Graph.from_edges, from_scipy or pixel_graph")
        side = np.zeros(graph.n_nodes, np.int8)
        side[_seeds(source, graph, "source")] = SOURCE
        sinks = _seeds(sink, graph, "sink")
        if side[sinks].any():
            raise InputError(f"node {sinks[side[sinks] != 0][0]} is both a source and a sink")
        side[sinks] = SINK
        if costs is not None:
            costs = _node_values(costs, graph, "costs", signed=True)
        return cls(graph, side, weights_of_nodes(graph, node_weights), costs)

    @property
    def is_seeded(self) -> bool:
        """Whether both sides have seeds."""
        return SOURCE in self.side and SINK in self.side

    def solver(self, threads: int = 1, banded_from: int = BANDED_NODES) -> Solver:
        """Return a new solver for this problem."""
        graph = self.graph
        costs = np.zeros(graph.n_nodes) if self.costs is None else self.costs.copy()
        edges = graph.u, graph.v, graph.weights
        return Solver(edges, self.side, self.node_weights, costs, threads, banded_from)

    def cut_at(self, beta: float) -> Mask:
        """Return the smallest optimal set at one β.

        One small cut gains too little from a grid's own kernel to repay compiling that as well.
        """
        return self.solver(banded_from=CACHED_NODES).cut_at(beta)

    def with_ends_seeded(self) -> Self:
        """Return the same problem, with the nodes that every β or none takes as further seeds."""
        free, weighted = self.side == 0, self.node_weights > 0
        if (weighted | ~free).all():
            return self
        side = self.side.copy()
        side[free & self._limit(free & weighted, SINK)] = SOURCE
        side[free & ~self._limit(free & weighted, SOURCE)] = SINK
        return replace(self, side=side)

    def _limit(self, weighted: Mask, their_side: int) -> Mask:
        """The optimal set for a β so far out that all nodes with weight are on one side."""
        side = np.where(weighted, np.int8(their_side), self.side)
        return replace(self, side=side).cut_at(0.0)


def weights_of_nodes(graph: Graph, node_weights: ArrayLike | None) -> Floats:
    """Return q: the checked node weights, or the degrees if none are given."""
    if node_weights is None or node_weights is graph.__dict__.get("degrees"):
        return graph.degrees
    return _node_values(node_weights, graph, "node weights", signed=False)


def _seeds(seeds: ArrayLike | None, graph: Graph, name: str) -> Integers:
    given = np.asarray([] if seeds is None else list(seeds) if isinstance(seeds, set) else seeds)
    if given.dtype == bool and given.size == graph.n_nodes:
        return np.flatnonzero(given)
    return node_indices(given, graph.n_nodes, name)


def _node_values(values: ArrayLike, graph: Graph, name: str, *, signed: bool) -> Floats:
    numbers = real_numbers(values, name, signed=signed)
    if len(numbers) != graph.n_nodes:
        raise InputError(f"there are {len(numbers)} {name} for {graph.n_nodes} nodes")
    return numbers
