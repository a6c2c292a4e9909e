"""Seeds for the sides that the hints leave open, from the best split that merging finds."""

from dataclasses import replace

import numpy as np

from hncseg.arrays import INDEX, Integers, Mask
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.merging import Regions
from hncseg.cuts.problem import Problem
from hncseg.cuts.proposals import split_regions
from hncseg.flow.network import SINK, SOURCE
from hncseg.image.working import Workspace

# Without it the best split is a speck. It is a share of the volume that no hint has taken.
UNHINTED_SHARE = 0.05
CORE_DEPTH = 0.7  # of a side's greatest depth: smaller cores free more pixels but invite jumps


def propose(space: Workspace, problem: Problem, rule: Criterion) -> Mask | None:
    """Return the object's side of a good split, for a problem with seeds on one side at most."""
    regions, hinted = Regions(problem.graph, problem.node_weights), problem.side != 0
    if not rule.symmetric:
        rule = Criterion("nc", min_share=rule.min_share)
    if not hinted.any():
        found = split_regions(regions, rule)
        return None if found is None else object_side(space, found.mask)
    free_share = regions.volumes[~hinted].sum() / (regions.volumes.sum() or 1)
    rule = replace(rule, min_share=max(rule.min_share, UNHINTED_SHARE * free_share))
    parent = np.where(hinted, 0, np.cumsum(~hinted)).astype(INDEX)  # all hints act as node 0
    found = split_regions(regions.merged(parent, int(parent.max()) + 1), rule)
    if found is None:
        return None
    return found.mask[parent] == (found.mask[0] == (SOURCE in problem.side))


def object_side(space: Workspace, nodes: Mask) -> Mask:
    """Return the side with less of the frame; of equals the smaller, and then the brighter."""
    frame = np.ones(space.picture.shape, bool)
    frame[tuple(slice(1, -1) if size > 2 else slice(None) for size in frame.shape)] = False
    frame = space.at_nodes(frame)
    darkness = -space.at_nodes(space.picture.tones().sum(axis=-1))
    return min(
        nodes, ~nodes, key=lambda side: (frame[side].sum(), side.sum(), darkness[side].sum())
    )


def with_cores(space: Workspace, problem: Problem, nodes: Mask) -> Problem:
    """Seed each side that has no seed yet with the core of that side of `nodes`."""
    side = problem.side.copy()
    for part, seed in (nodes, SOURCE), (~nodes, SINK):
        if seed not in problem.side:
            depth = _depths(space, part)
            side[depth >= CORE_DEPTH * depth.max()] = seed
    return replace(problem, side=side)


def _depths(space: Workspace, nodes: Mask) -> Integers:
    from scipy import ndimage

    return space.at_nodes(ndimage.distance_transform_cdt(space.at_pixels(nodes)))
