"""How large the cells are, from the few spots that stand out most."""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Mask
from hncseg.calcium.activity import around, chunks, energy, square_sums, without

USUAL_DIAMETER = 10.0  # pixels; assumed where no spot can be measured
SMALLEST_DIAMETER = 3.0  # anything narrower is a speck
PROBES = 24  # spots that are measured; more give a steadier median and reach fainter spots
# A large frame is probed all over, so that one vessel or seam cannot take every probe.
TILE, PROBES_PER_TILE = 96, 3
PROBE_REACH = 32  # pixels from a spot, within which its cell must end
LEAST_CONTRAST = 2.0  # of a spot, in units of the frame's median
EDGE_LEVEL = 0.35  # of a spot's own brightness, where its cell is taken to end
MOST_STRETCH = 1.4  # a spot's diameter over its width, beyond which it is a dendrite or a pair


def usual_diameter(activity: Floats) -> float:
    """Return the median diameter of the round spots, in which strong ones count for more."""
    contrast = _contrast(activity)
    diameters, weights = [], []
    for y, x in _probes(contrast):
        strength, (rows, columns) = contrast[y, x], around(y, x, PROBE_REACH)
        contrast[around(y, x, 3)] = 0
        spot = _spot(activity[:, rows, columns], y - rows.start, x - columns.start)
        diameter = 2 * math.sqrt(spot.sum() / math.pi)
        width = 2 * ndimage.distance_transform_edt(spot).max()
        if SMALLEST_DIAMETER < diameter < MOST_STRETCH * width:
            contrast[rows, columns][ndimage.binary_dilation(spot, iterations=4)] = 0
            diameters.append(diameter)
            weights.append(math.sqrt(strength))
    if not diameters:
        return USUAL_DIAMETER
    return float(np.quantile(diameters, 0.5, weights=weights, method="inverted_cdf"))


def _probes(contrast: Floats) -> Iterator[tuple[int, int]]:
    """Yield each tile's highest contrast a few times over, while the caller clears what is done."""
    sides = [np.array_split(range(size), max(1, size // TILE)) for size in contrast.shape]
    tiles = list(itertools.product(*sides))
    for rows, columns in tiles * max(PROBES // len(tiles), PROBES_PER_TILE):
        tile = contrast[np.ix_(rows, columns)]
        y, x = np.unravel_index(tile.argmax(), tile.shape)
        if tile[y, x] >= LEAST_CONTRAST:
            yield int(rows[y]), int(columns[x])


def _contrast(activity: Floats) -> Floats:
    """How much each pixel's 3×3 mean varies against its surroundings; 0 along the frame."""
    ones = np.ones(activity.shape[1:], np.float32)
    near_count, far_count = square_sums(ones, 1), square_sums(ones, 4)
    shared, own = np.zeros(ones.shape), np.zeros(ones.shape)
    for part in chunks(0, len(activity), ones.size):
        near = square_sums(activity[part], 1) / near_count
        excess = near - square_sums(near, 4) / far_count
        # Beside a bright cell the excess is large too, but it is not the pixel's own doing.
        shared += np.einsum("tyx,tyx->yx", excess, near)
        own += energy(excess)
    usual = max(np.median(own), 1e-6 * own.max()) or 1
    return np.minimum(own, shared) / usual * (square_sums(ones, 2) == 25)


def _spot(patch: Floats, y: int, x: int) -> Mask:
    """The pixels that brighten with (y, x); none if they have no end or it is on their fringe."""
    sides = patch[:, 0], patch[:, -1], patch[:, :, 0], patch[:, :, -1]
    glow = [np.median(half, axis=1) for side in sides for half in np.array_split(side, 2, axis=1)]
    near = around(y, x, 1)
    whole = patch[:, *near].mean(axis=(1, 2))
    trace = without(whole, glow)
    # A step in the glow, as at a seam or a vessel, has contrast too, but the rim accounts for it.
    if energy(trace) < energy(whole - patch[:, *around(y, x, 5)].mean(axis=(1, 2))) / 2:
        return np.zeros(patch.shape[1:], bool)
    footprint = ndimage.gaussian_filter(np.einsum("t,tyx->yx", trace, patch), 0.7)
    level = footprint[near].mean()
    parts = ndimage.label(footprint >= EDGE_LEVEL * level)[0]
    spot = ndimage.binary_fill_holes(parts == parts[y, x])
    ends = not spot[[0, -1]].any() and not spot[:, [0, -1]].any()
    return spot & bool(ends and parts[y, x] and footprint[spot].max() < 2 * level)
