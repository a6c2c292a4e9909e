"""New numbers for a large graph's nodes, under which the solver misses the cache less often."""

import numpy as np

from hncseg.arrays import INDEX, Count, Integers
from hncseg.flow.network import CACHED_NODES
from hncseg.jit import kernel

SAMPLE = 1000  # edges that are enough to tell how a graph is numbered


def local_numbers(u: Integers, v: Integers, n_nodes: int) -> Integers | None:
    """Return each node's new number, or None if most edges already join near numbers."""
    if n_nodes <= CACHED_NODES or not len(u):
        return None
    some = slice(None, None, 1 + len(u) // SAMPLE)
    is_scattered = np.median(abs(u[some].astype(int) - v[some])) > n_nodes / 8
    return _breadth_first(u, v, n_nodes) if is_scattered else None


@kernel
def _breadth_first(u: Integers, v: Integers, n_nodes: int) -> Integers:
    """Number the nodes as a search meets them, so that neighbours lie close together."""
    first, heads = np.zeros(n_nodes + 1, INDEX), np.empty(2 * len(u), INDEX)
    for k in range(len(u)):
        first[u[k]] += 1
        first[v[k]] += 1
    for node in range(n_nodes):
        first[node + 1] += first[node]
    for k in range(len(u)):
        first[u[k]] -= 1
        first[v[k]] -= 1
        heads[first[u[k]]], heads[first[v[k]]] = v[k], u[k]
    number, queue = np.empty(n_nodes, INDEX), np.empty(n_nodes + 1, INDEX)
    seen, done, end = np.zeros(n_nodes, np.uint8), Count(0), Count(0)
    for root in range(n_nodes):
        queue[end] = root
        end += Count(not seen[root])
        seen[root] = 1
        while done < end:
            node = queue[done]
            number[node] = done
            done += Count(1)
            for arc in range(first[node], first[node + Count(1)]):
                queue[end] = other = heads[arc]
                end += Count(not seen[other])
                seen[other] = 1
    return number
