"""A cut between several groups of seeds, from a few minimum cuts."""

import numpy as np

from hncseg.arrays import Integers, Mask
from hncseg.cuts.solve import minimum_cut
from hncseg.graph import Graph


def multiway_cut(graph: Graph, seeds: Integers) -> Integers:
    """Give each node a label. `seeds` has a label from 1 for each seed, and 0 for a free node.

    One minimum cut decides each bit of the labels, in all the parts that earlier bits have made
    at once. This is exact for two labels; for more the problem is NP-hard. A node with no path
    to a seed gets 0.

    Examples
    --------
    >>> path = Graph.from_edges(5, [0, 1, 2, 3], [1, 2, 3, 4], [3, 1, 2, 4])
    >>> multiway_cut(path, np.array([1, 0, 2, 0, 3])).tolist()
    [1, 1, 2, 3, 3]
    """
    labels, seeded = np.zeros_like(seeds), seeds > 0
    for bit in range(int(seeds.max(initial=0)).bit_length()):
        source = seeds & (1 << bit) > 0
        side = minimum_cut(graph, source, seeded & ~source)
        labels[side] |= 1 << bit
        kept = side[graph.u] == side[graph.v]
        graph = Graph(graph.n_nodes, graph.u[kept], graph.v[kept], graph.weights[kept])
    return labels


def recut(graph: Graph, parts: Integers, reach: int, anchored: Mask | None = None) -> Integers:
    """Move the borders between parts, numbered from 0, onto the cheapest course nearby.

    Nodes up to `reach` edges from another part may change, unless they are `anchored`. A part
    that lies wholly within reach keeps its nodes, so that none is lost.
    """
    u, v = graph.u, graph.v
    nodes, spreading = np.zeros(graph.n_nodes, bool), parts[u] != parts[v]
    for _ in range(reach + 1):
        free = nodes.copy()
        nodes[u[spreading]] = nodes[v[spreading]] = True
        spreading = nodes[u] | nodes[v]
    if anchored is not None:
        free &= ~anchored
    free &= np.bincount(parts, ~free)[parts] > 0
    moved = parts.copy()
    moved[nodes] = multiway_cut(graph.subgraph(nodes), np.where(free, 0, parts + 1)[nodes]) - 1
    return np.where(moved < 0, parts, moved)
