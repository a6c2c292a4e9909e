"""The editor's scribbles: a palette PNG of labels, whose comment says what they stand for.

One file holds it all, so that one atomic write keeps strokes, names, boxes and β together.
"""

import json
import re
from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from hncseg.arrays import Integers
from hncseg.errors import InputError
from hncseg.image.hints import BACKGROUND, MOST_LABELS, OBJECT, UNMARKED, MarkedObject
from hncseg.io.images import read_fields
from hncseg.io.png import encode_palette_png
from hncseg.options import MAX_CLASSES, STAINS

VERSION = 2
BACKGROUND_COLOUR = "#ff4d4d"
MAX_NUMBER = 1e9  # beyond any picture, and small enough to square
MAX_NAME = 200  # characters


@dataclass(frozen=True)
class Caption:
    """What the comment holds.

    Attributes
    ----------
    picture
        The fingerprint of the pixels that were drawn on.
    objects
        With `classes`, each is a class whose number is its label. Otherwise 2 is the background.
    drawn
        The labels that have any strokes.
    page, channels, stain
        What was shown of the file.
    version
        Version 1 had the box and β of one object, which its command took as options.
    """

    picture: str | None = None
    objects: tuple[MarkedObject, ...] = (MarkedObject(),)
    classes: bool = False
    drawn: tuple[int, ...] = ()
    page: int | None = None
    channels: tuple[str, ...] = ()
    stain: str | None = None
    version: int = VERSION

    @classmethod
    def read(cls, path: Path) -> Caption | None:
        """Read a file's; None if it has no comment, or that of another program."""
        try:
            stored = json.loads(read_fields(path)["Comment"])
            picture, version = str(stored["picture"]), int(stored.get("version", 1))
            if version == 1:
                lone = MarkedObject(
                    OBJECT, checked_box(stored["box"]), checked_number(stored["beta"])
                )
                return cls(picture, (lone,), version=1)
        except KeyError, TypeError, ValueError, RecursionError:
            return None
        if version > VERSION:
            raise InputError(f"{path} was saved by a later version of hncseg")
        try:
            page, drawn = stored["page"], tuple(map(int, stored["drawn"]))
            own = cls.from_json(stored, bool(stored["classes"]))
            return replace(own, picture=picture, drawn=drawn, page=page and int(page))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: its comment is damaged ({error})") from error

    @classmethod
    def from_json(cls, sent: Any, classes: bool) -> Self:
        """Take the part that the page has too. What is malformed raises as indexing would."""
        objects, stain = tuple(map(_checked_object, sent["objects"])), sent["stain"]
        allowed = {*range(1, MAX_CLASSES + 1)} if classes else {1, *range(3, MOST_LABELS + 1)}
        if len(allowed & {each.label for each in objects}) < len(objects):
            raise InputError("each object needs a label of its own")
        if stain not in (None, *STAINS):
            raise InputError(f"there is no stain {stain!r:.40}")
        return cls(None, objects, classes, channels=tuple(map(str, sent["channels"])), stain=stain)

    def to_json(self) -> dict[str, Any]:
        """Return all of it as plain values."""
        return vars(self) | {"objects": [each._asdict() for each in self.objects]}

    def encode(self, labels: Integers) -> bytes:
        """Return the PNG, which a viewer shows as coloured strokes on transparency."""
        colours = {BACKGROUND: BACKGROUND_COLOUR} | {o.label: o.colour for o in self.objects}
        palette = "".join(colours.get(k, "#000000")[1:] for k in range(max(colours) + 1))
        comment = json.dumps(self.to_json())
        return encode_palette_png(
            labels, bytes.fromhex(palette), comment=comment, transparency=UNMARKED
        )

    def as_classes(self, known: Mapping[int, str]) -> tuple[Integers, Caption]:
        """Make objects classes: those of one name alike, and numbered as that name is `known`.

        Return the new number of each label too.
        """
        numbers, names = np.arange(MOST_LABELS + 1, dtype=np.uint8), dict(known)
        if self.classes:
            return numbers, self
        drawn = [each for each in self.objects if each.label in self.drawn]
        taken = {BACKGROUND, *(each.label for each in drawn if not each.name)}
        classes = {}
        for label, _, _, name, colour, _ in drawn:
            if name:
                alike = (k for k in names if names[k] == name)
                free = (k for k in range(1, MOST_LABELS + 1) if k not in {*names, *taken})
                numbers[label] = next(alike, 0) or next(free)
                names[int(numbers[label])] = name
            classes[int(numbers[label])] = MarkedObject(int(numbers[label]), None, 0, name, colour)
        used = tuple(sorted({*numbers[list(self.drawn)].tolist()}))
        return numbers, replace(self, objects=(*classes.values(),), classes=True, drawn=used)


def checked_box(sent: Any) -> tuple[int, ...] | None:
    """Return a box from JSON as whole numbers."""
    if sent is None:
        return None
    if len(sent) != 4:
        raise InputError("a box has four numbers")
    return tuple(round(checked_number(corner)) for corner in sent)


def checked_number(sent: Any, most: float = MAX_NUMBER) -> float:
    """Return a number from JSON, which could hold anything in its place."""
    if type(sent) not in (int, float) or not abs(sent) <= most:
        raise InputError(f"{sent!r:.40} is not a usable number")
    return float(sent)


def _checked_object(sent: Any) -> MarkedObject:
    name, colour = " ".join(str.split(sent["name"])), sent["colour"]
    if len(name) > MAX_NAME or not re.fullmatch("#[0-9a-f]{6}", colour):
        raise InputError(f"an object has a name of up to {MAX_NAME} letters, and a colour #rrggbb")
    label, beta = round(checked_number(sent["label"])), checked_number(sent["beta"])
    clicks = tuple((int(checked_number(x)), int(checked_number(y))) for x, y in sent["clicks"])
    return MarkedObject(label, checked_box(sent["box"]), beta, name, colour, clicks)
