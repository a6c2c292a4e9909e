"""`hncseg segment`."""

from copy import replace
from pathlib import Path
from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.pipeline.job import HintSources, Job, Reading

WORK = "hncseg.pipeline.segment:segment_file"
KINDS = ("mask", "overlay", "labels", "cutout", "geojson", "coco", "csv")
DEFAULT_KINDS = ("mask", "overlay")


@click.command("segment", cls=shared.Command)
@click.argument("inputs", metavar="INPUT...", nargs=-1, type=shared.ANY_PATH)
@shared.hint_options
@shared.boxes_option
@shared.goal_options
@shared.parts_options
@shared.examples_options
@shared.model_options
@shared.graph_options
@shared.inner_alpha_option
@shared.stack_options
@shared.output_options(KINDS, DEFAULT_KINDS)
@shared.batch_options
def command(
    inputs: tuple[str, ...],
    hints: HintSources,
    boxes: Path | None,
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
    hncseg segment nuclei.tif --instances --save labels,csv
    hncseg segment plate/ --examples marked/ -o out
    hncseg segment - -o - < photo.jpg > mask.png
    """
    from hncseg.cli.running import destination, run_batch

    optional = [f"alternative_{k}" for k in range(1, min(options["alternatives"] or 0, 100) + 1)]
    if hints.scribbles:  # they may turn out to have more than two labels
        optional.append("labels")
    outputs = destination(output, DEFAULT_KINDS, optional)
    if options["regions"] is not None or options["instances"] or options["examples"]:
        outputs = replace(outputs, kinds=outputs.labelled_kinds())
    run_batch(inputs, Job(WORK, outputs, hints, reading, options), output, batch, boxes=boxes)
