"""What the disk holds of a picture's work at this moment."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from hncseg.errors import InputError
from hncseg.io.atomic import staged
from hncseg.io.caption import Caption
from hncseg.io.signature import results_version
from hncseg.pipeline.job import RUN_FILES, Job, Outputs
from hncseg.pipeline.provenance import Recipe, digest, place_of
from hncseg.pipeline.records import Record, record_of
from hncseg.pipeline.writing import refuse_inputs
from hncseg.web.homes import SCRIBBLES

MAX_NAME_BYTES = 255  # on every usual file system


def is_labelled(caption: Caption) -> bool:
    """Tell whether the work is part of a data set, and not just one nameless object."""
    objects = caption.objects
    return caption.classes or len(objects) != 1 or bool(objects[0].name)


def kinds_of(caption: Caption, job: Job) -> tuple[str, ...]:
    """Return what a save always writes, beside the scribbles."""
    if caption.classes or job.options.get("instances"):
        return "labels", "overlay"
    return "labels" if is_labelled(caption) else "mask", "cutout"


class Disk:
    """One look at it."""

    def __init__(self, top: Outputs) -> None:
        self._top = top

    def is_saved(self, job: Job) -> bool:
        """Tell whether the scribbles are there with all that was made from them, all unchanged."""
        with suppress(InputError, OSError):
            if caption := Caption.read(job.outputs.scribbles):
                return self._is_whole(job, caption)
        return False

    def _is_whole(self, job: Job, caption: Caption) -> bool:
        path, source, kinds = job.outputs.scribbles, Path(job.name), kinds_of(caption, job)
        if (own := record_of(path, quick=True)) is None:  # the first release kept no records
            return all(1 in map(results_version, _files(job.outputs, kind)) for kind in kinds)
        is_newer = source.stat().st_mtime_ns > path.stat().st_mtime_ns
        if is_newer and Recipe(job).provenance().content != own.made.content:
            return False
        if is_labelled(caption) and not self._is_in_dataset(source):
            return False
        made = ([record.made.hints for record in records_of(job.outputs, k)] for k in kinds)
        return all(own.made.hints in each for each in made)

    def _is_in_dataset(self, source: Path) -> bool:
        return self._dataset is None or place_of(source, self._top.home) in self._dataset

    @cached_property
    def _dataset(self) -> set[str] | None:
        """The places of its pictures; None if it is somebody else's, which no save changes."""
        path = self._top.home / RUN_FILES["dataset"]
        if record := record_of(path, quick=True):
            return set(record.made.places)
        return None if path.exists() else set()


def revision_of(job: Job) -> str | None:
    """Return the digest of the scribbles, if there are any."""
    return digest(path) if (path := job.outputs.scribbles).is_file() else None


def result_path(job: Job) -> Path | None:
    """Return the newer of the picture's labels and mask, whichever command wrote them."""
    files = [*_files(job.outputs, "labels"), *_files(job.outputs, "mask")]
    return max(files, key=lambda path: path.stat().st_mtime_ns, default=None)


def confidence_of(job: Job) -> float | None:
    """Return how sure the run was that wrote the picture's results."""
    records = (r for kind in ("mask", "labels", *RUN_FILES) for r in records_of(job.outputs, kind))
    return next((record.scores.get("confidence") for record in records), None)


def records_of(outputs: Outputs, kind: str) -> list[Record]:
    """Return the records of the files of one kind that are as they were written."""
    return [record for path in _files(outputs, kind) if (record := record_of(path, quick=True))]


def check_writable(job: Job, kinds: tuple[str, ...]) -> None:
    """Refuse a picture that no save can succeed for, so that nobody draws in vain."""
    outputs = job.outputs
    refuse_inputs(outputs, outputs.names(*kinds, SCRIBBLES))
    if len(os.fsencode(job.outputs.scribbles.name)) > MAX_NAME_BYTES:
        raise InputError(f"{job.name}: the name is too long to name results after; shorten it")
    nearest = next(each for each in (outputs.home, *outputs.home.parents) if each.exists())
    try:
        with staged(nearest, b""):
            pass
    except OSError as error:
        raise InputError(f"nothing can be saved in {outputs.folder}: {error.strerror}") from error


def _files(outputs: Outputs, kind: str) -> list[Path]:
    return [path for name in outputs.names(kind) if (path := outputs.path(name)).is_file()]
