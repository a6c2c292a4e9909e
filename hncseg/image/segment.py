"""Segment a picture: the one entry for Python, the command line and the editor."""

import pkgutil
from collections.abc import Sequence
from copy import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Array
from hncseg.image.axes import as_picture
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import BACKGROUND, Hints, Marks
from hncseg.image.modes.base import Choice, Mode, Task
from hncseg.image.picture import Picture
from hncseg.image.refine.band import Refiner
from hncseg.image.refine.marks import obeying
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.options import (
    ClassesGoal,
    Goal,
    InstancesGoal,
    ObjectGoal,
    PlainGoal,
    RegionsGoal,
    Settings,
    given,
    goal_of,
)

MODES: dict[type[Goal], str] = {
    PlainGoal: "plain.mode:PlainMode",
    RegionsGoal: "regions:RegionsMode",
}


def segment(
    image: ArrayLike,
    fg: Sequence[Sequence[int]] | None = None,
    bg: Sequence[Sequence[int]] | None = None,
    box: Sequence[int] | None = None,
    scribbles: ArrayLike | None = None,
    *,
    spacing: Sequence[float] | None = None,
    **options: Any,
) -> Segmentation:
    """Find the object in an image or a volume.

    Parameters
    ----------
    image
        (height, width) or (height, width, channels), of any real dtype. Of two or four channels
        the last is alpha. Transparent and NaN pixels are background. A third axis longer than 16,
        or longer than 4 and than half another axis, makes a volume, (depth, height, width), which
        may also have channels last.
    fg, bg
        Points (x, y) on the object and on the background; in a volume, (x, y, z).
    box
        (x0, y0, x1, y1) or (x0, y0, z0, x1, y1, z1) around the object, without its far corner.
    scribbles
        A label a pixel: 0 for no mark, 1 for object and 2 for background. More than two labels
        give one region each.
    spacing
        A voxel's width, height and depth, (x, y, z). Two lengths, such as (1, 1), say that the
        image is flat, however many channels it has.
    **options
        The goal and graph options of ``hncseg segment``, with underscores, and `lam` for
        ``--lambda``.

    Examples
    --------
    >>> image = np.zeros((40, 60))
    >>> image[10:30, 20:45] = 1
    >>> int(segment(image).mask.sum())
    500
    """
    strokes = None if scribbles is None else np.asarray(scribbles)
    hints = Hints(() if fg is None else fg, () if bg is None else bg, box, strokes)
    return segment_picture(as_picture(image, spacing), hints, Settings.from_keywords(**options))


def segment_picture(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Run the mode that the settings ask for."""
    if _asks_for_classes(hints, settings.goal):
        settings = replace(settings, goal=goal_of(ClassesGoal, given(settings.goal)))
    match settings.goal:
        case ObjectGoal():
            from hncseg.image.object import find_object

            return find_object(picture, hints, settings)
        case InstancesGoal():
            from hncseg.image.instances.finder import find_instances

            return find_instances(picture, hints, settings)
        case ClassesGoal():
            from hncseg.image.regions.scribbles import find_scribbled_regions

            return find_scribbled_regions(picture, hints, settings)
    return run(mode_for(settings.goal), picture, hints, settings)


def mode_for(goal: Goal) -> type[Mode[Any, Any]]:
    """Return the mode that pursues a goal. Each is imported only then, to start sooner."""
    mode_type: type[Mode[Any, Any]] = pkgutil.resolve_name(
        f"hncseg.image.modes.{MODES[type(goal)]}"
    )
    return mode_type


def run(
    mode_type: type[Mode[Any, Any]], picture: Picture, hints: Hints, settings: Settings
) -> Segmentation:
    """Take a picture through every stage."""
    mode = start(mode_type, Scene.of(picture, settings.graph), hints, settings.goal)
    task = pose(mode)
    return mode.reviewed(finish(mode, task.grid, mode.choose(task)))


def start[M: Mode[Any, Any]](mode_type: type[M], scene: Scene, hints: Hints, goal: Any) -> M:
    """Lay the hints on the picture's valid area."""
    marks = Marks.of(hints, scene.original.shape, many_labels=mode_type.many_labels)
    scene = scene.holding(marks)
    return mode_type(scene, marks.cropped(scene.area), goal, marks)


def pose[Features](mode: Mode[Any, Features]) -> Task[Features]:
    """Go down to the working grid, and state the cut."""
    grid = mode.grid()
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
        alternatives=tuple(
            (other.beta or 0.0, at_full_size(other)) for other in choice.alternatives
        ),
        nc=choice.nc,
        value=choice.value,
        optimal=choice.optimal,
        beta=choice.beta,
        confidence=choice.confidence,
        notes=choice.notes,
    )


def _asks_for_classes(hints: Hints, goal: Goal) -> bool:
    """Whether scribbles come with `regions`, or have more labels than object and background."""
    if hints.scribbles is None or isinstance(goal, InstancesGoal):
        return False
    if isinstance(goal, RegionsGoal):
        return True
    labels = np.asarray(hints.scribbles)
    high = labels.dtype.kind in "iuf" and labels.max(initial=0) > BACKGROUND
    return high and len(np.unique(labels[labels != 0])) > 2
