"""Several objects in one picture: each has a cut of its own, and the evidence parts them.

An object heeds another's marks only if it would otherwise take them in. So a like object
elsewhere does not count against it, and one object's new stroke leaves most cuts as they are.
"""

import math
from collections.abc import Callable, Sequence
from copy import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.errors import InputError, OptionError
from hncseg.image.grid.window import Window, bounds, sizes_of
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import BACKGROUND, OBJECT, UNMARKED, Hints, MarkedObject, as_typed
from hncseg.image.picture import Picture
from hncseg.image.remembering import Latest
from hncseg.image.result import Segmentation

if TYPE_CHECKING:
    from hncseg.image.segment import Posed

MOST_BOXES = 10_000
REMEMBERED = 300  # objects, which is more than a picture of the editor has


class Own(NamedTuple):
    """All that one object's cut depends on. Its marks are the bytes of their flat places."""

    box: tuple[int, ...] | None
    inside: bytes
    outside: bytes
    clicks: tuple[tuple[int, ...], ...]


class Found(NamedTuple):
    """One object, as a `mask` of a `window` and as log `odds` on a `grid` over the picture."""

    window: Window
    mask: Mask
    grid: WorkingGrid
    odds: Floats
    confidence: float
    criterion: str

    def merits(self, window: Window) -> Floats:
        """Return its odds for its size, so that a cup is not lost to the table beneath it."""
        pixels = replace(self.grid, window=window, shape=sizes_of(window))
        return self.grid.resampled(self.odds, pixels) - math.log(np.count_nonzero(self.mask))


class Cast(NamedTuple):
    """The `objects`, and the flat `places` of all marks with the number of each one's object.

    The background has the number −1.
    """

    objects: Sequence[MarkedObject]
    places: Integers
    owners: Integers

    @classmethod
    def of(cls, hints: Hints, shape: tuple[int, ...]) -> Cast:
        """Read the editor's objects, or give each object mark to the smallest box around it."""
        if hints.box is not None:
            raise OptionError("give box or boxes, not both")
        marks = hints.marks(shape, many_labels=hints.objects is not None)
        places = np.flatnonzero(marks != UNMARKED)
        labels, owners = marks.take(places), np.full(len(places), -1)
        if hints.objects is not None:
            for number, each in enumerate(hints.objects):
                owners[labels == each.label] = number
            return cls(hints.objects, places, owners)
        assert hints.boxes is not None
        if len(hints.boxes) > MOST_BOXES:
            raise InputError(f"it has {len(hints.boxes):,} boxes, and the limit is {MOST_BOXES:,}")
        windows = [Hints(box=box).box_slices(shape, may_miss=True) for box in hints.boxes]
        at, is_object = np.unravel_index(places, shape), labels == OBJECT
        for number in sorted(range(len(windows)), key=lambda k: -math.prod(sizes_of(windows[k]))):
            owners[is_object & _within(at, windows[number])] = number
        if (strays := np.flatnonzero(is_object & (owners < 0))).size:
            stray = as_typed([along[strays[0]] for along in reversed(at)])
            raise InputError(f"the object mark at {stray} is in none of the boxes")
        return cls([MarkedObject(box=tuple(box)) for box in hints.boxes], places, owners)

    def own(self, number: int, heeded: Sequence[int] = ()) -> Own:
        """Return an object's marks, with those of the `heeded` others as background."""
        sides = self.owners == number, np.isin(self.owners, [-1, *heeded])
        inside, outside = (self.places[side].tobytes() for side in sides)
        return Own(self.objects[number].box, inside, outside, self.objects[number].clicks)


class Objects:
    """Finds the objects of one picture, and remembers each by its marks."""

    def __init__(self, picture: Picture, pose: Callable[[Hints], Posed]) -> None:
        self._picture, self._pose = picture, pose
        self._posed = Latest[Own, "Posed"](2)  # each holds arrays of the picture's size
        self._claims = Latest[Own, tuple[WorkingGrid, Mask]](REMEMBERED)
        self._found = Latest[tuple[Own, float], Found](REMEMBERED)

    def __call__(self, hints: Hints) -> Segmentation:
        """Label the objects in the order given. A pixel that several claim goes by merit."""
        cast, shape = Cast.of(hints, self._picture.shape), self._picture.shape
        found = {k + 1: each for k in range(len(cast.objects)) if (each := self.found(cast, k))}
        labels = np.zeros(shape, np.int32)
        for label in found:
            _claim(labels, label, found)
        is_held = (cast.owners >= 0) & (labels.take(cast.places) > 0)
        labels.put(cast.places[is_held], cast.owners[is_held] + 1)

        left = {k: each for k, each in found.items() if (labels[each.window] == k).any()}
        numbered = list(enumerate(cast.objects, 1))
        confidences = tuple(left[k].confidence if k in left else 0.0 for k, _ in numbered)
        last = next(reversed(found.values()), None)
        return Segmentation(
            labels > 0,
            last.grid.shape if last else shape,
            labels=labels,
            notes=tuple(
                f"Box {k}, {as_typed(each.box)}, gives no object."
                for k, each in numbered
                if each.box and k not in left
            ),
            confidence=min(confidences, default=None),
            confidences=confidences,
            criterion=last.criterion if last else "object",
            seeding="given",
        )

    def posed(self, cast: Cast, number: int) -> Posed | None:
        """Return an object's cut; None if it has nothing to go by."""
        return (own := self._own(cast, number)) and self._posed_for(own)

    def found(self, cast: Cast, number: int) -> Found | None:
        """Return an object at full size, as if no other claimed any of it."""
        if (own := self._own(cast, number)) is None:
            return None
        beta = cast.objects[number].beta

        def find() -> Found:
            posed = self._posed_for(own)
            result, (grid, odds) = posed.result(beta), posed.odds()
            window = bounds(result.mask)
            mask, sure = result.mask[window].copy(), result.confidence or 0.0
            return Found(window, mask, grid, odds, sure, result.criterion)

        return self._found.get((own, beta), find)

    def _own(self, cast: Cast, number: int) -> Own | None:
        """Without marks or a box, only the first object is what stands out."""
        alone, shape = cast.own(number), self._picture.shape
        window = Hints(box=alone.box).box_slices(shape, may_miss=True)
        if 0 in sizes_of(window) or not (alone.box or alone.inside or number == 0):
            return None
        others = (cast.owners >= 0) & (cast.owners != number)
        if not others.any():
            return alone
        grid, cells = self._claims.get(alone, lambda: self._posed_for(alone).claim())
        at = np.unravel_index(cast.places[others], shape)
        sides = zip(at, grid.window, grid.shape, grid.sizes, strict=True)
        cell = [(along - side.start) * count // size for along, side, count, size in sides]
        taken = cells.take(np.ravel_multi_index(cell, grid.shape, "clip"))
        return cast.own(number, cast.owners[others][taken & _within(at, grid.window)].tolist())

    def _posed_for(self, own: Own) -> Posed:
        def pose() -> Posed:
            marks = np.zeros(self._picture.shape, np.uint8) if own.inside or own.outside else None
            if marks is not None:
                marks.put(np.frombuffer(own.inside, np.intp), OBJECT)
                marks.put(np.frombuffer(own.outside, np.intp), BACKGROUND)
            lone = [MarkedObject(clicks=own.clicks)]
            return self._pose(Hints((), (), own.box, marks, objects=lone, is_one_of_several=True))

        return self._posed.get(own, pose)


def _claim(labels: Integers, label: int, found: dict[int, Found]) -> None:
    window, mask = found[label].window, found[label].mask
    held, won = labels[window], mask.copy()
    for rival in np.unique(held[mask & (held > 0)]).tolist():
        shared = mask & (held == rival)
        part = bounds(shared)
        place = tuple(
            slice(side.start + outer.start, side.stop + outer.start)
            for side, outer in zip(part, window, strict=True)
        )
        won[part] &= ~shared[part] | (found[label].merits(place) > found[rival].merits(place))
    held[won] = label


def _within(places: tuple[Integers, ...], window: Window) -> Mask:
    sides = zip(places, window, strict=True)
    return np.all([(at >= side.start) & (at < side.stop) for at, side in sides], axis=0)
