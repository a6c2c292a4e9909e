"""`hncseg cluster`."""

from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.cli import tables
from hncseg.cli.console import list_outputs
from hncseg.options import TableFormat
from hncseg.pipeline.job import Job, Report


@click.command("cluster", cls=shared.Command)
@click.argument("table", type=tables.TABLE)
@shared.goal(
    "--clusters",
    "-k",
    "n_clusters",
    type=click.IntRange(1),
    metavar="K",
    help="How many.  [default: 2]",
)
@shared.goal(
    "--min-share",
    type=click.FloatRange(0, 0.5),
    metavar="SHARE",
    help="The least share of the table in a cluster.  [default: 0.01]",
)
@tables.graph_options
@tables.format_options
@tables.output_options
def command(
    table: str, form: TableFormat, output: shared.Output, plot: bool, **options: Any
) -> None:
    """Group a table's similar rows, without labels.

    TABLE is a CSV or TSV file, perhaps gzipped, or - for standard input. The result is a copy with
    one more column, which numbers the clusters from 1, the largest first.

    \b
    hncseg cluster cells.csv
    hncseg cluster cells.csv --clusters 5 --ignore batch --plot
    """
    outputs = tables.destination(output, "clusters", plot, table)
    work = "hncseg.pipeline.tables:cluster"
    tables.run(Job(work, outputs, options=options, extras=form, name=table), output, describe)


def describe(report: Report) -> str:
    """Word the clusters' sizes, the value of each split, and where the result went."""
    lines = ["Rows in each cluster: " + "  ".join(f"{size:,}" for size in report.facts["sizes"])]
    if values := report.facts["nc"]:
        lines.append("NC added by each split: " + "  ".join(f"{value:.3g}" for value in values))
    return "\n".join([*lines, list_outputs(report)])
