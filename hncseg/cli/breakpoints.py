"""`hncseg breakpoints`."""

from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.options import DEFAULT_B, DEFAULT_LAMBDA, check_range
from hncseg.pipeline.job import HintSources, Job, Reading, Report
from hncseg.pipeline.job_extras import BreakpointsExtras

KINDS = ("breakpoints", "levels", "plot", "sheet")


@click.command("breakpoints", cls=shared.Command)
@click.argument("images", metavar="IMAGE...", nargs=-1, required=True, type=shared.ANY_PATH)
@shared.hint_options
@shared.goal("--b", default=DEFAULT_B, help=f"For the rayleigh column.  [default: {DEFAULT_B:g}]")
@shared.goal(
    "--lambda",
    "lam",
    default=DEFAULT_LAMBDA,
    help=f"For hnc2 and hnc3.  [default: {DEFAULT_LAMBDA:g}]",
)
@shared.goal("--exact", is_flag=True, help="Solve a large picture's full graph.")
@shared.graph_options
@shared.inner_alpha_option
@shared.reading_options
@shared.output_options(KINDS, KINDS)
def command(
    images: tuple[str, ...],
    hints: HintSources,
    b: float,
    lam: float,
    inner_alpha: float | None,
    reading: Reading,
    output: shared.Output,
    **options: Any,
) -> None:
    """List every breakpoint of the plain pixel graph.

    One solve gives a table with each nested set's β, size, volume, cut and criteria and the range
    of b for which it is the Rayleigh optimum; each pixel's level; a plot; and a sheet of masks.
    A side without hints is seeded automatically.

    \b
    hncseg breakpoints photo.jpg
    hncseg breakpoints photo.jpg --scribbles strokes.png --node-weights entropy
    """
    from hncseg.cli.running import destination, run_batch

    for name, value in {"b": b, "lambda": lam, "inner-alpha": inner_alpha}.items():
        check_range(name, value, 0)
    # This criterion takes any node weights, so the chain is that of the ones given.
    options["criterion"] = "q-normalized"
    work, outputs = "hncseg.pipeline.breakpoints:breakpoints_file", destination(output, KINDS)
    job = Job(work, outputs, hints, reading, options, extras=BreakpointsExtras(b, lam, inner_alpha))
    run_batch(images, job, output, describe=_line)


def _line(report: Report) -> str:
    from hncseg.cli.console import printable

    facts = report.facts
    lowest = (
        "" if facts["nc"] is None else f", lowest NC {facts['nc']:.3g} at beta {facts['beta']:.6g}"
    )
    paths = ", ".join(report.outputs.values())
    count = f"{facts['breakpoints']:,} breakpoint{'s' * (facts['breakpoints'] != 1)}"
    return printable(f"{report.name}: {count}{lowest} -> {paths}")
