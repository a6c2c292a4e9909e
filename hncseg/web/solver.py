"""From a sketch to levels and results, through the calls that `hncseg segment` makes."""

import threading
from copy import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Array, Floats
from hncseg.image.hints import Hints
from hncseg.image.modes.object import ObjectMode
from hncseg.image.objects import Cast, Objects
from hncseg.image.remembering import Latest
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.image.segment import Posed, segment_picture
from hncseg.io.caption import Caption
from hncseg.options import ObjectGoal, Settings
from hncseg.pipeline.job import Job
from hncseg.pipeline.load import as_chosen, hints_of, load_settings
from hncseg.web.chain import ObjectChain
from hncseg.web.document import Document, drawn_in
from hncseg.web.sketch import Sketch
from hncseg.web.teaching import Teacher


class Solved(NamedTuple):
    """A sketch's `strokes` and full `caption`, and the job and hints that gave its `result`."""

    strokes: Array
    caption: Caption
    job: Job
    hints: Hints
    result: Segmentation


class Solver:
    """Answers for one choice of a document's channels, from any number of threads."""

    def __init__(self, document: Document, job: Job, teacher: Teacher | None) -> None:
        self.document, self.job, self._teacher = document, job, teacher
        self.raster = as_chosen(document.raster, job.reading)
        self.has_answered = False
        self._chains, self._solved = Latest[object, ObjectChain | None](), Latest[object, Solved]()
        self._turn, self._refining = 0, threading.Lock()

    def levels(self, sketch: Sketch, number: int) -> Floats:
        """Return the β above which each cell of a coarse grid is part of one of the objects."""
        self._turn += 1
        chain = self._chain_of(sketch, number)
        return chain.levels() if chain else np.full((1, 1), np.inf, np.float32)

    def parts(self, sketch: Sketch) -> Array | None:
        """Return the mask or labels that a save would write; None if a new stroke has come."""
        turn, objects = self._turn, sketch.caption.objects
        with self._refining:  # a lock of its own, so that the next stroke does not wait
            if not (self._teacher or self.job.options.get("instances")):
                if len(objects) == 1 and (chain := self._chain_of(sketch, 0)):
                    return chain.mask(objects[0].beta)
                cast = Cast.of(self._hints(sketch), self.raster.shape)
                for number in range(len(objects)):
                    if turn != self._turn:
                        return None
                    self._objects.found(cast, number)
            solved = self.solved(sketch)
        return solved.result.parts if solved else np.zeros(self.raster.shape, bool)

    def solved(self, sketch: Sketch) -> Solved | None:
        """Go all the way; None if there are too few classes to learn from."""
        job, picture = self.job, self.raster.picture
        strokes = self.document.scribbles(sketch.drawing)
        caption = replace(
            sketch.caption,
            picture=self.document.fingerprint,
            drawn=drawn_in(strokes),
            page=job.reading.page,
        )
        if self._teacher:
            if not (classifier := self._teacher.classifier(job, picture, strokes, caption)):
                return None
            job = replace(job, options={**job.options, "examples": classifier})

        def solve() -> Solved:
            hints = hints_of(job, strokes if caption.drawn else None, caption)
            settings = load_settings(job) if self._teacher else self._settings
            result = segment_picture(
                picture, hints, settings, self._objects if hints.are_several else None
            )
            return Solved(strokes, caption, job, hints, result)

        return self._solved.get((sketch, job.options.get("examples")), solve)

    def _chain_of(self, sketch: Sketch, number: int) -> ObjectChain | None:
        def chain() -> ObjectChain | None:
            if not (hints := self._hints(sketch)).are_several:
                return ObjectChain(self._pose(hints))
            posed = self._objects.posed(Cast.of(hints, self.raster.shape), number)
            return ObjectChain(posed) if posed else None

        if number >= len(sketch.caption.objects):
            return None
        cuts = tuple((each.label, each.box, each.clicks) for each in sketch.caption.objects)
        return self._chains.get((sketch.drawing, cuts, number), chain)

    def _hints(self, sketch: Sketch) -> Hints:
        return hints_of(self.job, self.document.scribbles(sketch.drawing), sketch.caption)

    @cached_property
    def _settings(self) -> Settings:
        return load_settings(self.job)

    @cached_property
    def _pose(self) -> partial[Posed]:
        goal, graph = self._settings.goal, self._settings.graph
        assert isinstance(goal, ObjectGoal)
        return partial(Posed, ObjectMode, Scene.of(self.raster.picture, graph), goal)

    @cached_property
    def _objects(self) -> Objects:
        return Objects(self.raster.picture, self._pose)
