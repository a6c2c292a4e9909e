"""Deciding, before any work starts, what each input reads and which files it may write."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from copy import replace
from pathlib import Path
from typing import Any

from hncseg.batch.inputs import Input, output_stems
from hncseg.batch.pairing import SCRIBBLES_ENDING, TRUTH_ENDINGS, files_in, rows_in
from hncseg.errors import InputError, OptionError
from hncseg.io.lists import read_boxes
from hncseg.io.signature import is_foreign_image, is_ours
from hncseg.pipeline.job import STDIO, Job, Outputs, Report

type Identity = tuple[int, int]  # device and inode, which see through links and letter case


def plan(
    images: Sequence[Input],
    template: Job,
    *,
    boxes: Path | None = None,
    skip_existing: bool = False,
    also_read: Iterable[Path] = (),
    also_written: Sequence[Path] = (),
) -> list[Job | Report]:
    """Return for each image a job like `template`, or the report of why it needs none.

    The template's scribbles and truth may be folders.
    """
    pair = _pairer(template, boxes)
    passed = _passed_over(images, template, pair, also_written)
    kept = [image for image in images if image not in passed]
    planned = {
        image: pair(_job(image, stem, template))
        for image, stem in zip(kept, output_stems(kept), strict=True)
    }
    jobs = [job for job in planned.values() if isinstance(job, Job)]
    read = [*(image.path for image in kept), *also_read, *filter(None, [boxes])]
    inputs = {_identity(path) for path in (*read, *(p for job in jobs for p in _hint_files(job)))}
    if any(image.name == STDIO for image in kept):
        inputs.add(_identity(Path("/dev/stdin")))
    inputs.discard(None)
    for path in also_written:
        if _identity(path.resolve()) in inputs:
            raise OptionError(f"the summary would replace your {path}; change -o")
    for image, job in planned.items():
        if isinstance(job, Job):
            job = replace(job, outputs=_guarded(job, inputs))
            planned[image] = (skip_existing and _already_done(job)) or job
    return [passed.get(image) or planned[image] for image in images]


def _job(image: Input, stem: str, template: Job) -> Job:
    given = template.outputs
    outputs = replace(given, folder=given.folder / image.place, stem=given.stem or stem)
    source: Path | bytes = image.path
    if image.name == STDIO:
        source = sys.stdin.buffer.read() if sys.stdin else b""  # None if it was closed
    return replace(template, name=image.name, source=source, outputs=outputs)


def _pairer(template: Job, boxes: Path | None) -> Callable[[Job], Job | Report]:
    """Return the function that gives a job its own scribbles, box and truth."""

    def finder(path: Path | None, what: str, *endings: str) -> Callable[[Path], Any]:
        return files_in(path, what, *endings).find if path and path.is_dir() else lambda _: path

    scribbles = finder(template.hints.scribbles, "scribbles", SCRIBBLES_ENDING)
    truth = finder(template.truth, "mask", *TRUTH_ENDINGS)
    table = boxes and rows_in(boxes, "row", read_boxes(boxes))

    def pair(job: Job) -> Job | Report:
        image = Path(job.name).absolute()
        try:
            box = table.find(image) if table else job.hints.box
            hints = replace(job.hints, scribbles=scribbles(image), box=box)
            return replace(job, hints=hints, truth=truth(image))
        except InputError as error:
            return Report.failure(job.name, error)

    return pair


def _passed_over(
    images: Sequence[Input],
    template: Job,
    pair: Callable[[Job], Job | Report],
    summaries: Sequence[Path],
) -> dict[Input, Report]:
    """Find the files among the inputs that are the hints or the earlier results of the others."""
    files = [image for image in images if image.name != STDIO]
    readers: dict[Identity | None, Input] = {}
    writers = dict.fromkeys(map(_identity, summaries), "the whole batch")
    for image, stem in zip(files, output_stems(files), strict=True):
        job = _job(image, stem, template)
        if isinstance(paired := pair(job), Job):
            hints = set(map(_identity, _hint_files(paired)))
            readers |= dict.fromkeys(hints - {_identity(image.path)}, image)
        if job.outputs.file is None:
            writers |= {_identity(job.outputs.folder / n): job.name for n in _names(job.outputs)}
    readers.pop(None, None)
    writers.pop(None, None)

    def verdict(image: Input) -> Report | None:
        identity = _identity(image.path)
        reader, writer = readers.get(identity), writers.get(identity, image.name)
        if reader and readers.get(_identity(reader.path)) == image:
            cause = f"is it or {reader.name} the hint? Name that one STEM_scribbles or STEM_truth"
            return Report.failure(image.name, cause)
        if reader:
            why = f"it is read for {reader.name}"
        elif writer != image.name and is_ours(image.path):
            why = f"it is a result of {writer}"
        elif _found_in(template.outputs.folder, image) and is_ours(image.path):
            why = "it is an earlier result in the output folder"
        else:
            return None
        return Report(image.name, "skipped", notes=[f"passed over: {why}"])

    return {image: report for image in files if (report := verdict(image))}


def _found_in(folder: Path, image: Input) -> bool:
    """Tell whether the search came upon an image by going down into a folder."""
    passed_through = image.path.parents[: len(image.place.parts)]
    return any(_identity(parent) == _identity(folder) for parent in passed_through)


def _guarded(job: Job, inputs: set[Identity | None]) -> Outputs:
    """Protect what the run reads and, beside the input, any image that hncseg did not write."""
    outputs = job.outputs
    folder = outputs.folder.resolve()
    home = isinstance(job.source, Path) and _identity(job.source.parent)
    beside = home == _identity(folder)
    protected = [
        name
        for name in _names(outputs)
        if _identity(folder / name) in inputs
        or (beside and name != outputs.file and is_foreign_image(folder / name))
    ]
    return replace(outputs, protected=frozenset(protected))


def _already_done(job: Job) -> Report | None:
    outputs, found = job.outputs, {}
    for wanted in outputs.kinds:
        stand_ins = [k for k in outputs.optional if k == wanted.replace("mask", "labels")]
        existing = [
            (kind, name)
            for kind in (wanted, *stand_ins)
            for name in outputs.names(kind)
            if name not in (STDIO, *outputs.protected) and _size(outputs.folder / name)
        ]
        if not existing:
            return None
        kind, found[kind] = existing[0]
    return Report(job.name, "skipped", outputs.paths(found))


def _names(outputs: Outputs) -> list[str]:
    return outputs.names(*outputs.kinds, *outputs.optional)


def _hint_files(job: Job) -> list[Path]:
    given = (job.hints.scribbles, job.truth, *job.options.values())
    return [path for path in given if isinstance(path, Path)]


def _identity(path: Path) -> Identity | None:
    status = _status(path)
    return status and (status.st_dev, status.st_ino)


def _size(path: Path) -> int:
    status = _status(path)
    return status.st_size if status and path.is_file() else 0


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError, ValueError:
        return None
