"""Good cuts without given seeds: merging proposes regions, and their cores seed chains.

The search is broad on a graph of a few hundred regions, where a chain costs next to nothing.
The winner is then carried to ever finer graphs, where only a band along its outline is free.
"""

from collections.abc import Iterable, Iterator
from copy import replace
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.chain import Chain
from hncseg.cuts.criteria import Criterion, Cut
from hncseg.cuts.merging import Regions, merge_rounds
from hncseg.cuts.problem import Problem
from hncseg.errors import OptionError
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph
from hncseg.jit import kernel

SEARCH_NODES = 800  # of the graph that is searched broadly; fewer miss some cuts, more find none
STEP_FACTOR = 5  # how much finer each next graph is; smaller steps take longer and gain little
PROPOSALS = 6  # each costs a chain of the searched graph for each of CORE_SHARES
CORE_SHARES = (0.5, 0.0)  # of each side's volume, heaviest nodes first; 0 leaves one node
SAME_REGION = 0.7  # proposals that share this much of their volume count as one
MOST_SHORTFALL = 4  # a region this many times too small for the least share is not proposed
RIVAL = 1.5  # polishing seldom lets a set overtake one that is this many times better
BAND = 4  # how many edges from the outline polishing can reach; wider bands let chains jump
MOST_POLISHES, LEAST_GAIN = 5, 0.01  # only on smooth graphs does an outline keep moving


def best_split(
    graph: Graph,
    criterion: str = "nc",
    node_weights: ArrayLike | None = None,
    min_share: float = 0.05,
) -> Cut | None:
    """Return a set with a low value of a criterion that treats both sides alike.

    It needs no seeds and no eigenvector. The problem is NP-hard, so the result is never marked
    optimal.

    Returns
    -------
    Cut or None
        None if no set was found with `min_share` of the volume on each side.

    References
    ----------
    .. [1] D. S. Hochbaum, "A polynomial time algorithm for Rayleigh ratio on discrete
           variables", Operations Research 61(1), 2013.

    Examples
    --------
    >>> best_split(Graph.from_edges(4, [0, 1, 2], [1, 2, 3], [3.0, 1.0, 4.0])).mask
    array([False, False,  True,  True])
    """
    rule = Criterion(criterion, min_share=min_share)
    if not rule.symmetric:
        raise OptionError(f"{criterion} tells S from the rest, so it needs a source and a sink")
    return split_regions(Regions(graph, rule.node_weights(graph, node_weights)), rule)


def split_regions(finest: Regions, rule: Criterion) -> Cut | None:
    """Do the work of `best_split`, with the volumes as the criterion's node weights."""
    rule = rule.with_given_weights()
    levels, parents = _coarsen(finest)
    searched = _Chains(levels[-1], rule)
    found = [cut for mask in _proposals(levels[-1], rule) if (cut := _search(searched, mask))]
    if not found:
        return None
    distinct = {cut.value: cut for cut in found}
    rivals = [cut for value, cut in distinct.items() if value <= RIVAL * min(distinct)]
    best = min((_polish(searched, cut) for cut in rivals), key=lambda cut: cut.value)
    for regions, parent in zip(levels[-2::-1], parents[::-1], strict=True):
        best = _polish(_Chains(regions, rule), replace(best, mask=best.mask[parent]))
    return best


@dataclass(frozen=True, eq=False)
class _Chains:
    """The chains of one graph. Each is solved once, since proposals often lead to the same."""

    regions: Regions
    rule: Criterion
    known: dict[bytes, Cut | None] = field(default_factory=dict)

    def best(self, seeds: Integers) -> Cut | None:
        """Return the best set of the chain between these seeds."""
        if (key := seeds.tobytes()) not in self.known:
            problem = Problem(self.regions.graph, seeds, self.regions.volumes, None)
            self.known[key] = Chain.solve(problem).best_allowed(self.rule)
        return self.known[key]


def _coarsen(finest: Regions) -> tuple[list[Regions], list[Integers]]:
    """Return graphs from the finest to the searched one, and the map from each to the next."""
    levels, parents, pending = [finest], [], None
    rounds = merge_rounds(finest)
    while levels[-1].graph.n_nodes > SEARCH_NODES and (merged := next(rounds, None)):
        parent, regions = merged
        pending = parent if pending is None else parent[pending]
        small_enough = regions.graph.n_nodes <= max(SEARCH_NODES, len(pending) / STEP_FACTOR)
        if small_enough or not regions.graph.weights.any():
            levels.append(regions)
            parents.append(pending)
            pending = None
    return levels, parents


def _proposals(searched: Regions, rule: Criterion) -> Iterator[Mask]:
    """Yield the few distinct regions with the best values that further merging makes."""
    members: list[Integers] = [np.arange(searched.graph.n_nodes)]
    rounds = [searched]
    for parent, regions in merge_rounds(searched):
        members.append(parent[members[-1]])
        rounds.append(regions)
    if np.count_nonzero(rounds[-1].volumes) > 1:
        yield _balanced_union(rounds[-1].volumes)[members[-1]]
    weights, total = searched.volumes, searched.volumes.sum()
    cut = np.concatenate([regions.graph.degrees for regions in rounds])
    volume = np.concatenate([regions.volumes for regions in rounds])
    values = _promise(rule, cut, volume, np.maximum(total - volume, 0))
    starts = np.cumsum([0] + [regions.graph.n_nodes for regions in rounds])
    chosen: list[Mask] = []
    # A region that lasts for several rounds has the same value in each.
    for value, at in zip(*np.unique(values, return_index=True), strict=True):
        if len(chosen) == PROPOSALS or value == np.inf:
            return
        step = np.searchsorted(starts, at, side="right") - 1
        mask = (members[step] == at - starts[step]) == (2 * volume[at] <= total)
        distinct = (
            weights @ (mask & old) < SAME_REGION * (weights @ (mask | old)) for old in chosen
        )
        if mask.any() and all(distinct):
            chosen.append(mask)
            yield mask


def _promise(rule: Criterion, cut: Floats, volume: Floats, rest: Floats) -> Floats:
    """Score regions. One that is short of its share may grow to it, but is less likely to win."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        shortfall = np.maximum(rule.min_share * (volume + rest) / np.minimum(volume, rest), 1)
        values = rule.score(cut, volume, rest) * shortfall**2
    return np.where(shortfall < MOST_SHORTFALL, values, np.inf)


def _balanced_union(volumes: Floats) -> Mask:
    """Choose the smallest components of a graph, up to the count that halves its volume best."""
    order = np.argsort(volumes, kind="stable")
    last = np.abs(np.cumsum(volumes[order])[:-1] - volumes.sum() / 2).argmin()
    return np.isin(np.arange(len(volumes)), order[: last + 1])


def _search(chains: _Chains, mask: Mask) -> Cut | None:
    """Improve a proposal by chains that are seeded ever more sparsely."""
    graph, volumes, rule, best = chains.regions.graph, chains.regions.volumes, chains.rule, None
    if rule.allows(volumes[mask].sum(), volumes[~mask].sum()):
        best = Cut(mask, rule.of_mask(graph, mask, volumes))
    heaviest_first = np.argsort(-volumes, kind="stable")
    for share in CORE_SHARES:
        mask = mask if best is None else best.mask
        seeds = np.zeros(len(mask), np.int8)
        for part, seed in (mask, SOURCE), (~mask, SINK):
            nodes = heaviest_first[part[heaviest_first]]
            total = np.cumsum(volumes[nodes])
            seeds[nodes[: 1 + np.searchsorted(total, share * total[-1])]] = seed
        best = _lowest([best, chains.best(seeds)])
    return best


def _polish(chains: _Chains, best: Cut) -> Cut:
    """Improve a set by chains in which only a band along its outline is free."""
    for _ in range(MOST_POLISHES):
        old, seeds = best, _all_but_a_band(chains.regions.graph, best.mask)
        best = _lowest([chains.best(seeds), old]) or old
        if best.value >= (1 - LEAST_GAIN) * old.value:
            break
    return best


def _all_but_a_band(graph: Graph, mask: Mask) -> Integers:
    """Seed what lies beyond the band, or on a side that has no such nodes, its deepest."""
    depth = _depths(graph.u, graph.v, mask, BAND + 1)
    seeds = np.zeros(graph.n_nodes, np.int8)
    for part, seed in (mask, SOURCE), (~mask, SINK):
        seeds[part & (depth == depth[part].max())] = seed
    return seeds


def _lowest(cuts: Iterable[Cut | None]) -> Cut | None:
    best = min(filter(None, cuts), key=lambda cut: cut.value, default=None)
    return best and Cut(best.mask, best.value)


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
