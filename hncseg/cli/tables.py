"""What `classify` and `cluster` share: their options, and running their one job."""

from collections.abc import Callable
from copy import replace
from pathlib import Path
from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.errors import OptionError
from hncseg.extras import require_extra
from hncseg.options import DELIMITERS, ROW_GRAPHS, TableFormat
from hncseg.pipeline.job import STDIO, Job, Outputs, Report, stem_of

TABLE = click.Path(exists=False, dir_okay=False, allow_dash=True)


def _delimiter(ctx: Any, param: Any, given: str | None) -> str | None:
    delimiter = "\t" if given in ("tab", "\\t") else given
    if delimiter not in (None, *DELIMITERS):
        raise click.BadParameter("give one of , ; | tab")
    return delimiter


def _repeatable(name: str, metavar: str, text: str) -> shared.Decorator:
    return shared.reading(name, multiple=True, metavar=metavar, help=f"{text}; repeatable.")


format_options = shared.options(
    _repeatable("--ignore", "COLUMN", "Leave a column out of the comparison"),
    _repeatable("--use", "COLUMN", "Compare rows by these columns only"),
    _repeatable("--text", "COLUMN", "Take a column's numbers as names, such as postcodes"),
    _repeatable("--missing", "WORD", "A cell that stands for no value or no label"),
    shared.reading(
        "--delimiter",
        callback=_delimiter,
        metavar="CHAR",
        help="A comma, semicolon, bar or the word tab.",
    ),
    shared.reading("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    shared.reading(
        "--day-first/--month-first", default=None, help="How to read a date such as 01/02/2024."
    ),
    shared.reading("--encoding", metavar="NAME", help="Such as cp1252.  [default: UTF-8 or 16]"),
    shared.reading(
        "--skip-rows",
        type=click.IntRange(0),
        default=0,
        metavar="N",
        help="Lines to pass over before the header.",
    ),
    shared.reading(
        "--header/--no-header", default=None, help="Without one, columns are named 1, 2, ..."
    ),
    into=("form", TableFormat),
)

graph_options = shared.options(
    shared.graph(
        "--graph",
        type=click.Choice(ROW_GRAPHS),
        metavar="NAME",
        help="The pairs of rows to join: neighbors (default), exact or complete.",
    ),
    shared.graph(
        "--neighbors",
        "n_neighbors",
        type=click.IntRange(1),
        metavar="N",
        help="How many near rows to join each row to.",
    ),
    shared.graph(
        "--resolution",
        type=int,
        metavar="K",
        help="Join rows by sparse computation, on a grid of K intervals an axis.",
    ),
    shared.graph(
        "--sample-rows",
        type=click.IntRange(2),
        metavar="R",
        help="Rows drawn to find the grid's axes.  [default: 100]",
    ),
    shared.graph("--epsilon", type=float, help="Weigh edges by exp(-dist² / 2ε²)."),
    shared.graph(
        "--seed",
        "random_state",
        type=click.IntRange(0, 2**32 - 1),
        metavar="N",
        help="The seed of random samples.",
    ),
)

output_options = shared.options(
    shared.output(
        "--output",
        "-o",
        type=shared.ANY_PATH,
        default=shared.DEFAULT_FOLDER,
        metavar="PATH",
        help=f"A folder, a file's name or -.  [default: {shared.DEFAULT_FOLDER}]",
    ),
    shared.output("--plot", is_flag=True, help="Also draw the rows on their leading components."),
    shared.overwrite_option,
    shared.output("--json", "as_json", is_flag=True, help="Print the result as a JSON object."),
    shared.quiet_option,
    into=("output", shared.Output),
)


def destination(output: shared.Output, kind: str, plot: bool, named_after: str) -> Outputs:
    """Read `-o`, for a table of one `kind` and perhaps its plot."""
    from hncseg.cli import running

    kinds = (kind, f"{kind}_plot") if plot else (kind,)
    if output.output == STDIO:  # a table is text, which a terminal can show
        if plot or output.as_json:
            raise OptionError("-o - is for the table alone, without --plot or --json")
        return Outputs(Path(), "", kinds, STDIO)
    outputs = running.destination(output, kinds)
    stem = outputs.stem or ("stdin" if named_after == STDIO else stem_of(named_after))
    return replace(outputs, stem=stem, kinds=kinds)


def run(template: Job, output: shared.Output, describe: Callable[[Report], str]) -> None:
    """Do a job like this one on the table that it names, print its report, and exit."""
    from hncseg.batch.hints import BatchHints
    from hncseg.batch.inputs import Input
    from hncseg.batch.plan import plan
    from hncseg.batch.run import run_plan
    from hncseg.cli.console import Console

    options = template.options
    if options["resolution"] is None and options["sample_rows"]:
        raise OptionError("--sample-rows belongs to the grid; give --resolution too")
    if options["resolution"] is not None and (options["graph"] or options["n_neighbors"]):
        raise OptionError("--resolution chooses the pairs, so it takes no --graph or --neighbors")
    require_extra("tables", "pandas", "sklearn")
    with Console(output, describe=describe) as console:
        [(_, report)] = run_plan(plan([Input(template.name)], BatchHints(template)))
        console.show(report)
        if report.stdout:
            console.note(describe(report))
    if report.error:
        click.get_current_context().exit(2 if report.misuse else 1)
