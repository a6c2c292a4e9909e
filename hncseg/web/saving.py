"""Saving a sketch and its mask, without replacing anything that the user could miss."""

from copy import replace
from typing import NamedTuple

from hncseg.errors import InputError
from hncseg.image.segment import segment_picture
from hncseg.io.atomic import write_bytes
from hncseg.options import ObjectGoal
from hncseg.pipeline.job import HintSources, Job
from hncseg.pipeline.save import encode
from hncseg.web.command import segment_command
from hncseg.web.document import Document, digest
from hncseg.web.scribbles import KIND, Record, encode_scribbles, scribbles_path
from hncseg.web.sketch import Sketch


class Saved(NamedTuple):
    """The files as the user would type them, their command, and the scribbles' new revision."""

    files: list[str]
    command: str
    revision: str


def check_writable(job: Job) -> None:
    """Refuse a picture whose results would replace a file that the user brought."""
    outputs = job.outputs
    for name in outputs.names(*outputs.kinds, KIND):
        if name in outputs.protected:
            raise InputError(f"saving would replace your {outputs.folder / name}; change -o")


def at_risk(job: Job, revision: str | None) -> list[str]:
    """Name the files that a save would replace, but for those that the page knows as they are.

    The page knows the scribbles with this `revision`, and the results saved with them.
    """
    path, outputs = scribbles_path(job), job.outputs
    files = map(path.with_name, [*outputs.names(*outputs.kinds), path.name])
    found = {file.name: digest(file.read_bytes()) for file in files if file.is_file()}
    known = {}
    if revision and found.get(path.name) == revision:
        known = Record.read(path).results | {path.name: revision}
    return [str(outputs.folder / name) for name in found if found[name] != known.get(name)]


def save(document: Document, sketch: Sketch, beta: float) -> Saved:
    """Segment and encode as `hncseg segment` does; then write the scribbles and the results."""
    job, raster, path = document.job, document.raster, scribbles_path(document.job)
    labels = document.scribbles(sketch)
    hints = sketch.hints(labels)
    settings = replace(document.settings, goal=ObjectGoal(beta or None))
    mask = segment_picture(raster.picture, hints, settings).mask
    encoded = {kind: encode(kind, [(raster, mask)], job.name) for kind in job.outputs.kinds}
    results = {job.outputs.name(kind, file.suffix): file.content for kind, file in encoded.items()}
    digests = {name: digest(content) for name, content in results.items()}
    scribbles = encode_scribbles(labels, Record(document.fingerprint, sketch.box, beta, digests))

    write_bytes(path, scribbles)  # first, since the rest can be made again from it
    for name, content in results.items():
        write_bytes(path.with_name(name), content)

    sources = HintSources(box=sketch.box, scribbles=None if hints.scribbles is None else path)
    again = replace(job, hints=sources, options={**job.options, "beta": beta or None})
    files = [str(job.outputs.folder / name) for name in (*results, path.name)]
    return Saved(files, segment_command(again), digest(scribbles))
