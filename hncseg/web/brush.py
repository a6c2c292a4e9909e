"""Painting strokes as labels, in the shape that a canvas gives a line with round ends."""

import math
from collections.abc import Iterable

import numpy as np

from hncseg.arrays import Array
from hncseg.image.hints import UNMARKED
from hncseg.jit import kernel, step
from hncseg.web.sketch import Stroke

# Where a remnant looks for marks that the eraser did not come near, in units of its rim.
AROUND = np.array([(y, x) for y in np.linspace(-1, 1, 5) for x in np.linspace(-1, 1, 5)]) * 1.25


def paint(labels: Array, strokes: Iterable[Stroke]) -> None:
    """Give each stroke's label to the pixels whose centres it covers. `labels` is uint8."""
    for stroke in strokes:
        # Pixel (0, 0) is the unit square on the page, and has its centre at the origin here.
        points = np.array(stroke.points, np.float64).reshape(-1, 2) - 0.5
        _paint(labels, points, stroke.width / 2, stroke.label)
        if stroke.label == UNMARKED and stroke.rim:
            _sweep(labels, points, stroke.width / 2 + stroke.rim, stroke.rim)


def _sweep(labels: Array, points: Array, reach: float, rim: float) -> None:
    """Clear the rim too, but for what is part of a mark beyond it. Slivers cannot be seen."""
    ends = np.array([points.min(axis=0) - reach, points.max(axis=0) + reach + 2]).clip(0)
    (left, top), (right, bottom) = ends.astype(int).tolist()
    window = labels[top:bottom, left:right]
    before = window.copy()
    _paint(labels, points, reach, UNMARKED)
    cleared = np.flatnonzero(before != window)
    rows, columns = np.divmod(cleared, max(window.shape[1], 1))
    rows, columns, were = rows + top, columns + left, before.take(cleared)
    is_part = np.zeros(len(cleared), bool)
    for down, across in np.rint(AROUND * rim).astype(int):
        near = np.ravel_multi_index((rows + down, columns + across), labels.shape, "clip")
        is_part |= labels.take(near) == were
    labels[rows[is_part], columns[is_part]] = were[is_part]


@kernel
def _paint(labels: Array, points: Array, radius: float, label: int) -> None:
    height, width = labels.shape
    for k in range(len(points)):
        x0, y0 = points[max(k - 1, 0), 0], points[max(k - 1, 0), 1]
        x1, y1 = points[k, 0], points[k, 1]
        top, bottom = math.ceil(min(y0, y1) - radius), math.floor(max(y0, y1) + radius)
        for row in range(max(top, 0), min(bottom + 1, height)):
            left, right = _span(x0, y0 - row, x1, y1 - row, radius)
            if left <= right:
                for column in range(max(math.ceil(left), 0), min(math.floor(right) + 1, width)):
                    labels[row, np.uint64(column)] = label


@step
def _span(x0: float, y0: float, x1: float, y1: float, radius: float) -> tuple[float, float]:
    """Return the part of the x axis within `radius` of a segment.

    The swept shape is convex, so the span runs between the outermost crossings of its two round
    ends and its two straight sides.
    """
    left, right = math.inf, -math.inf
    for x, y in ((x0, y0), (x1, y1)):
        if abs(y) <= radius:
            half = math.sqrt(radius * radius - y * y)
            left, right = min(left, x - half), max(right, x + half)
    dx, dy = x1 - x0, y1 - y0
    if dy != 0:
        scale = radius / math.sqrt(dx * dx + dy * dy)
        for side in (-scale, scale):
            along = -(y0 + side * dx) / dy
            if 0 <= along <= 1:
                x = x0 - side * dy + along * dx
                left, right = min(left, x), max(right, x)
    return left, right
