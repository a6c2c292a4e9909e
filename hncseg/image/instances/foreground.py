"""Which pixels belong to some object: one minimum cut, with costs from a local threshold."""

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Mask
from hncseg.cuts.solve import minimum_cut
from hncseg.image.grid.lattice import Lattice
from hncseg.image.instances.relief import Relief, highest
from hncseg.image.object.blocks import grown

# An object ends at this share of its own height: where a blurred edge is steepest.
OUTLINE_LEVEL = 0.45
# Nothing lower is an object. Lower values find fainter objects, and more debris.
LOWEST = 0.3
# How much of the Laplacian is taken off, which opens the creases between neighbours.
SHARPENING = 0.7
# The price of an outline through flat ground, per diameter, and how fast a slope lowers it.
SMOOTHNESS, EDGE_DISCOUNT = 0.04, 1.6
# A hole is filled if it is this high, against the threshold; lower ones are gaps between objects.
FILLED_HOLE = 0.5


def foreground(relief: Relief, valid: Mask, neighbors: int) -> Mask:
    """Return the objects' pixels, with the holes in them filled."""
    rise = (relief.heights - SHARPENING * relief.hollows) / _thresholds(relief)
    # Only pixels near a high one are in doubt, and a rim of background holds them in.
    near = grown(rise > 1) & valid
    nodes = grown(near)
    grid = Lattice.build(valid.shape, neighbors, spacing=tuple(relief.steps), keep=nodes)
    costs = np.clip(1 - rise[nodes], -1, 1)
    slopes = grid.squared_steps(costs[:, None]) / grid.lengths**2 * relief.diameter
    price = SMOOTHNESS * relief.diameter * 2 * grid.n_nodes / max(len(grid.u), 1)
    graph = grid.graph(price * np.exp(-EDGE_DISCOUNT * slopes))
    mask = np.zeros(valid.shape, bool)
    mask[nodes] = minimum_cut(graph, sink=~near[nodes], costs=costs)
    return _without_holes(mask, rise)


def _thresholds(relief: Relief) -> Floats:
    peaks = highest(relief.smooth, relief.window(1))
    peaks = np.maximum(ndimage.uniform_filter(peaks, relief.window(0.5)), 0)
    # The root keeps a bright object, or a bright spot in one, from drowning what is beside it.
    return np.maximum(OUTLINE_LEVEL * np.minimum(peaks, np.sqrt(peaks)), LOWEST)


def _without_holes(mask: Mask, rise: Floats) -> Mask:
    gaps, _ = ndimage.label(~mask)
    numbers = gaps.ravel()
    filled = np.bincount(numbers, rise.ravel()) > FILLED_HOLE * np.bincount(numbers)
    for axis in (-2, -1):
        filled[gaps.take([0, -1], axis)] = False
    return mask | filled[gaps]
