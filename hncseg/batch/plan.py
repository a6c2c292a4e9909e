"""Deciding, before any work starts, what each input reads and which files it may write."""

import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence, Set
from contextlib import nullcontext, suppress
from copy import replace
from functools import cache, cached_property
from pathlib import Path

from hncseg.batch.hints import BatchHints
from hncseg.batch.inputs import Input, output_stems
from hncseg.errors import InputError, OptionError
from hncseg.io.images import files_of_set
from hncseg.io.signature import results_version
from hncseg.pipeline.job import STDIO, SUFFIXES, Job, Outputs, Report, Source, stem_of
from hncseg.pipeline.provenance import Recipe
from hncseg.pipeline.run import already_done

MAX_PIPED_BYTES = 2**32
RESULT_NAME = re.compile(rf"[_-](mask|compare|ratios|alternative_\d+|{'|'.join(SUFFIXES)})[.\w]+$")

type Identity = tuple[int, int]  # device and inode, which see through links and letter case


def plan(
    images: Sequence[Input],
    hints: BatchHints,
    *,
    skip_existing: bool = False,
    also_read: Iterable[Path] = (),
    also_written: Sequence[Path] = (),
    strokes: Iterable[Path] = (),
) -> list[Job | Report]:
    """Return for each image a job like the hints' template, or the report of why it needs none.

    The `strokes` of examples are no inputs.
    """
    template, planned = hints.template, _earlier_results(images, hints.template, also_written)
    if drawn := set(map(_identity, strokes)):
        why = "it is an example's strokes"
        planned |= {
            each: _passed_over(each, why) for each in images if _identity(each.path) in drawn
        }
    sets = {image: files_of_set(image.path) for image in images if image not in planned}
    planned |= _further_members(sets)
    planned |= _hints_of_others([image for image in images if image not in planned], hints)
    kept = [image for image in images if image not in planned]
    hints.refuse_shared_files(len(kept))

    listed = cache(names_in)
    stems_in = cache(lambda place: _stems(listed(template.outputs.home / place)))
    stems = output_stems(kept, stems_in)
    jobs = {
        image: hints.paired(_job(image, stem, sets[image], template))
        for image, stem in zip(kept, stems, strict=True)
    }
    drawn_in = cache(
        lambda place: {n for n in listed(template.outputs.home / place) if "_scribbles" in n}
    )
    for image, job in jobs.items():
        if isinstance(job, Job) and job.outputs.name("scribbles", ".png") in drawn_in(image.place):
            jobs[image] = hints.corrected(job)
    read = [*(image.path for image in kept), *also_read, *filter(None, [hints.boxes])]
    inputs = _identities(read, jobs.values())
    for path in also_written:
        if _identity(path.resolve()) in inputs:
            raise OptionError(f"the summary would replace your {path}; change -o")
    folded_in = cache(lambda folder: set(map(_folded, listed(folder))))
    for image, job in jobs.items():
        if isinstance(job, Job):
            guarded = _guarded(job.outputs, folded_in(job.outputs.home), inputs)
            jobs[image] = (skip_existing and already_done(job)) or replace(job, outputs=guarded)
    return [planned.get(image) or jobs[image] for image in images]


class LazyPlan:
    """The jobs of `plan` for someone who takes them one by one, and must not wait for them all.

    So a file is looked into beforehand only if its name is like a result's or an OME set's.
    """

    def __init__(self, images: Sequence[Input], hints: BatchHints) -> None:
        template, self._hints = hints.template, hints
        passed = _earlier_results(images, template, (), RESULT_NAME.search)
        passed |= _further_members({i: files_of_set(i.path) for i in images if ".ome." in i.name})
        self.images = [image for image in images if image not in passed]
        hints.refuse_shared_files(len(self.images))
        stems_in = cache(lambda place: _stems(names_in(template.outputs.home / place)))
        self.stems = output_stems(self.images, stems_in)

    def job(self, number: int) -> Job:
        """Return an image's job, with its hints if it has any."""
        image = self.images[number]
        job = _job(image, self.stems[number], files_of_set(image.path), self._hints.template)
        return paired if isinstance(paired := self._hints.paired(job), Job) else job

    def guarded(self, outputs: Outputs) -> Outputs:
        """Protect the inputs from these outputs."""
        present = set(map(_folded, names_in(outputs.home)))
        is_clear = present.isdisjoint(
            map(_folded, outputs.names(*outputs.kinds, *outputs.optional))
        )
        return outputs if is_clear else _guarded(outputs, present, self._inputs)

    @cached_property
    def _inputs(self) -> set[Identity | None]:
        paths = [*(image.path for image in self.images), *filter(None, [self._hints.boxes])]
        return _identities(paths, [self.job(0)])


def source_of(name: str) -> Source:
    """Return a file's absolute path, or the content of a pipe, which can be read only once."""
    if name != STDIO and not Path(name).is_fifo():
        return Path(name).absolute()
    if name == STDIO and sys.stdin is None:  # it was closed
        return b""
    with nullcontext(sys.stdin.buffer) if name == STDIO else Path(name).open("rb") as pipe:
        content = pipe.read(MAX_PIPED_BYTES + 1)
    if len(content) > MAX_PIPED_BYTES:
        raise InputError(f"{name}: a pipe may bring {MAX_PIPED_BYTES >> 30} GiB; give a file")
    return content


def _job(image: Input, stem: str, files: Sequence[Path], template: Job) -> Job:
    given, parts = template.outputs, template.parts or (files if len(files) > 1 else ())
    outputs = replace(
        given, folder=given.folder / image.place, stem=given.stem or stem, place=image.place
    )
    source = source_of(image.name)
    return replace(template, name=image.name, source=source, parts=parts, outputs=outputs)


def _passed_over(image: Input, why: str) -> Report:
    return Report(image.name, "skipped", notes=[f"passed over: {why}"])


def _earlier_results(
    images: Sequence[Input],
    template: Job,
    summaries: Sequence[Path],
    is_suspect: Callable[[str], object] = STDIO.__ne__,
) -> dict[Input, Report]:
    """Find the results that a search came upon, or that are named along with their input."""
    signed = [image for image in images if is_suspect(image.name) and results_version(image.path)]
    home = cache(lambda place: _identity(template.outputs.home / place))
    stems = {
        (home(image.place), stem)
        for image in (images if signed else ())
        for stem in (image.path.name, stem_of(image.name))
    }

    def is_named_after_another(path: Path) -> bool:
        folder, ends = _identity(path.parent), (k for k, c in enumerate(path.name) if c == "_")
        return any((folder, path.name[:end]) in stems for end in ends)

    return {
        image: _passed_over(image, "it is a result of hncseg; name it to have it segmented")
        for image in signed
        if image.found
        or is_named_after_another(image.path)
        or _identity(image.path) in map(_identity, summaries)
    }


def _further_members(sets: dict[Input, list[Path]]) -> dict[Input, Report]:
    """Find the files that are read along with an earlier one, as one data set."""
    firsts: dict[Identity | None, Input] = {}
    return {
        image: _passed_over(image, f"it is part of {first.name}")
        for image, files in sets.items()
        if len(files) > 1 and (first := firsts.setdefault(_identity(files[0]), image)) != image
    }


def _hints_of_others(images: Sequence[Input], hints: BatchHints) -> dict[Input, Report]:
    """Find the files among the inputs that are read as hints for the others."""
    readers: dict[Identity | None, Input] = {}
    for image in images:
        if isinstance(job := hints.paired(replace(hints.template, name=image.name)), Job):
            files = {_identity(f) for f in Recipe(job).hint_files if isinstance(f, Path)}
            readers |= dict.fromkeys(files and files - {None, _identity(image.path)}, image)

    def verdict(image: Input, reader: Input) -> Report:
        if readers.get(_identity(reader.path)) != image:
            return _passed_over(image, f"it is read for {reader.name}")
        cause = f"is it or {reader.name} the hint? Name that one STEM_scribbles or STEM_truth"
        return Report.failure(image.name, cause)

    return {
        image: verdict(image, reader)
        for image in (images if readers else ())
        if (reader := readers.get(_identity(image.path)))
    }


def _identities(paths: list[Path], jobs: Iterable[Job | Report]) -> set[Identity | None]:
    """Return those of these paths and of all that the jobs read."""
    for job in jobs:
        if isinstance(job, Job):
            files = job.source, *job.parts, *Recipe(job).hint_files
            paths += [f if isinstance(f, Path) else Path("/dev/stdin") for f in files]
    return set(map(_identity, set(paths))) - {None}


def _guarded(outputs: Outputs, present: Set[str], inputs: set[Identity | None]) -> Outputs:
    """Protect the names under which the folder holds something that the run reads."""
    protected = (
        name
        for name in outputs.names(*outputs.kinds, *outputs.optional)
        if _folded(name) in present and _identity(outputs.home / name) in inputs
    )
    return replace(outputs, protected=frozenset(protected))


def names_in(folder: Path) -> list[str]:
    """Return what a folder holds; nothing if it cannot be listed."""
    with suppress(OSError, ValueError):
        return os.listdir(folder)  # noqa: PTH208 (only the names are needed)
    return []


def _stems(names: Iterable[str]) -> set[str]:
    return {name.rpartition("_")[0] for name in names}


def _folded(name: str) -> str:
    """Spell alike the names that some file systems take for one."""
    return unicodedata.normalize("NFC", name).casefold()


def _identity(path: Path) -> Identity | None:
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None
