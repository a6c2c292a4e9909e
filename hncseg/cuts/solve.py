"""Solve P(β) for every β, for one, or for as many as a criterion needs."""

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Mask
from hncseg.cuts.best import best_linear, best_ratio, required
from hncseg.cuts.chain import Chain
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.problem import Problem
from hncseg.errors import OptionError
from hncseg.graph import Graph
from hncseg.options import check_range


def parametric_cut(
    graph: Graph,
    source: ArrayLike | None = None,
    sink: ArrayLike | None = None,
    node_weights: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    *,
    window: tuple[float, float] = (-np.inf, np.inf),
    threads: int = 1,
) -> Chain:
    """Minimise C(S, S̄) + Σ over S of (cᵢ − β qᵢ), for every real β at once.

    Parameters
    ----------
    graph
        Gives C, the weight of the edges between S and the rest.
    source, sink
        The nodes held inside and outside S, as node numbers or as a mask.
    node_weights
        q, at least 0. By default, the degrees.
    costs
        c, of either sign. By default, 0.
    window
        Resolve only the levels from its first β up to its second, which takes less time. Lower
        levels come back as −inf and higher ones as +inf.
    threads
        How many cores to use. The result does not depend on it.

    Returns
    -------
    Chain
        Each node's level, from which the set at any β can be read.

    References
    ----------
    .. [1] D. S. Hochbaum, "A polynomial time algorithm for Rayleigh ratio on discrete
           variables", Operations Research 61(1), 2013.

    Examples
    --------
    >>> path = Graph.from_edges(4, [0, 1, 2], [1, 2, 3], [3.0, 1.0, 4.0])
    >>> parametric_cut(path, source=[0], sink=[3]).levels
    array([-inf, -0.5,  0.6,  inf])
    """
    low, high = window
    if not low <= high:
        raise OptionError(f"the window must run from a lower β to a higher one, not {window}")
    check_range("threads", threads, 1)
    problem = Problem.checked(graph, source, sink, node_weights, costs)
    return Chain.solve(problem, low, high, threads)


def minimum_cut(
    graph: Graph,
    source: ArrayLike | None = None,
    sink: ArrayLike | None = None,
    node_weights: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    *,
    beta: float = 0.0,
) -> Mask:
    """Return ``parametric_cut(...).at(beta)``, from one maximum flow.

    Returns
    -------
    ndarray of bool
        The smallest optimal set.

    References
    ----------
    .. [1] D. S. Hochbaum, "Polynomial time algorithms for ratio regions and a variant of
           normalized cut", IEEE TPAMI 32(5), 2010.

    Examples
    --------
    >>> path = Graph.from_edges(4, [0, 1, 2], [1, 2, 3], [3.0, 1.0, 4.0])
    >>> minimum_cut(path, source=[0], sink=[3])
    array([ True,  True, False, False])
    """
    check_range("beta", beta)
    return Problem.checked(graph, source, sink, node_weights, costs).cut_at(beta)


def best_cut(
    graph: Graph,
    criterion: str,
    source: ArrayLike | None = None,
    sink: ArrayLike | None = None,
    node_weights: ArrayLike | None = None,
    *,
    b: float | None = None,
    lam: float | None = None,
    min_share: float = 0.0,
    inner: Graph | None = None,
) -> Cut:
    """Return the best set of a criterion's own chain, and compute no more of it than that takes.

    `node_weights` is q for the criteria that do not fix it. The other options are those of
    `Chain.best`.

    Returns
    -------
    Cut
        The set's `mask`, its `value`, and whether it is `optimal`.

    References
    ----------
    .. [1] D. S. Hochbaum, "Polynomial time algorithms for ratio regions and a variant of
           normalized cut", IEEE TPAMI 32(5), 2010.
    .. [2] D. S. Hochbaum, "A polynomial time algorithm for Rayleigh ratio on discrete
           variables", Operations Research 61(1), 2013.

    Examples
    --------
    >>> path = Graph.from_edges(4, [0, 1, 2], [1, 2, 3], [3.0, 1.0, 4.0])
    >>> best = best_cut(path, "hnc1", source=[0], sink=[3])
    >>> best.mask, round(best.value, 3), best.optimal
    (array([ True,  True, False, False]), 0.333, True)
    """
    rule = Criterion(criterion, b, lam, min_share)
    problem = Problem.checked(graph, source, sink, rule.node_weights(graph, node_weights))
    if lam is not None or inner is not None:
        return best_linear(problem, rule, inner)
    return required(best_ratio(problem, rule), rule)
