"""From a command's arguments to its jobs, and from their reports to its exit status."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import click

from hncseg.batch.inputs import find_inputs
from hncseg.batch.threads import use_one_thread
from hncseg.cli.console import Console, printable
from hncseg.cli.options import Batch, Output
from hncseg.errors import InputError, OptionError
from hncseg.extras import require_extra
from hncseg.options import Settings
from hncseg.pipeline.job import (
    MASK_SUFFIXES,
    STDIO,
    SUFFIXES,
    Job,
    Outputs,
    Report,
    stem_of,
    suffix_of,
)
from hncseg.pipeline.run_files import NAMES, Run

# With such a suffix, a new name is a file's. Others, as in run.2 or masks.final, are folders'.
FILE_SUFFIX = re.compile(r".*\.([a-z]{1,4}|geojson|j2k|jp2|tf8|h5)")


class Summary(NamedTuple):
    """The files that close a batch, and what writes them and returns some lines about them."""

    names: Sequence[str]
    write: Callable[[Run], list[str]]
    even_for_one: bool = False


def destination(output: Output, default: Sequence[str], optional: Sequence[str] = ()) -> Outputs:
    """Read `-o` and `--save`. A file's name, or -, is for the first kind."""
    path, suffix = Path(output.output), suffix_of(output.output)
    is_folder = output.output.endswith(("/", os.sep)) or path.is_dir()
    settings: dict[str, Any] = {"optional": tuple(optional), "overwrite": output.overwrite}
    if output.output == STDIO:
        if output.as_json or len(output.save) > 1 or any(k != "labels" for k in optional):
            raise OptionError("-o - is for one output, without --json")
        if sys.stdout.isatty():
            raise OptionError("-o - writes a file to standard output: redirect it, or pipe it")
    elif is_folder or not (FILE_SUFFIX.fullmatch(suffix) or path.is_char_device()):
        if not is_folder and path.exists(follow_symlinks=False):
            raise OptionError(f"-o {path} is a file, not a folder")
        return Outputs(path, "", output.save or tuple(default), **settings)
    kinds = output.save or (default[0],)
    if whole := [kind for kind in kinds if kind in NAMES]:
        raise OptionError(f"--save {whole[0]} writes files for a whole run: give -o a folder")
    if suffix:
        fitting = [kind for kind in kinds if suffix in SUFFIXES.get(kind, MASK_SUFFIXES)]
        if not fitting:
            usual = [each for each in SUFFIXES.get(kinds[0], MASK_SUFFIXES) if ".gz" not in each]
            raise OptionError(
                f"-o {path}: the name for the {kinds[0]} ends in {' or '.join(usual)}, "
                "and a folder's in /"
            )
        first = "mask" if "mask" in fitting else fitting[0]
        kinds = tuple(dict.fromkeys((first, *kinds)))
    stem = stem_of(path.name).removesuffix(f"_{kinds[0]}") if suffix else ""
    return Outputs(path.parent, stem, kinds, path.name, **settings)


def run_batch(
    names: Sequence[str],
    template: Job,
    output: Output,
    batch: Batch = Batch(),  # noqa: B008 (frozen)
    *,
    boxes: Path | None = None,
    describe: Callable[[Report], str] | None = None,
    summary: Summary | None = None,
) -> None:
    """Run a job like `template` on each input, print the reports in order, and exit.

    `describe` words a result for people.
    """
    use_one_thread()  # before these load NumPy
    from hncseg.batch.hints import BatchHints
    from hncseg.batch.plan import plan
    from hncseg.batch.run import run_plan

    _check(template, batch)
    listing = find_inputs(_all_names(names, batch))
    marked = []
    if folders := template.options.get("examples"):
        from hncseg.batch.examples import with_examples_learnt
        from hncseg.batch.marked import marked_among

        template = with_examples_learnt(template, marked := marked_among(folders))
    hints = BatchHints(template, boxes)
    if template.outputs.file and len(listing.images) > 1:
        raise OptionError(f"-o {output.output} is for one input, not {len(listing.images)}")
    listed = [] if batch.files_from in (None, STDIO) else [Path(str(batch.files_from))]
    is_batch = len(names) > 1 or [image.name for image in listing.images] != list(names)
    if summary and (template.outputs.file or not (is_batch or summary.even_for_one)):
        summary = None
    planned = plan(
        listing.images,
        hints,
        skip_existing=batch.skip_existing,
        also_read=[*listed, *(path for pair in marked for path in (pair.picture, pair.scribbles))],
        strokes=[pair.scribbles for pair in marked],
        also_written=[template.outputs.folder / name for name in summary.names] if summary else (),
    )
    planned += listing.faults
    if template.options.get("model") and any(isinstance(each, Job) for each in planned):
        _fetch_networks(template, batch)
    reports = []
    with (
        Console(output, len(planned), describe) as console,
        closing(
            run_plan(
                planned,
                jobs=batch.jobs,
                scheduler=batch.scheduler,
                wait_seconds=batch.wait_for_workers,
            )
        ) as finished,
    ):
        for note in hints.notes(planned):
            console.note(printable(note))
        for report in _in_order(finished, console):
            console.show(report)
            reports.append(report)
    if is_batch:
        console.sum_up(reports, listing.other_files)
    within = {image.name: (image.place / image.path.name).as_posix() for image in listing.images}
    for line in summary.write(Run(template, reports, within, hints.categories)) if summary else ():
        console.note(printable(line))
    if any(report.error for report in reports):
        click.get_current_context().exit(2 if all(report.misuse for report in reports) else 1)


def _check(template: Job, batch: Batch) -> None:
    """Refuse, before reading any input, options that would fail on all of them."""
    Settings.from_keywords(**template.options)
    if batch.scheduler:
        if batch.jobs:
            raise OptionError("--jobs is for this machine; with --scheduler the cluster decides")
        require_extra("cluster", "distributed")


def _fetch_networks(template: Job, batch: Batch) -> None:
    """Download before workers start, so that there is one progress bar, or one error."""
    from hncseg.image.features.networks.checkpoints import folders_of

    if not batch.scheduler:
        folders_of(template.options["weights"])


def _all_names(names: Sequence[str], batch: Batch) -> list[str]:
    from hncseg.io.lists import read_file_list

    if batch.files_from is None:
        if not names:
            raise click.UsageError("Give a file, a folder, - or --files-from.")
        return list(names)
    if STDIO in names and batch.files_from == STDIO:
        raise OptionError("standard input cannot be both an image and the list")
    with click.open_file(batch.files_from, "rb") as file:
        listed = read_file_list(file)
    if not (listed or names):
        raise InputError(f"--files-from {batch.files_from}: the list is empty")
    return [*names, *(f"./{name}" if name == STDIO else name for name in listed)]


def _in_order(finished: Iterator[tuple[int, Report]], console: Console) -> Iterator[Report]:
    early, due = {}, 0
    for place, report in finished:
        early[place] = report
        console.advance()
        while due in early:
            yield early.pop(due)
            due += 1
