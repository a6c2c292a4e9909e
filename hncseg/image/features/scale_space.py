"""Each pixel's tone, and its slope and curvature at doubling scales, from a pyramid.

None of them changes under a turn or a flip. All are local, so a window with a margin of `REACH`
has the very features that it has in the whole picture.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.image.grid.window import Window, seen_from, whole, widened
from hncseg.jit import kernel

LEVELS = {2: 5, 3: 3}  # by dimension; the last has cells of 16 pixels, or of 4 voxels
REACH = 8  # cells of the last level
# Slopes and curvatures above this count by their logs, so that faint textures are told apart too.
KNEE = 0.025

type Steps = tuple[int, ...]


@dataclass(frozen=True)
class ScaleSpace:
    """The pyramid for pixels of this `spacing`. An axis is halved only once it is the finest."""

    spacing: tuple[float, ...]

    @cached_property
    def strides(self) -> list[Steps]:
        """Each level's cell, in pixels."""
        ratios = np.log2(np.divide(self.spacing, min(self.spacing))).round().astype(int)
        return [tuple((2 ** (k - ratios).clip(0)).tolist()) for k in range(LEVELS[len(ratios)])]

    def around(self, window: Window, cells: int, limits: Window) -> Window:
        """Widen a window by so many cells of the last level."""
        return widened(window, tuple(cells * stride for stride in self.strides[-1]), limits)

    def levels(self, planes: Floats) -> Iterator[Floats]:
        """Give each level's features on its own grid. Like channels, they are on the first axis."""
        pooled = planes[:0]
        for level, (finer, strides) in enumerate(
            itertools.pairwise([self.strides[0], *self.strides])
        ):
            planes, pooled = (_halved(each, finer, strides) for each in (planes, pooled))
            lengths = np.multiply(self.spacing, strides)
            sharp = _blurred(planes)
            planes = _blurred(sharp)
            own = _derivatives(planes, lengths / lengths.min())
            # How rough the finer levels are around here tells textures apart.
            pooled = _blurred(_blurred(pooled))
            # Tones from further away would teach which classes happen to be neighbours.
            rough = np.concatenate([own, pooled])
            yield np.concatenate(
                [sharp if level < 2 else sharp[:0], np.arcsinh(rough / np.float32(KNEE))]
            )
            pooled = np.concatenate([pooled, abs(own[:: len(planes)])[:2]])

    @staticmethod
    def tone_columns(n_planes: int) -> Integers:
        """Return where the tones are in a row. All else tells how rough the picture is."""
        return np.r_[:n_planes, 4 * n_planes : 5 * n_planes]

    def rows(self, levels: list[Floats], places: tuple[Integers, ...]) -> Floats:
        """Return all features of some pixels, from the cells that hold them."""
        cells = (tuple(np.array(places) // np.c_[[*strides]]) for strides in self.strides)
        pairs = zip(levels, cells, strict=True)
        return np.hstack([np.moveaxis(level, 0, -1)[at] for level, at in pairs])

    def weighed(self, levels: list[Floats], weights: Floats, window: Window) -> Floats:
        """Return a window's rows times `weights`. Each level is weighed before it is enlarged."""
        outer = self.around(window, 2, whole(levels[0].shape[1:]))
        shares = np.split(weights, np.cumsum([len(level) for level in levels])[:-1])
        sums: Floats | None = None
        for level, share, strides in reversed([*zip(levels, shares, self.strides, strict=True)]):
            cells = zip(outer, strides, strict=True)
            part = level[:, *(slice(at.start // by, -(-at.stop // by)) for at, by in cells)]
            own = (part.reshape(len(part), -1).T @ share).reshape(*part.shape[1:], -1)
            sums = own if sums is None else _add_enlarged(sums, own)
        assert sums is not None
        return sums[seen_from(window, outer)]


def _add_enlarged(coarse: Floats, fine: Floats) -> Floats:
    axes = [axis for axis, size in enumerate(coarse.shape) if size != fine.shape[axis]]
    for axis in axes:
        shape = *fine.shape[: axis + 1], *coarse.shape[axis + 1 :]
        into, outer = (
            fine if axis == axes[-1] else np.zeros(shape, np.float32),
            math.prod(shape[:axis]),
        )
        _interpolate(
            coarse.reshape(outer, coarse.shape[axis], -1), into.reshape(outer, shape[axis], -1)
        )
        coarse = into
    return fine if axes else coarse + fine


@kernel
def _interpolate(coarse: Floats, fine: Floats) -> None:
    """Add values along the middle axis, on which `fine` has twice as many."""
    for outer in range(len(fine)):
        for at in range(fine.shape[1]):
            beside = min(max(at // 2 + 2 * (at % 2) - 1, 0), coarse.shape[1] - 1)
            near, far, into = coarse[outer, at // 2], coarse[outer, beside], fine[outer, at]
            for k in range(len(into)):
                into[k] += near[k] + np.float32(0.25) * (far[k] - near[k])


def _derivatives(planes: Floats, lengths: Floats) -> Floats:
    """Return the gradient's size, and the Hessian's mean eigenvalue plus and minus their spread."""
    slopes, bends = [], []
    for axis, length in enumerate(lengths.tolist(), 1):
        before, after = _neighbours(planes, axis)
        slopes.append((after - before) / (2 * length))
        bends.append((after + before - 2 * planes) / length**2)
    mean = sum(bends) / len(bends)
    squares = sum((bend - mean) ** 2 for bend in bends)
    for first, second in itertools.combinations(range(len(lengths)), 2):
        before, after = _neighbours(slopes[first], second + 1)
        squares += 2 * ((after - before) / (2 * float(lengths[second]))) ** 2
    spread = np.sqrt(squares / len(bends))
    return np.concatenate([np.sqrt(sum(s * s for s in slopes)), mean + spread, mean - spread])


def _neighbours(values: Floats, axis: int) -> tuple[Floats, Floats]:
    """Return the value before and after each along an axis. Beyond the edge, the edge's go on."""
    along = values.swapaxes(0, axis)
    ends = (part.swapaxes(0, axis) for part in (along[:1], along, along[-1:]))
    padded = np.concatenate(list(ends), axis).swapaxes(0, axis)
    return padded[:-2].swapaxes(0, axis), padded[2:].swapaxes(0, axis)


def _blurred(values: Floats) -> Floats:
    for axis in range(1, values.ndim):
        before, after = _neighbours(values, axis)
        values = (before + after + 2 * values) / 4
    return values


def _halved(values: Floats, finer: Steps, strides: Steps) -> Floats:
    for axis in _changed(finer, strides):
        firsts = np.arange(0, values.shape[axis], 2)
        values = (values.take(firsts, axis) + values.take(firsts + 1, axis, mode="clip")) / 2
    return values


def _changed(finer: Steps, strides: Steps) -> list[int]:
    """Return the axes that are halved between two levels, counted after the channels'."""
    return [
        axis for axis, pair in enumerate(zip(finer, strides, strict=True), 1) if len({*pair}) > 1
    ]
