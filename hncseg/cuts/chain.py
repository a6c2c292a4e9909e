"""The chain: every optimal set of a parametric cut, held as one level a node."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.nested import NestedSets
from hncseg.cuts.problem import Problem
from hncseg.errors import InputError, OptionError
from hncseg.flow.network import SINK, SOURCE


@dataclass(frozen=True, eq=False)
class ChainSets(NestedSets):
    """The chain's sets in growing order, with a `beta` that gives each."""

    beta: Floats


@dataclass(frozen=True, eq=False)
class Chain:
    """The smallest minimisers of P(β) for all β, which are nested.

    Attributes
    ----------
    levels
        For each node, the β above which it is in S: −inf if always, +inf if never.
    """

    levels: Floats
    problem: Problem
    complete: bool = True

    @cached_property
    def breakpoints(self) -> Floats:
        """The distinct finite levels, ascending."""
        return np.unique(self.levels[np.isfinite(self.levels)])

    def at(self, beta: float) -> Mask:
        """Return the smallest optimal set at `beta`."""
        return self.levels < beta if beta > -np.inf else self.levels == beta

    @cached_property
    def sets(self) -> ChainSets:
        """The set below the first breakpoint, then the one above each."""
        points = self.breakpoints
        beta = np.zeros(1)
        if points.size:
            below, above = points[0] - (abs(points[0]) or 1), points[-1] + (abs(points[-1]) or 1)
            beta = np.concatenate([[below], (points[:-1] + points[1:]) / 2, [above]])
        return ChainSets(**vars(self._measure(self.problem.node_weights)), beta=beta)

    def best(
        self,
        criterion: str,
        *,
        b: float | None = None,
        lam: float | None = None,
        min_share: float = 0.0,
    ) -> Cut:
        """Return the chain's best set under a criterion.

        A criterion that fixes q, as ``nc`` does, is scored with that q whatever the chain's.
        The result is `optimal` if the criterion is exact, the chain is whole and has that q and
        no costs, and a ratio has seeds on both sides.
        """
        rule = Criterion(criterion, b, lam, min_share)
        if criterion == "hnc3":
            raise OptionError("hnc3 changes the edge weights, so use best_cut(..., inner=graph)")
        found = self.best_allowed(rule)
        if found is None:
            raise InputError(no_allowed_set(rule))
        return found

    def best_allowed(self, rule: Criterion) -> Cut | None:
        """Return what `best` does, or None if the criterion allows no set of the chain."""
        problem = self.problem
        weights = rule.node_weights(problem.graph, problem.node_weights)
        own_weights = weights is problem.node_weights or np.allclose(
            weights, problem.node_weights, rtol=1e-12, atol=0
        )
        chosen = rule.choose(self.sets if own_weights else self._measure(weights))
        if chosen is None:
            return None
        beta = float(self.sets.beta[chosen[0]])
        optimal = self.complete and own_weights and is_exact(rule, problem)
        return Cut(self._ranks <= chosen[0], chosen[1], bool(optimal), beta)

    @cached_property
    def _ranks(self) -> Integers:
        """The first set that holds each node."""
        return np.searchsorted(np.append(self.breakpoints, np.inf), self.levels, side="right")

    def _measure(self, node_weights: Floats) -> NestedSets:
        n_sets = len(self.breakpoints) + 1
        return NestedSets.measure(self.problem.graph, node_weights, self._ranks, n_sets)


def is_exact(rule: Criterion, problem: Problem) -> bool:
    """Whether the best set of the problem's whole chain is the best of all that obey its seeds."""
    no_costs = problem.costs is None or not problem.costs.any()
    seeded = rule.lam is not None or (SOURCE in problem.side and SINK in problem.side)
    return rule.exact and no_costs and seeded


def no_allowed_set(rule: Criterion) -> str:
    """Say why a chain offers a ratio criterion nothing."""
    if rule.min_share:
        return f"no set of the chain leaves {rule.min_share:g} of the volume on each side"
    return "no set of the chain has nodes on both sides; give a source and a sink"
