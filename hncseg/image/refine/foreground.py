"""The object's own colours in partly covered pixels, with the old background taken out."""

import math

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.image.grid.filters import gaussian
from hncseg.image.grid.window import whole
from hncseg.image.grid.working import WorkingGrid

MOST_CELLS = 100_000  # on which the colours to either side of the edge are averaged
PURITY = 8  # the power of a cell's cover by which its colour counts for that side
SLACK = 0.02  # the say of the wider neighbourhood
RUN = 500_000  # pixels at a time


def unmixed(pixels: Array, alpha: Floats) -> tuple[Integers, Floats]:
    """Return the partly covered pixels by number, and the object's colour in each.

    Both sides' colours are averaged nearby, and share what that leaves unexplained.
    """
    partly = np.flatnonzero((alpha > 0) & (alpha < 1))
    colours = np.empty((len(partly), pixels.shape[-1]), np.float32)
    if not len(partly):
        return partly, colours
    grid = WorkingGrid.about(MOST_CELLS, whole(alpha.shape), None)
    cover, seen = grid.down(alpha)[..., None], np.nan_to_num(grid.down(pixels))
    front, back = (_spread(seen, side**PURITY) for side in (cover, (1 - cover).clip(0)))
    front, back = _explaining(seen, cover, front, back)
    sides = np.concatenate([_spread(front, cover), _spread(back, (1 - cover).clip(0))], axis=-1)
    for start in range(0, len(partly), RUN):
        places = np.divmod(partly[start : start + RUN], alpha.shape[1])
        front, back = np.split(_at(sides, grid, places), 2, axis=1)
        seen, cover = pixels[places].astype(np.float32), alpha[places][:, None]
        colours[start : start + RUN] = _explaining(seen, cover, front, back)[0]
    return partly, colours


def _explaining(seen: Floats, cover: Floats, front: Floats, back: Floats) -> tuple[Floats, Floats]:
    """Change both sides' colours as little as makes their mixture what is seen."""
    rest = (seen - cover * front - (1 - cover) * back) / (cover**2 + (1 - cover) ** 2)
    return front + cover * rest, back + (1 - cover) * rest


def _spread(colours: Floats, say: Floats) -> Floats:
    """Average colours by their say, over as wide a neighbourhood as it takes to find some."""
    if say.size == 1:
        return colours
    both = np.concatenate([colours * say, say], axis=-1)
    grid = WorkingGrid(whole(say.shape[:2]), say.shape[:2], (1.0, 1.0))
    coarse = grid.resized(tuple(math.ceil(size / 3) for size in grid.shape))
    means, both = coarse.down(both), gaussian(both, np.ones(2))
    wider = _spread(means[..., :-1] / (means[..., -1:] + np.float32(1e-20)), means[..., -1:])
    return (both[..., :-1] + SLACK * coarse.resampled(wider, grid)) / (both[..., -1:] + SLACK)


def _at(values: Floats, grid: WorkingGrid, places: tuple[Integers, ...]) -> Floats:
    """Interpolate the cells' values at some pixels."""
    pixels = grid.resized(grid.sizes)
    down, across = (grid.places(pixels, axis)[at][:, None] for axis, at in enumerate(places))
    top, left = down[:, 0].astype(np.intp), across[:, 0].astype(np.intp)
    padded = np.pad(values, ((0, 1), (0, 1), (0, 0)), "edge")
    rows = padded.reshape(-1, values.shape[-1])
    first = top * padded.shape[1] + left
    upper, lower = (
        rows.take(at, 0) * (1 - across % 1) + rows.take(at + 1, 0) * (across % 1)
        for at in (first, first + padded.shape[1])
    )
    return upper + (lower - upper) * (down % 1)
