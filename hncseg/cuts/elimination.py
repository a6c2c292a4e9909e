"""Cholesky factors of a graph's Laplacian plus a diagonal, by the multifrontal method.

On pictures this is several times as quick as SciPy's LU, in a third of the memory. The diagonal is
taken for edges to one more node, the ground. A pivot is then a sum of weights and nothing is ever
subtracted (Grassmann, Taksar and Heyman), so weights of 1e-40 are as accurate as the rest.
"""

import math
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.cuts.dissection import Dissection
from hncseg.jit import kernel, step

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Fronts(NamedTuple):
    """Each block's front: its own nodes from `starts`, the later ones that it joins, the ground.

    The fronts' `members` begin at `first`, and their rows of the factor at `offsets`.
    """

    starts: Integers
    first: Integers
    members: Integers
    offsets: Integers


class Factors(NamedTuple):
    """R in RᵀR, for the nodes in `order`. Off its diagonal, `values` has the entries negated."""

    order: Integers
    fronts: Fronts
    values: Floats

    @classmethod
    def of(cls, weights: csr_array, diagonal: Floats, dissection: Dissection) -> Self:
        """Factor D − W + diag(`diagonal`), where W is symmetric and the diagonal positive."""
        order, starts = dissection
        first_arc, heads = weights.indptr.astype(np.int64), order.argsort()[weights.indices]
        first = np.zeros(len(starts), np.int64)
        members = _members(order, first_arc, heads, starts, first)
        offsets = np.append(0, np.cumsum(np.diff(starts) * np.diff(first)))
        factors = cls(order, Fronts(starts, first, members, offsets), np.zeros(offsets[-1]))
        _factor(factors, first_arc, heads, weights.data, diagonal)
        return factors

    def solve(self, right: Floats) -> Floats:
        """Return the solution for one right-hand side."""
        x, solution = np.append(right[self.order], 0), np.empty(len(right))
        _solve(self, x, np.empty(np.diff(self.fronts.first).max()))
        solution[self.order] = x[:-1]
        return solution


@kernel
def _members(
    order: Integers, first_arc: Integers, heads: Integers, starts: Integers, first: Integers
) -> Integers:
    """A block joins what its nodes join, and what the blocks did that joined it."""
    ground, members = len(order), [0][:0]
    seen_by, waiting, n_waiting = np.full(ground + 1, -1), np.empty((len(starts), 2), np.int64), 0
    for block in range(len(starts) - 1):
        stop, lowest = starts[block + 1], ground
        for node in range(starts[block], stop):
            members.append(node)
        joined = [
            heads[arc]
            for node in range(starts[block], stop)
            for arc in range(first_arc[order[node]], first_arc[order[node] + 1])
        ]
        while n_waiting and waiting[n_waiting - 1, 1] < stop:
            n_waiting -= 1
            child = waiting[n_waiting, 0]
            for at in range(first[child], first[child + 1] - 1):
                joined.append(members[at])
        for node in joined:
            if node >= stop and seen_by[node] != block:
                seen_by[node], lowest = block, min(lowest, node)
                members.append(node)
        members.append(ground)
        first[block + 1], waiting[n_waiting, 0], waiting[n_waiting, 1] = len(members), block, lowest
        n_waiting += lowest < ground
    return np.array(members)


@kernel
def _factor(
    factors: Factors, first_arc: Integers, heads: Integers, weights: Floats, diagonal: Floats
) -> None:
    """Each block passes the weights that it adds among the rest of its front on to a later one."""
    order, (starts, first, members, offsets), values = factors
    place, waiting = np.empty(len(order) + 1, np.int64), [(0, members[:0], np.empty((0, 0)))][:0]
    for block in range(len(starts) - 1):
        front, size = members[first[block] : first[block + 1]], starts[block + 1] - starts[block]
        rows = values[offsets[block] : offsets[block + 1]].reshape(size, len(front))
        for at in range(len(front)):
            place[front[at]] = at
        for at in range(size):
            node = order[front[at]]
            rows[at, -1] = diagonal[node]
            for arc in range(first_arc[node], first_arc[node + 1]):
                if heads[arc] > front[at]:
                    rows[at, place[heads[arc]]] += weights[arc]
        children = len(waiting)
        while children and waiting[children - 1][0] < starts[block + 1]:
            children -= 1
            _add(rows, 0, place, waiting[children][1], waiting[children][2])
        rest = np.empty((size, len(front) - size))
        _eliminate(rows, rest)
        added = np.dot(rest.T, rest)
        while len(waiting) > children:
            _, nodes, theirs = waiting.pop()
            _add(added, size, place, nodes, theirs)
        if len(front) > size + 1:
            waiting.append((_lowest(front[size:]), front[size:], added))


@step
def _add(target: Floats, corner: int, place: Integers, nodes: Integers, added: Floats) -> None:
    """Add what falls on `target`, which is the part of a front from (corner, corner) on."""
    for i in range(len(nodes)):
        row = place[nodes[i]] - corner
        if 0 <= row < len(target):
            for j in range(len(nodes)):
                column = place[np.uint64(nodes[j])] - corner
                if column >= 0:
                    target[row, np.uint64(column)] += added[i, j]


@step
def _eliminate(rows: Floats, rest: Floats) -> None:
    """Turn a front's own rows into those of the factor, and copy their `rest`."""
    size, width = np.uint64(len(rows)), np.uint64(rows.shape[1])
    for i in range(len(rows)):
        for earlier in range(i):
            share = rows[earlier, i]
            for j in range(np.uint64(i + 1), width):
                rows[i, j] += share * rows[earlier, j]
        pivot = 0.0
        for j in range(np.uint64(i + 1), width):
            pivot += rows[i, j]
        rows[i, i] = root = math.sqrt(pivot)
        for j in range(np.uint64(i + 1), width):
            rows[i, j] /= root
        for j in range(size, width):
            rest[i, j - size] = rows[i, j]


@step
def _lowest(nodes: Integers) -> int:
    lowest = nodes[0]
    for node in nodes:
        lowest = min(lowest, node)
    return lowest


@kernel
def _solve(factors: Factors, x: Floats, local: Floats) -> None:
    _, (starts, first, members, offsets), values = factors
    n_blocks = len(starts) - 1
    for turn in range(2 * n_blocks):
        is_forward = turn < n_blocks
        block = turn if is_forward else 2 * n_blocks - 1 - turn
        front, size = members[first[block] : first[block + 1]], starts[block + 1] - starts[block]
        width, x[-1] = len(front), 0
        for at in range(width):
            local[at] = x[np.uint64(front[at])]
        for k in range(size):
            i = k if is_forward else size - 1 - k
            row = values[offsets[block] + i * width : offsets[block] + (i + 1) * width]
            if is_forward:
                local[i] = own = local[i] / row[i]
                for j in range(np.uint64(i + 1), np.uint64(width)):
                    local[j] += own * row[j]
            else:
                local[i] = (local[i] + _dot(row, local, i + 1)) / row[i]
        for at in range(width if is_forward else size):
            x[np.uint64(front[at])] = local[at]


@step
def _dot(row: Floats, local: Floats, start: int) -> float:
    """Two sums, so that each addition need not wait for the last. The ground's term is 0."""
    even = odd = 0.0
    for j in range(start, len(row) - 1, 2):
        even += row[np.uint64(j)] * local[np.uint64(j)]
        odd += row[np.uint64(j + 1)] * local[np.uint64(j + 1)]
    return even + odd
