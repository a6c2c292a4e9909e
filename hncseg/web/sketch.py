"""What the page has drawn, checked and made hashable."""

import base64
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from hncseg.errors import InputError
from hncseg.image.hints import BACKGROUND, UNMARKED
from hncseg.io.caption import Caption, checked_number


class Stroke(NamedTuple):
    """The path of a round brush; `points` is x, y, x, y... in pixels.

    The label 0 erases, along with any remnant beside its path that is thinner than `rim`.
    """

    label: int
    width: float
    points: tuple[float, ...]
    rim: float = 0.0


class Drawing(NamedTuple):
    """Strokes in order, over `base`: the PNG of earlier scribbles, less the labels `dropped`."""

    base: bytes | None = None
    dropped: tuple[int, ...] = ()
    strokes: tuple[Stroke, ...] = ()


@dataclass(frozen=True)
class Sketch:
    """The drawing, and what its labels stand for."""

    drawing: Drawing
    caption: Caption

    @classmethod
    def from_json(cls, sent: Any, classes: bool) -> Self:
        """Read a sketch as the page sends it, with the base in Base64."""
        try:
            caption = Caption.from_json(sent, classes)
            labels = {UNMARKED, BACKGROUND, *(each.label for each in caption.objects)}
            drawing = Drawing(
                base64.b64decode(sent["base"], validate=True) if sent["base"] else None,
                tuple(round(checked_number(label)) for label in sent["dropped"]),
                tuple(_stroke(each, labels) for each in sent["strokes"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"the sketch is malformed ({error})") from error
        return cls(drawing, caption)

    def to_json(self) -> dict[str, Any]:
        """Return it as the page takes it."""
        base, dropped, strokes = self.drawing
        return {key: self.caption.to_json()[key] for key in ("objects", "channels", "stain")} | {
            "base": base and base64.b64encode(base).decode(),
            "dropped": dropped,
            "strokes": [each._asdict() for each in strokes],
        }


def _stroke(sent: Any, labels: set[int]) -> Stroke:
    label, width = sent["label"], checked_number(sent["width"])
    points, rim = (
        tuple(map(checked_number, sent["points"])),
        checked_number(dict(sent).get("rim", 0)),
    )
    if label not in labels or width <= 0 or rim < 0 or not points or len(points) % 2:
        raise InputError("a stroke has an object's label, a width, and pairs of coordinates")
    return Stroke(int(label), width, points, rim)
