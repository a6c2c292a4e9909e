"""Seeds for the sides that a problem leaves open, from the best split that merging finds."""

import math
from collections.abc import Iterable, Iterator
from copy import replace
from typing import Any

import numpy as np

from hncseg.arrays import INDEX, Floats, Mask
from hncseg.cuts.best import best_ratio
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.merging import Regions
from hncseg.cuts.problem import Problem
from hncseg.cuts.proposals import LEAST_GAIN, MOST_POLISHES, split_regions
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph
from hncseg.options import DEFAULT_MIN_SHARE

WALK_STEPS = 8  # enough to cross a well-knit community, too few to forget where the walk began
FIRM_SHARE = 0.3  # of each side's nodes, which stay while the rest may change sides


def propose(problem: Problem, rule: Criterion) -> Mask | None:
    """Return a good split for a problem with seeds on one side at most, or None if none is found.

    It obeys the seeds; without any, it is either side of the split.
    """
    regions, seeded = Regions(problem.graph, problem.node_weights), problem.side != 0
    rule = _splitting_rule(problem, rule)
    if not seeded.any():
        found = split_regions(regions, rule)
        return None if found is None else found.mask
    parent = np.where(seeded, 0, np.cumsum(~seeded)).astype(INDEX)  # all seeds act as node 0
    found = split_regions(regions.merged(parent, int(parent.max()) + 1), rule)
    if found is None:
        return None
    return found.mask[parent] == (found.mask[0] == (SOURCE in problem.side))


def refined(problem: Problem, rule: Criterion, mask: Mask) -> Mask:
    """Improve a proposal by chains between the nodes that a random walk ties most to each side.

    In a network nearly every node touches the other side, so polishing an outline frees none.
    """
    rule, walk = _splitting_rule(problem, rule), _walk(problem.graph)
    value = rule.of_mask(problem.graph, mask, problem.node_weights)
    for _ in range(MOST_POLISHES):
        chances = mask.astype(float)  # of ending inside, from each node
        for _ in range(WALK_STEPS):
            chances = walk @ chances
        order, side = np.argsort(chances, kind="stable"), np.zeros_like(problem.side)
        side[order[: math.ceil(FIRM_SHARE * np.count_nonzero(~mask))]] = SINK
        side[order[::-1][: math.ceil(FIRM_SHARE * np.count_nonzero(mask))]] = SOURCE
        found = best_ratio(replace(problem, side=np.where(problem.side, problem.side, side)), rule)
        if found is None or found.value >= value:
            break
        mask, value, old = found.mask, found.value, value
        if value >= (1 - LEAST_GAIN) * old:
            break
    return mask


def with_cores(problem: Problem, mask: Mask, shares: Iterable[float]) -> Iterator[Problem]:
    """For each share, seed the open sides with that much of the volume of their side of `mask`.

    Nodes far from the other side go first, and of those the heaviest.
    """
    graph, volumes = problem.graph, problem.node_weights
    order = np.lexsort((-graph.degrees, -_depths(graph, mask)))
    order = order[(volumes[order] > 0) | (graph.degrees[order] > 0)]  # the rest sway no cut
    parts = {SOURCE: order[mask[order]], SINK: order[~mask[order]]}
    for share in shares:
        side = problem.side.copy()
        for seed, nodes in parts.items():
            if seed not in problem.side and nodes.size:
                total = np.cumsum(volumes[nodes])
                side[nodes[: max(1, np.searchsorted(total, share * total[-1], "right"))]] = seed
        yield replace(problem, side=side)


def _splitting_rule(problem: Problem, rule: Criterion) -> Criterion:
    """Return the criterion that a proposal is made by, which treats both sides alike."""
    if not rule.symmetric:
        rule = Criterion("nc", min_share=rule.min_share if rule.lam is None else DEFAULT_MIN_SHARE)
    if not problem.side.any():
        return rule
    # Without a share of the volume that no seed has taken, the best split is a speck.
    volumes = problem.node_weights
    free_share = volumes[problem.side == 0].sum() / (volumes.sum() or 1)
    return replace(rule, min_share=max(rule.min_share, DEFAULT_MIN_SHARE * free_share))


def _walk(graph: Graph) -> Any:
    """Return the chances of a step. One in three stays put, or a bipartite graph would flicker."""
    from scipy import sparse

    steps = graph.to_scipy()
    steps.data /= np.repeat(graph.degrees, np.diff(steps.indptr))
    return (2 * steps + sparse.eye_array(graph.n_nodes)) / 3


def _depths(graph: Graph, mask: Mask) -> Floats:
    """Count the edges from each node to the nearest one that has a neighbour on the other side."""
    from scipy.sparse.csgraph import dijkstra

    crossing = mask[graph.u] != mask[graph.v]
    outline = np.union1d(graph.u[crossing], graph.v[crossing])
    if not outline.size:
        return np.zeros(graph.n_nodes)
    return dijkstra(graph.to_scipy(), indices=outline, unweighted=True, min_only=True)
