"""What the user says about the object: points, a box and strokes."""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from hncseg.arrays import Array, Integers, Mask
from hncseg.errors import InputError
from hncseg.image.grid.window import Window, seen_from

if TYPE_CHECKING:
    from hncseg.image.grid.working import WorkingGrid

UNMARKED, OBJECT, BACKGROUND = 0, 1, 2
MOST_LABELS = 255


class MarkedObject(NamedTuple):
    """An object of the editor: the `label` of its strokes, and what else was said of it.

    `clicks` are the points (x, y) of those strokes that were dabs, in the order drawn.
    """

    label: int = OBJECT
    box: tuple[int, ...] | None = None
    beta: float = 0.0
    name: str = ""
    colour: str = "#4ef0a0"
    clicks: tuple[tuple[int, ...], ...] = ()


@dataclass(frozen=True, eq=False)
class Hints:
    """Points are (x, y) from 0, and the box (x0, y0, x1, y1) leaves out its far corner.

    Scribbles have the picture's shape: 0 for no mark, 1 for object and 2 for background. In
    place of the box there may be `boxes`, each of which holds an object of its own. Or there
    may be several `objects`, whose strokes each have a label other than 2. A lone one only gives
    its name, β and clicks to the other hints.
    """

    fg: Sequence[Sequence[int]] = ()
    bg: Sequence[Sequence[int]] = ()
    box: Sequence[int] | None = None
    scribbles: Array | None = None
    boxes: Sequence[Sequence[int]] | None = None
    objects: Sequence[MarkedObject] | None = None
    is_one_of_several: bool = False

    @classmethod
    def of_objects(cls, objects: Sequence[MarkedObject], strokes: Integers | None) -> Self:
        """Return the hints for any number of objects, with strokes that may be blank."""
        if strokes is not None and not strokes.max():
            strokes = None
        if len(objects) != 1:
            return cls(scribbles=strokes, objects=objects)
        if strokes is not None and objects[0].label != OBJECT:
            strokes = np.where(strokes == objects[0].label, np.uint8(OBJECT), strokes)
        return cls(box=objects[0].box, scribbles=strokes, objects=objects)

    @property
    def are_several(self) -> bool:
        """Whether the result has a label for each of a list of objects, which may be empty."""
        return self.boxes is not None or (self.objects is not None and len(self.objects) != 1)

    def __bool__(self) -> bool:
        return len(self.fg) + len(self.bg) > 0 or self.box is not None or self.scribbles is not None

    def marks(self, shape: tuple[int, ...], *, many_labels: bool = False) -> Integers:
        """Return a label a pixel. Outside the box, what is not marked otherwise is background."""
        marks: Integers = np.zeros(shape, np.uint8)
        if self.scribbles is not None:
            marks = self._strokes(shape, many_labels)
        for label, points in ((OBJECT, self.fg), (BACKGROUND, self.bg)):
            for point in points:
                pixel = _pixel_at(point, shape)
                if marks[pixel] not in (UNMARKED, label):
                    raise InputError(f"{as_typed(point)} is marked as both object and background")
                marks[pixel] = label
        if self.box is not None:
            outside = marks == UNMARKED
            outside[self.box_slices(shape)] = False
            marks[outside] = BACKGROUND
        return marks

    def box_slices(self, shape: tuple[int, ...], *, may_miss: bool = False) -> Window:
        """Return the part of the picture that lies in the box; all of it without one."""
        if self.box is None:
            return tuple(slice(0, size) for size in shape)
        if len(self.box) != 2 * len(shape):
            raise InputError(f"the box {as_typed(self.box)} must have {2 * len(shape)} numbers")
        near, far = np.rint(self.box).astype(int).reshape(2, -1)[:, ::-1]
        if (near >= far).any():
            raise InputError(
                f"the box {as_typed(self.box)} is empty: give X0,Y0,X1,Y1 with X0 < X1"
            )
        near, far = near.clip(0, shape), far.clip(0, shape)
        if (near >= far).any() and not may_miss:
            raise InputError(
                f"the box {as_typed(self.box)} is outside the {size_text(shape)} image"
            )
        return tuple(map(slice, near.tolist(), far.tolist(), strict=False))

    def _strokes(self, shape: tuple[int, ...], many_labels: bool) -> Integers:
        given = np.asarray(self.scribbles)
        if given.shape != shape:
            raise InputError(
                f"the scribbles are {size_text(given.shape)}, but the image is {size_text(shape)}"
            )
        highest = MOST_LABELS if many_labels else BACKGROUND
        top = given.max() if given.dtype.kind in "biuf" else np.inf
        in_range = top <= highest and (given.dtype.kind in "bu" or given.min() >= 0)
        if not in_range or (given.dtype.kind == "f" and (given % 1).any()):
            if many_labels:
                raise InputError(f"scribbles must be 0 (no mark) or labels from 1 to {highest}")
            raise InputError("scribbles must be 0 (no mark), 1 (object) or 2 (background)")
        if not top:
            raise InputError("the scribbles are blank")
        return given.astype(np.uint8, order="C")


@dataclass(frozen=True, eq=False)
class Marks:
    """Hints on a picture's pixels, as a label each. Object and background are the labels 1 and 2.

    All that lies outside the `box` is background, unless it is marked otherwise. `clicks` are
    the places of the points on the object in the order given or, among scribbles, of the dabs.
    """

    labels: Integers
    box: Window | None = None
    are_given: bool = True
    clicks: tuple[tuple[int, ...], ...] = ()
    is_one_of_several: bool = False

    @classmethod
    def of(cls, hints: Hints, shape: tuple[int, ...], *, many_labels: bool = False) -> Self:
        """Check the hints against a picture's shape, and draw them."""
        box = None if hints.box is None else hints.box_slices(shape)
        labels = hints.marks(shape, many_labels=many_labels)
        clicks = [_pixel_at(point, shape) for point in hints.fg if hints.scribbles is None]
        for x, y in hints.objects[0].clicks if hints.objects and len(shape) == 2 else ():
            if 0 <= y < shape[0] and 0 <= x < shape[1] and labels[y, x] == OBJECT:  # not erased
                clicks.append((y, x))
        return cls(labels, box, bool(hints), tuple(clicks), hints.is_one_of_several)

    def cropped(self, window: Window) -> Marks:
        """Return the marks of a window, counted from its corner."""
        labels = self.labels[window]
        if labels.shape == self.labels.shape:
            return self
        box = self.box and seen_from(self.box, window)
        places = np.reshape(self.clicks, (-1, labels.ndim)) - [side.start for side in window]
        places = places[((places >= 0) & (places < labels.shape)).all(axis=1)]
        clicks = tuple(map(tuple, places.tolist()))
        return replace(self, labels=np.ascontiguousarray(labels), box=box, clicks=clicks)

    @cached_property
    def inside(self) -> Mask | None:
        """The pixels that are marked as object, if any are."""
        return self._marked(OBJECT)

    @cached_property
    def outside(self) -> Mask | None:
        """The pixels that are marked as background, if any are."""
        return self._marked(BACKGROUND)

    @property
    def are_drawn(self) -> bool:
        """Whether there are points or strokes, and not just a box."""
        if self.inside is not None or self.outside is None:
            return self.inside is not None
        return bool(self.outside[self.box or ...].any())

    def seeds(self, grid: WorkingGrid, which: Integers | None = None) -> tuple[Mask, Mask]:
        """Return the cells that are held in the object and out of it. The object's marks win."""
        if which is None and grid in self._seeds:
            return self._seeds[grid]
        none = np.zeros(grid.shape if which is None else len(which), bool)
        sources, sinks = (
            none if side is None else grid.touched(side, which)
            for side in (self.inside, self.outside)
        )
        seeds = sources, sinks & ~sources
        return self._seeds.setdefault(grid, seeds) if which is None else seeds

    @cached_property
    def _seeds(self) -> dict[WorkingGrid, tuple[Mask, Mask]]:
        return {}

    def _marked(self, label: int) -> Mask | None:
        if not self.are_given:
            return None
        marked = self.labels == label
        return marked if marked.any() else None


def size_text(shape: Sequence[int]) -> str:
    """Write an array's shape as people give a picture's size: width first."""
    return "×".join(map(str, reversed(shape)))


def _pixel_at(point: Sequence[int], shape: tuple[int, ...]) -> tuple[int, ...]:
    if np.shape(point) != (len(shape),):
        raise InputError(f"each point must have {len(shape)} coordinates, x first, not {point}")
    if not all(0 <= at < size for at, size in zip(reversed(point), shape, strict=True)):
        raise InputError(f"the point {as_typed(point)} is outside the {size_text(shape)} image")
    return tuple(int(at) for at in reversed(point))


def as_typed(numbers: Sequence[int]) -> str:
    """Write a point or box as it is given on the command line."""
    return ",".join(map(str, numbers))
