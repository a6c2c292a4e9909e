"""Painting strokes as labels, in the shape that a canvas gives a line with round ends."""

import math
from collections.abc import Iterable

import numpy as np

from hncseg.arrays import Array
from hncseg.jit import kernel, step
from hncseg.web.sketch import Stroke


def paint(labels: Array, strokes: Iterable[Stroke]) -> None:
    """Give each stroke's label to the pixels whose centres it covers. `labels` is uint8."""
    for stroke in strokes:
        # Pixel (0, 0) is the unit square on the page, and has its centre at the origin here.
        points = np.array(stroke.points, np.float64).reshape(-1, 2) - 0.5
        _paint(labels, points, stroke.width / 2, stroke.label)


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
