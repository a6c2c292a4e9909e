"""Best paths through a graph, by sweeping its edges forwards and back until nothing changes.

SciPy's Dijkstra takes no starting distances, finds no lowest passes, and is slow to import.
"""

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.graph import Graph
from hncseg.image.grid.lattice import Lattice
from hncseg.jit import kernel


def geodesic(graph: Graph, starts: Floats) -> Floats:
    """Return each node's least start plus distance, along edges as long as their weights."""
    distances = starts.astype(np.float64)
    _relax(graph.u, graph.v, graph.weights, distances, True)
    return distances


def flooded(graph: Graph, starts: Floats) -> Floats:
    """Return the height at which water reaches each node, over edges as high as their weights."""
    water = starts.astype(np.float64)
    _relax(graph.u, graph.v, graph.weights, water, False)
    return water


def between(edges: Graph | Lattice, heights: Floats) -> Graph:
    """Return the graph in which an edge is as high as the higher of its nodes."""
    sills = np.maximum(heights.take(edges.u), heights.take(edges.v), dtype=np.float64)
    return Graph(edges.n_nodes, edges.u, edges.v, sills)


def geodesic_on_grid(lengths: list[Floats], starts: Floats, n_runs: int) -> Floats:
    """Return the same on a grid, along paths of so many straight runs, which vectorise.

    `lengths` has the steps along each axis, with that axis first. `starts` has a first axis of
    its own, for several sets of starts.
    """
    distances = starts.astype(np.float32)
    for _ in range(n_runs):
        runs = [distances.swapaxes(1, axis).copy() for axis in range(1, starts.ndim)]
        for axis, (steps, run) in enumerate(zip(lengths, runs, strict=True), 1):
            _sweep(steps.reshape(len(steps), run[0, 0].size), run.reshape(*run.shape[:2], -1))
            np.minimum(distances, run.swapaxes(1, axis), out=distances)
    return distances


@kernel
def _sweep(steps: Floats, distances: Floats) -> None:
    for lines in distances:
        for turn in range(2 * len(steps)):
            k, back = min(turn, 2 * len(steps) - 1 - turn), int(turn >= len(steps))
            source, target, step = lines[k + back], lines[k + 1 - back], steps[k]
            for x in range(len(step)):
                target[x] = min(target[x], source[x] + step[x])


@kernel
def _relax(u: Integers, v: Integers, steps: Floats, best: Floats, additive: bool) -> None:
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
