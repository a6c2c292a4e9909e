"""The flow network: a graph's free nodes, the arcs between them and the flow on those arcs."""

from typing import NamedTuple

import numpy as np

from hncseg.arrays import INDEX, Array, Floats, Integers
from hncseg.jit import kernel, step

SOURCE, FREE, SINK = -1, 0, 1  # as the sign of the cost that an edge to such a node becomes
OUTWARD, INWARD, BOTH = 1, 2, 3  # the ways in which an arc can take more flow
ONE = INDEX(1)


class Network(NamedTuple):
    """Node i's arcs are ``first[i]`` up to ``first[i + 1]``; each edge is two twin arcs."""

    first: Integers
    head: Integers
    twin: Integers
    # Twins share their edge's two numbers: the earlier holds its flow, the later the capacity.
    amount: Floats
    # Searches read this byte in place of those numbers. It is 0 on an edge that has been cut.
    ways: Integers
    weight: Floats
    # A node's cost is cost + cost_error, so that large terms can cancel and leave small ones.
    cost: Floats
    cost_error: Floats
    # β·weight − cost − outflow. Where it is negative, the node has a deficit.
    excess: Floats
    label: Integers
    # The ways by which the running search may still enter a node; 0 between searches.
    unseen: Integers
    # The free nodes, arranged so that each piece is a slice.
    order: Integers


def build_network(
    u: Integers, v: Integers, capacity: Floats, side: Integers, weight: Floats, cost: Floats
) -> Network:
    """Return the network without flow at β = 0. It takes over `cost` and adds edges to seeds."""
    n_nodes, n_arcs = len(side), 2 * len(u)
    net = Network(
        first=np.zeros(n_nodes + 1, INDEX),
        head=np.empty(n_arcs, INDEX),
        twin=np.empty(n_arcs, INDEX),
        amount=np.empty(n_arcs),
        ways=np.full(n_arcs, BOTH, np.uint8),
        weight=weight,
        cost=cost,
        cost_error=np.zeros(n_nodes),
        excess=np.empty(n_nodes),
        label=np.empty(n_nodes, np.int32),
        unseen=np.zeros(n_nodes, np.uint8),
        order=np.empty(n_nodes - np.count_nonzero(side), INDEX),
    )
    _fill(net, u, v, capacity, side)
    return net


@step
def arcs(net: Network, node: int) -> range:
    """The arcs that leave a node."""
    return range(net.first[node], net.first[node + ONE])


@step
def capacity_of(net: Network, arc: int) -> float:
    """The weight of an arc's edge."""
    return net.amount[max(arc, net.twin[arc])]


@step
def flow_on(net: Network, arc: int) -> float:
    """The flow that leaves along an arc; negative if it arrives."""
    twin = net.twin[arc]
    return net.amount[arc] if arc < twin else -net.amount[twin]


@step
def way_of(sign: float) -> int:
    """The way in which pushing excess (sign +1) or deficit (−1) uses an arc."""
    return OUTWARD if sign > 0 else INWARD


@step
def push(net: Network, arc: int, wanted: float, sign: float) -> float:
    """Send as much of `wanted` along an arc as fits, and return how much that was."""
    twin = net.twin[arc]
    along = sign if arc < twin else -sign
    capacity, flow = capacity_of(net, arc), along * net.amount[min(arc, twin)]
    full = capacity - flow <= wanted
    net.amount[min(arc, twin)] = along * (capacity if full else min(flow + wanted, capacity))
    net.ways[arc] = way_of(-sign) if full else BOTH
    net.ways[twin] = way_of(sign) if full else BOTH
    return capacity - flow if full else wanted


@step
def add_exactly(total: float, error: float, term: float) -> tuple[float, float]:
    """Add to a sum kept as two floats, the second of which collects the first's rounding."""
    rounded = total + term
    seen = rounded - total
    return rounded, error + ((total - (rounded - seen)) + (term - seen))


@step
def add_cost(net: Network, node: int, term: float) -> None:
    """Raise a node's cost."""
    net.cost[node], net.cost_error[node] = add_exactly(net.cost[node], net.cost_error[node], term)


@kernel
def _fill(net: Network, u: Integers, v: Integers, capacity: Floats, side: Integers) -> None:
    for k in range(len(u)):
        i, j = u[k], v[k]
        if side[i] != FREE or side[j] != FREE:
            add_cost(net, i, side[j] * capacity[k])
            add_cost(net, j, side[i] * capacity[k])
        elif capacity[k] > 0:
            net.first[i] += 1
            net.first[j] += 1
    n_free = 0
    for node in range(len(side)):
        net.first[node + 1] += net.first[node]
        net.excess[node] = -net.cost[node] - net.cost_error[node]
        if side[node] == FREE:
            net.order[n_free] = node
            n_free += 1
    # Each entry of `first` starts past its node's last arc and counts down to the first.
    for k in range(len(u) - 1, -1, -1):
        i, j = u[k], v[k]
        if side[i] == FREE and side[j] == FREE and capacity[k] > 0:
            net.first[i] -= ONE
            net.first[j] -= ONE
            arc, twin = net.first[i], net.first[j]
            net.head[arc], net.head[twin] = j, i
            net.twin[arc], net.twin[twin] = twin, arc
            net.amount[min(arc, twin)], net.amount[max(arc, twin)] = 0.0, capacity[k]
