"""Evidence from a plain background: a field of nuclei, a tray of coins, a product on white."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.image.features.appearance import SUPERPIXELS, grid_for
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
# An object of this many superpixels, up to twice as many, is handed over to them.
RESOLVED = 15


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
        odds = log_odds(fitted("field"), plainness(scene.colours(grid).tones, scene.present(grid)))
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


@dataclass(frozen=True, eq=False)
class FieldEvidence:
    """The field as a source of evidence, which sees the things that superpixels are too large for."""

    scene: Scene

    @classmethod
    def of(cls, scene: Scene, marks: Marks) -> Self:
        return cls(scene)

    @property
    def grid(self) -> WorkingGrid:
        return self._field.grid

    def trust(self, marks: Marks) -> float:
        """With object marks, the belief counts only if they lie on objects, and on small ones."""
        if marks.box is not None or self.scene.is_flat or self._has_strokes(marks):
            return 0
        belief = min(max(1.1 * self._field.belief - 0.05, 0), 1)  # so that photos pay no more
        if marks.inside is None or not belief:
            return belief
        objects = self._field.objects
        marked = objects[self.grid.touched(marks.inside)]
        superpixels = np.bincount(objects.ravel())[marked].max() / objects.size * SUPERPIXELS
        return belief * float(np.clip(2 - superpixels / RESOLVED, 0, 1))

    def odds(self, marks: Marks, grid: WorkingGrid, earlier: Floats) -> Floats:
        """Where a background mark lies on an object that stays, the earlier odds may remove part."""
        odds = field_odds(self._field, marks)
        disputed = marks.outside is not None and (odds[marks.seeds(self.grid)[1]] > 0).any()
        odds = self.grid.resampled(odds, grid)
        return np.minimum(odds, earlier) if disputed else odds

    def _has_strokes(self, marks: Marks) -> bool:
        """Whether an object mark alone would fill a superpixel, as no click or dab does."""
        if marks.inside is None:
            return False
        from scipy.ndimage import label

        grid = grid_for(self.scene)
        marked = marks.seeds(grid)[0]
        strokes = label(marked, np.ones((3,) * marked.ndim))[0][marked]
        return bool(np.bincount(strokes).max() > grid.count / SUPERPIXELS)

    @cached_property
    def _field(self) -> Field:
        return Field.of(self.scene, grid_for(self.scene).within_pixels())
