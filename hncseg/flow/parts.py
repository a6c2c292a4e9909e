"""After a cut: remove its edges from the network, and find the connected parts that remain."""

from hncseg.arrays import Count, Integers
from hncseg.flow.maxflow import Scratch
from hncseg.flow.network import BOTH, STRANDED, Network, add_cost, through
from hncseg.jit import step


@step
def sever(net: Network, nodes: Integers, stranded_side: float) -> None:
    """Replace each edge across the cut by a cost at its inner end and a gain at its outer one."""
    for at in range(len(nodes)):
        node = Count(nodes[at])
        if net.label[node] == STRANDED:
            for arc in net.layout.arcs_of(node):
                other = through(net, node, arc, BOTH, node)
                if net.label[other] != STRANDED:
                    twin = net.layout.twin_of(node, arc)
                    capacity = net.amount[net.layout.slots_of(arc, twin)[1]]
                    add_cost(net, node, stranded_side * capacity)
                    add_cost(net, other, -stranded_side * capacity)
                    net.ways[arc] = net.ways[twin] = 0


@step
def group(net: Network, scratch: Scratch, nodes: Integers) -> int:
    """Sort `nodes` by connected part, each in memory order, and return the number of parts.

    ``scratch.layers`` then has where each part ends, and ``scratch.live`` a label it had.
    """
    part, ends, old_label = net.label, scratch.layers, scratch.live
    for at, node in enumerate(nodes):
        old_label[at] = net.label[node]
        _unite_with_earlier(net, part, Count(node))
    n_parts = n_placed = 0
    for at, node in enumerate(nodes):
        if part[node] == node:
            part[node], ends[n_parts], old_label[n_parts] = n_parts, 0, old_label[at]
            n_parts += 1
        else:
            part[node] = part[part[node]]  # an earlier node, so it has its number already
        ends[part[node]] += 1
    for number in range(n_parts):
        ends[number], n_placed = n_placed, n_placed + ends[number]
    for node in nodes:
        scratch.queue[ends[part[node]]] = node
        ends[part[node]] += 1
    for at in range(len(nodes)):
        nodes[at] = scratch.queue[at]
    return n_parts


@step
def _unite_with_earlier(net: Network, parent: Integers, node: int) -> None:
    """Add a node to a forest of the nodes before it, where a root is the first of its tree."""
    root = parent[node] = node
    for arc in net.layout.arcs_of(node):
        other = net.layout.head_of(node, arc)
        if other < node and net.ways[arc] and parent[other] != root:
            while parent[other] != other:
                parent[other] = parent[parent[other]]
                other = Count(parent[other])
            parent[max(other, root)] = parent[node] = min(other, root)
            root = min(other, root)
