"""The chain: every optimal set of a parametric cut, held as one level a node."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.best import best_linear, is_exact, required
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.nested import NestedSets
from hncseg.cuts.problem import Problem
from hncseg.graph import Graph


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

    @classmethod
    def solve(
        cls, problem: Problem, low: float = -np.inf, high: float = np.inf, threads: int = 1
    ) -> Self:
        """Find a checked problem's levels from `low` up to `high`."""
        bounded = np.isfinite([low, high]).all()
        solver = (problem if bounded else problem.with_ends_seeded()).solver(threads)
        return cls(solver.levels(low, high), problem, complete=low == -np.inf and high == np.inf)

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
        inner: Graph | None = None,
    ) -> Cut:
        """Return the chain's best set under a criterion.

        A criterion that fixes q, as ``nc`` does, is scored with that q whatever the chain's.
        The result is `optimal` if the criterion is exact, the chain is whole and has that q and
        no costs, and a ratio has seeds on both sides. ``hnc3`` weighs the edges inside S by the
        graph `inner`, so it takes one more cut with the chain's seeds.

        Returns
        -------
        Cut
            The set's `mask`, its `value`, and whether it is `optimal`.

        References
        ----------
        .. [1] D. S. Hochbaum, "A polynomial time algorithm for Rayleigh ratio on discrete
               variables", Operations Research 61(1), 2013.

        Examples
        --------
        >>> from hncseg import Graph, parametric_cut
        >>> path = Graph.from_edges(4, [0, 1, 2], [1, 2, 3], [3.0, 1.0, 4.0])
        >>> parametric_cut(path, source=[0], sink=[3]).best("nc").mask
        array([ True,  True, False, False])
        """
        rule = Criterion(criterion, b, lam, min_share)
        if criterion == "hnc3" or inner is not None:
            return best_linear(self.problem, rule, inner)
        return required(self.best_allowed(rule), rule)

    def best_allowed(self, rule: Criterion) -> Cut | None:
        """Return what `best` does, or None if the criterion allows no set of the chain."""
        sets = self._sets_for(rule)
        chosen = rule.choose(sets)
        if chosen is None:
            return None
        optimal = self.complete and sets is self.sets and is_exact(rule, self.problem)
        return Cut(self.mask(chosen[0]), chosen[1], bool(optimal), float(self.sets.beta[chosen[0]]))

    def mask(self, number: int) -> Mask:
        """Return one of `sets` by its number."""
        return self._ranks <= number

    def values(
        self,
        criterion: str,
        *,
        b: float | None = None,
        lam: float | None = None,
        inner: Graph | None = None,
    ) -> Floats:
        """Return a criterion's value for each of `sets`. The options are those of `best`."""
        rule = Criterion(criterion, b, lam)
        if inner is None or lam is None:
            sets = self._sets_for(rule)
            return rule.score(sets.cut, sets.volume, sets.rest_volume)
        second = NestedSets.measure(inner, inner.degrees, self._ranks, len(self.sets.size))
        return self.sets.cut - lam * (second.volume - second.cut) / 2

    def rayleigh_ranges(self) -> tuple[Floats, Floats]:
        """Return, for each of `sets`, the least and greatest b at which it is the Rayleigh optimum.

        Both are NaN for a set that never is. The two sets at a breakpoint β tie where
        b² = (C − β q(S)) / (C + β q(S̄)), which falls as β rises.
        """
        sets, beta = self.sets, self.breakpoints
        cut, volume, rest = sets.cut[:-1], sets.volume[:-1], sets.rest_volume[:-1]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            squares = np.maximum(cut - beta * volume, 0) / np.maximum(cut + beta * rest, 0)
        ties = np.sqrt(np.minimum.accumulate(np.where(np.isnan(squares), 1, squares)))
        least, greatest = np.append(ties, 0), np.append(np.inf, ties)
        ever = (least < np.inf) & (greatest > 0)
        return np.where(ever, least, np.nan), np.where(ever, greatest, np.nan)

    def _sets_for(self, rule: Criterion) -> NestedSets:
        """Return `sets`, measured with the criterion's own node weights if it has any."""
        if rule.takes_node_weights:
            return self.sets
        weights = rule.node_weights(self.problem.graph)
        same = np.allclose(weights, self.problem.node_weights, rtol=1e-12, atol=0)
        return self.sets if same else self._measure(weights)

    @cached_property
    def _ranks(self) -> Integers:
        """The first set that holds each node."""
        return np.searchsorted(np.append(self.breakpoints, np.inf), self.levels, side="right")

    def _measure(self, node_weights: Floats) -> NestedSets:
        n_sets = len(self.breakpoints) + 1
        return NestedSets.measure(self.problem.graph, node_weights, self._ranks, n_sets)
