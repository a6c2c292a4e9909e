"""A criterion's best set, from only as much of the chain as could hold it."""

import heapq
from copy import replace
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Mask
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.problem import Problem
from hncseg.errors import InputError, OptionError
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph

ROUNDING = 1e-12  # tangents are lowered by this share, so that they stay bounds
SAME_VALUE = 1e-10  # a gap whose bound is this close to the best value is not searched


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
    bound is cut until no gap can beat the best set: if possible at the slope that would prove
    that set optimal (Dinkelbach's step), and otherwise at the slope of the gap's chord.
    """
    exact, problem = is_exact(rule, problem), problem.with_ends_seeded()
    solver, proving = problem.solver(), 0.0
    best: Cut | None = None

    def consider(mask: Mask, beta: float) -> _Known:
        nonlocal best, proving
        size, cut = int(np.count_nonzero(mask)), problem.graph.cut(mask)
        rest, volume = np.bincount(mask, problem.node_weights, 2)
        value = float(rule.score(cut, volume, rest))
        allowed = 0 < size < len(mask) and rule.allows(volume, rest)
        if allowed and (best is None or value < best.value):
            best = Cut(mask, value, exact, beta if np.isfinite(beta) else None)
            if np.isfinite([beta, value]).all():
                proving = rule.slope(cut, volume, rest)
        return _Known(beta, size, volume, rest, cut)

    ends = consider(problem.side == SOURCE, -np.inf), consider(problem.side != SINK, np.inf)
    gaps = [(0.0, *ends)] if ends[0].size < ends[1].size else []
    while gaps and (best is None or gaps[0][0] < (1 - SAME_VALUE) * best.value):
        _, low, high = heapq.heappop(gaps)
        chord = (high.cut - low.cut) / max(_volume_between(low, high), np.finfo(float).tiny)
        beta = proving if low.beta < proving < high.beta else chord
        if not low.beta <= beta <= high.beta or np.isinf(beta):
            continue  # the two differ by less than the rounding of their figures
        middle = consider(solver.cut_at(beta), beta)
        if beta == chord and middle.size in (low.size, high.size):
            continue  # nothing lies between them
        for left, right in (low, middle), (middle, high):
            if left.size < right.size and (bound := _lowest_ratio(rule, left, right)) is not None:
                heapq.heappush(gaps, (bound, left, right))
    return best


def best_linear(problem: Problem, rule: Criterion, inner: Graph | None = None) -> Cut:
    """Minimise C₁(S, S̄) − λ C₂(S, S) with one cut. Without `inner`, C₂ has the same weights."""
    posed, beta = linear_problem(problem, rule, inner)
    return linear_cut(problem.graph, rule, posed.cut_at(beta), beta, inner)


def linear_problem(problem: Problem, rule: Criterion, inner: Graph | None) -> tuple[Problem, float]:
    """Return the P(β), and the β, whose minimiser is that of a linear criterion."""
    outer = problem.graph
    if rule.lam is None or (inner is not None and rule.name != "hnc3"):
        raise OptionError(f"the criterion {rule.name} takes no second graph")
    if inner is None:
        return Problem(outer, problem.side, outer.degrees, None), rule.lam / (2 + rule.lam)
    if inner.n_nodes != outer.n_nodes:
        raise InputError(f"the inner graph has {inner.n_nodes} nodes, not {outer.n_nodes}")
    # 2·C₂(S, S) = d₂(S) − C₂(S, S̄), so the inner edges add to the cut and pay by degree.
    beta = rule.lam / 2
    graph = outer.plus(replace(inner, weights=beta * inner.weights))
    return Problem(graph, problem.side, inner.degrees, None), beta


def linear_cut(outer: Graph, rule: Criterion, mask: Mask, beta: float, inner: Graph | None) -> Cut:
    """Return the minimiser of a `linear_problem` with its value, C₁(S, S̄) − λ C₂(S, S)."""
    inside = float((inner or outer).subgraph(mask).weights.sum())
    return Cut(mask, outer.cut(mask) - (rule.lam or 0) * inside, True, beta)


def is_exact(rule: Criterion, problem: Problem) -> bool:
    """Whether the best set of the problem's whole chain is the best of all that obey its seeds."""
    no_costs = problem.costs is None or not problem.costs.any()
    seeded = rule.lam is not None or problem.is_seeded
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
    """Bound the ratios of the allowed sets between two known ones; None if none is allowed.

    Volumes here are counted from that of `low`. Along a tangent, a ratio is lowest at an end, at
    equal volumes, or where q(S) / q(S̄) is the root of the ratio of the tangent's extreme heights.
    """
    span, total = _volume_between(low, high), low.volume + low.rest
    least = rule.min_share * total * (1 - ROUNDING)
    first, last = max(least - low.volume, 0), span - max(least - high.rest, 0)
    if first > last:
        return None
    touching = [(known, at) for known, at in ((low, 0), (high, span)) if np.isfinite(known.beta)]
    cut, slope, at = np.array([(known.cut, known.beta, at) for known, at in touching]).T[..., None]
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        crossing = np.diff(cut - slope * at, axis=0) / -np.diff(slope, axis=0)
        heights = (cut + slope * (low.rest - at)) / (cut - slope * (low.volume + at))
        turning = total / (1 + np.sqrt(heights)) - low.volume
    gained = np.concatenate([[first, last, total / 2 - low.volume], *crossing, *turning])
    gained = gained[~np.isnan(gained)].clip(first, last)
    floor = (cut * (1 - ROUNDING) + slope * (gained - at)).max(axis=0, initial=0)
    values = rule.score(floor, low.volume + gained, high.rest + (span - gained))
    return float(np.where(floor > 0, values, 0).min())
