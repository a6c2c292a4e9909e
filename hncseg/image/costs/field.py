"""Evidence from a plain background: a field of nuclei, a tray of coins, a product on white."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.image.features.combining import log_odds
from hncseg.image.features.plainness import plainness
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks
from hncseg.image.scene import Scene
from hncseg.image.weights import fitted

if TYPE_CHECKING:
    from hncseg.image.features.foreground import Foreground

# The grid is made fine enough for objects to be this many cells wide, up to so many cells.
CELLS_ACROSS, MOST_CELLS = 16, 1_000_000


@dataclass(frozen=True, eq=False)
class Field:
    """A scene read as things on a plain background, and the `belief`, 0 to 1, that it is so.

    The things are sought, and SciPy's filters imported, only when they are asked for.
    """

    scene: Scene
    coarse: WorkingGrid
    belief: float

    @classmethod
    def of(cls, scene: Scene, grid: WorkingGrid) -> Self:
        """Judge the picture on a coarse grid."""
        odds = log_odds(fitted("field"), plainness(scene.means(grid), scene.present(grid)))
        return cls(scene, grid, (1 + math.tanh(odds / 2)) / 2)

    @property
    def grid(self) -> WorkingGrid:
        """A grid over the same window that is fine enough for the objects."""
        return self.foreground.contrast.grid

    @cached_property
    def foreground(self) -> Foreground:
        """All that stands out on that grid."""
        from hncseg.image.features.contrast import LEAST_BLUR, Contrast
        from hncseg.image.features.foreground import Foreground

        coarse = self.coarse
        rough = Foreground.of(Contrast.of(self.scene, coarse))
        # What is faint or absent here may be a crowd of things that are smaller than cells.
        width = rough.width if rough.contrast.blur == LEAST_BLUR else 0
        if width >= CELLS_ACROSS or coarse.are_pixels:
            return rough
        zoom = max(CELLS_ACROSS / width, 2) if width else math.inf
        count = min(coarse.count * zoom ** len(coarse.shape), MOST_CELLS)
        return Foreground.of(Contrast.of(self.scene, self.scene.grid(count, coarse.window)))

    @cached_property
    def objects(self) -> Integers:
        """The foreground's parts without the debris."""
        from hncseg.image.features.foreground import object_cues

        parts = self.foreground.parts
        if not parts.any():
            return parts
        cues = object_cues(self.foreground.contrast, parts)
        is_object = log_odds(fitted("field object"), cues) > 0
        return parts * np.append(False, is_object)[parts]


def field_odds(field: Field, marks: Marks) -> Floats:
    """Return the log odds on `field.grid`.

    An object with a background mark is left out, unless it has an object mark too or is most of
    the mask.
    """
    from hncseg.image.features.foreground import SURE

    objects = field.objects
    left_out = objects != field.foreground.parts
    if marks.outside is not None:
        sources, sinks = marks.seeds(field.grid)
        areas = np.bincount(objects[objects > 0], minlength=1)
        refused = np.zeros(len(areas), bool)
        refused[objects[sinks]] = True
        refused[objects[sources]] = refused[0] = False
        left_out |= (refused & (2 * areas <= areas.sum()))[objects]
    return np.where(left_out, -SURE, field.foreground.odds).astype(np.float64)
