"""The flow network: a graph's free nodes, the arcs between them and the flow on those arcs."""

from typing import NamedTuple

import numpy as np

from hncseg.arrays import INDEX, Count, Floats, Integers
from hncseg.flow.intrinsics import choose, prefetch
from hncseg.flow.layouts import Banded, Layout, is_linked, lay_out, name_of
from hncseg.jit import step, variant

SOURCE, FREE, SINK = -1, 0, 1  # as the sign of the cost that an edge to such a node becomes
OUTWARD, INWARD, BOTH = Count(1), Count(2), Count(3)  # the ways an arc can take more flow
STRANDED = Count(2**31)  # the label of a node from which no target can be reached
CACHED_NODES = 60_000  # up to here prefetching costs more than it saves


class Network(NamedTuple):
    """Arrays by arc, and then by node."""

    layout: Layout
    mean_degree: float  # in arcs of a free node
    # An edge's first slot holds the flow along the earlier of its arcs, the second its capacity.
    amount: Floats
    # Searches read this byte in place of those numbers. It is 0 if the edge is cut or absent.
    ways: Integers
    weight: Floats
    # A node's cost is cost + cost_error, so that large terms can cancel and leave small ones.
    cost: Floats
    cost_error: Floats
    # β·weight − cost − outflow. Where it is negative, the node has a deficit.
    excess: Floats
    label: Integers  # one entry longer: the last stays STRANDED, as the far end of closed arcs
    unseen: Integers  # 1 until the running search has entered the node
    order: Integers  # the free nodes, arranged so that each piece is a slice


def build_network(
    u: Integers,
    v: Integers,
    capacity: Floats,
    side: Integers,
    weight: Floats,
    cost: Floats,
    banded_from: int,
) -> Network:
    """Return the network without flow at β = 0. It takes over `cost` and adds edges to seeds."""
    layout, n_arcs = lay_out(u, v, capacity, side, banded_from)
    n_nodes, n_free = len(side), len(side) - np.count_nonzero(side)
    net = Network(
        layout,
        mean_degree=n_arcs / max(n_nodes if isinstance(layout, Banded) else int(n_free), 1),
        amount=np.zeros(n_arcs),
        ways=np.zeros(n_arcs, np.uint8),
        weight=weight,
        cost=cost,
        cost_error=np.zeros(n_nodes),
        excess=np.empty(n_nodes),
        label=np.empty(n_nodes + 1, INDEX),
        unseen=np.zeros(n_nodes, np.uint8),
        order=np.empty(n_free, INDEX),
    )
    net.label[-1] = STRANDED
    variant(_fill, name_of(layout))(net, u, v, capacity, side)
    return net


@step
def push(net: Network, node: int, arc: int, way: int) -> tuple[int, float, float, float]:
    """Move as much of a node's load along one of its arcs as fits.

    A load is an excess if `way` is OUTWARD and a deficit if it is INWARD; either is positive here.
    Return the far node, its load before and after, and the load that stays behind.
    """
    other, twin = net.layout.head_of(node, arc), net.layout.twin_of(node, arc)
    flow_slot, capacity_slot = net.layout.slots_of(arc, twin)
    along = sign_of(choose(arc < twin, way, BOTH - way))
    capacity, flow = net.amount[capacity_slot], along * net.amount[flow_slot]
    load, before = net.excess[node], net.excess[other]
    sent, flow = min(capacity - flow, load), min(flow + load, capacity)
    net.amount[flow_slot] = along * flow
    full = flow >= capacity
    net.ways[arc], net.ways[twin] = choose(full, BOTH - way, BOTH), choose(full, way, BOTH)
    net.excess[node], net.excess[other] = load - sent, before + sent
    return other, before, before + sent, load - sent


@step
def prefetch_push(net: Network, node: int, arc: int) -> None:
    """Prepare for a push. On a large graph each would otherwise wait for memory in turn."""
    if len(net.excess) > CACHED_NODES:
        prefetch(net.amount, net.layout.slots_of(arc, net.layout.twin_of(node, arc))[0])
        prefetch(net.excess, net.layout.head_of(node, arc))


@step
def prefetch_visit(net: Network, node: int) -> None:
    """Prepare for a search to go through a node's arcs."""
    if len(net.excess) > CACHED_NODES:
        net.layout.prefetch_arcs(node, net.ways)


@step
def sign_of(way: int) -> float:
    """Return +1 for OUTWARD and −1 for INWARD."""
    return float(3 - 2 * np.int64(way))


@step
def through(net: Network, node: int, arc: int, way: int, otherwise: int) -> int:
    """Return the far end of a node's arc if it is open in this way."""
    return choose(net.ways[arc] & way != 0, net.layout.head_of(node, arc), otherwise)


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


def _fill(net: Network, u: Integers, v: Integers, capacity: Floats, side: Integers) -> None:
    for k in range(len(u)):
        i, j = Count(u[k]), Count(v[k])
        if is_linked(side[i], side[j], capacity[k]):
            arc = net.layout.link(i, j)
            twin = net.layout.twin_of(i, arc)
            net.amount[net.layout.slots_of(arc, twin)[1]] += capacity[k]
            net.ways[arc] = net.ways[twin] = BOTH
        elif side[i] == FREE or side[j] == FREE:
            add_cost(net, i, side[j] * capacity[k])
            add_cost(net, j, side[i] * capacity[k])
    n_free = 0
    for node in range(len(side)):
        if side[node] == FREE:
            net.excess[node] = -net.cost[node] - net.cost_error[node]
            net.order[n_free] = node
            n_free += 1
