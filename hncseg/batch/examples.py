"""Examples as files: what they call their classes, and learning from them once."""

from collections.abc import Mapping, Sequence
from copy import replace
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hncseg.batch.marked import Marked
from hncseg.image.costs.examples import Classifier, Colour
from hncseg.image.learning import Example, learn
from hncseg.io.caption import Caption
from hncseg.io.colour_names import parse_colour
from hncseg.options import ModelOptions
from hncseg.pipeline.job import HintSources, Job
from hncseg.pipeline.load import load_examples


@dataclass(frozen=True)
class Lessons:
    """Examples that have been read, and the `names` and `colours` of their classes."""

    examples: Sequence[Example] = ()
    names: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, Colour] = field(default_factory=dict)

    @classmethod
    def of(cls, marked: Sequence[Marked]) -> Lessons:
        """Start with the captions alone. Where they name a class otherwise, the latest wins."""
        captioned = [each for each in marked if each.caption and each.caption.version > 1]
        lessons = cls()
        for each in sorted(captioned, key=_precedence):
            assert each.caption is not None
            lessons = lessons.naming(each.caption)
        return lessons

    def naming(self, caption: Caption) -> Lessons:
        """Take the names and colours of a caption."""
        classes = caption.as_classes(self.names)[1].objects
        names = {each.label: each.name for each in classes if each.name or caption.classes}
        colours = {each.label: parse_colour(each.colour) for each in classes}
        return replace(self, names={**self.names, **names}, colours={**self.colours, **colours})

    def reading(self, marked: Sequence[Marked], template: Job) -> Lessons:
        """Add these examples, read as the template reads its input."""
        examples, colours = list(self.examples), self.colours
        for picture, scribbles, caption in (each for each in marked if not each.is_blank):
            page = caption.page if caption and caption.version > 1 else template.reading.page
            job = replace(
                template,
                hints=HintSources(scribbles=scribbles),
                reading=replace(template.reading, page=page),
                options={"examples": self},
                name=str(picture),
                source=picture,
            )
            pages, own_colours = load_examples(job)
            examples, colours = examples + pages, {**own_colours, **colours}
        return replace(self, examples=examples, colours=colours)

    @property
    def classes(self) -> list[int]:
        """Those that have strokes."""
        drawn = (np.unique(each.strokes[each.strokes > 0]).tolist() for each in self.examples)
        return sorted(set().union(*drawn))

    def learnt(self, template: Job) -> Classifier:
        """Return the classifier, with the template's networks."""
        options = {name: template.options.get(name) for name in ("model", "weights", "device")}
        return self.described(learn(self.examples, ModelOptions(**options)))

    def described(self, classifier: Classifier) -> Classifier:
        """Give a classifier these names and colours."""
        return replace(classifier, names=self.names, colours=self.colours)


def with_examples_learnt(template: Job, marked: Sequence[Marked]) -> Job:
    """Put the classifier in the place of the folders.

    The input's own strokes count as such and not also as an example, if the others will do.
    """
    own = [each for each in marked if is_same(each.scribbles, template.hints.scribbles)]
    lessons = Lessons.of(marked).reading([each for each in marked if each not in own], template)
    if len(lessons.classes) < 2:
        lessons = lessons.reading(own, template)
    classifier = lessons.learnt(template)
    if not (template.hints.scribbles or template.hints.fg or template.hints.bg):
        classifier = replace(classifier, samples=None)  # which would make each job a megabyte
    return replace(template, options={**template.options, "examples": classifier})


def is_same(path: Path, other: Path | None) -> bool:
    """Tell whether two paths lead to one place."""
    return other is not None and path.resolve() == other.resolve()


def _precedence(marked: Marked) -> tuple[bool, int]:
    """Objects come last and in order of name, since they take their numbers from the rest."""
    is_classes = bool(marked.caption and marked.caption.classes)
    return not is_classes, marked.scribbles.stat().st_mtime_ns * is_classes
