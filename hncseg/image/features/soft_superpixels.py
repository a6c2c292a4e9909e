"""Soft superpixels: SLIC in which each cell belongs, by shares, to the superpixels around it.

Shares vary smoothly with the picture and favour no direction, so a flip, a crop or a new JPEG
moves nothing by a jump. Hard superpixels, the libraries' too, regroup at the slightest change.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.jit import kernel

# A step from one superpixel to the next counts as this many typical steps of colour, squared.
COMPACTNESS = 1.0
ROUNDS = 2


@dataclass(frozen=True, eq=False)
class SoftSuperpixels:
    """One superpixel for each tile of cells. Values of superpixels are in C order.

    Attributes
    ----------
    shape, tile
        The number of tiles along each axis, and of cells in a tile.
    around
        For each tile, the superpixels that its cells may belong to.
    shares
        For each tile and each of those, the share of each cell that does.
    """

    shape: tuple[int, ...]
    tile: tuple[int, ...]
    around: Integers
    shares: Floats

    @classmethod
    def of(cls, shades: Floats, shape: tuple[int, ...]) -> Self:
        """Cluster a grid's shades, with channels first. `shape` must divide the grid's."""
        tile = tuple(cells // tiles for cells, tiles in zip(shades.shape[1:], shape, strict=True))
        offsets = np.array(list(itertools.product((-1, 0, 1), repeat=len(shape))))
        places = np.indices(shape).reshape(len(shape), -1, 1) + offsets.T[:, None]
        around = np.ravel_multi_index(tuple(places), shape, mode="clip")
        exists = (places == np.unravel_index(around, shape)).all(axis=0)
        within = (np.indices(tile).reshape(len(tile), -1).T + 0.5) / tile - 0.5
        # A superpixel's claim fades to nothing where its reach ends.
        fading = np.cos((within - offsets[:, None]) * np.pi / 3).prod(axis=-1).astype(np.float32)

        shares = np.zeros((*around.shape, math.prod(tile)), np.float32)
        shares[:, len(offsets) // 2] = 1
        pixels = cls(shape, tile, around, shares)
        places = (np.indices(shades.shape[1:], np.float32).T / np.array(tile, np.float32)).T
        points = pixels._tiled(
            np.concatenate([np.ones_like(shades[:1]), shades, places * math.sqrt(COMPACTNESS)])
        )
        for _ in range(ROUNDS):
            sums = pixels._sums(points)
            _assign(points, sums / (sums[:, :1] + 1e-12), around, exists, fading, shares)
        return pixels

    @cached_property
    def sizes(self) -> Floats:
        """How many cells each superpixel has."""
        return self._sums(np.ones_like(self.shares[:, :1]))[:, 0]

    def means(self, values: Array) -> Floats:
        """Average values of the cells, with channels first, to a row a superpixel."""
        return self.sums(values) / (self.sizes[:, None] + 1e-12)

    def sums(self, values: Array) -> Floats:
        """Add up such values instead."""
        return self._sums(self._tiled(values))

    def spread(self, values: Floats) -> Floats:
        """Give each cell the mean of its superpixels' values."""
        tiles = np.matmul(values.astype(np.float32)[self.around][:, None], self.shares)
        order = np.arange(2 * len(self.shape)).reshape(2, -1).T.ravel()
        cells = tiles.reshape(*self.shape, *self.tile).transpose(order)
        return cells.reshape(np.multiply(self.shape, self.tile))

    def _tiled(self, values: Array) -> Floats:
        """Return (tiles, channels, cells of a tile), so that loops over cells vectorise."""
        split = values.reshape(
            len(values), *itertools.chain(*zip(self.shape, self.tile, strict=True))
        )
        tiles = split.transpose(*range(1, split.ndim, 2), *range(0, split.ndim, 2))
        return np.ascontiguousarray(tiles, np.float32).reshape(len(self.around), len(values), -1)

    def _sums(self, tiled: Floats) -> Floats:
        sums = np.zeros((len(tiled), tiled.shape[1]), np.float32)
        _gather(tiled @ self.shares.swapaxes(1, 2), self.around, sums)
        return sums


@kernel
def _gather(claims: Floats, around: Integers, sums: Floats) -> None:
    for tile in range(len(around)):
        for channel in range(sums.shape[1]):
            for k in range(around.shape[1]):
                sums[around[tile, k], channel] += claims[tile, channel, k]


@kernel
def _assign(
    points: Floats, centres: Floats, around: Integers, exists: Array, fading: Floats, shares: Floats
) -> None:
    """Share each cell out by the inverse fourth power of its squared distance to each centre."""
    n_cells = points.shape[2]
    totals = np.empty(n_cells, np.float32)
    for tile in range(len(around)):
        for cell in range(n_cells):
            totals[cell] = 1e-37
        for k in range(around.shape[1]):
            claims, present = shares[tile, k], np.float32(exists[tile, k])
            for cell in range(n_cells):
                claims[cell] = 0.25
            for channel in range(1, points.shape[1]):  # the first only counts cells
                centre = centres[around[tile, k], channel]
                for cell in range(n_cells):
                    gap = points[tile, channel, cell] - centre
                    claims[cell] += gap * gap
            for cell in range(n_cells):
                near = np.float32(1) / (claims[cell] * claims[cell])
                claims[cell] = present * fading[k, cell] * near * near
                totals[cell] += claims[cell]
        for k in range(around.shape[1]):
            for cell in range(n_cells):
                shares[tile, k, cell] /= totals[cell]
