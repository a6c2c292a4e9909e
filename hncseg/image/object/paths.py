"""Best paths through a graph, by sweeping its edges forwards and back until nothing changes."""

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.graph import Graph
from hncseg.jit import kernel


def geodesic(graph: Graph, lengths: Floats, seeds: Mask) -> Floats:
    """Return each node's distance from the seeds, along edges of these lengths."""
    distances = np.where(seeds, 0.0, np.inf)
    _relax(graph.u, graph.v, lengths.astype(np.float64, copy=False), distances, True)
    return distances


def flooded(graph: Graph, heights: Floats, springs: Mask) -> Floats:
    """Return the height at which water rising from the `springs` reaches each node."""
    heights = heights.astype(np.float64, copy=False)
    water = np.where(springs, heights, np.inf)
    sills = np.maximum(heights.take(graph.u), heights.take(graph.v))
    _relax(graph.u, graph.v, sills, water, False)
    return water


def attached(graph: Graph, mask: Mask, seeds: Mask) -> Mask:
    """Return the parts of the mask that hold a seed."""
    return flooded(graph, np.where(mask, 0.0, np.inf), seeds) == 0


def parts(graph: Graph, mask: Mask) -> Integers:
    """Name each connected part of the mask, and each node outside it, by its first node."""
    inside = mask.take(graph.u) & mask.take(graph.v)
    u, v, names = graph.u[inside], graph.v[inside], np.arange(graph.n_nodes, dtype=np.float64)
    _relax(u, v, np.zeros(len(u)), names, False)
    return names.astype(np.intp)


def filled(graph: Graph, odds: Floats, areas: Floats, most: float) -> Floats:
    """Turn around the odds in each part outside the mask ``odds > 0`` of area under `most`."""
    part = parts(graph, odds <= 0)
    return np.where(np.bincount(part, areas)[part] < most, abs(odds), odds)


@kernel
def _relax(u: Array, v: Array, steps: Floats, best: Floats, additive: bool) -> None:
    """A path costs the sum of its steps if `additive`, or else the highest of them."""
    changed, last = True, len(u) - 1
    while changed:
        changed = False
        for turn in range(2 * len(u)):
            k = np.uint64(min(turn, 2 * last + 1 - turn))
            near, far = min(best[u[k]], best[v[k]]), max(best[u[k]], best[v[k]])
            reach = near + steps[k] if additive else max(near, steps[k])
            if reach < far:
                best[u[k] if best[u[k]] == far else v[k]], changed = reach, True
