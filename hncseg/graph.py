"""The validated graph that every cut is taken on."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import INDEX, Floats, Integers, Mask
from hncseg.errors import InputError
from hncseg.jit import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Both directions of every edge must be numbered in 32 bits.
MAX_SIZE = 2**31 - 2
ROUNDING = 1e-6  # the share by which opposite weights may differ, as in single precision


@dataclass(frozen=True, eq=False)
class Graph:
    """An undirected graph whose edge k joins nodes ``u[k]`` and ``v[k]`` with ``weights[k]``.

    Build one with `from_edges`, `from_scipy`, `from_networkx` or `hncseg.pixel_graph`. The
    constructor itself checks nothing: it is for code that has made contiguous uint32 and float64
    arrays of its own.
    """

    n_nodes: int
    u: Integers
    v: Integers
    weights: Floats

    @classmethod
    def from_edges(cls, n: int, u: ArrayLike, v: ArrayLike, w: ArrayLike) -> Self:
        """Build a graph of `n` nodes from each undirected edge given once.

        Parallel edges add up. A loop is never cut, so it is dropped.

        Returns
        -------
        Graph
            With its own copies of the arrays.

        Examples
        --------
        >>> Graph.from_edges(3, [0, 1], [1, 2], [2.0, 0.5]).degrees
        array([2. , 2.5, 0.5])
        """
        if not isinstance(n, int | np.integer) or not 0 <= n <= MAX_SIZE:
            raise InputError(f"the number of nodes must be a whole number up to {MAX_SIZE:,}")
        u, v = node_indices(u, n, "u"), node_indices(v, n, "v")
        w = real_numbers(w, "edge weights", signed=False)
        if not len(u) == len(v) == len(w) <= MAX_SIZE:
            raise InputError(
                f"u, v and w must have one length, at most {MAX_SIZE:,}, "
                f"not {len(u)}, {len(v)} and {len(w)}"
            )
        loops = u == v
        if loops.any():
            u, v, w = u[~loops], v[~loops], w[~loops]
        return cls(int(n), u, v, w)

    @classmethod
    def from_scipy(cls, matrix: Any) -> Self:
        """Build a graph from a symmetric matrix of weights, or from one triangle of it.

        Returns
        -------
        Graph
            With a node for each row.

        Examples
        --------
        >>> Graph.from_scipy([[0, 2], [2, 0]]).weights
        array([2.])
        """
        from scipy import sparse

        matrix = sparse.csr_array(matrix)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"the matrix of weights must be square, not {matrix.shape}")
        real_numbers(matrix.data, "edge weights", signed=False)
        matrix = matrix.astype(np.float64)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        edges = sparse.triu(_folded(matrix) if (matrix != matrix.T).nnz else matrix, 1)
        return cls.from_edges(matrix.shape[0], edges.row, edges.col, edges.data)

    @classmethod
    def from_networkx(cls, g: Any, weight: str | None = "weight") -> Self:
        """Build a graph from one of NetworkX. Node k is ``list(g)[k]``.

        An edge without the attribute `weight` weighs 1, as all do if `weight` is None. Parallel
        edges add up, and loops are dropped. A directed graph must weigh the same both ways.

        Returns
        -------
        Graph
            With the nodes in NetworkX's order.

        Examples
        --------
        >>> import networkx
        >>> Graph.from_networkx(networkx.path_graph("abc")).degrees
        array([1., 2., 1.])
        """
        if not hasattr(g, "is_directed"):
            raise InputError(f"the graph must be one of NetworkX, not {type(g).__name__}")
        number = {node: k for k, node in enumerate(g)}
        edges = list(g.edges(data=True))
        u, v = (np.array([number[edge[end]] for edge in edges], INDEX) for end in (0, 1))
        given = [1 if weight is None else attributes.get(weight, 1) for *_, attributes in edges]
        w = real_numbers(given, "edge weights", signed=False)
        if not g.is_directed():
            return cls.from_edges(len(number), u, v, w)
        there, back = (cls.from_edges(len(number), u[k], v[k], w[k]) for k in (u < v, u > v))
        matrix = there.to_scipy()
        if (abs(matrix - back.to_scipy()) > ROUNDING * matrix).nnz:
            raise InputError("opposite arcs have unequal weights; try g.to_undirected()")
        return there

    def to_scipy(self) -> csr_array:
        """Return the symmetric matrix of weights, without zero entries."""
        from scipy import sparse

        half = sparse.csr_array((self.weights, (self.u, self.v)), (self.n_nodes, self.n_nodes))
        return half + half.T

    @cached_property
    def degrees(self) -> Floats:
        """The total weight of each node's edges."""
        return _sum_at_ends(self.n_nodes, self.u, self.v, self.weights)

    def cut(self, mask: Mask) -> float:
        """Return C(S, S̄), summed from the edges that leave `mask` and no others."""
        mask = mask.ravel()
        return float(self.weights[mask.take(self.u) != mask.take(self.v)].sum())

    def plus(self, other: Graph) -> Graph:
        """Return the graph on the same nodes whose weights are the sums of both graphs'."""
        if np.array_equal(self.u, other.u) and np.array_equal(self.v, other.v):
            return Graph(self.n_nodes, self.u, self.v, self.weights + other.weights)
        u, v = np.append(self.u, other.u), np.append(self.v, other.v)
        return Graph(self.n_nodes, u, v, np.append(self.weights, other.weights))

    def subgraph(self, mask: Mask) -> Graph:
        """Return the graph between the nodes in `mask`, renumbered in order."""
        mask = mask.ravel()
        number = np.cumsum(mask, dtype=INDEX) - INDEX(1)
        kept = mask.take(self.u) & mask.take(self.v)
        u, v = number.take(self.u[kept]), number.take(self.v[kept])
        return Graph(int(np.count_nonzero(mask)), u, v, self.weights[kept])


def node_indices(values: ArrayLike, n_nodes: int, name: str) -> Integers:
    """Return a flat copy of `values` as node numbers, or say why they are none."""
    indices = np.asarray(values).ravel()
    if indices.size:
        if indices.dtype.kind not in "iu":
            raise InputError(f"{name} must hold whole node numbers, not {indices.dtype}")
        for extreme in (indices.min(), indices.max()):
            if not 0 <= extreme < n_nodes:
                raise InputError(f"{name} names node {extreme}; nodes are 0 to {n_nodes - 1}")
    return indices.astype(INDEX)


def real_numbers(values: ArrayLike, name: str, *, signed: bool) -> Floats:
    """Return a flat float64 copy of `values`, which must be finite and have a finite sum."""
    given = np.asarray(values)
    if given.dtype.kind not in "biuf":
        raise InputError(f"{name} must be real numbers, not {given.dtype}")
    numbers = given.astype(np.float64, order="C").ravel()
    low, high = float(numbers.min(initial=0)), float(numbers.max(initial=0))
    if not np.isfinite([low, high]).all():
        raise InputError(f"{name} must be finite, without NaN or infinity")
    if low < 0 and not signed:
        raise InputError(f"{name} must not be negative, but one is {low:g}")
    if np.isinf(4 * (high - low) * numbers.size):
        raise InputError(f"{name} are too large to add up in floating point; scale them down")
    return numbers


def squared_distances(points: Floats, u: Integers, v: Integers) -> Floats:
    """Return the squared distance between rows ``u[k]`` and ``v[k]``, for each k."""
    ends = (np.require(end, INDEX, ["C", "W"]) for end in (u, v))
    return _squared_distances(np.require(points, np.float64, ["C", "W"]), *ends)


def _folded(matrix: csr_array) -> csr_array:
    """Return the upper triangle for a matrix that has only one, or is symmetric up to rounding."""
    from scipy import sparse

    upper, lower = sparse.triu(matrix, 1, "csr"), sparse.tril(matrix, -1).T.tocsr()
    if upper.nnz and lower.nnz and (abs(upper - lower) > ROUNDING * upper).nnz:
        raise InputError("the matrix of weights is not symmetric; try matrix.maximum(matrix.T)")
    return upper.maximum(lower)


@kernel
def _sum_at_ends(n_nodes: int, u: Integers, v: Integers, weights: Floats) -> Floats:
    total = np.zeros(n_nodes)
    for k in range(len(weights)):
        total[u[k]] += weights[k]
        total[v[k]] += weights[k]
    return total


@kernel
def _squared_distances(points: Floats, u: Integers, v: Integers) -> Floats:
    squared = np.empty(len(u))
    for k in range(len(u)):
        total = 0.0
        for column in range(points.shape[1]):
            total += (points[u[k], column] - points[v[k], column]) ** 2
        squared[k] = total
    return squared
