"""`hncseg segment`."""

from copy import replace
from pathlib import Path
from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.cli.segment_options import cutout_options, examples_options, model_options
from hncseg.errors import OptionError
from hncseg.io.colour_names import parse_colour
from hncseg.pipeline.job import HintSources, Job, Outputs, Reading
from hncseg.pipeline.job_extras import CutoutOptions, SegmentExtras

WORK = "hncseg.pipeline.segment:segment_file"
KINDS = (
    "mask",
    "overlay",
    "labels",
    "cutout",
    "alpha",
    "geojson",
    "coco",
    "csv",
    "measurements",
    "dataset",
    "yolo",
)
DEFAULT_KINDS = ("mask", "overlay")


@click.command("segment", cls=shared.Command)
@click.argument("inputs", metavar="INPUT...", nargs=-1, type=shared.ANY_PATH)
@shared.many_hint_options
@shared.boxes_option
@shared.goal_options
@shared.parts_options
@examples_options
@model_options
@shared.graph_options
@shared.inner_alpha_option
@shared.stack_options
@shared.output_options(KINDS, DEFAULT_KINDS)
@cutout_options
@shared.batch_options
def command(
    inputs: tuple[str, ...],
    hints: HintSources,
    box_file: Path | None,
    cutout: CutoutOptions,
    reading: Reading,
    output: shared.Output,
    batch: shared.Batch,
    **options: Any,
) -> None:
    """Find the object's mask, or regions, or each of many objects.

    INPUT is a file, a folder (searched recursively and mirrored in the output) or - for standard
    input. Points are X,Y from the top left of the picture as a viewer shows it.

    \b
    hncseg segment photo.jpg
    hncseg segment photo.jpg --box 40,20,300,260 --bg 50,30 --save cutout
    hncseg segment photos/ --scribbles strokes/ -o masks/ --skip-existing
    hncseg segment plate/ --instances --channel 1 --save labels,measurements
    hncseg segment plate/ --examples marked/ -o out
    hncseg segment - -o - < photo.jpg > mask.png
    """
    from hncseg.cli.running import Summary, destination, run_batch
    from hncseg.pipeline.run_files import NAMES, write_run_files

    optional = [f"alternative_{k}" for k in range(1, min(options["alternatives"] or 0, 100) + 1)]
    if hints.scribbles or box_file:  # there may turn out to be more labels, or several boxes
        optional.append("labels")
    outputs = destination(output, DEFAULT_KINDS, optional)
    if options["regions"] is not None or options["instances"] or options["examples"] or hints.boxes:
        outputs = replace(outputs, kinds=outputs.labelled_kinds())
    _check_outputs(outputs, cutout)
    names = [name for kind in outputs.kinds for name in NAMES.get(kind, ())]
    job = Job(WORK, outputs, hints, reading, options, extras=SegmentExtras(cutout))
    summary = Summary(names, write_run_files, even_for_one=True) if names else None
    run_batch(inputs, job, output, batch, boxes=box_file, summary=summary)


def _check_outputs(outputs: Outputs, cutout: CutoutOptions) -> None:
    if (cutout.background or cutout.crop is not None) and "cutout" not in outputs.kinds:
        raise OptionError("--background and --crop are for --save cutout")
    if cutout.edge and not {"cutout", "alpha"} & set(outputs.kinds):
        raise OptionError("--edge is for --save cutout or alpha")
    if outputs.suffix("cutout") == ".jpg" and not cutout.background:
        raise OptionError("a JPEG has no transparency: give --background, or a name in .png")
    if cutout.background:
        parse_colour(cutout.background)
