"""A picture's whole trip, which is the same in every mode and for every interface:

picture + hints → working grid → features → costs → graph → chain → choice → full size → result
"""

import math
from collections.abc import Callable
from copy import replace
from functools import partial
from typing import Any

import numpy as np

from hncseg.arrays import Array, Floats
from hncseg.image.boxes import objects_in_boxes
from hncseg.image.grid.window import Window
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Hints, Marks
from hncseg.image.modes import mode_for
from hncseg.image.modes.base import Choice, Mode, Task, stitched
from hncseg.image.picture import Picture
from hncseg.image.refine.band import Refiner
from hncseg.image.refine.marks import obeying
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.options import Settings


def segment_picture(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Take a picture through every stage of the mode that the settings ask for."""
    mode_type, goal = mode_for(settings.goal, hints)
    scene = mode_type.scene_of(picture, settings.graph)
    if hints.boxes is None:
        mode = start(mode_type, scene, hints, goal)
        grid = mode.grid()
        parts = [(tile, on.window, mode.choose(pose(mode, on))) for tile, on in mode.tiles(grid)]
        result = mode.reviewed(finish(mode, grid, stitched(grid, parts)))
    else:
        result = objects_in_boxes(picture.shape, hints, partial(_boxed, mode_type, scene, goal))
    return replace(result, _source=(picture, hints))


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

    def at_full_size(chosen: Choice) -> Array:
        pixels = refine(chosen.cells)
        pixels = pixels if chosen.names is None else chosen.names[pixels]
        pixels = mode.scene.placed(pixels, grid.window)
        return obeying(pixels, mode.all_marks, mode.scene.original.valid, chosen.connected)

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


def _boxed(
    mode_type: type[Mode[Any, Any]], scene: Scene, goal: Any, hints: Hints
) -> tuple[Segmentation, Callable[[Window], Floats]]:
    """Find one of several objects, and keep its odds for where they overlap."""
    mode = start(mode_type, scene, hints, goal)
    task = pose(mode)

    def odds_on(window: Window) -> Floats:
        odds = np.zeros(task.grid.shape) if task.odds is None else task.odds.clip(-8, 8)
        corner = [side.start for side in mode.scene.area]
        window = tuple(
            slice(s.start - at, s.stop - at) for s, at in zip(window, corner, strict=True)
        )
        return task.grid.resampled(odds.astype(np.float32), mode.scene.grid(math.inf, window))

    return finish(mode, task.grid, mode.choose(task)), odds_on
