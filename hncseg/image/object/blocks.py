"""A window of a picture cut into blocks of pixels: the grids from coarse to full size."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.jit import kernel

Window = tuple[slice, ...]


@dataclass(frozen=True)
class Blocks:
    """`shape` blocks tile `window`. Along an axis their sizes differ by at most one pixel."""

    window: Window
    shape: tuple[int, ...]
    pixel_spacing: tuple[float, ...]

    @classmethod
    def about(cls, count: float, window: Window, spacing: tuple[float, ...] | None) -> Self:
        """Cut the window into about `count` blocks, as near to cubes as its pixels allow."""
        spacing = spacing or (1.0,) * len(window)
        sizes = [side.stop - side.start for side in window]
        extents = np.multiply(sizes, spacing)
        # Axes that are already at one block, or at one block a pixel, leave the rest to others.
        side_lengths = np.geomspace(min(spacing), extents.max(), 400)[:, None]
        shapes = np.clip(np.rint(extents / side_lengths), 1, sizes)
        fitting = shapes[shapes.prod(axis=1) <= max(count, 1)]
        return cls(window, tuple(map(int, fitting[0])), spacing)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The window's shape in pixels."""
        return tuple(side.stop - side.start for side in self.window)

    @cached_property
    def spacing(self) -> tuple[float, ...]:
        """The length of a step from block to block along each axis."""
        return tuple(np.multiply(self.pixel_spacing, self.sizes) / self.shape)

    @property
    def count(self) -> int:
        """How many blocks there are."""
        return math.prod(self.shape)

    @property
    def are_pixels(self) -> bool:
        """Whether each block is one pixel."""
        return self.shape == self.sizes

    def pixels_of(self, part: Window) -> Window:
        """Return the window of the picture that a window of blocks covers."""
        return tuple(
            slice(int(edges[side.start]), int(edges[side.stop]))
            for edges, side in zip(self._edges, part, strict=True)
        )

    def within(self, pixels: Window) -> Window:
        """Return the window of the blocks that lie wholly in a window of the picture."""
        return tuple(
            slice(int((edges < side.start).sum()), max(int((edges <= side.stop).sum()) - 1, 0))
            for edges, side in zip(self._edges, pixels, strict=True)
        )

    def parents(self, finer: Blocks) -> list[Integers]:
        """Along each axis, the block that holds the centre of each of `finer`'s blocks."""
        return [
            np.searchsorted(edges, (fine[:-1] + fine[1:] - 1) // 2, side="right") - 1
            for edges, fine in zip(self._edges, finer._edges, strict=True)
        ]

    def enlarge(self, values: Array, finer: Blocks) -> Array:
        """Repeat a value a block onto finer blocks of the same window."""
        for axis, parent in reversed(list(enumerate(self.parents(finer)))):
            values = values.take(parent, axis)  # the last axis first, so that the rest copy rows
        return values

    def places(self, finer: Blocks, which: Integers) -> Floats:
        """Return the centres of `finer`'s blocks `which` on this grid, with a row for each axis."""
        indices = np.unravel_index(which, finer.shape)
        return np.stack(
            [
                ((np.arange(many, dtype=np.float32) + 0.5) * few / many - 0.5).take(at)
                for at, few, many in zip(indices, self.shape, finer.shape, strict=True)
            ]
        )

    @cached_property
    def centres(self) -> Floats:
        """Each block's centre in pixels of the picture, with a row for each axis."""
        middles = [(edges[:-1] + edges[1:]) / 2 for edges in self._edges]
        return np.reshape(np.meshgrid(*middles, indexing="ij", copy=False), (len(middles), -1))

    def means(self, pixels: Array, which: Integers | None = None) -> Floats:
        """Average uint8 `pixels`, channels last, over all blocks or those numbered `which`."""
        return self._pooled(pixels, which, join=False)

    def unions(self, bits: Array, which: Integers | None = None) -> Array:
        """Join the uint8 `bits` of each block's pixels with a bitwise or."""
        return self._pooled(bits[..., None], which, join=True)[:, 0].astype(np.uint8)

    @cached_property
    def _edges(self) -> list[Integers]:
        return [
            side.start + np.arange(n + 1) * size // n
            for side, n, size in zip(self.window, self.shape, self.sizes, strict=True)
        ]

    def _pooled(self, pixels: Array, which: Integers | None, join: bool) -> Floats:
        which = np.arange(self.count) if which is None else which.astype(np.int64, copy=False)
        *_, height, width, n_channels = pixels.shape
        planes, rows, columns = [np.arange(2), *self._edges][-3:]  # a picture has one plane
        pooled = np.empty((len(which), n_channels), np.float32)
        lines = np.require(pixels, np.uint8, ["C", "W"]).reshape(-1, height, width * n_channels)
        sums = np.empty(lines.shape[2], np.uint32)
        _pool(lines, planes, rows, columns, which, join, sums, pooled)
        return pooled


def grown(values: Array, steps: int | tuple[int, ...] = 1) -> Array:
    """Return the largest value within `steps` along each axis: of a mask, all that touches it.

    Strides double, so a wide window takes few passes, and far less time than SciPy's filter.
    """
    values = values.copy()
    for axis, most in enumerate(np.broadcast_to(steps, values.ndim).tolist()):
        along, reach = values.swapaxes(0, axis), 0
        while reach < most:
            stride = min(reach + 1, most - reach)
            pairs = np.maximum(along[stride:], along[:-stride])
            along[stride:] = pairs
            np.maximum(along[:-stride], pairs, out=along[:-stride])
            reach += stride
    return values


def whole(shape: tuple[int, ...]) -> Window:
    """Return the window that is all of a picture."""
    return tuple(slice(0, size) for size in shape)


def bounds(mask: Mask) -> Window:
    """Return the smallest window that holds a mask, which must not be empty."""
    axes = set(range(mask.ndim))
    filled = (np.flatnonzero(mask.any(axis=tuple(axes - {axis}))) for axis in sorted(axes))
    return tuple(slice(int(at[0]), int(at[-1]) + 1) for at in filled)


@kernel
def _pool(
    lines: Array,
    planes: Array,
    rows: Array,
    columns: Array,
    which: Array,
    join: bool,
    sums: Array,
    pooled: Floats,
) -> None:
    """Take each run of blocks in a row at once: down its lines first, which vectorises."""
    n_channels, n_columns, n_rows = pooled.shape[1], len(columns) - 1, len(rows) - 1
    first = 0
    while first < len(which):
        row, column = divmod(which[first], n_columns)
        plane, row = divmod(row, n_rows)
        n = 1
        most = min(len(which) - first, n_columns - column)
        while n < most and which[first + n] == which[first] + n:
            n += 1
        left, right = columns[column] * n_channels, columns[column + n] * n_channels
        for x in range(np.uint64(left), np.uint64(right)):
            sums[x] = 0
        for z in range(planes[plane], planes[plane + 1]):
            for y in range(rows[row], rows[row + 1]):
                for x in range(np.uint64(left), np.uint64(right)):
                    sums[x] = sums[x] | lines[z, y, x] if join else sums[x] + lines[z, y, x]
        n_lines = (planes[plane + 1] - planes[plane]) * (rows[row + 1] - rows[row])
        for k in range(n):
            left, right = columns[column + k], columns[column + k + 1]
            for channel in range(n_channels):
                total = 0
                for at in range(left, right):
                    value = sums[np.uint64(at * n_channels + channel)]
                    total = total | value if join else total + value
                pooled[first + k, channel] = total if join else total / (n_lines * (right - left))
        first += n
