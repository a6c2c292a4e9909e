"""One minimum cut of a piece: which of its nodes are in the set at β, despite rounding.

No tolerance decides whether an excess counts, because weights may span forty orders of
magnitude within one piece. Push-relabel ends regardless: each push fills an arc or empties a
node. The steps here deal with the two ways in which rounding could still mislead it.
"""

from hncseg.arrays import Count, Integers
from hncseg.flow.maxflow import Scratch, route
from hncseg.flow.network import INWARD, OUTWARD, STRANDED, Network, sign_of
from hncseg.jit import step

ROUNDING = 1e-13  # a remainder this small, against the numbers it came from, is taken for zero
LEVEL_ERROR = 1e-10  # an excess that shifts its node's level by less than this share is harmless


@step
def find_cut(
    net: Network, scratch: Scratch, nodes: Integers, beta: float, balanced: bool, weightless: bool
) -> float:
    """Label one side of a minimum cut STRANDED; return +1 if that is the inside, −1 if not.

    A piece is `balanced` if its excess sums to zero, and `weightless` if any node has no weight.
    Return 0 if a balanced piece does not split, so that all its nodes have the level β.
    """
    anchor, extra = nodes[0], 0.0
    way, tie_break = _quicker_way(net, nodes), False
    while True:
        route(net, scratch, nodes, way)
        if not tie_break and (weightless or not balanced):
            # Tied nodes belong outside, so the inside is only what the excess can reach. Nothing
            # is left to push; routing the deficits only labels the nodes.
            if weightless:
                _clear_dust(net, nodes, beta)
            way, tie_break = INWARD, True
            continue
        net.excess[anchor] -= extra
        if not balanced or _splits(net, nodes):
            return sign_of(way)
        if extra != 0:
            return 0.0
        anchor, extra = _anchor(net, nodes, beta)
        if extra == 0:
            return 0.0
        net.excess[anchor] += extra
        way, tie_break = OUTWARD if extra < 0 else INWARD, False


@step
def _quicker_way(net: Network, nodes: Integers) -> int:
    """Push from the many to the few: a wave gathers small loads, but cannot deal one out."""
    balance = 0
    for node in nodes:
        balance += int(net.excess[node] > 0) - int(net.excess[node] < 0)
    return OUTWARD if balance >= 0 else INWARD


@step
def _splits(net: Network, nodes: Integers) -> bool:
    n_stranded = 0
    for node in nodes:
        n_stranded += net.label[node] == STRANDED
    return 0 < n_stranded < len(nodes)


@step
def _anchor(net: Network, nodes: Integers, beta: float) -> tuple[int, float]:
    """Return the heaviest node and an excess for it that outweighs all that is left, or 0.

    What is left over may be rounding from heavy nodes, or the whole need of a light one behind
    full arcs. Routing it to the heaviest node tells the two apart.
    """
    anchor, heaviest, leftover = nodes[0], 0.0, 0.0
    harmless = True
    for node in nodes:
        cost, supply = abs(net.cost[node]), abs(beta) * net.weight[node]
        harmless &= abs(net.excess[node]) <= 10 * ROUNDING * cost + LEVEL_ERROR * supply
        leftover += net.excess[node]
        if cost + supply > heaviest:
            anchor, heaviest = node, cost + supply
    return anchor, 0.0 if harmless else (heaviest if leftover < 0 else -heaviest) - 2 * leftover


@step
def _clear_dust(net: Network, nodes: Integers, beta: float) -> None:
    """Zero the excess and the room that only rounding has left.

    A node with weight is tied at one β at most, but one without may be tied over a whole range,
    where a speck of room would let the excess reach it.
    """
    for node in nodes:
        handled = abs(net.cost[node]) + abs(beta) * net.weight[node]
        for arc in net.layout.arcs_of(Count(node)):
            if net.ways[arc]:
                twin = net.layout.twin_of(Count(node), arc)
                flow_slot, capacity_slot = net.layout.slots_of(arc, twin)
                flow = net.amount[flow_slot]
                handled += abs(flow)
                if abs(flow) >= (1 - ROUNDING) * net.amount[capacity_slot]:
                    net.ways[arc] = INWARD if (flow > 0) == (arc < twin) else OUTWARD
        if abs(net.excess[node]) <= ROUNDING * handled:
            net.excess[node] = 0.0
