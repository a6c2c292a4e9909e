"""Seeds for the sides that the hints leave open, from the best split that merging finds."""

from dataclasses import replace

import numpy as np

from hncseg.arrays import INDEX, Mask
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.merging import Regions
from hncseg.cuts.problem import Problem
from hncseg.cuts.proposals import split_regions
from hncseg.flow.network import SINK, SOURCE
from hncseg.image.modes.plain.nodes import Nodes
from hncseg.options import DEFAULT_MIN_SHARE

CORE_DEPTH = 0.7  # of a side's greatest depth: smaller cores free more pixels but invite jumps


def propose(nodes: Nodes, problem: Problem, rule: Criterion) -> Mask | None:
    """Return the object's side of a good split, for a problem with seeds on one side at most."""
    regions, hinted = Regions(problem.graph, problem.node_weights), problem.side != 0
    if not rule.symmetric:
        rule = Criterion("nc", min_share=rule.min_share)
    if not hinted.any():
        found = split_regions(regions, rule)
        return None if found is None else object_side(nodes, found.mask)
    # Without a share of the volume that no hint has taken, the best split is a speck.
    free_share = regions.volumes[~hinted].sum() / (regions.volumes.sum() or 1)
    rule = replace(rule, min_share=max(rule.min_share, DEFAULT_MIN_SHARE * free_share))
    parent = np.where(hinted, 0, np.cumsum(~hinted)).astype(INDEX)  # all hints act as node 0
    found = split_regions(regions.merged(parent, int(parent.max()) + 1), rule)
    if found is None:
        return None
    return found.mask[parent] == (found.mask[0] == (SOURCE in problem.side))


def object_side(nodes: Nodes, mask: Mask) -> Mask:
    """Return the side with less of the border; of equals the smaller, and then the brighter."""
    border = np.ones(nodes.picture.shape, bool)
    border[tuple(slice(1, -1) if size > 2 else slice(None) for size in border.shape)] = False
    border = nodes.from_cells(border)
    darkness = -nodes.from_cells(nodes.picture.tones().sum(axis=-1))
    return min(mask, ~mask, key=lambda side: (border[side].sum(), side.sum(), darkness[side].sum()))


def with_cores(nodes: Nodes, problem: Problem, mask: Mask) -> Problem:
    """Seed each side that has no seed yet with the core of that side of `mask`."""
    from scipy.ndimage import distance_transform_cdt

    side = problem.side.copy()
    for part, seed in (mask, SOURCE), (~mask, SINK):
        if seed not in problem.side:
            depth = nodes.from_cells(distance_transform_cdt(nodes.on_cells(part)))
            side[depth >= CORE_DEPTH * depth.max()] = seed
    return replace(problem, side=side)
