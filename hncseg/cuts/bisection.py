"""Any graph in two by either method, with a level for each node, whatever seeds are given."""

from copy import replace
from dataclasses import dataclass

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.cuts.best import best_ratio, linear_cut, linear_problem, required
from hncseg.cuts.chain import Chain
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.problem import Problem
from hncseg.cuts.seeding import propose, refined, with_cores
from hncseg.cuts.spectral import Fiedler, fiedler, fills_in, sweep
from hncseg.errors import InputError
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph

ROUNDING = 1e-9  # values that differ by this share are equal
CORE_SHARES = (0.1, 0.5, 0.8, 0.95, 1.0)  # of a side's volume; small cores leave a richer chain
LINEAR_CORE_SHARE = 0.5  # a linear criterion would cut around a smaller core


@dataclass(frozen=True, eq=False)
class Bisection:
    """A `cut`, whose nodes are those with the lowest `levels`, and what the levels come from."""

    cut: Cut
    levels: Floats
    chain: Chain | None = None
    eigenpair: Fiedler | None = None


def by_chain(
    problem: Problem, rule: Criterion, beta: float | None = None, inner: Graph | None = None
) -> Bisection:
    """Take the chain's best set, or the one at `beta`. `inner` is the second graph of ``hnc3``.

    The cut is optimal only if the problem's own seeds make it so.
    """
    seeded = _seeded(problem, rule)
    if rule.lam is not None:
        posed, beta = linear_problem(seeded, rule, inner)
        # With `inner`, the levels are those of a sum of graphs, but the cuts to list are not.
        chain = Chain(Chain.solve(posed).levels, replace(posed, graph=problem.graph))
        cut = linear_cut(problem.graph, rule, chain.at(beta), beta, inner)
    elif beta is not None:
        chain = Chain.solve(seeded)
        mask = chain.at(beta)
        cut = Cut(mask, rule.of_mask(problem.graph, mask, problem.node_weights), beta=beta)
    else:
        chain = Chain.solve(seeded)
        cut = required(chain.best_allowed(rule), rule)
    return Bisection(replace(cut, optimal=cut.optimal and seeded is problem), chain.levels, chain)


def by_eigenvector(problem: Problem, rule: Criterion) -> Bisection:
    """Take the best set of the Fiedler vector's sweep. The levels are that vector, or minus it."""
    graph = problem.graph
    eigenpair = fiedler(graph, problem.node_weights, factored=not fills_in(graph))
    if problem.side.any() or rule.lam is not None:  # or the best set is a speck, or everything
        problem = _seeded(problem, rule)
    cut = required(sweep(problem, rule, eigenpair.vector), rule)
    if rule.symmetric and not problem.side.any():
        cut = replace(cut, mask=_smaller_side(problem, cut.mask))
    levels, free = eigenpair.vector, problem.side == 0
    if levels[free & cut.mask].max(initial=-np.inf) > levels[free & ~cut.mask].min(initial=np.inf):
        levels = -levels
    levels = np.select([problem.side == SOURCE, problem.side == SINK], [-np.inf, np.inf], levels)
    return Bisection(cut, levels, eigenpair=eigenpair)


def _seeded(problem: Problem, rule: Criterion) -> Problem:
    """Seed the open sides with the least cores whose chain is as good as the split proposed."""
    if problem.is_seeded:
        return problem
    proposal = propose(problem, rule)
    if proposal is None:
        raise InputError(
            "no split was found that leaves enough volume on each side; "
            "lower min-share, or give a source and a sink"
        )
    proposal = refined(problem, rule, proposal)
    if not problem.side.any():
        proposal = _smaller_side(problem, proposal)
    if rule.lam is not None:
        return next(with_cores(problem, proposal, [LINEAR_CORE_SHARE]))
    enough = (1 + ROUNDING) * rule.of_mask(problem.graph, proposal, problem.node_weights)
    for seeded in with_cores(problem, proposal, CORE_SHARES):
        if (best := best_ratio(seeded, rule)) and best.value <= enough:
            break
    return seeded


def _smaller_side(problem: Problem, mask: Mask) -> Mask:
    """Return the side with less volume; of equals, the one with the first node."""
    return min(mask, ~mask, key=lambda side: (problem.node_weights[side].sum(), not side[0]))
