"""`hncseg classify`."""

from collections.abc import Mapping
from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.cli import tables
from hncseg.cli.console import list_outputs, printable
from hncseg.options import TableFormat
from hncseg.pipeline.job import Job, Report
from hncseg.pipeline.job_extras import ClassifyExtras

SCORINGS = ("accuracy", "f1", "balanced_accuracy")
MEASURES = ("f1", "precision", "recall")


@click.command("classify", cls=shared.Command)
@click.argument("table", type=tables.TABLE)
@shared.goal("--label", required=True, metavar="COLUMN", help="The column that holds the classes.")
@shared.goal("--predict", type=tables.TABLE, metavar="OTHER", help="Label this table's rows.")
@shared.goal("--validate", is_flag=True, help="Score the method on the labelled rows, in 5 folds.")
@shared.goal(
    "--scoring",
    type=click.Choice(SCORINGS),
    metavar="NAME",
    help="What λ is tuned for: accuracy (default), f1 or balanced_accuracy.",
)
@shared.goal("--positive", metavar="CLASS", help="The class that F1 is of.  [default: the later]")
@shared.goal(
    "--lambda", "lam", type=float, help="Higher makes more rows positive.  [default: tuned]"
)
@shared.goal(
    "--ksnc", "k", type=click.IntRange(1), metavar="K", help="Use KSNC, with K neighbours."
)
@tables.graph_options
@shared.graph("--forest/--no-forest", default=True, help="Let a random forest shape the weights.")
@tables.format_options
@shared.output("--margin", is_flag=True, help="Add a column: how clearly each label won.")
@tables.output_options
def command(
    table: str,
    label: str,
    predict: str | None,
    validate: bool,
    positive: str | None,
    form: TableFormat,
    margin: bool,
    output: shared.Output,
    plot: bool,
    **options: Any,
) -> None:
    """Fill in a table's empty labels.

    TABLE is a CSV or TSV file, perhaps gzipped, or - for standard input. The result is a copy in
    which only the filled cells differ.

    \b
    hncseg classify cells.csv --label type
    hncseg classify cells.csv --label type --validate --scoring f1
    hncseg classify known.csv --label type --predict new.csv -o typed.csv
    """
    from hncseg.batch.plan import source_of

    extras = ClassifyExtras(form, label, predict, validate, positive, margin)
    outputs = tables.destination(output, "classes", plot, predict or table)
    work = "hncseg.pipeline.tables:classify"
    parts = [source_of(predict)] if predict else []
    job = Job(work, outputs, options=options, extras=extras, name=table, parts=parts)
    tables.run(job, output, describe)


def describe(report: Report) -> str:
    """Word the validation scores, what was filled in, and where it went."""
    lines = _score_lines(report.facts["validation"]) if "validation" in report.facts else []
    if filled := report.facts["filled"]:
        counts = ", ".join(f"{name} ({count:,})" for name, count in filled.items())
        lines.append(printable(f"Filled in {sum(filled.values()):,}: {counts}"))
    return "\n".join([*lines, list_outputs(report)] if report.outputs else lines)


def _score_lines(validation: Mapping[str, Any]) -> list[str]:
    by_class = {printable(name): scores for name, scores in validation["by_class"].items()}
    width = max(len("class"), *map(len, by_class))
    lines = [f"{'class':{width}}{'F1':>11}{'precision':>11}{'recall':>11}{'rows':>11}"]
    for name, scores in by_class.items():
        cells = [f"{scores[key]:.3f}" if scores["rows"] else "-" for key in MEASURES]
        lines.append(f"{name:{width}}" + "".join(f"{c:>11}" for c in (*cells, scores["rows"])))
    subject = "the mean class" if validation["positive"] is None else repr(validation["positive"])
    summary = "F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}".format_map(validation)
    return [*lines, f"{summary} for {subject}; accuracy {validation['accuracy']:.3f}"]
