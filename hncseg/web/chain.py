"""One object's chain: its levels for the slider, and its full-size mask at any β."""

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.image.grid.neighborhood import grown
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.modes.object import ObjectMode
from hncseg.image.refine.band import Refiner
from hncseg.image.segment import Posed, finish

PREVIEW_PIXELS = 310_000  # sharpness on a screen against time
JUST = 1e-3  # the level of a pixel that refining has taken across the outline


class ObjectChain:
    """The object mode, stopped before its choice."""

    def __init__(self, posed: Posed) -> None:
        assert isinstance(posed.mode, ObjectMode)
        self._mode, self._grid = posed.mode, posed.task.grid
        self._chain = posed.mode.chain(posed.task)

    def mask(self, beta: float) -> Mask:
        """Return what `hncseg segment` gives at this β."""
        return finish(self._mode, self._grid, self._chain.choice(beta)).mask

    def levels(self) -> Floats:
        """Return float32 levels on a grid over the whole picture, for showing any β at once.

        ``levels < 0`` is the default mask, shrunk if the picture is large. Where another β moves
        the outline, it is not yet refined.
        """
        scene, grid = self._mode.scene, self._grid
        coarse = self._chain.levels.astype(np.float32)
        sides = zip(scene.area, scene.original.shape, strict=True)
        picture = tuple(slice(-side.start, size - side.start) for side, size in sides)
        screen = WorkingGrid.about(PREVIEW_PIXELS, picture, grid.pixel_spacing)
        rows, columns = (
            (side.start <= centres) & (centres < side.stop)
            for side, centres in zip(grid.window, screen.centres(), strict=True)
        )
        shown = rows & columns
        mask = Refiner(scene, grid, self._mode.marks)(coarse < 0, max(shown.sum(), grid.count))
        # Where refining has moved the outline, a pixel takes a level from its new side.
        lowest = np.where(coarse < 0, coarse, np.minimum(-grown(-coarse), -JUST))
        highest = np.where(coarse < 0, np.maximum(grown(coarse), JUST), coarse)
        inside = grid.resized(mask.shape).enlarge(mask, screen)
        levels = np.where(inside, grid.enlarge(lowest, screen), grid.enlarge(highest, screen))
        return np.where(shown, levels, np.float32(np.inf))
