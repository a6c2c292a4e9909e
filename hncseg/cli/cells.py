"""`hncseg cells`."""

import re
from collections.abc import Sequence
from copy import replace
from pathlib import Path

import click

from hncseg.batch.inputs import Input, find_inputs
from hncseg.cli import options as shared
from hncseg.errors import InputError, OptionError
from hncseg.options import CELL_DIAMETERS, MAX_MEGAPIXELS, check_range
from hncseg.pipeline.job import STDIO, Job, Reading, Report
from hncseg.pipeline.job_extras import CellsExtras

KINDS = ("labels", "overlay", "neurofinder", "traces")
FROM_0 = {"type": click.IntRange(0), "metavar": "N"}


@click.command("cells", cls=shared.Command)
@click.argument("movies", metavar="MOVIE...", nargs=-1, type=shared.ANY_PATH)
@shared.goal("--diameter", type=float, help="A usual cell's width in pixels.  [default: measured]")
@shared.reading("--join", is_flag=True, help="The files, in order of name, are one recording.")
@shared.reading("--channel", **FROM_0, help="The channel with the indicator, from 0.")
@shared.reading("--plane", **FROM_0, help="The focal plane to take, from 0.")
@shared.reading(
    "--max-megapixels",
    metavar="N",
    default=MAX_MEGAPIXELS,
    help=f"Refuse a movie if 100 of its frames are larger.  [default: {MAX_MEGAPIXELS:g}]",
)
@shared.output_options(KINDS, KINDS)
@shared.batch_options
def command(
    movies: tuple[str, ...],
    diameter: float | None,
    join: bool,
    channel: int | None,
    plane: int | None,
    max_megapixels: float,
    output: shared.Output,
    batch: shared.Batch,
) -> None:
    """Find the active cells in a calcium-imaging movie.

    MOVIE is a TIFF stack or a .npy array of any length, already corrected for motion, or a folder
    of them. Cells may overlap: the Neurofinder JSON lists all the pixels of each, and the labels
    give a shared pixel to one.

    \b
    hncseg cells movie.tif
    hncseg cells two-channels.tif --channel 1 --diameter 14 --save traces
    hncseg cells frames/ --join
    """
    from hncseg.cli.running import destination, run_batch

    check_range("--diameter", diameter, *CELL_DIAMETERS)
    outputs, reading = destination(output, KINDS), Reading(max_megapixels=max_megapixels)
    parts = []
    if join:
        if batch.files_from or STDIO in movies or not movies:
            raise OptionError("--join takes files or a folder, not - or --files-from")
        parts = _parts(movies)
        if len(movies) == 1 and Path(movies[0]).is_dir():
            outputs = replace(outputs, stem=outputs.stem or Path(movies[0]).resolve().name)
        movies = (parts[0].name,)
    extras = CellsExtras(diameter, channel, plane, join)
    work, paths = "hncseg.pipeline.cells:cells_file", [part.path for part in parts]
    job = Job(work, outputs, reading=reading, extras=extras, parts=paths)
    run_batch(movies, job, output, batch, describe=_line)


def _parts(names: Sequence[str]) -> list[Input]:
    """List a recording's files with their numbers in order, 2 before 10, and without results."""
    from hncseg.io.signature import results_version

    listing = find_inputs(names)
    if listing.faults:
        raise InputError(listing.faults[0].error)
    files = [file for file in listing.images if not results_version(file.path)]
    if not files:
        raise InputError(f"{names[0]}: there are only results here, and no frames")
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name))


def _line(report: Report) -> str:
    from hncseg.cli.console import printable

    facts, paths = report.facts, ", ".join(report.outputs.values())
    found = f"{facts['cells']:,} cell{'s' * (facts['cells'] != 1)} in {facts['frames']:,} frames"
    return printable(f"{report.name}: {found} -> {paths}")
