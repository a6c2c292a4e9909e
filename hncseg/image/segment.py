"""A picture's whole trip, which is the same in every mode and for every interface:

picture + hints → working grid → features → costs → graph → chain → choice → full size → result
"""

from typing import Any

from hncseg.arrays import Array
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
    scene = (Scene.of if mode_type.leaves_out_frames else Scene.framed)(picture, settings.graph)
    mode = start(mode_type, scene, hints, goal)
    grid = mode.grid()
    parts = [(tile, part.window, mode.choose(pose(mode, part))) for tile, part in mode.tiles(grid)]
    return mode.reviewed(finish(mode, grid, stitched(grid, parts)))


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
        notes=choice.notes,
        criterion=choice.criterion,
        seeding="given" if mode.all_marks.are_given else "automatic",
        residual=choice.residual,
    )
