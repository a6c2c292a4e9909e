"""Which pixels or voxels are neighbours, and the graph that joins them."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import INDEX, Array, Floats, Mask
from hncseg.errors import InputError
from hncseg.graph import Graph, squared_distances
from hncseg.jit import kernel
from hncseg.options import NEIGHBORS


@dataclass(frozen=True, eq=False)
class Lattice:
    """The edges of a 2-D or 3-D grid, without weights. Nodes are numbered in C order.

    Attributes
    ----------
    n_nodes
        How many pixels are nodes.
    u, v
        The two ends of each edge, sorted by `u`.
    lengths
        Each edge's length, in units of the shortest step along an axis.
    crossing
        The sum of 1 / length over the edges that cross a side of a cubic cell.
    """

    n_nodes: int
    u: Array
    v: Array
    lengths: Floats
    crossing: float

    @classmethod
    def build(
        cls,
        shape: tuple[int, ...],
        neighbors: int | None = None,
        *,
        spacing: tuple[float, ...] | None = None,
        keep: Mask | None = None,
    ) -> Self:
        """Join neighbours. With `keep`, only its pixels are nodes, numbered in order."""
        offsets = np.array(list(_forward_offsets(len(shape), neighbors)))
        steps = np.ones(len(shape)) if spacing is None else np.divide(spacing, min(spacing))
        lengths = np.linalg.norm(offsets * steps, axis=1)
        # A rim of absent nodes spares the kernel any test for the border, in any dimension.
        number = np.full([size + 2 for size in shape], -1, np.int32)
        inner = number[(slice(1, -1),) * len(shape)]
        n_nodes = math.prod(shape) if keep is None else int(np.count_nonzero(keep))
        if keep is None:
            inner[...] = np.arange(n_nodes, dtype=np.int32).reshape(shape)
        else:
            inner[keep] = np.arange(n_nodes, dtype=np.int32)
        jumps = offsets @ np.array(number.strides) // number.itemsize
        u, v = np.empty((2, n_nodes * len(jumps)), INDEX)
        edge_lengths = np.empty(len(u))
        n_edges = _join(number.ravel(), jumps.astype(np.uint64), lengths, u, v, edge_lengths)
        crossing = float(offsets[:, 0] @ (1 / np.linalg.norm(offsets, axis=1)))
        return cls(n_nodes, u[:n_edges], v[:n_edges], edge_lengths[:n_edges], crossing)

    def squared_steps(self, features: Floats) -> Floats:
        """Return ‖fᵢ − fⱼ‖² for each edge, from features of shape (nodes, channels)."""
        return squared_distances(features, self.u, self.v)

    def graph(self, similarities: Floats) -> Graph:
        """Weight each edge by its similarity over its length."""
        weights = np.divide(similarities, self.lengths, dtype=np.float64)
        return Graph(self.n_nodes, self.u, self.v, weights)


def _forward_offsets(ndim: int, neighbors: int | None) -> Iterator[tuple[int, ...]]:
    """Yield one of each two opposite offsets to a neighbour."""
    counts = sorted(NEIGHBORS[ndim])
    neighbors = neighbors or NEIGHBORS[ndim][0]
    if neighbors not in counts:
        choices = f"{', '.join(map(str, counts[:-1]))} or {counts[-1]}"
        raise InputError(f"a {ndim}-D image has {choices} neighbors")
    most_axes = counts.index(neighbors) + 1
    for offset in itertools.product((-1, 0, 1), repeat=ndim):
        if offset > (0,) * ndim and np.count_nonzero(offset) <= most_axes:
            yield offset


@kernel
def _join(
    number: Array, jumps: Array, jump_lengths: Floats, u: Array, v: Array, lengths: Floats
) -> int:
    n_edges = 0
    for at in range(len(number)):
        if number[at] >= 0:
            for k in range(len(jumps)):
                other = number[np.uint64(at) + jumps[k]]
                if other >= 0:
                    u[n_edges], v[n_edges], lengths[n_edges] = number[at], other, jump_lengths[k]
                    n_edges += 1
    return n_edges
