"""Marks and masks in the terms that SAM takes: a few points, and a box."""

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Mask
from hncseg.image.grid.window import Window

POINTS_ACROSS = 6  # for a stroke that is as long as the picture
MOST_POINTS = 16  # SAM was trained on fewer, and its masks fray with more
NO_POINTS = np.zeros((0, 2))


def points_by_part(marked: Mask) -> list[Floats]:
    """Return points (y, x) from 0 to 1 that are spread over each part, the largest part first."""
    parts = ndimage.value_indices(ndimage.label(marked, np.ones((3, 3)))[0], ignore_value=0)
    largest = sorted(parts.values(), key=lambda cells: -len(cells[0]))[:MOST_POINTS]
    return [_spread_over((np.transpose(cells) + 0.5) / marked.shape) for cells in largest]


def points_on(marked: Mask) -> Floats:
    """Return those of all parts together. If they are too many, each part keeps its first."""
    parts = points_by_part(marked)
    turns = np.concatenate([[], *(np.arange(len(points)) for points in parts)])
    return np.concatenate([NO_POINTS, *parts])[np.argsort(turns, stable=True)[:MOST_POINTS]]


def corners_of(box: Window, shape: tuple[int, ...]) -> Floats:
    """Return a box's near and far corner, in the same units."""
    return np.transpose([(side.start, side.stop) for side in box]) / shape


def _spread_over(places: Floats) -> Floats:
    """Start in the middle, and go on with the place that is furthest from all so far."""
    chosen = [np.linalg.norm(places - places.mean(axis=0), axis=1).argmin()]
    distances = np.full(len(places), np.inf)
    while True:
        distances = np.minimum(distances, np.linalg.norm(places - places[chosen[-1]], axis=1))
        if distances.max() < 1 / POINTS_ACROSS:
            return places[chosen]
        chosen.append(distances.argmax())
