"""A folder of examples: finding its pictures and strokes, and learning from them once."""

from collections import defaultdict
from collections.abc import Iterator
from copy import replace
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from hncseg.batch.inputs import IMAGE_SUFFIXES, Listing
from hncseg.batch.pairing import SCRIBBLES_ENDING
from hncseg.errors import InputError
from hncseg.image.learning import Example, learn
from hncseg.options import ModelOptions
from hncseg.pipeline.job import HintSources, Job, stem_of
from hncseg.pipeline.load import load_examples


class Marked(NamedTuple):
    """An example's two files."""

    picture: Path
    scribbles: Path


def marked_in(folder: Path) -> Iterator[Marked]:
    """Give each picture that has `STEM_scribbles` beside it. No strokes may be left over."""
    listing = Listing()
    listing.add_folder(str(folder), IMAGE_SUFFIXES)
    paths = [image.path for image in listing.images]
    drawn = [path for path in paths if stem_of(path.name).endswith(SCRIBBLES_ENDING)]
    if not drawn:
        raise InputError(f"{folder} has no STEM_scribbles.png; draw some with hncseg edit")
    by_stem = defaultdict(list)
    for path in paths:
        for stem in path.name, stem_of(path.name):
            by_stem[path.parent, normalize("NFC", stem + SCRIBBLES_ENDING)].append(path)
    for scribbles in drawn:
        match by_stem[scribbles.parent, normalize("NFC", stem_of(scribbles.name))]:
            case [picture]:
                yield Marked(picture, scribbles)
            case []:
                raise InputError(f"{scribbles} has no picture beside it")
            case several:
                names = " and ".join(path.name for path in several)
                raise InputError(
                    f"{scribbles} fits {names}; name it {several[0].name}_scribbles.png"
                )


def with_examples_learnt(template: Job, marked: list[Marked]) -> Job:
    """Put the classifier in the place of the folder."""
    examples: list[Example] = []
    colours: dict[int, tuple[int, ...]] = {}
    for picture, scribbles in marked:
        hints = HintSources(scribbles=scribbles)
        job = replace(
            template, hints=hints, options={"examples": True}, name=str(picture), source=picture
        )
        pages, own_colours = load_examples(job)
        examples, colours = examples + pages, own_colours | colours
    names = "model", "weights", "device"
    classifier = learn(examples, ModelOptions(**{k: template.options[k] for k in names}), colours)
    if not (template.hints.scribbles or template.hints.fg or template.hints.bg):
        classifier = replace(classifier, samples=None)  # which would make each job a megabyte
    return replace(template, options={**template.options, "examples": classifier})
