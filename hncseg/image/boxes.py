"""Several boxes on one picture: each is an object of its own, and the evidence parts them."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from hncseg.arrays import Floats
from hncseg.errors import InputError, OptionError
from hncseg.image.grid.window import Window, bounds, sizes_of
from hncseg.image.hints import BACKGROUND, OBJECT, Hints, as_typed
from hncseg.image.result import Segmentation

MOST_BOXES = 10_000

# The object for one box's hints, and what gives its log odds on a window of the picture.
type Finder = Callable[[Hints], tuple[Segmentation, Callable[[Window], Floats]]]


def objects_in_boxes(shape: tuple[int, ...], hints: Hints, find: Finder) -> Segmentation:
    """Label an object for each box, in the order given.

    A pixel that several claim goes to the one that gives it the best odds for its size, so a cup
    is not lost to the table that it stands on.
    """
    assert hints.boxes is not None
    if hints.box is not None:
        raise OptionError("give box or boxes, not both")
    if len(hints.boxes) > MOST_BOXES:
        raise InputError(f"it has {len(hints.boxes):,} boxes, and the limit is {MOST_BOXES:,}")
    labels, merits = np.zeros(shape, np.int32), np.full(shape, -np.inf, np.float32)
    confidences, working_shape, criterion = [], shape, "object"
    for label, own in enumerate(_hints_by_box(shape, hints), 1):
        confidences.append(0.0)
        if own is None:
            continue
        result, odds_on = find(own)
        working_shape, criterion = result.working_shape, result.criterion
        if result.mask.any():
            window, confidences[-1] = bounds(result.mask), result.confidence or 0.0
            merit = odds_on(window) - math.log(np.count_nonzero(result.mask))
            won = result.mask[window] & (merit > merits[window])
            labels[window][won], merits[window][won] = label, merit[won]
    areas = np.bincount(labels[labels > 0], minlength=len(confidences) + 1)[1:]
    confidences = np.where(areas > 0, confidences, 0).tolist()
    typed = map(as_typed, hints.boxes)
    notes = [
        f"Box {k}, {box}, gives no object." for k, box in enumerate(typed, 1) if not areas[k - 1]
    ]
    return Segmentation(
        labels > 0,
        working_shape,
        labels=labels,
        notes=tuple(notes),
        confidence=min(confidences, default=None),
        confidences=tuple(confidences),
        criterion=criterion,
        seeding="given",
    )


def _hints_by_box(shape: tuple[int, ...], hints: Hints) -> Iterator[Hints | None]:
    """Give object marks to the smallest box that holds them. None is a box off the picture."""
    assert hints.boxes is not None
    marks = hints.marks(shape)
    windows = [Hints(box=box).box_slices(shape, may_miss=True) for box in hints.boxes]
    places = np.nonzero(marks == OBJECT)
    owners = np.full(len(places[0]), -1)
    for number in sorted(range(len(windows)), key=lambda k: -math.prod(sizes_of(windows[k]))):
        sides = zip(places, windows[number], strict=True)
        owners[np.all([(at >= side.start) & (at < side.stop) for at, side in sides], axis=0)] = (
            number
        )
    if (owners < 0).any():
        stray = as_typed([at[owners.argmin()] for at in reversed(places)])
        raise InputError(f"the object mark at {stray} is in none of the boxes")
    is_marked = marks.any()
    for number, (box, window) in enumerate(zip(hints.boxes, windows, strict=True)):
        if is_marked:
            marks[places] = np.where(owners == number, OBJECT, BACKGROUND)
        yield (
            None
            if 0 in sizes_of(window)
            else Hints((), (), box, marks if is_marked else None, hints.boxes)
        )
