"""With `--examples`: the classifier for one picture, from the strokes that were saved on others."""

import threading
from collections.abc import Sequence
from copy import replace
from pathlib import Path

from hncseg.arrays import Array
from hncseg.batch.examples import Lessons, is_same
from hncseg.batch.marked import marked_among
from hncseg.image.costs.examples import Classifier
from hncseg.image.learning import checked_example
from hncseg.image.picture import Picture
from hncseg.io.caption import Caption
from hncseg.pipeline.job import Job
from hncseg.pipeline.provenance import state_of
from hncseg.web.activity import Activity


class Teacher:
    """Learns as `hncseg segment --examples` does, and again only when the examples change.

    The last of the `folders` is the editor's output.
    """

    def __init__(self, folders: Sequence[Path], activity: Activity) -> None:
        self.folders, self._activity, self._lock = folders, activity, threading.RLock()
        self._key: object = None
        self._lessons = Lessons()
        self._classifier: Classifier | None = None

    def lessons(self, job: Job) -> Lessons:
        """Return the examples other than the job's own picture."""
        output = self.folders[-1]
        marked = marked_among([each for each in self.folders if each.is_dir()], output)
        others = [
            m for m in marked if not (m.is_blank or is_same(m.scribbles, job.outputs.scribbles))
        ]
        states = [(state_of(each.picture), state_of(each.scribbles)) for each in others]
        named = Lessons.of(marked)
        with self._lock:
            if (key := (states, job.reading.channels, job.reading.stain)) != self._key:
                self._lessons, self._classifier = named.reading(others, job), None
                self._key = key
            colours = {**self._lessons.colours, **named.colours}
            return replace(self._lessons, names=named.names, colours=colours)

    def classifier(
        self, job: Job, picture: Picture, strokes: Array, caption: Caption
    ) -> Classifier | None:
        """Return the classifier, or None while fewer than two classes have strokes."""
        with self._lock:
            lessons = self.lessons(job).naming(caption)
            if len(lessons.classes) >= 2:
                if self._classifier is None:
                    with self._activity.of("Learning from the examples…"):
                        self._classifier = lessons.learnt(job)
                return lessons.described(self._classifier)
        if len({*lessons.classes, *caption.drawn}) < 2:
            return None
        examples = [*lessons.examples, checked_example(picture, strokes, job.name)]
        with self._activity.of("Learning from your strokes…"):
            return replace(lessons, examples=examples).learnt(job)
