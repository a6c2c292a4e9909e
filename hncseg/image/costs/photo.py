"""Evidence from colour, texture, outlines and place, for any picture that is not flat."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from hncseg.arrays import Floats
from hncseg.image.costs.enclosure import enclosure_odds
from hncseg.image.costs.marks import mark_odds
from hncseg.image.features.appearance import Appearance, grid_for
from hncseg.image.grid.window import Window, bounds, sizes_of, whole, widened
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import BACKGROUND, Marks
from hncseg.image.scene import Scene

# Around a box, this share of its mean side is taken in, to learn the background from.
BOX_MARGIN = 0.2


@dataclass(frozen=True, eq=False)
class Photo:
    """The object that the `box` or the border encloses, and what marks add to that."""

    scene: Scene
    grid: WorkingGrid
    box: Window | None

    @classmethod
    def of(cls, scene: Scene, marks: Marks) -> Self:
        """A box gets the grid to itself, with a margin and any object marks beyond it."""
        window = whole(scene.shape)
        if marks.box is not None:
            held = marks.box if marks.inside is None else bounds(marks.labels != BACKGROUND)
            side = math.prod(sizes_of(held)) ** (1 / len(held))
            window = widened(held, math.ceil(BOX_MARGIN * side), window)
        return cls(scene, grid_for(scene, window), marks.box)

    def trust(self, marks: Marks) -> float:
        return float(not self.scene.is_flat)

    def odds(self, marks: Marks, grid: WorkingGrid, earlier: Floats) -> Floats:
        if marks.are_drawn:
            return self.grid.resampled(mark_odds(self.appearance, marks, self.prior), grid)
        return self.prior_on(grid)

    def prior_on(self, grid: WorkingGrid) -> Floats:
        """Return the log odds of each cell before any click or stroke."""
        return self.grid.resampled(self.appearance.superpixels.spread(self.prior), grid)

    @cached_property
    def appearance(self) -> Appearance:
        """The window's superpixels."""
        return self.scene.measured.get(self.grid, lambda: Appearance.of(self.scene, self.grid))

    @cached_property
    def prior(self) -> Floats:
        """Their log odds before any click or stroke."""
        key = self.grid, self.box
        return self.scene.measured.get(key, lambda: enclosure_odds(self.appearance, self.box))
