"""The spectral method of Shi and Malik: the second eigenvector, rounded to a set."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.best import required
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.nested import NestedSets
from hncseg.cuts.problem import Problem, weights_of_nodes
from hncseg.errors import ConvergenceError, InputError
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph

# Sharp weights put many eigenvalues near 0. A larger shift crowds them together once inverted,
# and the iteration stalls; a smaller one is lost in the rounding of the factors.
SHIFT = 1e-13
TOLERANCE = 1e-4
MOST_RESTARTS = 30  # of about 20 solves each; photographs need one or two


@dataclass(frozen=True, eq=False)
class Fiedler:
    """The second solution of (D − W) y = λ Q y.

    Attributes
    ----------
    vector
        y, a number a node.
    value
        λ. No set has C/q(S) + C/q(S̄) below it, or C / min(q(S), q(S̄)) below half of it.
    """

    vector: Floats
    value: float

    @property
    def sign(self) -> Mask:
        """The set that rounding by sign gives."""
        return self.vector > 0


def fiedler(graph: Graph, node_weights: ArrayLike | None = None) -> Fiedler:
    """Return the Fiedler vector for Q = diag(`node_weights`), by default the degrees.

    Raises
    ------
    ConvergenceError
        If a bounded number of shift-invert Lanczos iterations does not find it.
    """
    from scipy import sparse
    from scipy.sparse import linalg

    q, degrees = weights_of_nodes(graph, node_weights), graph.degrees
    if np.count_nonzero(q) < 2:
        raise InputError("the spectral method needs at least two nodes with weight")
    unit = degrees.sum() / q.sum() or 1.0  # of λ
    mass = np.maximum(degrees, unit * q)
    mass[mass == 0] = 1
    # A unit diagonal keeps rows of weight 1e-40 as accurate as the rest.
    scale = sparse.diags_array(1 / np.sqrt(mass))
    shifted = sparse.diags_array(degrees / mass + SHIFT) - scale @ graph.to_scipy() @ scale
    symmetric = {"SymmetricMode": True}
    factors = linalg.splu(shifted.tocsc(), "MMD_AT_PLUS_A", 0.0, options=symmetric)
    root, constant = np.sqrt(unit * q), np.sqrt(q / q.sum())

    def solve(x: Floats) -> Floats:
        y = scale @ factors.solve(scale @ (root * (x - constant * (constant @ x))))
        return y - q @ y / q.sum()

    inverse = linalg.LinearOperator((len(q), len(q)), lambda x: root * solve(x), dtype=float)
    start = np.random.default_rng(0).standard_normal(len(q))
    try:
        _, vectors = linalg.eigsh(inverse, 1, v0=start, tol=TOLERANCE, maxiter=MOST_RESTARTS)
    except linalg.ArpackError as error:
        raise ConvergenceError("the eigensolver did not converge") from error
    y = solve(vectors[:, 0])
    y /= y[np.abs(y).argmax()]
    value = graph.weights @ (y[graph.u] - y[graph.v]) ** 2 / (q @ y**2)
    # Among eigenvalues within the tolerance of the shift, the solver cannot tell the lowest.
    return Fiedler(y, float(value) if value > unit * SHIFT else 0.0)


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
