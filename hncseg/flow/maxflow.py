"""One maximum flow inside a piece, by push-relabel that starts from the flow already there.

Each phase labels the nodes with their distance to a target, sends all loads downhill in one wave,
and lets those that got stuck look for a way around. A mispredicted branch costs as much as
visiting a node, so the inner loops have none: they write an entry to a list regardless, and
advance the list's end only if the entry belongs there.
"""

from typing import NamedTuple

from hncseg.arrays import Count, Integers, Mask
from hncseg.flow.intrinsics import choose
from hncseg.flow.network import (
    BOTH,
    STRANDED,
    Network,
    prefetch_push,
    prefetch_visit,
    push,
    sign_of,
    through,
)
from hncseg.jit import step

# The arcs that a phase's detours may scan, as a share of those that its search does. More leave
# fewer phases, but follow ever staler labels.
DETOUR_BUDGET = 0.4
NONE, ONE = Count(0), Count(1)


class Scratch(NamedTuple):
    """One thread's lists, each two longer than its largest piece."""

    live: Integers  # the nodes that are not stranded
    queue: Integers  # the targets, and then the other live nodes by distance
    downhill: Integers  # for each node of the queue, an arc to the layer before
    layers: Integers  # where the nodes at each distance start in the queue
    interrupted: Mask


@step
def route(net: Network, scratch: Scratch, nodes: Integers, way: int) -> None:
    """Push excess (OUTWARD) or deficit (INWARD) until all that is left is labelled STRANDED."""
    sign = sign_of(way)
    n_targets = NONE
    for node in nodes:
        net.excess[node] *= sign  # so that a load is positive and a target's need negative
        scratch.queue[n_targets] = node
        n_targets += Count(net.excess[node] < 0)
    live, loads_left = nodes, True
    while loads_left and not scratch.interrupted[0]:
        for node in live:
            net.unseen[node] = 1
        n_layers = _search(net, scratch, n_targets, BOTH - way)
        if scratch.layers[n_layers] < len(live):
            live = scratch.live[: _drop_stranded(net, scratch, live)]
        first_stuck = _wave(net, scratch, n_layers, way)
        n_targets, n_stuck = _gather(net, scratch, n_targets, first_stuck, Count(len(live)))
        budget = int(DETOUR_BUDGET * len(live) * net.mean_degree) + 1
        loads_left = _detour(net, scratch, n_stuck, n_targets, way, budget)
        n_targets, _ = _gather(net, scratch, n_targets, NONE, NONE)
    for node in nodes:
        net.excess[node] *= sign


@step
def _search(net: Network, scratch: Scratch, n_targets: int, way: int) -> int:
    """Label nodes breadth first from the targets, and return the number of layers."""
    queue, start, end, distance = scratch.queue, NONE, Count(n_targets), NONE
    for at in range(end):
        net.unseen[queue[at]] = 0
    while start < end:
        scratch.layers[distance] = start
        layer, start = range(start, end), end
        for at in layer:
            prefetch_visit(net, Count(queue[at]))
        for at in layer:
            node = Count(queue[at])
            net.label[node] = distance
            for arc in net.layout.arcs_of(node):
                other = through(net, node, arc, way, node)
                queue[end], scratch.downhill[end] = other, net.layout.trace(node, arc)
                end += Count(net.unseen[other])
                net.unseen[other] = 0
        distance += ONE
    scratch.layers[distance] = end
    return distance


@step
def _drop_stranded(net: Network, scratch: Scratch, nodes: Integers) -> int:
    """Label the nodes that the search missed; list the others as live, and count them."""
    n_live = NONE
    for node in nodes:
        if net.unseen[node]:
            net.label[node] = STRANDED
        else:
            scratch.live[n_live] = node
            n_live += ONE
    return n_live


@step
def _wave(net: Network, scratch: Scratch, n_layers: int, way: int) -> int:
    """Push from the farthest layer to the nearest, so that small loads join on their way.

    The nodes that keep some load replace the end of the queue. Return where they start.
    """
    queue, downhill, first_stuck = scratch.queue, scratch.downhill, Count(scratch.layers[n_layers])
    for done in range(ONE, n_layers):
        distance = n_layers - done
        start = loaded = blocked = Count(scratch.layers[distance])
        for at in range(start, Count(scratch.layers[distance + ONE])):
            downhill[loaded] = downhill[at]
            loaded += Count(net.excess[queue[at]] > 0)
        for at in range(start, loaded):
            node, arc = net.layout.retrace(Count(downhill[at]))
            prefetch_push(net, node, arc)
        for at in range(start, loaded):
            node, arc = net.layout.retrace(Count(downhill[at]))
            downhill[blocked] = node
            blocked += Count(push(net, node, arc, way)[3] > 0)
        for at in range(start, blocked):
            node = Count(downhill[at])
            for arc in net.layout.arcs_of(node):
                if _is_downhill(net, node, arc, way) and push(net, node, arc, way)[3] <= 0:
                    break
            queue[first_stuck - ONE] = node
            first_stuck -= Count(net.excess[node] > 0)
    return first_stuck


@step
def _gather(
    net: Network, scratch: Scratch, n_targets: int, start: int, stop: int
) -> tuple[int, int]:
    """Keep the targets that still are; list the overfull, and ``queue[start:stop]``, as waiting."""
    waiting, n_waiting, kept = scratch.downhill, NONE, NONE
    for at in range(start, stop):
        waiting[n_waiting] = scratch.queue[at]
        n_waiting += ONE
    for at in range(n_targets):
        scratch.queue[kept] = waiting[n_waiting] = node = scratch.queue[at]
        kept += Count(net.excess[node] < 0)
        n_waiting += Count(net.excess[node] > 0)
    return kept, n_waiting


@step
def _detour(
    net: Network, scratch: Scratch, n_waiting: int, n_targets: int, way: int, budget: int
) -> bool:
    """Relabel and push in rounds, a step for each waiting node. Return whether any load is left.

    A round first chooses all its arcs and then pushes, so that its cache misses overlap.
    """
    waiting, chosen, given_up = scratch.downhill, scratch.layers, False
    while n_waiting and n_targets and budget > 0:
        n_chosen = NONE
        for at in range(n_waiting):
            node = Count(waiting[at])
            arc, lowest = _lowest_arc(net, node, way)
            budget -= len(net.layout.arcs_of(node))
            chosen[n_chosen], net.label[node] = arc, lowest + ONE
            if lowest < STRANDED:
                prefetch_push(net, node, arc)
                n_chosen += ONE
        given_up |= n_chosen < n_waiting
        n_waiting = NONE
        for at in range(n_chosen):
            node, left = net.layout.tail_of(Count(chosen[at])), 1.0
            for arc in net.layout.arcs_from(node, Count(chosen[at])):
                # Even the chosen arc's far end may have risen since.
                if left > 0 and _is_downhill(net, node, arc, way):
                    waiting[n_waiting], before, after, left = push(net, node, arc, way)
                    n_waiting += Count((before <= 0) & (after > 0))
                    n_targets -= Count((before < 0) & (after >= 0))
            waiting[n_waiting] = node
            n_waiting += Count(left > 0)
    return given_up or n_waiting > 0


@step
def _is_downhill(net: Network, node: int, arc: int, way: int) -> bool:
    return net.label[through(net, node, arc, way, node)] < net.label[node]


@step
def _lowest_arc(net: Network, node: int, way: int) -> tuple[int, int]:
    """Return the open arc whose far end has the lowest label, and that label."""
    best, lowest, nowhere = NONE, STRANDED, Count(len(net.label) - 1)
    for arc in net.layout.arcs_of(node):
        label = Count(net.label[through(net, node, arc, way, nowhere)])
        best, lowest = choose(label < lowest, arc, best), choose(label < lowest, label, lowest)
    return best, lowest
