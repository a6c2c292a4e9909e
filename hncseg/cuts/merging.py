"""Greedy merging: ever smaller graphs whose nodes are well-knit regions of the first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hncseg.arrays import INDEX, Floats, Integers, Mask
from hncseg.graph import Graph
from hncseg.jit import kernel

# A region grows at most this much in a round, or ties would string whole columns of pixels.
MOST_GROWTH = 4.0
# The share of regions that merge in a round. Fewer follow the greedy order more closely, which
# matters most, and costs least, when few are left.
SHARE_OF_MANY, SHARE_OF_FEW, FEW = 0.7, 0.25, 1000


@dataclass(frozen=True, eq=False)
class Regions:
    """A graph whose nodes have `volumes`."""

    graph: Graph
    volumes: Floats

    def merged(self, parent: Integers, n_parents: int) -> Regions:
        """Return the graph in which node i has become part of node ``parent[i]`` (uint32)."""
        graph = self.graph
        u, v, weights = _contract(graph.u, graph.v, graph.weights, parent, n_parents)
        volumes = np.bincount(parent, self.volumes, n_parents).astype(float)
        return Regions(Graph(n_parents, u, v, weights), volumes)


def merge_rounds(regions: Regions) -> Iterator[tuple[Integers, Regions]]:
    """Yield each node's parent and the graph of the parents, until no edge is left to merge.

    A region joins its strongest neighbour, and those go first whose link is largest against
    their own volume.
    """
    while regions.graph.weights.any():
        graph = regions.graph
        mate, link = _strongest_links(graph.u, graph.v, graph.weights, graph.n_nodes)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            pull = np.where(link > 0, link / regions.volumes, -1.0)
        share = SHARE_OF_MANY if graph.n_nodes > FEW else SHARE_OF_FEW
        sample = np.sort(pull[link > 0][:: 1 + graph.n_nodes // FEW])
        eager = pull >= sample[int((1 - share) * len(sample))]
        parent, n_parents = _join_mates(mate, eager, regions.volumes)
        regions = regions.merged(parent, n_parents)
        yield parent, regions


@kernel
def _strongest_links(
    u: Integers, v: Integers, weights: Floats, n_nodes: int
) -> tuple[Integers, Floats]:
    mate, link = np.zeros(n_nodes, INDEX), np.zeros(n_nodes)
    for k in range(len(weights)):
        i, j, weight = u[k], v[k], weights[k]
        mate[i], link[i] = j if weight > link[i] else mate[i], max(link[i], weight)
        mate[j], link[j] = i if weight > link[j] else mate[j], max(link[j], weight)
    return mate, link


@kernel
def _join_mates(mate: Integers, eager: Mask, volumes: Floats) -> tuple[Integers, int]:
    parent = np.zeros(len(mate), INDEX)  # counted from 1 here, so that 0 can mean none yet
    grown, n_parents = np.zeros(len(mate) + 1), 0
    for node in range(len(mate)):
        if parent[node]:
            continue
        other = mate[node]
        home = int(parent[other])
        if not (eager[node] and home and grown[home] <= MOST_GROWTH * volumes[other]):
            n_parents += 1
            home = n_parents
            if eager[node] and not parent[other]:
                parent[other], grown[home] = home, volumes[other]
        parent[node] = home
        grown[home] += volumes[node]
    for node in range(len(mate)):
        parent[node] -= 1
    return parent, n_parents


@kernel
def _contract(
    u: Integers, v: Integers, weights: Floats, parent: Integers, n_parents: int
) -> tuple[Integers, Integers, Floats]:
    """List the edges between parents, one for each pair, by chaining those of the lower one."""
    lows, highs, sums = np.empty(len(u), INDEX), np.empty(len(u), INDEX), np.empty(len(u))
    latest, earlier = np.zeros(n_parents, INDEX), np.empty(len(u) + 1, INDEX)
    for k in range(len(u)):
        i, j = parent[u[k]], parent[v[k]]
        low = min(i, j)
        earlier[k + 1] = latest[low]
        latest[low] = k + 1 if i != j else latest[low]
    slot, n_edges = np.zeros(n_parents, INDEX), 0
    for low in range(n_parents):
        first, entry = n_edges, latest[low]
        while entry:
            k = entry - INDEX(1)
            high = max(parent[u[k]], parent[v[k]])
            if slot[high] <= first:
                lows[n_edges], highs[n_edges], sums[n_edges] = low, high, 0.0
                n_edges += 1
                slot[high] = n_edges
            sums[slot[high] - INDEX(1)] += weights[k]
            entry = earlier[entry]
    return lows[:n_edges], highs[:n_edges], sums[:n_edges]
