"""Divide and conquer over pieces: connected sets of nodes whose levels lie in a known range.

At β = Σcost / Σweight, taking all of a piece ties with taking none of it. Either a minimum cut
there splits the piece into nodes with lower and higher levels, or that β is the level of them
all. The parts keep their flow, and each cut edge becomes a cost at its two ends.
"""

from typing import NamedTuple

import numpy as np

from hncseg.arrays import INDEX, Count, Floats, Integers, Mask
from hncseg.flow.maxflow import Scratch
from hncseg.flow.network import BOTH, STRANDED, Network, add_exactly
from hncseg.flow.parts import group, sever
from hncseg.flow.split import find_cut
from hncseg.jit import step

# Once |β| has fallen this far, the rounding in the old flow would swamp the new excess.
RESTART_BELOW = 1e-4


class Piece(NamedTuple):
    """The nodes ``order[start:stop]``. A table of pieces has these fields as its columns."""

    start: int
    stop: int
    floor: float  # every level is from floor to ceiling; the piece is settled when they meet
    ceiling: float
    beta: float  # what the excess of its nodes stands for
    peak: float  # the largest |β| that has left its mark on the flow


START, STOP, FLOOR, CEILING, BETA, PEAK = range(len(Piece._fields))


def refine(
    net: Network, table: Floats, low: float, high: float, largest: int, interrupted: Mask
) -> Floats:
    """Split the pieces of `table` until no level from `low` to `high` is in doubt.

    Return the table of all the parts. Those over `largest` nodes come back without a further
    split, for the caller to share among threads.
    """
    todo = [Piece(int(row[0]), int(row[1]), row[2], row[3], row[4], row[5]) for row in table]
    size = 0
    for piece in todo:
        size = max(size, piece.stop - piece.start + 2)
    lists = np.empty((4, size), INDEX)
    scratch = Scratch(lists[0], lists[1], lists[2], lists[3], interrupted)
    done = todo[:0]
    while todo and not interrupted[0]:
        piece = todo.pop()
        if piece.floor == piece.ceiling or piece.ceiling <= low or piece.floor >= high:
            done.append(piece)
            continue
        nodes = net.order[piece.start : piece.stop]
        mean, weightless = _mean_level(net, nodes)
        # Each end of the window splits a piece only once, however the mean is rounded.
        lowest = low if low > piece.floor else -np.inf
        highest = high if high < piece.ceiling else np.inf
        beta, peak, stranded_side = min(max(mean, lowest), highest), piece.peak, 0.0
        if len(nodes) > 1 and np.isfinite(beta):
            peak = _move_to(net, nodes, piece, beta)
            balanced = lowest < mean < highest
            stranded_side = find_cut(net, scratch, nodes, beta, balanced, weightless)
        level = min(max(beta if stranded_side else mean, piece.floor), piece.ceiling)
        if not stranded_side:
            done.append(Piece(piece.start, piece.stop, level, level, beta, peak))
            continue
        sever(net, nodes, stranded_side)
        start = piece.start
        for part in range(group(net, scratch, nodes)):
            stop = piece.start + scratch.layers[part]
            inside = (scratch.live[part] == STRANDED) == (stranded_side > 0)
            floor, ceiling = (piece.floor, level) if inside else (level, piece.ceiling)
            pile = done if stop - start > largest else todo
            pile.append(Piece(start, stop, floor, ceiling, beta, peak))
            start = stop
    parts = np.empty((len(done), PEAK + 1))
    for row, piece in enumerate(done):
        parts[row, START], parts[row, STOP] = piece.start, piece.stop
        parts[row, FLOOR], parts[row, CEILING] = piece.floor, piece.ceiling
        parts[row, BETA], parts[row, PEAK] = piece.beta, piece.peak
    return parts


@step
def _mean_level(net: Network, nodes: Integers) -> tuple[float, bool]:
    """Return Σcost / Σweight, and whether any node has no weight."""
    cost = cost_error = weight = weight_error = 0.0
    weightless = False
    for node in nodes:
        cost, cost_error = add_exactly(cost, cost_error + net.cost_error[node], net.cost[node])
        weight, weight_error = add_exactly(weight, weight_error, net.weight[node])
        weightless |= net.weight[node] == 0
    if weight == 0:
        return -np.inf if cost + cost_error < 0 else np.inf, True
    return (cost + cost_error) / (weight + weight_error), weightless


@step
def _move_to(net: Network, nodes: Integers, piece: Piece, beta: float) -> float:
    """Bring the excess of the piece's nodes to `beta`, and return the new peak."""
    if abs(beta) >= RESTART_BELOW * piece.peak:
        for node in nodes:
            net.excess[node] += (beta - piece.beta) * net.weight[node]
        return max(piece.peak, abs(beta))
    for node in nodes:
        net.excess[node] = beta * net.weight[node] - (net.cost[node] + net.cost_error[node])
        for arc in net.layout.arcs_of(Count(node)):
            if net.ways[arc]:
                flow_slot, _ = net.layout.slots_of(arc, net.layout.twin_of(Count(node), arc))
                net.ways[arc], net.amount[flow_slot] = BOTH, 0.0
    return abs(beta)
