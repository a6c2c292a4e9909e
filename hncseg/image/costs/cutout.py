"""Evidence from transparency: a logo, or a picture that is already cut out."""

import math
from dataclasses import dataclass

import numpy as np

from hncseg.arrays import Floats
from hncseg.image.costs.field import MOST_CELLS
from hncseg.image.grid.neighborhood import border_share
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks
from hncseg.image.scene import Scene


@dataclass(frozen=True, eq=False)
class Cutout:
    """The opaque pixels are the object if transparency surrounds them, and if they have one colour
    or, without hints, a shape that no lens or crop gives."""

    scene: Scene

    @property
    def grid(self) -> WorkingGrid:
        return self.scene.grid(MOST_CELLS)

    def trust(self, marks: Marks) -> float:
        scene, valid = self.scene, self.scene.original.valid
        if valid is None or not valid.any():
            return 0
        if border_share(valid) > 1 / 4:
            return 0
        # NaN marks what was not measured, so its shape says nothing.
        has_alpha = valid.ndim == 2 and scene.original.pixels.dtype.kind != "f"
        is_shaped = valid[scene.area].mean() < 0.95 * math.pi / 4  # less full than a disc
        is_pointed_at = marks.inside is not None or marks.box is not None
        return float(scene.is_flat or (has_alpha and is_shaped and not is_pointed_at))

    def odds(self, marks: Marks, grid: WorkingGrid, earlier: Floats) -> Floats:
        return np.full(grid.shape, 8.0)
