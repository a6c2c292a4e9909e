"""The working grid: equal cells over a window of the picture, and the one way down to them."""

import math
from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.image.grid.lattice import Lattice
from hncseg.image.grid.window import Window, sizes_of, whole
from hncseg.jit import variant


@dataclass(frozen=True)
class WorkingGrid:
    """`shape` equal cells tile `window`.

    A cell takes its share of each pixel that it cuts through, so a flipped or enlarged picture
    has the same cells.
    """

    window: Window
    shape: tuple[int, ...]
    pixel_spacing: tuple[float, ...]

    @classmethod
    def about(cls, count: float, window: Window, spacing: tuple[float, ...] | None) -> Self:
        """Cut the window into at most `count` cells, as near to cubes as its pixels allow."""
        sizes = np.array(sizes_of(window))
        spacing = spacing or (1.0,) * len(window)
        shape, extents = sizes.astype(float), sizes * spacing
        # An axis that is at one cell a pixel, or at one cell, leaves the rest to the others.
        free = np.full(len(sizes), count < math.prod(sizes.tolist()))
        while free.any():
            side = (extents[free].prod() * shape[~free].prod() / max(count, 1)) ** (1 / free.sum())
            wanted = extents / side
            stuck = free & (wanted < 1 if (wanted[free] < 1).any() else wanted > sizes)
            shape[free] = wanted.clip(1, sizes)[free]
            free &= ~stuck & stuck.any()
        return cls(window, tuple((shape + 1e-9).astype(int).tolist()), spacing)

    def resized(self, shape: tuple[int, ...]) -> Self:
        """Return the grid of another shape over the same window."""
        return type(self)(self.window, shape, self.pixel_spacing)

    def within_pixels(self) -> Self:
        """Return this grid, with no more cells along any axis than there are pixels."""
        return self.resized(tuple(map(min, self.shape, self.sizes, strict=True)))

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The window's shape in pixels."""
        return sizes_of(self.window)

    @cached_property
    def spacing(self) -> tuple[float, ...]:
        """The length of a step from cell to cell along each axis."""
        return tuple((np.multiply(self.pixel_spacing, self.sizes) / self.shape).tolist())

    @property
    def count(self) -> int:
        """How many cells there are."""
        return math.prod(self.shape)

    @property
    def are_pixels(self) -> bool:
        """Whether each cell is one pixel."""
        return self.shape == self.sizes

    def lattice(self, neighbors: int | None, keep: Mask | None = None) -> Lattice:
        """Join all cells, or those to `keep`, to their neighbours."""
        return Lattice.build(self.shape, neighbors, spacing=self.spacing, keep=keep)

    def down(self, pixels: Array, which: Integers | None = None) -> Floats:
        """Average a picture's values over each cell, or over the cells numbered `which`.

        Channels, if there are any, are last and stay so.
        """
        ndim, cells = len(self.shape), self.shape if which is None else (len(which),)
        if pixels.dtype == bool:
            pixels = pixels.view(np.uint8)
        if self.are_pixels and which is None:
            return pixels[self.window].astype(np.float32)
        dtype = np.dtype(np.uint8 if pixels.dtype == np.uint8 else np.float32)
        height, width = pixels.shape[ndim - 2 : ndim]
        n_channels = math.prod(pixels.shape[ndim:])
        lines = np.require(pixels, dtype, ["C", "W"]).reshape(-1, height, width * n_channels)
        which = np.arange(self.count) if which is None else which.astype(np.int64, copy=False)
        means = np.empty((len(which), n_channels), np.float32)
        edges = [np.arange(2.0), *self._edges][-3:]  # a flat picture has one plane
        sums = np.empty(lines.shape[2], np.float32)
        variant(_average, dtype.name)(lines, *edges, which, sums, means)
        return means.reshape(*cells, *pixels.shape[ndim:])

    def touched(self, pixels: Mask, which: Integers | None = None) -> Mask:
        """Return which cells hold any of these pixels."""
        return self.down(pixels, which) > 0

    def enlarge(self, values: Array, finer: WorkingGrid) -> Array:
        """Give each of the finer grid's cells the value of the cell that holds its centre."""
        for axis in reversed(range(len(self.shape))):  # so that the later passes copy whole rows
            values = values.take(np.rint(self.places(finer, axis)).astype(np.intp), axis)
        return values

    def resampled(self, values: Floats, other: WorkingGrid) -> Floats:
        """Return values of these cells on any other grid. Beyond this one, the edge's go on."""
        if other == self:
            return values
        if other.window == self.window and other.count <= self.count:
            return replace(other, window=whole(self.shape)).down(values)
        for axis in range(len(self.shape)):
            places = self.places(other, axis)
            before = places.astype(np.intp)
            shares = (
                (places - before).astype(np.float32).reshape(-1, *[1] * (values.ndim - axis - 1))
            )
            lower, upper = (values.take(at, axis, mode="clip") for at in (before, before + 1))
            values = lower + shares * (upper - lower)
        return values

    def places(self, finer: WorkingGrid, axis: int) -> Floats:
        """Return the centres of another grid's cells along an axis, counted in this one's."""
        edges, own = finer._edges[axis], self._edges[axis]
        centres = ((edges[:-1] + edges[1:]) / 2 - own[0]) / (own[1] - own[0]) - 0.5
        return centres.clip(0, self.shape[axis] - 1).astype(np.float32)

    def centres(self) -> tuple[Floats, ...]:
        """Return the cells' centres along each axis, in pixels, shaped to broadcast."""
        return np.ix_(*((edges[:-1] + edges[1:]) / 2 for edges in self._edges))

    @cached_property
    def _edges(self) -> list[Floats]:
        return [
            side.start + np.arange(n + 1) * size / n
            for side, n, size in zip(self.window, self.shape, self.sizes, strict=True)
        ]


def _average(
    lines: Array,
    planes: Floats,
    rows: Floats,
    columns: Floats,
    which: Integers,
    sums: Floats,
    means: Floats,
) -> None:
    """Take each run of cells in a row at once: down its lines first, which vectorises."""
    n_channels, n_columns, n_rows = means.shape[1], len(columns) - 1, len(rows) - 1
    volume = (planes[1] - planes[0]) * (rows[1] - rows[0]) * (columns[1] - columns[0])
    first = 0
    while first < len(which):
        row, column = divmod(which[first], n_columns)
        plane, row = divmod(row, n_rows)
        n, most = 1, min(len(which) - first, n_columns - column)
        while n < most and which[first + n] == which[first] + n:
            n += 1
        start = np.uint64(int(columns[column]) * n_channels)
        stop = np.uint64(math.ceil(columns[column + n]) * n_channels)
        for x in range(start, stop):
            sums[x] = 0
        for z in range(int(planes[plane]), math.ceil(planes[plane + 1])):
            depth = (min(z + 1, planes[plane + 1]) - max(z, planes[plane])) / volume
            for y in range(int(rows[row]), math.ceil(rows[row + 1])):
                share = np.float32(depth * (min(y + 1, rows[row + 1]) - max(y, rows[row])))
                for x in range(start, stop):
                    sums[x] += share * np.float32(lines[z, y, x])
        for k in range(n):
            left, right = columns[column + k], columns[column + k + 1]
            near, far = int(left), math.ceil(right) - 1
            head, tail = np.float32(min(near + 1, right) - left), np.float32(right - far)
            for channel in range(n_channels):
                total = head * sums[np.uint64(near * n_channels + channel)]
                for at in range(near + 1, far):
                    total += sums[np.uint64(at * n_channels + channel)]
                if far > near:
                    total += tail * sums[np.uint64(far * n_channels + channel)]
                means[first + k, channel] = total
        first += n
