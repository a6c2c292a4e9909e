"""Saving a sketch and its results by every command's rule, with a question for `--overwrite`."""

import json
from collections.abc import Iterator, Sequence
from copy import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hncseg.batch.marked import encode_pointer, pointer_of
from hncseg.errors import HncsegError, InputError
from hncseg.io.atomic import write_whole
from hncseg.io.boxes import numbered
from hncseg.io.signature import results_version
from hncseg.pipeline import amending
from hncseg.pipeline.job import RUN_FILES, HintSources, Job
from hncseg.pipeline.job_extras import SegmentExtras
from hncseg.pipeline.load import Page
from hncseg.pipeline.provenance import Provenance, Recipe, digest
from hncseg.pipeline.records import record_of
from hncseg.pipeline.run_files import categories_of
from hncseg.pipeline.segment import encode_found, outcome_of
from hncseg.pipeline.writing import Result, obstacles, write_results
from hncseg.web.command import segment_command
from hncseg.web.disk import check_writable, is_labelled, kinds_of, records_of
from hncseg.web.homes import SCRIBBLES, listed_name
from hncseg.web.sketch import Sketch
from hncseg.web.solver import Solved, Solver

# What a save writes anew if an earlier run has left it, so that no file tells of the old result.
RENEWED = ("mask", "labels", "overlay", "cutout", "alpha", "geojson", "coco", "csv")


class Saved(NamedTuple):
    """The files as the user would type them, their command, and the scribbles' new revision."""

    files: list[str]
    command: str
    revision: str
    notes: list[str]


class AtRiskError(HncsegError):
    """A save would replace the files at `paths`, and the user has not agreed to that."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(*paths)
        self.paths = paths


def save(
    solver: Solver, sketch: Sketch, examples: Sequence[Path], revision: object, agreed: object
) -> Saved:
    """Segment and encode as `hncseg segment` does, and write the scribbles with the results.

    The page has seen the scribbles with this `revision`, and has `agreed` to replace some paths.
    """
    check_writable(solver.job, kinds_of(sketch.caption, solver.job))
    if (solved := solver.solved(sketch)) is None:
        raise InputError("there is nothing to learn from yet: draw on two classes")
    job, path = _job_of(solved, solver.document.made), solved.job.outputs.scribbles
    outputs, drawn = job.outputs, solved.caption.encode(solved.strokes)
    outcome = outcome_of(job, [Page(solver.raster, solved.hints)], [solved.result])
    results = [Result(outputs.name(k, f.suffix), k, f.content) for k, f in outcome.files.items()]
    recipe = Recipe(replace(job, extras=SegmentExtras()))
    made = Provenance(
        recipe.places, solver.document.made.content, recipe.hints({path: drawn}), recipe.options
    )

    at_risk = list(obstacles(outputs, results, made))
    # Unlike results, strokes cannot be made again, so even this picture's own are asked about.
    if path.exists(follow_symlinks=False) and digest(path) not in (revision, digest(drawn)):
        at_risk.append(path.name)
    if at_risk and agreed != (paths := [str(outputs.folder / name) for name in at_risk]):
        raise AtRiskError(paths)

    # The scribbles go first, since the rest can be made again from them.
    everything = [Result(path.name, SCRIBBLES, drawn), *results]
    write_results(outputs, everything, made, outcome.scores, [path.name, *at_risk])
    if examples:
        write_whole(pointer_of(path), encode_pointer(Path(job.name), outputs.home))
    files = [str(outputs.folder / each.name) for each in (*results, everything[0])]
    notes = []
    for name, kind, change in _amendments(job, solver, solved):
        try:
            amending.amend(top := amending.top_of(outputs), name, kind, Path(job.name), change)
            files.append(str(top.typed(name)))
        except amending.ForeignFileError as error:
            notes.append(str(error))
    if records_of(outputs, "yolo"):
        notes.append("The YOLO labels still show the earlier result.")
    typed = replace(job, options={**job.options, "examples": examples})
    return Saved(files, segment_command(typed), digest(drawn), notes)


def _job_of(solved: Solved, made: Provenance) -> Job:
    """Return the job that the shown command makes."""
    job, outputs = solved.job, solved.job.outputs

    def is_left(kind: str) -> bool:
        if records := records_of(outputs, kind):
            return records[0].made.has_input_of(made)
        return any(results_version(outputs.path(name)) == 1 for name in outputs.names(kind))

    kinds = tuple(dict.fromkeys([*kinds_of(solved.caption, job), *filter(is_left, RENEWED)]))
    names = solved.result.names
    return replace(
        job,
        outputs=replace(outputs, kinds=kinds),
        hints=HintSources(scribbles=job.outputs.scribbles),
        extras=SegmentExtras(
            categories=numbered(names) if "coco" in kinds and any(names) else None
        ),
    )


def _amendments(
    job: Job, solver: Solver, solved: Solved
) -> Iterator[tuple[str, str, partial[bytes]]]:
    """Give each file of the whole folder that this picture has a part in, with its change."""
    top, name, page = amending.top_of(job.outputs), listed_name(job), job.reading.page
    found, where = [(solver.raster, solved.result)], {} if page is None else {"slice": page}
    if is_labelled(solved.caption) or record_of(top.path(RUN_FILES["dataset"]), quick=True):
        named = replace(job, extras=SegmentExtras(categories=numbered(solved.result.names)))
        (image,) = json.loads(encode_found("dataset", named, found).content)
        categories = categories_of(named, named.extras.categories)
        image |= {"file_name": name} | where
        change = partial(amending.with_image, image=image, categories=categories)
        yield RUN_FILES["dataset"], "dataset", change
    if page is None and records_of(job.outputs, "measurements"):
        rows = json.loads(encode_found("measurements", job, found).content)
        confidence = solved.result.confidence and round(float(solved.result.confidence), 3)
        count = {"count": len(rows), "status": "ok", "confidence": confidence}
        for table, own in (RUN_FILES["measurements"], rows), ("counts.csv", [count]):
            yield table, "measurements", partial(amending.with_rows, image=name, rows=own)
