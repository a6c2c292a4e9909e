"""Which side of a picture's split is the object, and seeds for the sides that hints leave open."""

from dataclasses import replace

import numpy as np

from hncseg.arrays import Mask
from hncseg.cuts.problem import Problem
from hncseg.flow.network import SINK, SOURCE
from hncseg.image.modes.plain.nodes import Nodes

CORE_DEPTH = 0.7  # of a side's greatest depth: smaller cores free more pixels but invite jumps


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
