"""A row of measurements for each labelled region.

The values are those of scikit-image's `regionprops`, which takes a millisecond for each region.
Here all regions are summed at once, a slab of the picture at a time.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import ndimage

from hncseg.arrays import Array, Floats
from hncseg.io.raster import Raster

SLAB = 1 << 20  # pixels
# The length of outline at a border pixel, by 2 for each border pixel at its sides, 10 for each at
# its corners, and 1 for itself (Benkrid and others, as in scikit-image).
LENGTHS = np.zeros(50)
LENGTHS[[5, 7, 15, 17, 25, 27]], LENGTHS[[21, 33]], LENGTHS[[13, 23]] = 1, 2**0.5, (1 + 2**0.5) / 2

type Row = dict[str, Any]


def rows_of(
    pages: Sequence[tuple[Raster, Array]],
    name: str,
    classes: Iterable[int] = (),
    *,
    full: bool = False,
) -> list[Row]:
    """Measure each region of each page, and give each of these `classes` a row even if it has none.

    A `full` row names its channels, and has their sums and the physical position too.
    """
    rows = []
    for number, (raster, labels) in enumerate(pages):
        found = _measured(raster, labels.view(np.uint8) if labels.dtype == bool else labels, full)
        page = {"image": name} | ({"slice": number} if len(pages) > 1 else {})
        rows += [page | found.get(k, {"label": k, "area": 0}) for k in sorted({*classes, *found})]
    return rows


def _measured(raster: Raster, labels: Array, full: bool) -> dict[int, Row]:
    boxes = {k: box for k, box in enumerate(ndimage.find_objects(labels), 1) if box}
    numbers, axes = list(boxes), "zyx"[-labels.ndim :]
    ends = np.array([[(at.start, at.stop) for at in box] for box in boxes.values()], int)
    ends = ends.reshape(-1, labels.ndim, 2)
    corners = np.zeros((labels.ndim, max(numbers, default=0) + 1), int)
    corners[:, numbers] = ends[..., 0].T
    sums = {name: total[numbers] for name, total in _sums(raster.values, labels, corners).items()}
    areas = sums["area"]
    centres = {axis: sums[axis] / areas + ends[:, k, 0] for k, axis in enumerate(axes)}
    columns: dict[str, Any] = {"label": numbers, "area": areas.astype(int)}
    columns |= {axis: centres[axis].round(3) for axis in axes[::-1]}
    columns |= {f"{a}{end}": ends[:, axes.index(a), end] for end in (0, 1) for a in axes[::-1]}
    if labels.ndim == 2:
        columns |= {title: values.round(3) for title, values in _shapes(sums).items()}
    names = raster.channel_names if full else range(1, raster.values.shape[-1] + 1)
    for k, name in enumerate(names):
        columns[f"mean_{name}" if full or len(names) > 1 else "mean"] = _short(sums[str(k)] / areas)
    for k, name in enumerate(names if full else ()):
        is_float = raster.values.dtype.kind == "f"
        columns[f"sum_{name}"] = (
            _short(sums[str(k)]) if is_float else [int(s) for s in sums[str(k)]]
        )
    size = raster.pixel_size
    if size and size.is_measured and (labels.ndim == 2 or size.z):
        columns["physical_area"] = _short(areas * math.prod(getattr(size, axis) for axis in axes))
        columns["unit"] = [f"{size.unit}^{labels.ndim}"] * len(numbers)
        for axis in axes[::-1] if full else ():
            columns[f"physical_{axis}"] = _short(centres[axis] * getattr(size, axis))
    table = (each if isinstance(each, list) else each.tolist() for each in columns.values())
    return {row[0]: dict(zip(columns, row, strict=True)) for row in zip(*table, strict=True)}


def _sums(values: Array, labels: Array, corners: Array) -> dict[str, Floats]:
    """Sum each channel, by its place, and the coordinates from each region's corner, by name."""
    sums: dict[str, Floats] = {}
    step = max(SLAB // labels[0].size, 1)
    for top in range(0, len(labels), step):
        inside = labels[top : top + step] != 0
        own, places = labels[top : top + step][inside].astype(np.intp), np.array(np.nonzero(inside))
        places[0] += top
        terms: dict[str, Any] = dict(
            zip("zyx"[-labels.ndim :], places - corners[:, own], strict=True)
        )
        terms |= {str(k): channel for k, channel in enumerate(values[top : top + step][inside].T)}
        terms["area"] = np.ones(len(own))
        if labels.ndim == 2:
            terms |= {
                first + second: terms[first] * terms[second] for first, second in ("xx", "xy", "yy")
            }
            terms["perimeter"] = _lengths(labels, top, top + len(inside))[inside]
        for name, term in terms.items():
            sums[name] = sums.get(name, 0) + np.bincount(own, term, corners.shape[1])
    return sums


def _lengths(labels: Array, top: int, bottom: int) -> Floats:
    """Return the length of its region's outline that each pixel of some rows accounts for."""
    margins = (2 - min(top, 2), 2 - min(len(labels) - bottom, 2)), (2, 2)
    wide = np.pad(labels[max(top - 2, 0) : bottom + 2], margins)
    sides, corners = ((0, 1), (0, -1), (1, 0), (-1, 0)), ((1, 1), (1, -1), (-1, 1), (-1, -1))

    def beside(values: Array, down: int = 0, across: int = 0) -> Array:
        return values[1 + down :, 1 + across :][: len(values) - 2, : values.shape[1] - 2]

    border = beside(wide) * np.any([beside(wide, *way) != beside(wide) for way in sides], axis=0)
    codes = np.ones(beside(border).shape, np.uint8)
    for ways, worth in (sides, 2), (corners, 10):
        for way in ways:
            codes += (beside(border, *way) == beside(border)) * np.uint8(worth)
    return LENGTHS[codes * (beside(border) != 0)]


def _shapes(sums: dict[str, Floats]) -> dict[str, Floats]:
    """Return the outline's length, and the ellipse that has the same second moments."""
    x, y, xx, xy, yy = (sums[name] / sums["area"] for name in ("x", "y", "xx", "xy", "yy"))
    across, down = xx - x * x, yy - y * y
    middle, spread = (across + down) / 2, np.hypot((across - down) / 2, xy - x * y)
    long, short = (middle + spread).clip(0), (middle - spread).clip(0)
    return {
        "perimeter": sums["perimeter"],
        "axis_major_length": 4 * np.sqrt(long),
        "axis_minor_length": 4 * np.sqrt(short),
        "eccentricity": np.sqrt(1 - np.divide(short, long, np.ones_like(long), where=long > 0)),
    }


def _short(values: Floats) -> list[float]:
    return [float(f"{value:.7g}") for value in values.tolist()]
