"""One region for each label of the scribbles."""

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.errors import InputError, OptionError
from hncseg.image.grid.neighborhood import nearest_known
from hncseg.image.hints import BACKGROUND, OBJECT, UNMARKED, Hints
from hncseg.image.object import ObjectFinder
from hncseg.image.object.blocks import Blocks, whole
from hncseg.image.object.colors import Colors
from hncseg.image.picture import Picture
from hncseg.image.regions.outlines import at_full_size
from hncseg.image.result import Segmentation
from hncseg.options import ClassesGoal, Settings, refuse

# Each label costs one parametric cut.
MOST_LABELS = 255


def find_scribbled_regions(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Cut each label from all the others; a pixel goes to the label whose chain it enters first."""
    strokes = np.asarray(hints.scribbles)
    names = _label_names(strokes)
    _check_goal(hints, settings, len(names))
    finder, others = ObjectFinder(picture, settings.graph), strokes != UNMARKED

    def levels(name: int) -> Floats:
        marks = np.where(strokes == name, np.uint8(OBJECT), others * np.uint8(BACKGROUND))
        return finder.draft(Hints(scribbles=marks)).levels()

    lowest = levels(names[0])
    labels: Integers = np.full(lowest.shape, names[0], np.int32)
    for name in names[1:]:
        own = levels(name)
        labels[own < lowest], lowest = name, np.minimum(own, lowest)
    labels = nearest_known(labels, lowest < np.inf)
    blocks = Blocks(whole(picture.shape), labels.shape, (1.0,) * labels.ndim)
    colors = Colors.of(picture, settings.graph.features)
    labels = at_full_size(labels, blocks, colors)
    marked = others & colors.valid
    labels[marked] = strokes[marked]
    return Segmentation(labels > 0, blocks.shape, labels=labels)


def _label_names(strokes: Array) -> list[int]:
    names = np.unique(strokes[strokes != UNMARKED])
    if strokes.dtype.kind not in "biuf" or not np.isin(names, range(MOST_LABELS + 1)).all():
        raise InputError(f"scribbles must be 0 (no mark) or labels from 1 to {MOST_LABELS}")
    if len(names) < 2:
        raise InputError("scribbles for regions need at least two labels")
    return names.astype(int).tolist()


def _check_goal(hints: Hints, settings: Settings, n_labels: int) -> None:
    others = ["fg"] * bool(len(hints.fg)) + ["bg"] * bool(len(hints.bg))
    others += ["box"] * (hints.box is not None)
    assert isinstance(settings.goal, ClassesGoal)
    if settings.goal.regions not in (None, "auto", n_labels):
        raise OptionError(
            f"regions is {settings.goal.regions}, but {n_labels} labels are scribbled"
        )
    refuse("scribbles for regions", others)
