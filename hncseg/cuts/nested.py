"""The size, volume and cut of each set in a nested family: a chain, or a sweep's prefixes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import INDEX, Floats, Integers
from hncseg.graph import Graph
from hncseg.jit import kernel


@dataclass(frozen=True, eq=False)
class NestedSets:
    """Set k holds the nodes whose rank is at most k. Each attribute has one entry a set.

    Attributes
    ----------
    size, volume, cut
        |S|, q(S) and C(S, S̄).
    rest_size, rest_volume
        |S̄| and q(S̄).
    """

    size: Integers
    volume: Floats
    cut: Floats
    rest_size: Integers
    rest_volume: Floats

    @classmethod
    def measure(cls, graph: Graph, node_weights: Floats, ranks: Integers, n_sets: int) -> Self:
        """Measure sets 0 to `n_sets` − 1. A node of rank `n_sets` is in none of them.

        Every figure is a sum of positive terms. A running sum with subtractions would lose any
        cut or volume below 1e-16 of the largest, and those are the ones that win.
        """
        sizes = np.bincount(ranks, minlength=n_sets + 1)
        volumes = np.bincount(ranks, node_weights, minlength=n_sets + 1).astype(float)
        return cls(
            size=np.cumsum(sizes)[:-1],
            volume=np.cumsum(volumes)[:-1],
            cut=_cuts(graph.u, graph.v, graph.weights, ranks.astype(INDEX), n_sets),
            rest_size=np.cumsum(sizes[::-1])[-2::-1],
            rest_volume=np.cumsum(volumes[::-1])[-2::-1],
        )


@kernel
def _cuts(u: Integers, v: Integers, weights: Floats, ranks: Integers, n_sets: int) -> Floats:
    """Add each edge to the range of sets that cut it, in a binary tree over the sets."""
    tree = np.zeros(2 * n_sets)
    for k in range(len(weights)):
        low = n_sets + min(ranks[u[k]], ranks[v[k]])
        high = n_sets + max(ranks[u[k]], ranks[v[k]])
        while low < high:
            tree[low] += weights[k] * (low & 1)
            tree[high - 1] += weights[k] * (high & 1)
            low, high = (low + 1) // 2, high // 2
    for branch in range(2, 2 * n_sets):
        tree[branch] += tree[branch // 2]
    return tree[n_sets:]
