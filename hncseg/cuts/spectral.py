"""The spectral method of Shi and Malik: the second eigenvector, rounded to a set."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.best import required
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.eigensolvers import Pencil
from hncseg.cuts.nested import NestedSets
from hncseg.cuts.problem import Problem, weights_of_nodes
from hncseg.errors import InputError
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph
from hncseg.options import DEFAULT_MIN_SHARE

WIDEST_BLOCK = 4000  # of dense factors that still take only seconds


@dataclass(frozen=True, eq=False)
class Fiedler:
    """The second solution of (D − W) y = λ Q y.

    Attributes
    ----------
    vector
        y, a number a node.
    value
        λ. No set has C/q(S) + C/q(S̄) below it, or C / min(q(S), q(S̄)) below half of it.
    residual
        The largest entry of (D − W) y − λ Q y over the largest of D y, both in size. Where a
        node's weight is larger than its degree, on the same total, it stands in for the degree.
    """

    vector: Floats
    value: float
    residual: float

    @property
    def sign(self) -> Mask:
        """The set that rounding by sign gives."""
        return self.vector > 0


def fiedler(
    graph: Graph, node_weights: ArrayLike | None = None, *, factored: bool = True
) -> Fiedler:
    """Return the Fiedler vector for Q = diag(`node_weights`), by default the degrees.

    If `factored`, it is found by shift-invert Lanczos, which suits pictures, meshes and small
    graphs. Otherwise by LOBPCG, which suits large networks, whose factors would be dense.

    Returns
    -------
    Fiedler
        The `vector`, its `value` and its `residual`.

    Raises
    ------
    ConvergenceError
        If a bounded number of iterations does not find it.

    References
    ----------
    .. [1] J. Shi and J. Malik, "Normalized cuts and image segmentation", IEEE TPAMI 22(8),
           2000.

    Examples
    --------
    >>> round(fiedler(Graph.from_edges(3, [0, 1], [1, 2], [1.0, 1.0])).value, 6)
    1.0
    """
    q, degrees = weights_of_nodes(graph, node_weights), graph.degrees
    if np.count_nonzero(q) < 2:
        raise InputError("the spectral method needs at least two nodes with weight")
    unit = degrees.sum() / q.sum() or 1.0  # of λ
    pencil = Pencil.of(graph, unit * q)
    with _libraries().limit(limits=1):  # the products are small, and waiting threads spin
        y = _best_to_round(graph, q, pencil.by_factors()) if factored else pencil.by_iteration()
    y /= y[np.abs(y).argmax()]
    steps = y[graph.u] - y[graph.v]
    value = graph.weights @ steps**2 / (q @ y**2)
    flows, n = graph.weights * steps, graph.n_nodes
    misfit = np.bincount(graph.u, flows, n) - np.bincount(graph.v, flows, n) - value * q * y
    residual = np.abs(misfit).max() / np.abs(pencil.mass * y).max()
    return Fiedler(y, 0.0 if pencil.is_below_shift(y) else float(value), float(residual))


@cache
def _libraries() -> ThreadpoolController:
    """Find the BLAS of NumPy and of SciPy, which takes milliseconds."""
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


def _best_to_round(graph: Graph, q: Floats, vectors: list[Floats]) -> Floats:
    """Of vectors that are equally right, return the one whose sweep gives the best balanced cut."""
    if len(vectors) == 1:
        return vectors[0]
    problem = Problem.checked(graph, None, None, q)
    rule = Criterion("q-normalized", min_share=DEFAULT_MIN_SHARE)
    return min(vectors, key=lambda y: cut.value if (cut := sweep(problem, rule, y)) else np.inf)


def fills_in(graph: Graph) -> bool:
    """Whether the factors of a graph's Laplacian might be too dense to compute.

    Their densest block is no wider than the graph's band, or than its number of cycles.
    """
    from scipy.sparse import csgraph

    if graph.n_nodes <= WIDEST_BLOCK:
        return False
    matrix = graph.to_scipy()
    position = np.argsort(csgraph.reverse_cuthill_mckee(matrix, symmetric_mode=True))
    band = np.abs(position[graph.u] - position[graph.v]).max(initial=0)
    cycles = len(graph.u) - graph.n_nodes + csgraph.connected_components(matrix)[0]
    return bool(min(band, cycles) > WIDEST_BLOCK)


def spectral_cut(
    graph: Graph,
    criterion: str = "nc",
    source: ArrayLike | None = None,
    sink: ArrayLike | None = None,
    node_weights: ArrayLike | None = None,
    *,
    b: float | None = None,
    lam: float | None = None,
    min_share: float = 0.0,
) -> Cut:
    """Return the best set among the prefixes and suffixes of the sorted Fiedler vector.

    The criterion sets Q as it sets q. With ``hnc1`` this is the variant of Sharon and others,
    whose L x = μ W x has the same eigenvectors as Q = D. Seeds stay on their side.

    Returns
    -------
    Cut
        The set's `mask` and its `value`.

    References
    ----------
    .. [1] J. Shi and J. Malik, "Normalized cuts and image segmentation", IEEE TPAMI 22(8),
           2000.

    Examples
    --------
    >>> path = Graph.from_edges(4, [0, 1, 2], [1, 2, 3], [3.0, 1.0, 4.0])
    >>> spectral_cut(path, source=[0], sink=[3]).mask
    array([ True,  True, False, False])
    """
    rule = Criterion(criterion, b, lam, min_share)
    problem = Problem.checked(graph, source, sink, rule.node_weights(graph, node_weights))
    return required(sweep(problem, rule, fiedler(graph, problem.node_weights).vector), rule)


def sweep(problem: Problem, rule: Criterion, vector: Floats) -> Cut | None:
    """Return the best set of the free nodes' lowest or highest values, with the source."""
    order = np.argsort(vector, kind="stable")
    order = order[problem.side[order] == 0]
    either_way = rule.symmetric and len(order) == len(vector)
    found = [_best_prefix(problem, rule, way) for way in (order[::-1], order)[: 2 - either_way]]
    return min(filter(None, found), key=lambda cut: cut.value, default=None)


def _best_prefix(problem: Problem, rule: Criterion, order: Integers) -> Cut | None:
    ranks = np.empty(len(problem.side), np.intp)
    ranks[problem.side == SOURCE], ranks[problem.side == SINK] = 0, len(order) + 1
    ranks[order] = np.arange(1, len(order) + 1)
    sets = NestedSets.measure(problem.graph, problem.node_weights, ranks, len(order) + 1)
    chosen = rule.choose(sets)
    return None if chosen is None else Cut(ranks <= chosen[0], chosen[1])
