"""The sketch that a picture starts with: its saved work, its boxes, or the examples' classes."""

from collections.abc import Mapping, Sequence
from copy import replace
from itertools import cycle
from typing import NamedTuple

from hncseg.batch.examples import Lessons
from hncseg.errors import InputError
from hncseg.image.hints import BACKGROUND, MOST_LABELS, OBJECT, MarkedObject
from hncseg.io.boxes import UNNAMED, Boxed
from hncseg.io.caption import BACKGROUND_COLOUR, Caption
from hncseg.io.images import read_image
from hncseg.io.scribbles import read_scribbles
from hncseg.pipeline.job import Job
from hncseg.pipeline.provenance import digest
from hncseg.web.document import Document, drawn_in
from hncseg.web.sketch import Drawing, Sketch

# For each label in turn. Red is the background's, and comes once.
COLOURS = (
    *(MarkedObject().colour, BACKGROUND_COLOUR, "#4db8ff", "#ffb340", "#d98cff", "#f5f06a"),
    *("#ff8ac2", "#5ce6e6", "#a3d94d", "#8c9bff", "#e0a878"),
)


class Earlier(NamedTuple):
    """Saved work. `revision` is given only to a file that a save may replace without asking."""

    sketch: Sketch
    revision: str | None
    is_of_other_pixels: bool


def blank_sketch(job: Job, lessons: Lessons | None) -> Sketch:
    """Return one object, or one for each of `--boxes`; or with `lessons`, their classes."""
    objects: Sequence[MarkedObject] = [MarkedObject()]
    if lessons:
        objects = _classes(lessons, ())
    elif boxed := job.extras.boxed:
        objects = _boxed(boxed, job.extras.categories, job.name)
    channels, stain = tuple(job.reading.channels), job.reading.stain
    caption = Caption(None, tuple(objects), bool(lessons), channels=channels, stain=stain)
    return Sketch(Drawing(), caption)


def read_earlier(document: Document, blank: Caption, lessons: Lessons | None) -> Earlier | None:
    """Read the picture's scribbles file, whichever program made it; None if there is none."""
    path, limit = document.job.outputs.scribbles, document.job.reading.max_megapixels
    if not path.is_file():
        return None
    revision, stored = digest(path), Caption.read(path)
    drawn = read_image(path, max_megapixels=limit)
    labels = read_scribbles(
        drawn, document.raster, as_classes=bool(lessons), has_caption=bool(stored)
    )
    caption = replace(stored or Caption(), drawn=drawn_in(labels))
    if not stored or stored.version == 1:
        caption = replace(caption, channels=blank.channels, stain=blank.stain)
    if lessons:
        numbers, caption = caption.as_classes(lessons.names)
        labels, objects = numbers[labels], _classes(lessons, caption.drawn)
    else:
        objects = [each for each in caption.objects if each.label != BACKGROUND]
        strays = {*caption.drawn} - {BACKGROUND, *(each.label for each in objects)}
        objects += [MarkedObject(label, colour=_colour(label)) for label in sorted(strays)]
    if document.job.options.get("instances") and (len(objects) != 1 or objects[0].box):
        raise InputError("they have a box or several objects; open them without --instances")
    caption = replace(caption, objects=tuple(objects), classes=bool(lessons))
    sketch = Sketch(Drawing(caption.encode(labels) if caption.drawn else None), caption)
    is_own = caption.picture == document.fingerprint
    return Earlier(sketch, revision if is_own else None, bool(stored) and not is_own)


def _boxed(boxed: Boxed, categories: Mapping[int, str], name: str) -> list[MarkedObject]:
    """Return an object for each box, with a colour for each category."""
    labels = [OBJECT, *range(BACKGROUND + 1, MOST_LABELS + 1)]
    if len(boxed.boxes) > len(labels):
        raise InputError(f"{name} has over {len(labels)} boxes, the editor's limit")
    looks = {
        number: ("" if kind == UNNAMED else kind, _colour(label))
        for (number, kind), label in zip(categories.items(), cycle(labels))
    }
    return [
        MarkedObject(label, box, 0.0, *looks[members["category_id"]])
        for label, box, members in zip(labels, boxed.boxes, boxed.members, strict=False)
    ]


def _classes(lessons: Lessons, drawn: Sequence[int]) -> list[MarkedObject]:
    """Return the classes that have strokes anywhere, and at least two."""
    labels = {*lessons.classes, *drawn}
    while len(labels) < 2:
        labels.add(min({1, 2} - labels))
    colours = {k: f"#{bytes(colour).hex()}" for k, colour in lessons.colours.items()}
    return [
        MarkedObject(k, name=lessons.names.get(k, ""), colour=colours.get(k, _colour(k)))
        for k in sorted(labels)
    ]


def _colour(label: int) -> str:
    return COLOURS[label - 1 if label <= 2 else 2 + (label - 3) % (len(COLOURS) - 2)]
