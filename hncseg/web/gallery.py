"""The pictures that the editor was given, which the page knows by number only."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from hncseg.batch.hints import BatchHints
from hncseg.batch.inputs import Input
from hncseg.batch.plan import LazyPlan
from hncseg.errors import HncsegError
from hncseg.io.caption import Caption
from hncseg.io.raster import Raster
from hncseg.pipeline.job import HintSources, Job
from hncseg.pipeline.provenance import Recipe
from hncseg.pipeline.records import record_of
from hncseg.web.activity import Activity
from hncseg.web.disk import Disk, confidence_of
from hncseg.web.document import Document, Pages, fingerprint_of
from hncseg.web.drafts import Drafts
from hncseg.web.homes import Homes
from hncseg.web.names import Names
from hncseg.web.solver import Solver
from hncseg.web.teaching import Teacher

OPEN_PICTURES = 2  # trades memory for going back to the last picture at once


class Address(NamedTuple):
    """A picture's number, and its page if the page chooses among several."""

    number: int
    page: int | None = None


class ChangedError(HncsegError):
    """A request is about other pixels than the file has."""


class Gallery:
    """Reads pictures as they are asked for.

    Attributes
    ----------
    saving
        Held from the check of what a save would replace until its last file is written.
    """

    def __init__(
        self,
        images: Sequence[Input],
        hints: BatchHints,
        examples: Sequence[Path] | None = None,
        review: bool = False,
    ) -> None:
        self.plan = LazyPlan(sorted(images, key=_natural), hints)
        self.template, self.categories, self.review = hints.template, hints.categories, review
        home, options = self.template.outputs.home, self.template.options
        self.mode = "instances" if options.get("instances") else "objects"
        self.activity, self.teacher = Activity(), None
        if examples is not None:
            folders = [*dict.fromkeys(each for each in examples if each != home), home]
            self.mode, self.teacher = "classes", Teacher(folders, self.activity)
        self.drafts, self.names = Drafts(home, self.mode), Names(home)
        self.saving, self._reading, self._posing = (threading.Lock() for _ in range(3))
        self._jobs: dict[Address, Job] = {}
        self._has_model = False
        self._pages = lru_cache(OPEN_PICTURES)(lambda number, _: Pages.read(self._job(number)))
        self._documents = lru_cache(OPEN_PICTURES)(self._document)
        self._solvers = lru_cache(OPEN_PICTURES)(self._solver)

    def stamp(self, number: int) -> str:
        """Return what changes whenever a picture's file does."""
        job = self._job(number)
        return Recipe(job).stamp if Path(job.name).is_file() else ""

    def pages(self, number: int) -> Sequence[Raster]:
        """Read a picture's file as it is now."""
        with self._reading:
            return self._pages(number, self.stamp(number)).rasters

    def open(self, address: Address, fingerprint: str | None = None) -> Document:
        """Return a picture as its file is now, which must still have any `fingerprint` given."""
        with self._reading:
            document = self._documents(address, self.stamp(address.number))
        if fingerprint not in (None, document.fingerprint):
            raise ChangedError(f"{document.job.name} has changed on disk")
        return document

    def solver(self, document: Document, caption: Caption) -> Solver:
        """Return the solver for a sketch's channels."""
        with self._reading:
            return self._solvers(document, caption.channels, caption.stain)

    @contextmanager
    def turn_of(self, solver: Solver) -> Iterator[None]:
        """Let a model read one picture at a time, and say so."""
        if solver.has_answered or not self.template.options.get("model"):
            yield
            return
        step = "The model is reading this picture…" if self._has_model else "Loading the model…"
        with self.activity.of(step), self._posing:
            yield
            solver.has_answered = self._has_model = True

    def job(self, address: Address) -> Job:
        """Return the job that a picture was opened with, which knows where its work lies."""
        return self._jobs.get(address) or self.open(address).job

    def homes(self) -> Homes:
        """Look where the work lies."""
        return Homes(self.plan, self.template.outputs)

    def standings(self, numbers: Sequence[int]) -> dict[int, dict[str, Any]]:
        """Say of each picture that has any work whether it is saved, has a draft, and how sure."""
        homes, drafts, disk = self.homes(), self.drafts.listing(), Disk(self.template.outputs)
        found = {}
        for number in numbers:
            jobs, is_saved = [*homes.pages(number).values()], False
            if not jobs and (result := homes.plain_result(number)):
                record = record_of(result, quick=True)
                sure = [record and record.scores.get("confidence")]
            else:
                jobs = jobs or ([homes.find(number)] if homes.has_traces(number) else [])
                sure = [*map(confidence_of, jobs)]
                is_saved = bool(jobs) and all(map(disk.is_saved, jobs))
            if (has_draft := drafts and drafts.of(self.plan.images[number].path)) or sure:
                found[number] = {
                    "state": "draft" if has_draft else "saved" * is_saved,
                    "confidence": min((each for each in sure if each is not None), default=None),
                }
        return found

    def _job(self, number: int) -> Job:
        return replace(self.plan.job(number), hints=HintSources())

    def _document(self, address: Address, stamp: str) -> Document:
        (number, page), fixed = address, self.template.reading.page
        rasters, made = self._pages(number, stamp)
        if (page is None) != (len(rasters) == 1) or not 0 <= (page or 0) < len(rasters):
            raise ChangedError(f"{self._job(number).name} has {len(rasters)} pages now")
        raster, homes = rasters[page or 0], self.homes()
        fingerprint, page = fingerprint_of(raster), fixed if page is None else page
        if page is None:
            job = homes.find(number, fingerprint)
        else:
            job = homes.find_page(number, page, fingerprint)
        job = replace(job, hints=HintSources(), outputs=self.plan.guarded(job.outputs))
        self._jobs[address] = job
        return Document(job, raster, fingerprint, made)

    def _solver(self, document: Document, channels: tuple[str, ...], stain: str | None) -> Solver:
        job = document.job_for(Caption(channels=channels, stain=stain))
        return Solver(document, job, self.teacher)


def _natural(image: Input) -> list[Any]:
    """Order names as people do: img2 before img10, whatever the case."""
    parts = re.split(r"([0-9]+)", image.name.casefold().replace("/", "\0"))
    return [int(part) if k % 2 else part for k, part in enumerate(parts)]
