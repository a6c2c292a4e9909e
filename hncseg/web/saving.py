"""Saving a sketch's mask by running the very job that the shown command runs."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hncseg.errors import HncsegError, InputError
from hncseg.io.atomic import write_bytes
from hncseg.pipeline.job import HintSources, Job, run_job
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
    scribbles, outputs = scribbles_path(job), job.outputs
    found = _digests(scribbles.parent, [*outputs.names(*outputs.kinds), scribbles.name])
    known = {}
    if revision and found.get(scribbles.name) == revision:
        known = Record.read(scribbles).results | {scribbles.name: revision}
    return [str(outputs.folder / name) for name in found if found[name] != known.get(name)]


def save(document: Document, sketch: Sketch, beta: float) -> Saved:
    """Write the scribbles, and then the results that `hncseg segment` makes of them."""
    path, labels = scribbles_path(document.job), document.scribbles(sketch)
    hints = HintSources(box=sketch.box, scribbles=path if labels.max() else None)
    options = {**document.job.options, "beta": beta or None}
    job = replace(document.job, hints=hints, options=options)

    png, record = encode_scribbles(labels), Record(document.fingerprint, sketch.box, beta)
    write_bytes(path, record.added_to(png))
    report = run_job(job)
    if report.error:
        raise HncsegError(report.error)
    names = [Path(file).name for file in report.outputs.values()]
    complete = replace(record, results=_digests(path.parent, names)).added_to(png)
    write_bytes(path, complete)

    files = [*report.outputs.values(), str(job.outputs.folder / path.name)]
    return Saved(files, segment_command(job), digest(complete))


def _digests(folder: Path, names: list[str]) -> dict[str, str]:
    files = [folder / name for name in names]
    return {file.name: digest(file.read_bytes()) for file in files if file.is_file()}
