"""The nodes of the plain graph: the cells of a working grid that hold a valid pixel, in order."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Array
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.picture import Picture
from hncseg.image.scene import Scene


@dataclass(frozen=True, eq=False)
class Nodes:
    """`picture` has a pixel for each cell of the `grid`."""

    scene: Scene
    grid: WorkingGrid
    picture: Picture

    @classmethod
    def of(cls, scene: Scene, grid: WorkingGrid) -> Self:
        """Keep the pixels at full precision, unless they have to be averaged."""
        if grid.are_pixels:
            return cls(scene, grid, scene.picture)
        valid = None if scene.picture.valid is None else scene.present(grid)
        return cls(scene, grid, Picture(scene.colours(grid).tones, valid, grid.spacing))

    def from_cells(self, values: Array) -> Array:
        """Return a value a node from a value a cell."""
        return values.ravel() if self.picture.valid is None else values[self.picture.valid]

    def on_cells(self, values: Array, absent: float = 0) -> Array:
        """Return a value a cell from a value a node."""
        if self.picture.valid is None:
            return values.reshape(self.grid.shape)
        cells = np.full(self.grid.shape, absent, values.dtype)
        cells[self.picture.valid] = values
        return cells

    def on_picture(self, values: Array, absent: float = 0) -> Array:
        """As `on_cells`, with more cells for the frame, so as to line up with the whole picture."""
        sides = zip(self.scene.area, self.scene.original.shape, strict=True)
        margins = np.array([(side.start, size - side.stop) for side, size in sides])
        widths = np.rint(margins.T * self.grid.shape / self.grid.sizes).T.astype(int)
        return np.pad(self.on_cells(values, absent), widths, constant_values=absent)
