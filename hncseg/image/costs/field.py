"""Evidence from a plain background: a field of nuclei, a tray of coins, a product on white."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.image.costs.meanfield import belief
from hncseg.image.features.appearance import SUPERPIXELS, grid_for
from hncseg.image.features.combining import log_odds
from hncseg.image.features.plainness import plainness
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks
from hncseg.image.refine.marks import filled_parts
from hncseg.image.scene import Scene
from hncseg.image.weights import fitted

if TYPE_CHECKING:
    from hncseg.image.features.foreground import Foreground

# The grid is made fine enough for objects to be this many cells wide, up to so many cells.
CELLS_ACROSS, MOST_CELLS = 16, 1_000_000
# From this many superpixels to twice as many, a clicked object is handed over to them.
RESOLVED = 15


@dataclass(frozen=True, eq=False)
class Field:
    """A scene read as things on a plain background, starting from a `coarse` grid.

    That is made finer if they are fewer than `across` cells wide.

    The things are sought, and SciPy's filters imported, only when they are asked for.
    """

    scene: Scene
    coarse: WorkingGrid
    across: float = CELLS_ACROSS

    @classmethod
    def of(cls, scene: Scene, marks: Marks) -> Self:
        return cls(scene, grid_for(scene).within_pixels())

    @property
    def grid(self) -> WorkingGrid:
        return self.foreground.contrast.grid

    def trust(self, marks: Marks) -> float:
        """With object marks, the belief counts only if they are dabs on small objects."""
        is_boxed = marks.box not in (None, self.coarse.window)
        if is_boxed or self.scene.is_flat or self._has_strokes(marks):
            return 0
        trust = min(max(1.25 * self.belief - 0.125, 0), 1)  # so that a photo pays for no search
        if marks.inside is None or not trust or self._means_ground(marks):
            return trust
        areas = np.bincount(self.objects.ravel()) / self.objects.size * SUPERPIXELS[2]
        areas[0] = math.inf
        largest = areas[self.objects[marks.seeds(self.grid)[0]]].max()
        return trust * float(np.clip(2 - largest / RESOLVED, 0, 1))

    def odds(self, marks: Marks, grid: WorkingGrid, earlier: Floats) -> Floats:
        """An object with a background mark is left out. If it has an object mark too, or is most
        of the mask, the earlier odds say which part goes."""
        from hncseg.image.features.foreground import SURE

        objects, (sources, sinks) = self.objects, marks.seeds(self.grid)
        if self._means_ground(marks):
            odds = self.grid.resampled(-self.foreground.odds, grid)
            return np.minimum(odds, earlier) if (objects[sinks] == 0).any() else odds
        areas = np.bincount(objects[objects > 0], minlength=1)
        marked, stays = np.zeros(len(areas), bool), 2 * areas > areas.sum()
        marked[objects[sinks]] = stays[objects[sources]] = True
        marked[0] = False
        left_out = (objects != self.foreground.parts) | (marked & ~stays)[objects]
        odds = self.grid.resampled(np.where(left_out, -SURE, self.foreground.odds), grid)
        return np.minimum(odds, earlier) if (marked & stays).any() else odds

    @cached_property
    def belief(self) -> float:
        """How likely it is that the picture is such a field, and not a photo of a scene."""
        cues = plainness(self.scene.colours(self.coarse).tones, self.scene.present(self.coarse))
        return float(belief(log_odds(fitted("field"), cues)))

    @cached_property
    def foreground(self) -> Foreground:
        """All that stands out, on a grid that is fine enough for it."""
        from hncseg.image.features.contrast import LEAST_BLUR, Contrast
        from hncseg.image.features.foreground import Foreground

        coarse = self.coarse
        rough = Foreground.of(Contrast.of(self.scene, coarse))
        # What is faint or absent here may be a crowd of things that are smaller than cells.
        width = rough.width if rough.contrast.blur == LEAST_BLUR else 0
        if width >= self.across or coarse.are_pixels:
            return rough
        zoom = max(self.across / width, 2) if width else math.inf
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
        return parts * np.append(False, log_odds(fitted("field object"), cues) > 0)[parts]

    def _means_ground(self, marks: Marks) -> bool:
        """Where the ground is no larger than what stands on it, the marks say which is which."""
        marked = self.objects[marks.seeds(self.grid)[0]]
        return marked.size > 0 and not marked.any() and bool((self.objects > 0).mean() >= 1 / 2)

    def _has_strokes(self, marks: Marks) -> bool:
        """Whether one object mark alone would fill a superpixel, as no click or dab does."""
        if marks.inside is None:
            return False
        marked = marks.seeds(self.coarse)[0]
        return filled_parts(marked, marked)[1] > max(marked.size / SUPERPIXELS[2], 3**marked.ndim)
