"""A criterion's best set, from only as much of the chain as could hold it."""

import heapq
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Mask
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.problem import Problem
from hncseg.errors import InputError, OptionError
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph

# A gap's bound is taken over this many slices of its volumes. More make it tighter.
SLICES = 256


class _Known(NamedTuple):
    """A set of the chain, with a β at which it is optimal."""

    beta: float
    size: int
    volume: float
    rest: float
    cut: float


def best_ratio(problem: Problem, rule: Criterion) -> Cut | None:
    """Return the allowed set of the chain with the lowest ratio, by branch and bound.

    Drawn as cut against volume, the chain is a convex curve with slope β. The sets between two
    known ones lie above the tangents at both, which bounds their ratios. The gap with the lowest
    bound is cut at the slope of its chord, until no gap can beat the best set found.
    """
    exact, problem = is_exact(rule, problem), problem.with_ends_seeded()
    solver, weights = problem.solver(), problem.node_weights
    best: Cut | None = None

    def consider(mask: Mask, beta: float) -> _Known:
        nonlocal best
        size, cut = int(np.count_nonzero(mask)), problem.graph.cut(mask)
        volume, rest = weights.sum(where=mask), weights.sum(where=~mask)
        value = float(rule.score(cut, volume, rest))
        allowed = 0 < size < len(mask) and rule.allows(volume, rest)
        if allowed and (best is None or value < best.value):
            best = Cut(mask, value, exact, beta if np.isfinite(beta) else None)
        return _Known(beta, size, volume, rest, cut)

    ends = consider(problem.side == SOURCE, -np.inf), consider(problem.side != SINK, np.inf)
    gaps = [(0.0, *ends)] if ends[0].size < ends[1].size else []
    while gaps and (best is None or gaps[0][0] < best.value):
        _, low, high = heapq.heappop(gaps)
        slope = (high.cut - low.cut) / max(_volume_between(low, high), np.finfo(float).tiny)
        if not low.beta <= slope <= high.beta or np.isinf(slope):
            continue  # the two differ by less than the rounding of their figures
        middle = consider(solver.cut_at(slope), slope)
        if low.size < middle.size < high.size:
            for gap in (low, middle), (middle, high):
                if (bound := _lowest_ratio(rule, *gap)) is not None:
                    heapq.heappush(gaps, (bound, *gap))
    return best


def best_linear(problem: Problem, rule: Criterion, inner: Graph | None = None) -> Cut:
    """Minimise C₁(S, S̄) − λ C₂(S, S) with one cut. Without `inner`, C₂ has the same weights."""
    outer = problem.graph
    if rule.lam is None or (inner is not None and rule.name != "hnc3"):
        raise OptionError(f"the criterion {rule.name} takes no second graph")
    if inner is None:
        inner, graph, beta = outer, outer, rule.lam / (2 + rule.lam)
    elif inner.n_nodes != outer.n_nodes:
        raise InputError(f"the inner graph has {inner.n_nodes} nodes, not {outer.n_nodes}")
    else:
        # 2·C₂(S, S) = d₂(S) − C₂(S, S̄), so the inner edges add to the cut and pay by degree.
        beta = rule.lam / 2
        graph = outer.plus(replace(inner, weights=beta * inner.weights))
    mask = Problem(graph, problem.side, inner.degrees, None).solver().cut_at(beta)
    return Cut(
        mask, outer.cut(mask) - rule.lam * float(inner.subgraph(mask).weights.sum()), True, beta
    )


def is_exact(rule: Criterion, problem: Problem) -> bool:
    """Whether the best set of the problem's whole chain is the best of all that obey its seeds."""
    no_costs = problem.costs is None or not problem.costs.any()
    seeded = rule.lam is not None or (SOURCE in problem.side and SINK in problem.side)
    return rule.exact and no_costs and seeded


def required(found: Cut | None, rule: Criterion) -> Cut:
    """Return the set that was found, or say why the criterion allowed none."""
    if found is not None:
        return found
    if rule.min_share:
        raise InputError(
            f"no set that was found leaves {rule.min_share:g} of the volume on each side; "
            "lower min-share"
        )
    raise InputError("no set that was found has nodes on both sides; give a source and a sink")


def _volume_between(low: _Known, high: _Known) -> float:
    """Subtract the smaller pair of volumes, which has the smaller rounding."""
    return high.volume - low.volume if high.volume < low.rest else low.rest - high.rest


def _lowest_ratio(rule: Criterion, low: _Known, high: _Known) -> float | None:
    """Bound the ratios of the allowed sets between two known ones; None if none is allowed."""
    gained = np.linspace(0, _volume_between(low, high), SLICES + 1)
    lacking = gained[::-1]
    floor = np.zeros(SLICES)
    for known, offset in (low, gained), (high, -lacking):
        if np.isfinite(known.beta):
            tangent = known.cut * (1 - 1e-9) + known.beta * offset
            floor = np.maximum(floor, np.minimum(tangent[:-1], tangent[1:]))
    volume, rest = low.volume + gained[1:], high.rest + lacking[:-1]  # the most in each slice
    possible = np.minimum(volume, rest) >= rule.min_share * (low.volume + low.rest) * (1 - 1e-9)
    return float(rule.score(floor, volume, rest)[possible].min()) if possible.any() else None
