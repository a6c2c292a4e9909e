"""One maximum flow inside a piece, by push-relabel that starts from the flow already there."""

from typing import NamedTuple

import numpy as np

from hncseg.arrays import Integers, Mask
from hncseg.flow.network import Network, arcs, push, way_of
from hncseg.jit import step

STRANDED = 2**30  # the label of a node from which no target can be reached
DISCHARGES_PER_NODE = 0.3
NONE = np.uint64(0)


class Scratch(NamedTuple):
    """One thread's lists of nodes, each one longer than its largest piece."""

    queue: Integers
    waiting: Integers
    live: Integers
    interrupted: Mask


@step
def search(net: Network, queue: Integers, n_roots: int, label: int, per_layer: int) -> int:
    """Label the unseen nodes breadth first from the queue's roots; return the queue's length."""
    start, end = NONE, np.uint64(n_roots)
    while start < end:
        layer, start = range(start, end), end
        for at in layer:
            node = queue[at]
            net.label[node] = label
            for arc in arcs(net, node):
                other = net.head[arc]
                unseen = net.unseen[other]
                found = (unseen & net.ways[arc]) != 0
                net.unseen[other] = 0 if found else unseen
                queue[end] = other
                end += np.uint64(found)
        label += per_layer
    return np.int64(end)


@step
def relabel(net: Network, scratch: Scratch, nodes: Integers, sign: float) -> int:
    """Label nodes with their distance to a target; list in `live` and count those that have one."""
    n_targets = 0
    for node in nodes:
        target = sign * net.excess[node] < 0
        net.unseen[node] = 0 if target else way_of(-sign)
        scratch.queue[n_targets] = node
        n_targets += target
    search(net, scratch.queue, n_targets, 0, 1)
    n_live = 0
    for node in nodes:
        if net.unseen[node]:
            net.unseen[node], net.label[node] = 0, STRANDED
        else:
            scratch.live[n_live] = node
            n_live += 1
    return n_live


@step
def route(net: Network, scratch: Scratch, nodes: Integers) -> float:
    """Cancel as much excess and deficit as the arcs allow; return the sign of what was pushed."""
    balance = 0
    for node in nodes:
        balance += (net.excess[node] > 0) - (net.excess[node] < 0)
    sign = 1.0 if balance >= 0 else -1.0
    way, excess, label, fifo = way_of(sign), net.excess, net.label, scratch.waiting
    while not scratch.interrupted[0]:
        nodes = scratch.live[: relabel(net, scratch, nodes, sign)]
        tail = 0
        for at in range(len(nodes) - 1, -1, -1):
            node = scratch.queue[at]
            load = sign * excess[node]
            if load <= 0:
                continue
            for arc in arcs(net, node):
                other = net.head[arc]
                if net.ways[arc] & way and label[other] < label[node]:
                    sent = push(net, arc, load, sign)
                    excess[other] += sign * sent
                    load -= sent
                    if load <= 0:
                        break
            excess[node] = sign * load
            if load > 0:
                fifo[tail] = node
                tail += 1
        if tail == 0:
            break
        front, waiting, budget = 0, tail, int(len(nodes) * DISCHARGES_PER_NODE) + 20
        while waiting > 0 and budget > 0:
            node = fifo[front]
            front = front + 1 if front + 1 < len(fifo) else 0
            waiting -= 1
            load = sign * excess[node]
            while budget > 0:
                budget -= 1
                lowest = STRANDED
                for arc in arcs(net, node):
                    if not net.ways[arc] & way:
                        continue
                    other = net.head[arc]
                    if label[other] >= label[node]:
                        lowest = min(lowest, label[other])
                        continue
                    sent = push(net, arc, load, sign)
                    before = sign * excess[other]
                    excess[other] = sign * (before + sent)
                    load -= sent
                    if before <= 0 < before + sent:
                        fifo[tail] = other
                        tail = tail + 1 if tail + 1 < len(fifo) else 0
                        waiting += 1
                    if load <= 0:
                        break
                if load <= 0:
                    break
                if lowest == STRANDED:
                    break
                label[node] = lowest + 1
            excess[node] = sign * load
    return sign
