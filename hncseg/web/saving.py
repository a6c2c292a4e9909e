"""Saving a sketch and its mask by the rule of every command, with a question for `--overwrite`."""

from copy import replace
from typing import NamedTuple

from hncseg.errors import HncsegError
from hncseg.image.segment import segment_picture
from hncseg.options import ObjectGoal
from hncseg.pipeline.job import HintSources, Job
from hncseg.pipeline.provenance import Recipe, digest
from hncseg.pipeline.segment import encode_found
from hncseg.pipeline.writing import Result, obstacles, refuse_inputs, write_results
from hncseg.web.command import segment_command
from hncseg.web.document import Document
from hncseg.web.scribbles import KIND, Record, encode_scribbles, scribbles_path
from hncseg.web.sketch import Sketch


class Saved(NamedTuple):
    """The files as the user would type them, their command, and the scribbles' new revision."""

    files: list[str]
    command: str
    revision: str


class AtRiskError(HncsegError):
    """A save would replace the files at `paths`, and the user has not agreed to that."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__(*paths)
        self.paths = paths


def check_writable(job: Job) -> None:
    """Refuse a picture whose results would replace a file that the editor reads."""
    refuse_inputs(job.outputs, job.outputs.names(*job.outputs.kinds, KIND))


def save(
    document: Document, sketch: Sketch, beta: float, revision: str | None, agreed: object
) -> Saved:
    """Segment and encode as `hncseg segment` does; then write the scribbles and the results.

    The page has seen the scribbles with this `revision`, and has `agreed` to replace some paths.
    """
    job, outputs, path = document.job, document.job.outputs, scribbles_path(document.job)
    labels = document.scribbles(sketch)
    hints = sketch.hints(labels)
    settings = replace(document.settings, goal=ObjectGoal(beta or None))
    found = [(document.raster, segment_picture(document.raster.picture, hints, settings))]
    encoded = {kind: encode_found(kind, job, found) for kind in outputs.kinds}
    results = [Result(outputs.name(k, file.suffix), k, file.content) for k, file in encoded.items()]
    drawn = encode_scribbles(labels, Record(document.fingerprint, sketch.box, beta))

    refuse_inputs(outputs, [path.name])
    at_risk = list(obstacles(outputs, results, document.made))
    # Unlike results, strokes cannot be made again, so even this picture's own are asked about.
    if path.exists(follow_symlinks=False) and digest(path) != revision:
        at_risk.append(path.name)
    if at_risk and agreed != (paths := [str(outputs.folder / name) for name in at_risk]):
        raise AtRiskError(paths)

    # The scribbles go first, since the rest can be made again from them.
    write_results(outputs, [Result(path.name, KIND, drawn)], document.made, agreed=[path.name])
    sources = HintSources(box=sketch.box, scribbles=None if hints.scribbles is None else path)
    again = replace(job, hints=sources, options={**job.options, "beta": beta or None})
    # The picture's file may have changed since it was opened.
    made = Recipe(again).provenance()._replace(content=document.made.content, stamp="")
    write_results(outputs, results, made, agreed=at_risk)
    files = [str(outputs.folder / name) for name in (*(each.name for each in results), path.name)]
    return Saved(files, segment_command(again), digest(drawn))
