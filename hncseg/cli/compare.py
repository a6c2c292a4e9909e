"""`hncseg compare`."""

from copy import replace
from pathlib import Path
from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.errors import OptionError
from hncseg.options import RATIO_CRITERIA, WORKING_SIZE
from hncseg.pipeline.job import HintSources, Job, Reading, Report
from hncseg.pipeline.job_extras import CompareExtras

KINDS = ("figure", "spectral_mask", "combinatorial_mask")


@click.command("compare", cls=shared.Command)
@click.argument("inputs", metavar="INPUT...", nargs=-1, type=shared.ANY_PATH)
@shared.hint_options
@shared.boxes_option
@shared.goal(
    "--criterion",
    type=click.Choice(RATIO_CRITERIA),
    metavar="NAME",
    help=f"The ratio that both minimise: {', '.join(RATIO_CRITERIA)}.  [default: nc]",
)
@shared.b_option
@shared.min_share_option
@shared.regions_option
@shared.goal(
    "--truth",
    type=shared.File(folder=True),
    **shared.ONCE,
    help="The true mask, or a folder of them paired by stem, to score both methods' IoU.",
)
@shared.graph_options
@shared.graph(
    "--working-size",
    type=click.IntRange(2),
    metavar="N",
    default=WORKING_SIZE,
    help=f"Shrink larger pictures to N×N pixels or fewer.  [default: {WORKING_SIZE}]",
)
@shared.reading_options
@shared.output_options(KINDS, KINDS)
@shared.batch_options
def command(
    inputs: tuple[str, ...],
    hints: HintSources,
    box_file: Path | None,
    truth: Path | None,
    working_size: int,
    reading: Reading,
    output: shared.Output,
    batch: shared.Batch,
    **options: Any,
) -> None:
    """Set the spectral method beside the combinatorial one.

    Both cut the same graph under the same minimum share. A lower normalized cut (NC), or value of
    the --criterion, is better, and the ratio is the spectral one over the combinatorial one.
    Several inputs also give a table and a chart of the ratios.

    \b
    hncseg compare photo.jpg
    hncseg compare photo.jpg --criterion cheeger -o figure.pdf
    hncseg compare photos/ --truth truth/ --similarity exponential --alpha 100
    """
    from hncseg.cli.running import Summary, destination, run_batch
    from hncseg.pipeline.summary import CHART, TABLE, write_summary

    outputs = destination(output, KINDS)
    if options["regions"] is not None:
        if truth:
            raise OptionError("--truth scores a mask; score --regions with hncseg evaluate")
        if options["criterion"]:
            raise OptionError("--criterion scores a single cut; --regions are compared by their NC")
        outputs = replace(outputs, kinds=outputs.labelled_kinds())
    work, extras = "hncseg.pipeline.compare:compare_file", CompareExtras(working_size)
    job = Job(work, outputs, hints, reading, options, truth, extras)
    summary = Summary((TABLE, CHART), lambda run: write_summary(run.template.outputs, run.reports))
    run_batch(inputs, job, output, batch, boxes=box_file, describe=_table, summary=summary)


def _table(report: Report) -> str:
    from hncseg.cli.console import printable

    facts = report.facts
    spectral, combinatorial = facts["spectral"], facts["combinatorial"]
    rows = {
        "combinatorial": combinatorial | {"ratio": 1 if combinatorial["value"] else None},
        "spectral, sweep": spectral | {"ratio": facts["ratio"]},
        "spectral, sign": {"value": spectral["value_sign"], "ratio": facts["ratio_sign"]},
        "eigenvalue bound": {"value": facts["lower_bound"]},
    }
    scored = "NC" if facts["compared_by"] == "nc" else facts["compared_by"]
    columns = {"value": (scored, ".3e"), "ratio": ("ratio", ".3g"), "seconds": ("seconds", ".2f")}
    columns |= {"iou": ("IoU", ".3f")} if "iou" in combinatorial else {}
    size = "x".join(map(str, facts["working_size"]))
    lines = [f"{printable(report.name)}, compared at {size}"]
    lines.append(" " * 18 + "".join(f"{title:>11}" for title, _ in columns.values()))
    for method, row in rows.items():
        if row["value"] is None and "seconds" not in row:  # regions have no signs and no bound
            continue
        cells = [
            "" if key not in row else "-" if row[key] is None else format(row[key], style)
            for key, (_, style) in columns.items()
        ]
        lines.append(f"  {method:<16}{''.join(f'{cell:>11}' for cell in cells)}".rstrip())
    if facts["ratio_sign"] is not None and facts["ratio_sign"] < 1:
        lines.append("  The signs are not held to the minimum share or the hints.")
    return "\n".join([*lines, printable(f"  -> {', '.join(report.outputs.values())}")])
