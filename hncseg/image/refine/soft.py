"""Soft edges: how much of each pixel the object covers, from its mask.

The band is wide only on a coarse grid. Each finer one keeps what is still partly covered, so it
follows hair outwards and shrinks to a few pixels along a crisp edge.
"""

import itertools
import math

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.image.grid.filters import depths_in, gaussian
from hncseg.image.grid.neighborhood import grown
from hncseg.image.grid.window import Window, bounds, sizes_of, whole, widened
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks
from hncseg.image.picture import Picture
from hncseg.image.refine.matting import matted
from hncseg.image.scene import Scene
from hncseg.options import GraphOptions

COARSEST, MOST_ZOOM = 120_000, 2.5  # the first grid's cells, and how much they shrink in a step
REACH = 0.02  # of the picture's side: how far from the outline hair is sought
PULL, LEAST_PULL = 50.0, 1e-4  # to the mask's side: amid clutter, and where there is none
OUTLINE_PULL = 0.5
CLEAR = 0.03  # an opacity this near to 0 or 1 is noise
ROUNDS = 40  # of the solver, where a coarser grid has given it a start
MOST_NODES, OVERLAP = 1_000_000, 16  # solved at once, which bounds the memory; rows in two strips


def soft_alpha(picture: Picture, mask: Mask, marks: Marks) -> Floats:
    """Return float32 coverage from 0 to 1. Marked pixels stay wholly in or out."""
    if mask.ndim > 2 or mask.all() or not mask.any():
        return mask.astype(np.float32)
    scene, reach = Scene.framed(picture, GraphOptions()), REACH * math.sqrt(mask.size)
    window = widened(bounds(mask), math.ceil(4 * reach) + 4, whole(mask.shape))
    # An outline against transparency is no mixture of colours.
    held, outside = marks.labels > 0, ~mask
    if picture.valid is not None:
        held, outside = held | ~picture.valid, outside & picture.valid
    grids = _grids(scene, window)
    soft = grids[0].down(mask)
    for coarser, grid in zip([None, *grids], grids, strict=False):
        hard = grid.down(mask)
        outline = grown(hard > 0) & grown(grid.touched(outside))
        if coarser is None:
            free, pulls = _first_band(scene, grid, hard, outline, reach, marks)
        else:
            free = outline | coarser.enlarge(grown((soft > CLEAR) & (soft < 1 - CLEAR)), grid)
            soft, pulls = coarser.resampled(soft, grid), coarser.enlarge(pulls, grid)
            np.rint(soft, out=soft, where=~free)
        if grid.are_pixels:  # even amid clutter, the pixels that the outline crosses are mixed
            np.minimum(pulls, OUTLINE_PULL, out=pulls, where=outline)
        kept = grid.down(held) > 1 / 2
        np.copyto(soft, hard, where=kept)
        _solve_band(scene, grid, soft, hard, free & ~kept, pulls, ROUNDS * (1 if coarser else 4))
    soft -= np.float32(CLEAR / 2)
    soft /= np.float32(1 - CLEAR)
    return scene.placed(soft.clip(0, 1, out=soft), window)


def _grids(scene: Scene, window: Window) -> list[WorkingGrid]:
    """Return grids over a window, from coarse to its pixels."""
    zoom, count = max(math.sqrt(math.prod(scene.shape) / COARSEST), 1), math.prod(sizes_of(window))
    n_steps = math.ceil(math.log(zoom, MOST_ZOOM))
    return [scene.grid(count / each**2, window) for each in np.geomspace(zoom, 1, n_steps + 1)]


def _first_band(
    scene: Scene, grid: WorkingGrid, hard: Floats, outline: Mask, reach: float, marks: Marks
) -> tuple[Mask, Floats]:
    """Return the cells near the outline, and how firmly each is held to the mask's side."""
    steps = np.divide(grid.sizes, grid.shape)
    distances = depths_in(~outline, steps) / np.float32(reach)
    near = distances < 4
    # Marks that hem the outline in from both sides are a trimap, which says what is in doubt.
    if marks.inside is not None and marks.outside is not None and near.any():
        shares = [grid.touched(side)[near].mean() for side in (marks.inside, marks.outside)]
        if sum(shares) > 1 / 3 and min(shares) > 1 / 20 and marks.box is None:
            return near, np.full(grid.shape, LEAST_PULL, np.float32)
    clutter = _clutter(scene.means(grid), hard, distances, reach / steps)
    return distances < 1, LEAST_PULL + PULL * clutter**2 * (1 / 3 + distances**2)


def _clutter(tones: Floats, hard: Floats, distances: Floats, widths: Floats) -> Floats:
    """Return how much each side's colours vary nearby, against how far apart the sides' are.

    Only where that is small can a colour between the two be read as a mixture.
    """
    moments = np.dstack([tones, np.square(tones).sum(axis=-1), np.ones_like(hard)])
    say = distances.clip(max=1) ** 2 + np.float32(1e-3)
    means, variance = [], np.zeros_like(hard)
    for side in hard, 1 - hard:
        sums = gaussian(moments * (side * say)[..., None], np.maximum(widths, 1))
        own = sums[..., :-1] / (sums[..., -1:] + np.float32(1e-9))
        means.append(own[..., :-1])
        variance += (own[..., -1] - np.square(own[..., :-1]).sum(axis=-1)).clip(0)
    return np.minimum(variance / (np.square(means[0] - means[1]).sum(axis=-1) + 1e-6), 1)


def _solve_band(
    scene: Scene,
    grid: WorkingGrid,
    soft: Floats,
    hard: Floats,
    free: Mask,
    pulls: Floats,
    rounds: int,
) -> None:
    """Solve the free cells in place, a strip at a time. The picture's edge is continued."""
    counts = np.cumsum(free.sum(axis=1))
    tops = np.searchsorted(counts, np.arange(0, counts[-1], MOST_NODES), "right").tolist()
    for top, bottom in itertools.pairwise([*tops, len(free)]):
        first = max(top - OVERLAP, 0)
        strip = np.pad(free[first : bottom + OVERLAP], 2)
        nodes = grown(strip, 2)
        rows, columns = np.divmod(np.flatnonzero(nodes), nodes.shape[1])
        cells = np.ravel_multi_index((rows + first - 2, columns - 2), grid.shape, "clip")
        tones, is_free = scene.means(grid, cells)[:, :3], strip[nodes]
        colours = np.pad(tones, ((0, 0), (0, 3 - tones.shape[1])))
        firmness = np.where(is_free, pulls.take(cells), np.inf)
        solved = matted(nodes, colours, soft.take(cells), hard.take(cells), firmness, rounds)
        soft.put(cells[is_free], solved[is_free])
