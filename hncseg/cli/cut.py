"""`hncseg cut`."""

from pathlib import Path
from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.errors import OptionError
from hncseg.options import CRITERIA, TableFormat
from hncseg.pipeline.job import Job, Report
from hncseg.pipeline.job_extras import CutExtras

KINDS = ("nodes", "breakpoints")
GRAPH = click.Path(readable=False, dir_okay=False, allow_dash=True)
DELIMITERS = {",": ",", ";": ";", "|": "|", "tab": "\t", "space": " "}

seed = shared.section("Seeds")


def _columns(ctx: Any, param: Any, given: str | None) -> tuple[str, ...]:
    columns = tuple(column.strip() for column in given.split(",")) if given else ()
    if given and (len(columns) not in (2, 3) or len(set(columns)) < len(columns)):
        raise click.BadParameter("give two or three different columns, such as 1,2 or from,to,km")
    return columns


goal_options = shared.options(
    shared.goal(
        "--criterion",
        type=click.Choice(CRITERIA[1:]),
        default="nc",
        metavar="NAME",
        help=f"What to minimise: {', '.join(CRITERIA[1:])}.  [default: nc]",
    ),
    shared.rule_options,
)
graph_options = shared.options(
    shared.graph(
        "--node-weights",
        type=shared.File("degree", "uniform"),
        metavar="NAME|FILE",
        help="degree, uniform, or a table of each node and its weight.",
    ),
    shared.graph("--inner-graph", type=shared.File(), help="The second weights of hnc3."),
    shared.graph(
        "--undirected", is_flag=True, help="Take each arc as an edge, so that opposite ones add up."
    ),
)
format_options = shared.options(
    shared.reading(
        "--columns",
        "use",
        callback=_columns,
        metavar="A,B[,W]",
        help="An edge list's columns of nodes and of weights, by title or counted from 1.",
    ),
    shared.reading(
        "--delimiter",
        type=click.Choice(list(DELIMITERS)),
        callback=lambda ctx, param, given: DELIMITERS.get(given),
        metavar="CHAR",
        help="A comma, semicolon or bar, or the word tab or space.",
    ),
    shared.reading("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    shared.reading("--encoding", metavar="NAME", help="Such as cp1252.  [default: UTF-8 or 16]"),
    shared.reading(
        "--skip-rows",
        type=click.IntRange(0),
        default=0,
        metavar="N",
        help="Lines to pass over before the header.",
    ),
    shared.reading("--header/--no-header", default=None, help="Whether the first row has titles."),
    into=("form", TableFormat),
)


@click.command("cut", cls=shared.Command)
@click.argument("graphs", metavar="GRAPH...", nargs=-1, type=GRAPH)
@seed("--source", "sources", multiple=True, metavar="NODE", help="A node of side 1; repeatable.")
@seed("--sink", "sinks", multiple=True, metavar="NODE", help="A node of side 0; repeatable.")
@goal_options
@graph_options
@format_options
@shared.output_options(KINDS, KINDS)
@shared.batch_options
def command(
    graphs: tuple[str, ...],
    sources: tuple[str, ...],
    sinks: tuple[str, ...],
    inner_graph: Path | None,
    undirected: bool,
    form: TableFormat,
    output: shared.Output,
    batch: shared.Batch,
    **options: Any,
) -> None:
    """Cut any graph in two, and list its breakpoints.

    GRAPH is an edge list, a Matrix Market or DIMACS file, or SciPy's .npz; it may be gzipped, or -
    for standard input. Weights are similarities. Each node gets its level and its side, which is
    1 with the source. A side without seeds is seeded automatically.

    \b
    hncseg cut edges.csv
    hncseg cut edges.csv --source ann --sink zoe --criterion hnc1 --json
    """
    from hncseg.cli.running import destination, run_batch

    is_spectral = options["method"] == "spectral"
    if inner_graph and (options["criterion"] != "hnc3" or is_spectral):
        raise OptionError("--inner-graph is for the criterion hnc3, by the combinatorial method")
    if is_spectral and "breakpoints" in output.save:
        raise OptionError("breakpoints are those of the chain, which the spectral method lacks")
    outputs = destination(output, KINDS[:1] if is_spectral else KINDS)
    extras = CutExtras(sources, sinks, form, undirected, inner_graph)
    job = Job("hncseg.pipeline.cut:cut_file", outputs, options=options, extras=extras)
    run_batch(graphs, job, output, batch, describe=_line)


def _line(report: Report) -> str:
    from hncseg.cli.console import printable

    facts = report.facts
    sides = f"{facts['source_side']:,} of {facts['nodes']:,} nodes with the source"
    score = f"{facts['criterion']} {facts['value']:.6g}{' (optimal)' * facts['optimal']}"
    return printable(f"{report.name}: {sides}, {score} -> {', '.join(report.outputs.values())}")
