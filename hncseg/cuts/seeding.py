"""Seeds for the sides that a problem leaves open, from the best split that merging finds."""

from collections.abc import Iterable, Iterator
from copy import replace

import numpy as np

from hncseg.arrays import INDEX, Floats, Mask
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.merging import Regions
from hncseg.cuts.problem import Problem
from hncseg.cuts.proposals import split_regions
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph
from hncseg.options import DEFAULT_MIN_SHARE


def propose(problem: Problem, rule: Criterion) -> Mask | None:
    """Return a good split for a problem with seeds on one side at most, or None if none is found.

    It obeys the seeds; without any, it is either side of the split.
    """
    regions, seeded = Regions(problem.graph, problem.node_weights), problem.side != 0
    if not rule.symmetric:
        rule = Criterion("nc", min_share=rule.min_share if rule.lam is None else DEFAULT_MIN_SHARE)
    if not seeded.any():
        found = split_regions(regions, rule)
        return None if found is None else found.mask
    # Without a share of the volume that no seed has taken, the best split is a speck.
    free_share = regions.volumes[~seeded].sum() / (regions.volumes.sum() or 1)
    rule = replace(rule, min_share=max(rule.min_share, DEFAULT_MIN_SHARE * free_share))
    parent = np.where(seeded, 0, np.cumsum(~seeded)).astype(INDEX)  # all seeds act as node 0
    found = split_regions(regions.merged(parent, int(parent.max()) + 1), rule)
    if found is None:
        return None
    return found.mask[parent] == (found.mask[0] == (SOURCE in problem.side))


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


def _depths(graph: Graph, mask: Mask) -> Floats:
    """Count the edges from each node to the nearest one that has a neighbour on the other side."""
    from scipy.sparse.csgraph import dijkstra

    crossing = mask[graph.u] != mask[graph.v]
    outline = np.union1d(graph.u[crossing], graph.v[crossing])
    if not outline.size:
        return np.zeros(graph.n_nodes)
    return dijkstra(graph.to_scipy(), indices=outline, unweighted=True, min_only=True)
