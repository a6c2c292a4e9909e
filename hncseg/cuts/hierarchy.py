"""Recursive normalized cuts: split the best part first, then read any number of parts."""

import heapq
import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Floats, Integers
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.problem import Problem, weights_of_nodes
from hncseg.cuts.proposals import best_split
from hncseg.cuts.spectral import fiedler, sweep
from hncseg.graph import Graph
from hncseg.options import METHODS, check_choice, check_range


class Splitter(Protocol):
    """Cuts a graph in two, or returns None if it finds no way to."""

    def __call__(self, graph: Graph, /, *, node_weights: Floats | None) -> Cut | None: ...


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Nested partitions of a graph. Split k takes part k + 1 out of part ``parents[k]``.

    Attributes
    ----------
    finest
        Each node's part after every split.
    parents
        The part that each split divides.
    values
        Each split's objective, on the part that it divides.
    """

    finest: Integers
    parents: Integers
    values: Floats

    @property
    def n_parts(self) -> int:
        """The most parts that can be read."""
        return len(self.parents) + 1

    def labels(self, n_parts: int) -> Integers:
        """Return each node's part, from 0, among `n_parts` or as many as there are."""
        return self.ancestors(n_parts)[self.finest]

    def ancestors(self, n_parts: int) -> Integers:
        """Return, for each of the finest parts, the one among `n_parts` that holds it."""
        check_range("the number of parts", n_parts, 1)
        ancestor = np.arange(self.n_parts)
        for part in range(n_parts, self.n_parts):
            ancestor[part] = ancestor[self.parents[part - 1]]
        return ancestor

    def first(self, n_parts: int) -> Hierarchy:
        """Return the hierarchy that stops at `n_parts`."""
        splits = slice(n_parts - 1)
        return Hierarchy(self.labels(n_parts), self.parents[splits], self.values[splits])


def recursive_cuts(
    graph: Graph,
    max_parts: int,
    *,
    splitter: Splitter = best_split,
    node_weights: ArrayLike | None = None,
    max_value: float = math.inf,
) -> Hierarchy:
    """Split a graph again and again, each time in the part whose cut has the lowest value.

    Parameters
    ----------
    graph
        The graph to partition.
    max_parts
        Stop at this many parts. There are fewer if no part can be split.
    splitter
        Called as ``splitter(subgraph, node_weights=...)``; see `splitter_for`. By default the
        normalized cut, which takes no node weights, with 5% of the volume on each side.
    node_weights
        q. By default the splitter gets None, and so uses the degrees within each part.
    max_value
        Stop before a split whose value reaches this.

    Returns
    -------
    Hierarchy
        Its ``labels(k)`` are nested, and count from 0.

    References
    ----------
    .. [1] J. Shi and J. Malik, "Normalized cuts and image segmentation", IEEE TPAMI 22(8), 2000.

    Examples
    --------
    >>> path = Graph.from_edges(6, range(5), range(1, 6), [9, 2, 9, 1, 9])
    >>> hierarchy = recursive_cuts(path, 3)
    >>> hierarchy.labels(2).tolist(), hierarchy.labels(3).tolist()
    ([0, 0, 0, 0, 1, 1], [0, 0, 2, 2, 1, 1])
    """
    check_range("the number of parts", max_parts, 1)
    weights = None if node_weights is None else weights_of_nodes(graph, node_weights)
    finest = np.zeros(graph.n_nodes, np.intp)
    parents: list[int] = []
    values: list[float] = []
    offers: list[tuple[float, int, Cut, Graph, Integers]] = []
    unsolved: list[tuple[int, Graph, Integers]] = [(0, graph, np.arange(graph.n_nodes))]
    while len(parents) + 1 < max_parts:
        for part, inner, nodes in unsolved:
            own_weights = None if weights is None else weights[nodes]
            cut = splitter(inner, node_weights=own_weights) if len(nodes) > 1 else None
            if cut is not None and cut.value < max_value:
                heapq.heappush(offers, (cut.value, part, cut, inner, nodes))
        if not offers:
            break
        value, part, cut, inner, nodes = heapq.heappop(offers)
        parents.append(part)
        values.append(value)
        leaving = cut.mask != cut.mask[0]  # so that numbers do not depend on which side is S
        finest[nodes[leaving]] = len(parents)
        sides = (part, ~leaving), (len(parents), leaving)
        unsolved = [(number, inner.subgraph(side), nodes[side]) for number, side in sides]
    return Hierarchy(finest, np.array(parents, np.intp), np.array(values))


def splitter_for(method: str, rule: Criterion) -> Splitter:
    """Return the combinatorial or the spectral way to split under a criterion."""
    check_choice("method", method, METHODS)

    def split(graph: Graph, *, node_weights: Floats | None) -> Cut | None:
        if method != "spectral":
            return best_split(graph, rule.name, node_weights, rule.min_share)
        weights = rule.node_weights(graph, node_weights)
        if np.count_nonzero(weights) < 2:
            return None
        problem = Problem.checked(graph, node_weights=weights)
        return sweep(problem, rule, fiedler(graph, weights).vector)

    return split


def multiway_nc(graph: Graph, parts: Integers, node_weights: ArrayLike | None) -> float | None:
    """Return the sum of C(A, Ā) / q(A) over the parts A, or None if there is only one."""
    if not parts.any():
        return None
    volumes = np.bincount(parts, weights_of_nodes(graph, node_weights))
    shares = np.divide(1, volumes, out=np.zeros(len(volumes)), where=volumes > 0)
    first, second = parts[graph.u], parts[graph.v]
    across = first != second
    return float(graph.weights[across] @ (shares[first[across]] + shares[second[across]]))
