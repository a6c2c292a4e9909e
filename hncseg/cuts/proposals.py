"""Good cuts without given seeds: merging proposes regions, and their cores seed chains.

The search is broad on a graph of a few hundred regions, where a chain costs next to nothing.
The winner is then carried to ever finer graphs, where only a band along its outline is free.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import INDEX, Integers, Mask
from hncseg.cuts.chain import Chain
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.merging import Regions, merge_rounds
from hncseg.cuts.problem import Problem
from hncseg.errors import OptionError
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph
from hncseg.jit import kernel

SEARCH_NODES = 800  # the size of the graph that is searched broadly
STEP_FACTOR = 5  # how much finer each next graph is; smaller steps take longer and gain little
PROPOSALS = 6  # each costs a few chains of the searched graph
SAME_REGION = 0.7  # proposals that share this much of their volume are one
CORE_SHARES = (0.5, 0.0)  # of a side's volume; 0 leaves its heaviest node
BAND = 3  # how many edges from the outline a node may still change sides
UNSEEDED_SHARE = 0.05


def best_split(
    graph: Graph,
    criterion: str = "nc",
    node_weights: ArrayLike | None = None,
    min_share: float = 0.05,
    *,
    source: ArrayLike | None = None,
    sink: ArrayLike | None = None,
) -> Cut | None:
    """Return a set with a low value of a criterion that treats both sides alike.

    Seeds are found without an eigenvector; any that are given are obeyed too. The problem is
    NP-hard, so the result is never marked optimal. Return None if no set was found that leaves
    `min_share` of the volume on each side.
    """
    rule = Criterion(criterion, min_share=min_share)
    if not rule.symmetric:
        raise OptionError(f"{criterion} tells S from the rest, so it needs a source and a sink")
    problem = Problem.checked(graph, source, sink, rule.node_weights(graph, node_weights))
    return find_split(problem, rule)


def find_split(problem: Problem, rule: Criterion) -> Cut | None:
    """Do the work of `best_split` on a problem whose node weights are the criterion's."""
    rule = rule.with_given_weights()
    levels, parents = _coarsen(Regions(problem.graph, problem.node_weights, problem.side))
    found = [_search(levels[-1], rule, mask) for mask in _proposals(levels[-1], rule)]
    best = min(filter(None, found), key=lambda cut: cut.value, default=None)
    if best is None:
        return None
    for regions, parent in zip(levels[-2::-1], parents[::-1], strict=True):
        best = replace(best, mask=best.mask[parent])
        best = _better(best, _best_of_chain(regions, rule, cores(regions.graph, best.mask, BAND)))
    return best


def cores(graph: Graph, mask: Mask, band: int) -> Integers:
    """Return as seeds what lies over `band` edges from the outline, or each side's deepest."""
    near = _depths(graph.u, graph.v, mask, band + 1)
    side = np.zeros(graph.n_nodes, np.int8)
    for part, seed in ((mask, SOURCE), (~mask, SINK)):
        side[part & (near == near[part].max(initial=0))] = seed
    return side


def _coarsen(finest: Regions) -> tuple[list[Regions], list[Integers]]:
    """Return graphs from the finest to the searched one, and the map from each to the next."""
    levels, parents, pending = [finest], [], None
    if finest.graph.n_nodes > SEARCH_NODES:
        for parent, regions in merge_rounds(finest):
            pending = parent if pending is None else parent[pending]
            size = regions.graph.n_nodes
            if size <= max(SEARCH_NODES, len(pending) / STEP_FACTOR):
                levels.append(regions)
                parents.append(pending)
                pending = None
            if size <= SEARCH_NODES:
                break
    return levels, parents


def _proposals(searched: Regions, rule: Criterion) -> list[Mask]:
    """Return the few distinct regions with the best values that further merging makes."""
    member = np.arange(searched.graph.n_nodes, dtype=INDEX)
    rounds = [(member, searched)]
    for parent, regions in merge_rounds(searched):
        rounds.append((member := parent[member], regions))
    total = searched.volumes.sum()
    cut = np.concatenate([regions.graph.degrees for _, regions in rounds])
    volume = np.concatenate([regions.volumes for _, regions in rounds])
    rest = np.maximum(total - volume, 0)
    # A region short of its share can grow to it, but the shortfall makes that less promising.
    with np.errstate(divide="ignore", invalid="ignore"):
        shortfall = np.maximum(rule.min_share * total / np.minimum(volume, rest), 1)
    values = rule.score(cut, volume, rest) * shortfall**2
    values[~(shortfall < 4)] = np.inf
    starts = np.cumsum([0] + [regions.graph.n_nodes for _, regions in rounds])
    chosen: list[Mask] = []
    for at in np.unique(values, return_index=True)[1][:100]:
        step = np.searchsorted(starts, at, side="right") - 1
        mask = rounds[step][0] == at - starts[step]
        mask = mask if volume[at] <= rest[at] else ~mask
        q = searched.volumes
        if mask.any() and all(
            q @ (mask & old) < SAME_REGION * (q @ (mask | old)) for old in chosen
        ):
            chosen.append(mask)
        if len(chosen) == PROPOSALS:
            break
    return chosen


def _search(regions: Regions, rule: Criterion, mask: Mask) -> Cut | None:
    best = None
    for share in CORE_SHARES:
        side = np.zeros(len(mask), np.int8)
        for part, seed in ((mask, SOURCE), (~mask, SINK)):
            nodes = np.flatnonzero(part)
            nodes = nodes[np.argsort(-regions.volumes[nodes], kind="stable")]
            total = np.cumsum(regions.volumes[nodes])
            side[nodes[: 1 + np.searchsorted(total, share * total[-1])]] = seed
        best = _better(best, _best_of_chain(regions, rule, side))
        mask = mask if best is None else best.mask
    return best


def _best_of_chain(regions: Regions, rule: Criterion, side: Integers) -> Cut | None:
    side = np.where(regions.side, regions.side, side)
    problem = Problem(regions.graph, side, regions.volumes, None)
    return Chain(problem.with_ends_seeded().solver().levels(), problem).best_allowed(rule)


def _better(old: Cut | None, new: Cut | None) -> Cut | None:
    return new if old is None or (new is not None and new.value <= old.value) else old


@kernel
def _depths(u: Integers, v: Integers, mask: Mask, deepest: int) -> Integers:
    """Count the edges from each node to the other side, up to `deepest`."""
    depth = np.full(len(mask), deepest, np.int32)
    for k in range(len(u)):
        if mask[u[k]] != mask[v[k]]:
            depth[u[k]] = depth[v[k]] = 1
    for reached in range(1, deepest - 1):
        for k in range(len(u)):
            if min(depth[u[k]], depth[v[k]]) == reached:
                depth[u[k]] = min(depth[u[k]], reached + 1)
                depth[v[k]] = min(depth[v[k]], reached + 1)
    return depth
