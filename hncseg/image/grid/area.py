"""The valid area: a picture without its transparent margin and without its frame.

A frame is a band of lines of one tone that ends in a straight step. A plain backdrop ends where
something first stands on it, so it is kept.
"""

import math

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.image.grid.window import Window, bounds, sizes_of, whole
from hncseg.image.picture import Picture

# A frame varies by less than this share of what it holds, and by less than its step.
EVENNESS = 0.2
# With more of the picture around it than this, a rectangle is a thing on a backdrop.
MOST_FRAME = 0.55
SAMPLES_A_LINE = 256


def valid_area(picture: Picture) -> Window:
    """Return the window that holds the picture itself."""
    area = whole(picture.shape) if picture.valid is None else bounds(picture.valid)
    for _ in ("mount", "mat", "line"):
        inner = _unframed(picture, area)
        if inner == area:
            break
        area = inner
    return area


def _unframed(picture: Picture, area: Window) -> Window:
    sizes = np.array(sizes_of(area))
    axes = np.flatnonzero(sizes > 2).tolist()
    sparse = tuple(
        slice(side.start, side.stop, 1 + size // 32) for side, size in zip(area, sizes, strict=True)
    )
    tolerance = EVENNESS * float(_grey(picture, sparse).std())
    plain, widths = np.zeros((2, len(area), 2), int)
    for axis in axes:
        plain[axis] = [_plain_depth(picture, area, axis, end, tolerance) for end in (0, -1)]
    if not plain.any() or (plain.sum(axis=1) >= sizes).any():
        return area
    content = _trimmed(area, plain)
    for axis in np.flatnonzero(plain.any(axis=1)).tolist():
        across = _lines(picture, (*content[:axis], area[axis], *content[axis + 1 :]), axis)
        spread = across[plain[axis, 0] : sizes[axis] - plain[axis, 1]].std(axis=1).mean().item()
        ends = zip((across, across[::-1]), plain[axis], strict=True)
        widths[axis] = [
            _step_depth(end[: depth + 2], spread) if depth else 0 for end, depth in ends
        ]
    # Where the picture has the frame's own tone there is no step, but an even frame goes on there.
    if widths.any() and np.ptp(widths[widths > 0]) <= 1:
        widths[(widths == 0) & (plain >= widths.max())] = widths.max()
    if (plain > 0)[widths == 0].any():
        return area  # the tone goes on around something, as it does around a bottle
    # Bars at both ends of one axis may be wide. A band on one side only may be a sky.
    shares = widths.sum(axis=1) / sizes
    widths[(widths.min(axis=1) == 0) & (shares > MOST_FRAME / 4)] = 0
    framed = 1 - np.prod(1 - widths.sum(axis=1) / sizes)
    is_letterbox = widths.any(axis=1).sum() == 1 and np.ptp(widths, axis=1).max() <= 1
    return _trimmed(area, widths) if framed <= MOST_FRAME ** (1 - is_letterbox / 2) else area


def _plain_depth(picture: Picture, area: Window, axis: int, end: int, tolerance: float) -> int:
    """Count the lines, from one end on, that have the outermost one's tone throughout."""
    first = range(area[axis].start, area[axis].stop)[end]
    outermost = _lines(picture, (*area[:axis], slice(first, first + 1), *area[axis + 1 :]), axis)
    if outermost.std() > tolerance:
        return 0
    lines = _lines(picture, area, axis)[:: end or 1]
    differs = np.square(lines - outermost.mean()).mean(axis=1) > tolerance**2
    return int(differs.argmax()) if differs.any() else len(lines)


def _lines(picture: Picture, window: Window, axis: int) -> Floats:
    """Return a row of grey samples for each line, or plane, across an axis."""
    count = SAMPLES_A_LINE ** (1 / (len(window) - 1))
    sampled = tuple(
        slice(side.start, side.stop, 1 if k == axis else math.ceil(size / count))
        for k, (side, size) in enumerate(zip(window, sizes_of(window), strict=True))
    )
    lines = np.moveaxis(_grey(picture, sampled), axis, 0)
    return lines.reshape(len(lines), -1)


def _grey(picture: Picture, sampled: Window) -> Floats:
    grey = np.einsum("...c->...", picture.pixels[sampled], dtype=np.float64, casting="unsafe")
    if picture.valid is None:
        return grey
    return np.where(picture.valid[sampled], grey, picture.extremes[0] * picture.pixels.shape[-1])


def _step_depth(lines: Floats, spread: float) -> int:
    """Return how many lines lie before a step that runs most of their length; 0 if none does."""
    steps = np.sort(abs(np.diff(lines, axis=0)))[:, lines.shape[1] // 5]
    depth = int((steps >= steps.max() / 2).argmax()) + 1
    noise = np.median(lines[:depth].std(axis=1))
    return depth if noise < min(float(steps.max()), EVENNESS * spread) else 0


def _trimmed(window: Window, widths: Integers) -> Window:
    return tuple(
        slice(side.start + near, side.stop - far)
        for side, (near, far) in zip(window, widths.tolist(), strict=True)
    )
