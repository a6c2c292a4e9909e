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

    def parents(self, finer: "Blocks") -> list[Integers]:
        """Along each axis, the block that holds the centre of each of `finer`'s blocks."""
        return [
            np.searchsorted(edges, (fine[:-1] + fine[1:] - 1) // 2, side="right") - 1
            for edges, fine in zip(self._edges, finer._edges, strict=True)
        ]

    def enlarge(self, values: Array, finer: "Blocks") -> Array:
        """Repeat a value a block onto finer blocks of the same window."""
        for axis, parent in reversed(list(enumerate(self.parents(finer)))):
            values = values.take(parent, axis)  # the last axis first, so that the rest copy rows
        return values

    def places(self, finer: "Blocks", which: Integers) -> Floats:
        """Return the centres of `finer`'s blocks `which`, a row an axis, counted in these blocks."""
        indices = np.unravel_index(which, finer.shape)
        return np.stack(
            [
                ((np.arange(many, dtype=np.float32) + 0.5) * few / many - 0.5).take(at)
                for at, few, many in zip(indices, self.shape, finer.shape, strict=True)
            ]
        )

    def centres(self) -> Floats:
        """Return each block's centre in pixels of the picture, a row an axis."""
        middles = [(edges[:-1] + edges[1:]) / 2 for edges in self._edges]
        return np.reshape(np.meshgrid(*middles, indexing="ij"), (len(middles), -1))

    def means(self, pixels: Array, valid: Mask, which: Integers) -> Floats:
        """Average the valid uint8 `pixels`, channels last, of the blocks numbered `which`."""
        means = np.zeros((len(which), pixels.shape[-1]), np.float32)
        volume = pixels.reshape(-1, *pixels.shape[-3:])
        _average(volume, valid.reshape(volume.shape[:3]), self._corners(which), means)
        return means

    def unions(self, bits: Array, which: Integers) -> Array:
        """Join the uint8 `bits` of each block's pixels with a bitwise or."""
        return _join_bits(bits.reshape(-1, *bits.shape[-2:]), self._corners(which))

    @cached_property
    def _edges(self) -> list[Integers]:
        return [
            side.start + np.arange(n + 1) * size // n
            for side, n, size in zip(self.window, self.shape, self.sizes, strict=True)
        ]

    def _corners(self, which: Integers) -> Array:
        """Return the rows z0, z1, y0, y1, x0, x1 of these blocks; a picture has one plane."""
        corners = np.zeros((3, 2, len(which)), np.uint32)
        corners[0, 1] = 1
        places = np.unravel_index(which, self.shape)
        for pair, edges, at in zip(corners[-len(places) :], self._edges, places, strict=True):
            pair[0], pair[1] = edges[at], edges[1:][at]
        return corners.reshape(6, -1)


def grown(mask: Mask, steps: int = 1) -> Mask:
    """Return the mask with all that touches it, even at a corner, `steps` times over."""
    mask = mask.copy()
    for axis in list(range(mask.ndim)) * steps:
        along = mask.swapaxes(0, axis)
        along[1:] |= along[:-1]
        along[:-1] |= along[1:]
    return mask


def bounds(mask: Mask) -> Window:
    """Return the smallest window that holds a mask, which must not be empty."""
    axes = set(range(mask.ndim))
    filled = (np.flatnonzero(mask.any(axis=tuple(axes - {axis}))) for axis in sorted(axes))
    return tuple(slice(int(at[0]), int(at[-1]) + 1) for at in filled)


@kernel
def _average(pixels: Array, valid: Mask, corners: Array, means: Floats) -> None:
    for k in range(len(means)):
        for channel in range(pixels.shape[3]):
            total = count = 0
            for z in range(corners[0, k], corners[1, k]):
                for y in range(corners[2, k], corners[3, k]):
                    for x in range(corners[4, k], corners[5, k]):
                        counts = valid[z, y, x]
                        total += counts * pixels[z, y, x, channel]
                        count += counts
            means[k, channel] = total / max(count, 1)


@kernel
def _join_bits(bits: Array, corners: Array) -> Array:
    unions = np.empty(corners.shape[1], np.uint8)
    for k in range(len(unions)):
        union = 0
        for z in range(corners[0, k], corners[1, k]):
            for y in range(corners[2, k], corners[3, k]):
                for x in range(corners[4, k], corners[5, k]):
                    union |= bits[z, y, x]
        unions[k] = union
    return unions
