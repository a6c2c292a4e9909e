"""A picture's whole trip, which is the same in every mode and for every interface:

picture + hints → working grid → features → costs → graph → chain → choice → full size → result
"""

from copy import replace
from functools import partial
from typing import Any

import numpy as np

from hncseg.arrays import Array, Floats, Mask
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Hints, Marks
from hncseg.image.modes import mode_for
from hncseg.image.modes.base import Choice, Mode, Task, stitched
from hncseg.image.objects import Objects
from hncseg.image.picture import Picture
from hncseg.image.refine.band import Refiner
from hncseg.image.refine.marks import obeying
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.options import ObjectGoal, Settings


def segment_picture(
    picture: Picture, hints: Hints, settings: Settings, objects: Objects | None = None
) -> Segmentation:
    """Take a picture through every stage of the mode that the settings ask for.

    Whoever comes back with other hints for several `objects` may bring their finder.
    """
    mode_type, goal = mode_for(settings.goal, hints)
    scene = mode_type.scene_of(picture, settings.graph)
    if hints.are_several:
        result = (objects or Objects(picture, partial(Posed, mode_type, scene, goal)))(hints)
    else:
        mode = start(
            mode_type, scene, hints, _at(goal, hints.objects[0].beta if hints.objects else 0)
        )
        grid = mode.grid()
        parts = [(tile, on.window, mode.choose(pose(mode, on))) for tile, on in mode.tiles(grid)]
        result = mode.reviewed(finish(mode, grid, stitched(grid, parts)))
    names = tuple(each.name for each in hints.objects or ())
    return replace(result, names=names, _source=(picture, hints))


def start[M: Mode[Any, Any]](mode_type: type[M], scene: Scene, hints: Hints, goal: Any) -> M:
    """Lay the hints on the picture's valid area."""
    marks = Marks.of(hints, scene.original.shape, many_labels=mode_type.many_labels)
    scene = scene.holding(marks)
    return mode_type(scene, marks.cropped(scene.area), goal, marks)


def pose[Features](mode: Mode[Any, Features], grid: WorkingGrid | None = None) -> Task[Features]:
    """Go down to the working grid, or to a tile's, and state the cut."""
    grid = grid or mode.grid()
    features = mode.features(grid)
    odds = mode.odds(features)
    return Task(grid, features, odds, mode.graph(features, odds))


def finish(mode: Mode[Any, Any], grid: WorkingGrid, choice: Choice) -> Segmentation:
    """Carry a choice up to full size."""
    refine = Refiner(mode.scene, grid, mode.marks)
    marks = mode.all_marks if mode.marks_are_labels else replace(mode.all_marks, are_given=False)

    def at_full_size(chosen: Choice) -> Array:
        pixels = refine(chosen.cells)
        pixels = pixels if chosen.names is None else chosen.names[pixels]
        pixels = mode.scene.placed(pixels, grid.window)
        return obeying(pixels, marks, mode.scene.original.valid, chosen.connected)

    found = at_full_size(choice)
    return Segmentation(
        found.astype(bool, copy=False),
        grid.shape,
        labels=None if found.dtype == bool else found,
        alternatives=tuple((each.beta or 0.0, at_full_size(each)) for each in choice.alternatives),
        nc=choice.nc,
        value=choice.value,
        optimal=choice.optimal,
        beta=choice.beta,
        confidence=choice.confidence,
        confidences=choice.confidences,
        notes=choice.notes,
        criterion=choice.criterion,
        seeding="given" if mode.all_marks.are_given else "automatic",
        residual=choice.residual,
    )


class Posed:
    """One object's trip, stopped before its choice."""

    def __init__(self, mode_type: type[Mode[Any, Any]], scene: Scene, goal: Any, hints: Hints):
        self.mode = start(mode_type, scene, hints, goal)
        self.task = pose(self.mode)

    def result(self, beta: float) -> Segmentation:
        """Go on to the end, with the object's own β."""
        mode = replace(self.mode, goal=_at(self.mode.goal, beta)) if beta else self.mode
        return finish(mode, self.task.grid, mode.choose(self.task))

    def claim(self) -> tuple[WorkingGrid, Mask]:
        """Return the cells of its mask."""
        return self._grid, self.mode.choose(self.task).cells

    def odds(self) -> tuple[WorkingGrid, Floats]:
        """Return its log odds, for where it overlaps another."""
        odds = np.zeros(self._grid.shape) if self.task.odds is None else self.task.odds
        return self._grid, odds.clip(-8, 8).astype(np.float32)

    @property
    def _grid(self) -> WorkingGrid:
        """The working grid, counted from the corner of the whole picture."""
        sides = zip(self.task.grid.window, self.mode.scene.area, strict=True)
        window = tuple(slice(own.start + area.start, own.stop + area.start) for own, area in sides)
        return replace(self.task.grid, window=window)


def _at(goal: Any, beta: float) -> Any:
    """Give a goal the β that was drawn with an object, unless it has been given one."""
    is_open = isinstance(goal, ObjectGoal) and goal.beta is None
    return replace(goal, beta=beta) if beta and is_open else goal
