"""Where a picture's work lies in the output folder, however the picture was named at the time.

A folder's subfolders are mirrored and like stems keep their suffix, but a file that is named alone
goes straight in. Each page of a stack has a subfolder, unless `--page` chose it.
"""

import os
import re
from collections.abc import Iterator
from copy import replace
from functools import cache
from itertools import product
from pathlib import Path, PurePath

from hncseg.batch.plan import LazyPlan, names_in
from hncseg.io.caption import Caption
from hncseg.pipeline.job import Job, Outputs, stem_of
from hncseg.pipeline.provenance import Recipe
from hncseg.pipeline.records import record_of

SCRIBBLES = "scribbles"
TRACES = ("_scribbles.png", "_mask.png", "_labels.tif")  # one of which any work leaves
PAGE_FOLDER = re.compile(r"(.*)_page_(\d+)")


def listed_name(job: Job) -> str:
    """Return the picture's path within the folder that was given, as a data set has it."""
    place = job.outputs.place
    is_paged = job.reading.page is not None and PAGE_FOLDER.fullmatch(place.name)
    return ((place.parent if is_paged else place) / Path(job.name).name).as_posix()


class Homes:
    """One look at the output folder."""

    def __init__(self, plan: LazyPlan, top: Outputs) -> None:
        self._plan, self._top = plan, top
        self._names = cache(lambda place: set(names_in(top.home / place)))
        self._places = cache(self._places_for)
        self._paged = cache(lambda place: _page_folders(names_in(top.home / place)))

    def find(self, number: int, fingerprint: str | None = None) -> Job:
        """Return the job of a flat picture. Without a fingerprint, names alone may have to do."""
        job = self._plan.job(number)
        for place, stem in self._choices(number):
            if traces := self._traces(place, stem):
                found = self._moved(job, place, stem)
                if _is_own(found, traces[0], fingerprint):
                    return found
        return job

    def find_page(self, number: int, page: int, fingerprint: str) -> Job:
        """Return the job of one page of a stack."""
        job = self._plan.job(number)
        is_fixed, job = job.reading.page is not None, _on_page(job, page)
        homes = [
            self._moved(job, folder, stem)
            for place, stem in self._choices(number)
            for folder in (place / f"{stem}_page_{page}", place)[:: -1 if is_fixed else 1]
        ]
        captions = ((home, Caption.read(home.outputs.scribbles)) for home in homes)
        own = (h for h, c in captions if c and c.picture == fingerprint and c.page in (None, page))
        return next(own, homes[0])

    def pages(self, number: int) -> dict[int, Job]:
        """Return the job of each page that has a subfolder."""
        return {
            page: self._moved(_on_page(self._plan.job(number), page), place / name, stem)
            for place, stem in reversed([*self._choices(number)])
            for page, name in self._paged(place).get(stem, ())
        }

    def has_traces(self, number: int) -> bool:
        """Tell, quickly, whether there may be any work."""
        return any(self._traces(*each) for each in self._choices(number))

    def plain_result(self, number: int) -> Path | None:
        """Return, quickly, the mask or labels of a picture that only a batch has worked on."""
        place, stem = next(self._choices(number))
        traces = self._traces(place, stem)
        is_plain = traces and not traces[0].endswith(TRACES[0])
        return self._top.home.joinpath(place, traces[-1]) if is_plain else None

    def _choices(self, number: int) -> Iterator[tuple[PurePath, str]]:
        """Give the places and stems that it may have had, and first those that it has now."""
        image = self._plan.images[number]
        yield image.place, self._plan.stems[number]
        stems = stem_of(image.name), os.path.basename(image.name)  # noqa: PTH119 (far quicker)
        yield from product(self._places(os.path.dirname(image.name)), stems)  # noqa: PTH120

    def _places_for(self, folder: str) -> list[PurePath]:
        """Return the ends of a folder's path that are folders in the output too."""
        parts = Path(folder).absolute().parts[1:]
        ends = (PurePath(*parts[depth:]) for depth in range(len(parts) + 1))
        return [end for end in ends if self._names(end)]

    def _traces(self, place: PurePath, stem: str) -> list[str]:
        return [stem + ending for ending in TRACES if stem + ending in self._names(place)]

    def _moved(self, job: Job, place: PurePath, stem: str) -> Job:
        outputs = replace(job.outputs, folder=self._top.folder / place, place=place, stem=stem)
        return replace(job, outputs=outputs)


def _is_own(job: Job, trace: str, fingerprint: str | None) -> bool:
    """The first release kept no records, but its scribbles have the fingerprint too."""
    if record := record_of(job.outputs.home / trace, quick=True):
        return not set(Recipe(job).places).isdisjoint(record.made.places)
    caption = Caption.read(job.outputs.scribbles)
    return caption is not None and fingerprint in (None, caption.picture)


def _on_page(job: Job, page: int) -> Job:
    return replace(job, reading=replace(job.reading, page=page))


def _page_folders(names: list[str]) -> dict[str, list[tuple[int, str]]]:
    found: dict[str, list[tuple[int, str]]] = {}
    for match in filter(None, map(PAGE_FOLDER.fullmatch, names)):
        found.setdefault(match[1], []).append((int(match[2]), match[0]))
    return found
