"""Two ways to number a graph's arcs, behind the same methods. Each edge is two twin arcs.

The solver is written once against these methods, and compiled for each layout that it meets.
"""

import inspect
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload_method

from hncseg.arrays import INDEX, Array, Count, Floats, Integers
from hncseg.flow.intrinsics import prefetch
from hncseg.jit import STEP_OPTIONS, kernel, step

ONE = Count(1)
BANDED_DEGREES = (4, 6, 8, 18, 26)  # those of pixel and voxel grids; each is compiled apart
FEW_ARCS = 12  # up to here, a new scan after each push costs less than its branches
BANDED_NODES = 5_000  # a smaller graph could not repay the compiling


class Sparse(NamedTuple):
    """Any graph. Node i's arcs are ``first[i]`` up to ``first[i + 1]``."""

    first: Integers
    heads: Integers
    twins: Integers

    def link(self, i: int, j: int) -> int:
        """Take arcs for an edge, and return the one that leaves i."""
        # Each entry of `first` starts past its node's last arc and counts down to the first.
        self.first[i] -= ONE
        self.first[j] -= ONE
        arc, twin = self.first[i], self.first[j]
        self.heads[arc], self.heads[twin] = j, i
        self.twins[arc], self.twins[twin] = twin, arc
        return Count(arc)

    def arcs_of(self, node: int) -> range:
        """The arcs that leave a node."""
        return range(Count(self.first[node]), Count(self.first[node + ONE]))

    def arcs_from(self, node: int, arc: int) -> range:
        """The arcs to try once a scan has chosen one: all the later ones too, if there are many."""
        many = self.first[node + ONE] - self.first[node] > FEW_ARCS
        return range(arc, Count(self.first[node + ONE]) if many else arc + ONE)

    def head_of(self, node: int, arc: int) -> int:
        """Where one of a node's arcs ends."""
        return Count(self.heads[arc])

    def twin_of(self, node: int, arc: int) -> int:
        """The arc that runs against one of a node's arcs."""
        return Count(self.twins[arc])

    def tail_of(self, arc: int) -> int:
        """Where an arc starts."""
        return Count(self.heads[self.twins[arc]])

    def trace(self, node: int, arc: int) -> int:
        """Name an arc so that `retrace` finds its twin, by whichever of the two costs less now."""
        return arc

    def retrace(self, trace: int) -> tuple[int, int]:
        """The node at which a traced arc ends, and the arc that leads back from there."""
        return Count(self.heads[trace]), Count(self.twins[trace])

    def slots_of(self, arc: int, twin: int) -> tuple[int, int]:
        """Two numbers below the count of arcs that belong to this edge alone."""
        return min(arc, twin), max(arc, twin)

    def prefetch_arcs(self, node: int, by_arc: Array) -> None:
        """Prepare for a visit to a node's arcs and their entries in an array."""
        prefetch(self.heads, self.first[node])
        prefetch(by_arc, self.first[node])


class Banded(NamedTuple):
    """A graph whose edges span only a few differences in node number, as a grid's do.

    Every node has an arc for each of them, forward and then backward, and those that lack an
    edge stay closed. With no arcs to look up and loops of a fixed length, it takes half the time.
    """

    offsets: Integers  # unsigned, so the backward ones wrap around
    places: Integers  # where each forward offset stands among them
    degree: tuple[bool, ...]  # a tuple, because its length is known to the compiler

    def link(self, i: int, j: int) -> int:
        place = self.places[max(i, j) - min(i, j)]
        return i * Count(len(self.degree)) + Count(place) + Count(j < i)

    def arcs_of(self, node: int) -> range:
        first = node * Count(len(self.degree))
        return range(first, first + Count(len(self.degree)))

    def arcs_from(self, node: int, arc: int) -> range:
        return range(arc, arc + ONE)

    def head_of(self, node: int, arc: int) -> int:
        return node + self.offsets[arc - node * Count(len(self.degree))]

    def twin_of(self, node: int, arc: int) -> int:
        offset = self.offsets[arc - node * Count(len(self.degree))]
        return (arc ^ ONE) + offset * Count(len(self.degree))

    def tail_of(self, arc: int) -> int:
        return arc // Count(len(self.degree))

    def trace(self, node: int, arc: int) -> int:
        return self.twin_of(node, arc)

    def retrace(self, trace: int) -> tuple[int, int]:
        return self.tail_of(trace), trace

    def slots_of(self, arc: int, twin: int) -> tuple[int, int]:
        return min(arc, twin), min(arc, twin) + ONE

    def prefetch_arcs(self, node: int, by_arc: Array) -> None:
        prefetch(by_arc, node * Count(len(self.degree)))


type Layout = Sparse | Banded


def _teach_numba(name: str) -> None:
    """Let compiled code call a method of either layout."""

    def implementation(layout: Any, *arguments: Any) -> Any:
        return getattr(layout.instance_class, name, None)

    implementation.__signature__ = inspect.signature(getattr(Sparse, name))  # type: ignore[attr-defined]
    register = overload_method(types.BaseNamedTuple, name, jit_options=STEP_OPTIONS, strict=False)  # type: ignore[call-arg]
    register(implementation)


for _name, _ in inspect.getmembers(Sparse, inspect.isfunction):
    if not _name.startswith("_"):
        _teach_numba(_name)


def name_of(layout: Layout) -> str:
    """Tell apart the layouts that compile to different code."""
    return f"banded{len(layout.degree)}" if isinstance(layout, Banded) else "sparse"


def lay_out(
    u: Integers, v: Integers, capacity: Floats, side: Integers, banded_from: int = BANDED_NODES
) -> tuple[Layout, int]:
    """Return a layout that is ready to `link` these edges, and its number of arcs."""
    n_nodes = len(side)
    if n_nodes >= banded_from:
        places = _spans(u, v, n_nodes)
        spans = np.flatnonzero(places.view(bool))
        degree = next((degree for degree in BANDED_DEGREES if degree >= 2 * len(spans)), 0)
        if 0 < n_nodes * degree <= min(4 * len(u), np.iinfo(INDEX).max):  # half have an edge
            offsets = np.zeros(degree, np.int64)
            offsets[: 2 * len(spans)] = np.outer(spans, (1, -1)).ravel()
            places[spans] = 2 * np.arange(len(spans))
            return Banded(offsets.view(Count), places, (True,) * degree), n_nodes * degree
    ends = _arc_ends(u, v, capacity, side)
    n_arcs = int(ends[-1])
    return Sparse(ends, *np.empty((2, n_arcs), INDEX)), n_arcs


@kernel
def _spans(u: Integers, v: Integers, n_nodes: int) -> Integers:
    occurs = np.zeros(n_nodes, np.uint8)
    for k in range(len(u)):
        occurs[max(u[k], v[k]) - min(u[k], v[k])] = 1
    return occurs


@kernel
def _arc_ends(u: Integers, v: Integers, capacity: Floats, side: Integers) -> Integers:
    ends = np.zeros(len(side) + 1, INDEX)
    for k in range(len(u)):
        if is_linked(side[u[k]], side[v[k]], capacity[k]):
            ends[u[k]] += 1
            ends[v[k]] += 1
    for node in range(len(side)):
        ends[node + 1] += ends[node]
    return ends


@step
def is_linked(side: int, other_side: int, capacity: float) -> bool:
    """Whether an edge gets arcs: it joins two free nodes and can carry something."""
    return side | other_side == 0 and capacity > 0
