"""Solve P(β) for every β, or for one."""

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Mask
from hncseg.cuts.chain import Chain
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
    bounded = np.isfinite(window).all()
    solver = (problem if bounded else problem.with_ends_seeded()).solver(threads)
    return Chain(solver.levels(low, high), problem, complete=low == -np.inf and high == np.inf)


def minimum_cut(
    graph: Graph,
    source: ArrayLike | None = None,
    sink: ArrayLike | None = None,
    node_weights: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    *,
    beta: float = 0.0,
) -> Mask:
    """Return ``parametric_cut(...).at(beta)``, from one maximum flow."""
    check_range("beta", beta)
    return Problem.checked(graph, source, sink, node_weights, costs).solver().cut_at(beta)
