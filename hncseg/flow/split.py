"""One minimum cut of a piece: which of its nodes are in the set at β, despite rounding.

No tolerance decides whether an excess counts, because weights may span forty orders of
magnitude within one piece. Push-relabel ends regardless: each push fills an arc or empties a
node. The steps here deal with the two ways in which rounding could still mislead it.
"""

from hncseg.arrays import Integers
from hncseg.flow.maxflow import STRANDED, Scratch, relabel, route
from hncseg.flow.network import (
    INWARD,
    OUTWARD,
    Network,
    arcs,
    capacity_of,
    flow_on,
)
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
    while True:
        sign = route(net, scratch, nodes)
        if weightless:
            _clear_dust(net, nodes, beta)
        if weightless or not balanced:
            # Tied nodes belong outside, so the inside is only what the excess can reach.
            sign = -1.0
            relabel(net, scratch, nodes, sign)
        net.excess[anchor] -= extra
        if not balanced or _splits(net, nodes):
            return sign
        if extra != 0:
            return 0.0
        anchor, extra = _anchor(net, nodes, beta)
        if extra == 0:
            return 0.0
        net.excess[anchor] += extra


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
        for arc in arcs(net, node):
            if net.ways[arc]:
                flow = flow_on(net, arc)
                handled += abs(flow)
                if abs(flow) >= (1 - ROUNDING) * capacity_of(net, arc):
                    net.ways[arc] = INWARD if flow > 0 else OUTWARD
        if abs(net.excess[node]) <= ROUNDING * handled:
            net.excess[node] = 0.0
