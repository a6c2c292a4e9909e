"""Filters along each axis in turn. Ours stay since SciPy's took half of a run of instances."""

import math

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.jit import kernel

RUN = 2048  # values that stay in the cache while every tap is added to them


def correlated(values: Floats, taps: Floats | list[float], axis: int) -> Floats:
    """Return float32 sums of neighbours times an odd number of taps, with the edges mirrored."""
    margins = [(len(taps) // 2 * (k == axis),) * 2 for k in range(values.ndim)]
    padded = np.ascontiguousarray(np.pad(values, margins, "symmetric"), np.float32)
    sums, outer = np.zeros(values.shape, np.float32), math.prod(values.shape[:axis])
    jump = math.prod(values.shape[axis + 1 :])
    _correlate(padded.reshape(outer, -1), np.array(taps, np.float32), jump, sums.reshape(outer, -1))
    return sums


def gaussian(values: Floats, widths: Floats) -> Floats:
    """Blur the first axes, each by a Gaussian of its own standard deviation."""
    for axis, width in enumerate(widths.tolist()):
        reach = int(3 * width + 0.5)
        taps = np.exp(-((np.arange(-reach, reach + 1) / width) ** 2) / 2)
        values = correlated(values, taps / taps.sum(), axis)
    return values


def depths_in(mask: Mask, steps: Floats) -> Floats:
    """Return each place's Euclidean distance from the nearest that is not in the mask."""
    beyond = np.square(np.multiply(mask.shape, steps)).sum()
    squares = np.multiply(mask, np.float32(beyond), order="C")
    for axis in reversed(range(mask.ndim)):
        lines = squares.reshape(math.prod(mask.shape[:axis]), mask.shape[axis], -1)
        squares = _nearest_along(lines, float(steps[axis])).reshape(mask.shape)
    return np.sqrt(squares, out=squares)


@kernel
def _correlate(padded: Floats, taps: Floats, jump: int, sums: Floats) -> None:
    for line in range(len(sums)):
        for start in range(0, sums.shape[1], RUN):
            run = sums[line, start : start + RUN]
            for k in range(len(taps)):
                shifted, tap = padded[line, start + k * jump :], taps[k]
                for at in range(len(run)):
                    run[at] += tap * shifted[at]


@kernel
def _nearest_along(squares: Floats, step: float) -> Floats:
    """Look each way along the middle axis, until the way alone is longer than the best so far."""
    found, last = np.empty_like(squares), squares.shape[1] - 1
    for outer in range(len(squares)):
        for at in range(last + 1):
            for inner in range(squares.shape[2]):
                best, way = squares[outer, at, inner], 1
                while (way * step) ** 2 < best and way <= last:
                    before = squares[outer, max(at - way, 0), inner]
                    after = squares[outer, min(at + way, last), inner]
                    best = min(best, min(before, after) + np.float32((way * step) ** 2))
                    way += 1
                found[outer, at, inner] = best
    return found
