"""George's nested dissection: an order of nodes in which eliminating them adds few edges."""

from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from hncseg.arrays import Integers, Mask
from hncseg.jit import kernel, step

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LEAF = 10  # nodes that are not worth parting


class Dissection(NamedTuple):
    """The nodes in `order`, in blocks that begin at `starts`; the last start is the end.

    A block is a small connected part, or a separator that comes right after the parts that it made.
    """

    order: Integers
    starts: Integers

    @classmethod
    def of(cls, matrix: csr_array) -> Self:
        """Part a symmetric matrix's graph again and again, at a level of a breadth-first search."""
        n = matrix.shape[0]
        order, is_start = np.arange(n), np.zeros(n + 1, bool)
        first, heads = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
        search = _Search(first, heads, *np.zeros((3, n), np.int64))
        _dissect(search, order, is_start, np.empty((n + 1, 2), np.int64))
        is_start[n] = True
        return cls(order, np.flatnonzero(is_start))


class _Search(NamedTuple):
    """Adjacency lists, and each node's `part` and `depth`. A search takes nodes to a new part."""

    first: Integers
    heads: Integers
    part: Integers
    depth: Integers
    queue: Integers


@kernel
def _dissect(search: _Search, order: Integers, is_start: Mask, waiting: Integers) -> None:
    part, queue = search.part, search.queue
    waiting[0, 0], waiting[0, 1], n_waiting, n_parts = 0, len(order), 1, 1
    while n_waiting:
        n_waiting -= 1
        start, stop = waiting[n_waiting, 0], waiting[n_waiting, 1]
        own, done = part[order[start]], start
        for at in range(start, stop):
            if part[order[at]] != own:
                continue
            end = _spread(search, order[at], n_parts, done)
            if end - done > LEAF:  # again from the furthest node, which gives more levels
                _spread(search, queue[end - 1], n_parts + 1, done)
            rest = _separate(search, done, end) if end - done > LEAF else done
            if rest > done:
                waiting[n_waiting, 0], waiting[n_waiting, 1] = done, rest
                n_waiting += 1
            is_start[rest], done, n_parts = True, end, n_parts + 2
        for at in range(start, stop):
            order[at] = queue[at]


@step
def _spread(search: _Search, source: int, new: int, start: int) -> int:
    """Queue from `start` what the source reaches within its part, and return the queue's end."""
    first, heads, part, depth, queue = search
    old, end = part[source], start + 1
    queue[start], part[source], depth[source] = source, new, 0
    while start < end:
        node = queue[start]
        start += 1
        for arc in range(first[node], first[node + 1]):
            other = np.uint64(heads[np.uint64(arc)])
            if part[other] == old:
                queue[end], part[other], depth[other] = other, new, depth[node] + 1
                end += 1
    return end


@step
def _separate(search: _Search, start: int, end: int) -> int:
    """Move the level that is smallest for what it parts to the queue's end; return its start."""
    depth, queue, size = search.depth, search.queue, end - start
    low, high, least, level = start, start, np.inf, start
    for at in range(start + 1, end + 1):
        if at == end or depth[queue[at]] != depth[queue[level]]:
            before, after = level - start, end - at
            cost = (at - level) / ((before + 1) * (after + 1))
            if 4 * max(before, after) <= 3 * size and cost < least:
                low, high, least = level, at, cost
            level = at
    for at in range(high - 1, low - 1, -1):
        end -= 1
        queue[at], queue[end] = queue[end], queue[at]
        search.part[queue[end]] = -1
    return end
