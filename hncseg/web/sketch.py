"""What the page has drawn, checked and made hashable."""

import base64
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.image.hints import BACKGROUND, OBJECT, UNMARKED, Hints

MAX_NUMBER = 1e9  # beyond any picture, and small enough to square


class Stroke(NamedTuple):
    """The path of a round brush. The label 0 erases; `points` is x, y, x, y... in pixels."""

    label: int
    width: float
    points: tuple[float, ...]


@dataclass(frozen=True)
class Sketch:
    """Strokes in the order drawn, over `base` (the PNG of earlier scribbles), and a box."""

    base: bytes | None = None
    strokes: tuple[Stroke, ...] = ()
    box: tuple[int, ...] | None = None

    @classmethod
    def from_json(cls, sent: Any) -> Self:
        """Read a sketch as the page sends it, with the base in Base64."""
        try:
            return cls(
                base64.b64decode(sent["base"], validate=True) if sent["base"] else None,
                tuple(map(_stroke, sent["strokes"])),
                checked_box(sent["box"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the sketch is malformed ({error})") from error

    def hints(self, labels: Array) -> Hints:
        """Return the hints, given the strokes as labels. The eraser may have left none."""
        return Hints(box=self.box, scribbles=labels if labels.max() else None)


def checked_box(sent: Any) -> tuple[int, ...] | None:
    """Return a box from JSON as whole numbers."""
    if sent is None:
        return None
    if len(sent) != 4:
        raise InputError("a box has four numbers")
    return tuple(round(checked_number(corner)) for corner in sent)


def checked_number(sent: Any) -> float:
    """Return a number from JSON, which could hold anything in its place."""
    if type(sent) not in (int, float) or not abs(sent) <= MAX_NUMBER:
        raise InputError(f"{sent!r:.40} is not a usable number")
    return float(sent)


def _stroke(sent: Any) -> Stroke:
    label, width = sent["label"], checked_number(sent["width"])
    points = tuple(map(checked_number, sent["points"]))
    if label not in (UNMARKED, OBJECT, BACKGROUND) or width <= 0 or not points or len(points) % 2:
        raise InputError("a stroke has the label 0, 1 or 2, a width, and pairs of coordinates")
    return Stroke(int(label), width, points)
