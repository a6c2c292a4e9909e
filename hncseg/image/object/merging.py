"""Group a grid's nodes into compact patches of one colour, by rounds of Ward's merging."""

import numpy as np

from hncseg.arrays import INDEX, Array, Floats, Integers
from hncseg.image.grid.lattice import Lattice
from hncseg.jit import kernel

# The share of groups that merge in a round. The rest stand out most, as a small object does.
MERGING_SHARE = 0.99
# Groups that choose each other make one merge between them, so this many are asked for each.
ASKED_PER_MERGE = 1.4


def merged(grid: Lattice, features: list[Floats], count: int) -> Integers:
    """Return each node's group, of about `count`. In a round each joins its cheapest neighbour."""
    member, u, v = np.arange(grid.n_nodes, dtype=INDEX), grid.u.copy(), grid.v.copy()
    groups = np.ones((grid.n_nodes, len(features) + 1), np.float32)  # the last column is the size
    for column, values in enumerate(features):
        groups[:, column] = values
    while len(groups) > 1.05 * count:
        mate, cost = np.zeros(len(groups), INDEX), np.full(len(groups), np.inf, np.float32)
        _find_mates(groups, u, v, mate, cost)
        share = min(MERGING_SHARE, ASKED_PER_MERGE * (1 - count / len(groups)))
        rank = int(share * len(cost))
        parent = np.arange(len(groups), dtype=INDEX)
        n_groups = _join_mates(mate, cost <= np.partition(cost, rank)[rank], parent)
        larger = np.zeros((n_groups, groups.shape[1]), np.float32)
        n_edges = _pool(groups, parent, larger, u, v)
        member, groups, u, v = parent.take(member), larger, u[:n_edges], v[:n_edges]
    return member


@kernel
def _find_mates(groups: Floats, u: Array, v: Array, mate: Array, cost: Floats) -> None:
    size = groups.shape[1] - 1
    for k in range(len(u)):
        i, j, gap = u[k], v[k], np.float32(0)
        for channel in range(size):
            gap += (groups[i, channel] - groups[j, channel]) ** 2
        ward = gap * groups[i, size] * groups[j, size] / (groups[i, size] + groups[j, size])
        mate[i], cost[i] = j if ward < cost[i] else mate[i], min(cost[i], ward)
        mate[j], cost[j] = i if ward < cost[j] else mate[j], min(cost[j], ward)


@kernel
def _join_mates(mate: Array, eager: Array, parent: Array) -> int:
    """Unite each eager node with its mate, then number the unions in `parent` and count them."""
    for node in range(len(mate)):
        if eager[node]:
            i, j = parent[node], parent[mate[node]]
            while parent[i] != i:
                i = parent[i]
            while parent[j] != j:
                j = parent[j]
            parent[max(i, j)] = min(i, j)
    count = 0
    for node in range(len(mate)):
        is_root = parent[node] == node
        parent[node] = count if is_root else parent[parent[node]]
        count += is_root
    return count


@kernel
def _pool(groups: Floats, parent: Array, larger: Floats, u: Array, v: Array) -> int:
    """Average the groups into their parents; move the edges between those to the front."""
    size = groups.shape[1] - 1
    for group in range(len(groups)):
        home = parent[group]
        larger[home, size] += groups[group, size]
        share = groups[group, size] / larger[home, size]
        for channel in range(size):
            larger[home, channel] += share * (groups[group, channel] - larger[home, channel])
    n_edges = np.uint64(0)
    for k in range(len(u)):
        i, j = parent[u[k]], parent[v[k]]
        u[n_edges], v[n_edges] = i, j
        n_edges += np.uint64(i != j)
    return int(n_edges)
