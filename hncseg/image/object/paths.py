"""Best paths through a graph, by sweeping its edges forwards and back."""

import numpy as np

from hncseg.arrays import Array, Floats, Mask
from hncseg.graph import Graph
from hncseg.jit import kernel


def geodesic(graph: Graph, lengths: Floats, seeds: Mask, sweeps: int = 2) -> Floats:
    """Return each node's distance from the seeds, over paths that turn back `sweeps` times."""
    distances = np.where(seeds, 0.0, np.inf)
    _shorten(graph.u, graph.v, lengths.astype(np.float64, copy=False), distances, sweeps)
    return distances


def flooded(graph: Graph, heights: Floats, springs: Mask) -> Floats:
    """Return the height at which water rising from the `springs` reaches each node."""
    heights = heights.astype(np.float64)
    water = np.where(springs, heights, np.inf)
    _flood(graph.u, graph.v, heights, water)
    return water


@kernel
def _shorten(u: Array, v: Array, lengths: Floats, distances: Floats, sweeps: int) -> None:
    for _ in range(sweeps):
        for k in range(len(u)):
            distances[v[k]] = min(distances[v[k]], distances[u[k]] + lengths[k])
        for k in range(len(u) - 1, -1, -1):
            distances[u[k]] = min(distances[u[k]], distances[v[k]] + lengths[k])


@kernel
def _flood(u: Array, v: Array, heights: Floats, water: Floats) -> None:
    changed = True
    while changed:
        changed = False
        for k in range(len(u)):
            reach = max(water[u[k]], heights[v[k]])
            if reach < water[v[k]]:
                water[v[k]], changed = reach, True
        for k in range(len(u) - 1, -1, -1):
            reach = max(water[v[k]], heights[u[k]])
            if reach < water[u[k]]:
                water[u[k]], changed = reach, True
