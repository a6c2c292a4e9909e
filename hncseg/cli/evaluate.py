"""`hncseg evaluate`: scores of results against the truth."""

import json
from pathlib import Path
from statistics import fmean

import click

from hncseg.cli.console import echo, printable
from hncseg.errors import InputError, OptionError

HEADINGS = {"iou": "IoU", "dice": "Dice", "boundary_f": "Boundary F", "pri": "PRI", "vi": "VI"}
EXISTING = click.Path(exists=True, path_type=Path)


@click.command("evaluate")
@click.argument("found", type=EXISTING)
@click.argument("truth", type=EXISTING)
@click.option(
    "--ignore",
    type=int,
    metavar="VALUE",
    help="Leave out pixels whose truth is this. [default: 128 in a truth of 0, 128 and 255]",
)
@click.option(
    "--object",
    "object_value",
    type=int,
    metavar="VALUE",
    help="Score a mask against the pixels whose truth is this.  [default: all but 0]",
)
@click.option(
    "--as",
    "kind",
    type=click.Choice(["mask", "regions", "instances"]),
    help="What FOUND holds.  [default: as the files suggest]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each truth.")
def command(
    found: Path,
    truth: Path,
    ignore: int | None,
    object_value: int | None,
    kind: str | None,
    as_json: bool,
) -> None:
    """Score masks, regions or instances against the truth.

    FOUND and TRUTH are files or folders. In folders, cat_mask.png or cat.png goes with cat.png.
    In a mask, whatever is not 0 is the object. Labels get covering, PRI and VI in bits and, if the
    truth has a background of 0, the F1 of objects matched at an IoU of 0.5. A truth may be a
    BSDS .mat file.

    \b
    hncseg evaluate hncseg-out/cat_mask.png truth/cat.png
    hncseg evaluate hncseg-out truth --ignore 255 --json
    """
    from hncseg.batch.pairing import pair_with_truth
    from hncseg.pipeline.evaluate import score_file

    if object_value is not None:
        if kind not in (None, "mask"):
            raise OptionError(f"--object is for a mask, not for {kind}")
        kind = "mask"
    pairs, rows, notes = pair_with_truth(found, truth), [], []
    for pair in pairs:
        record = {"input": str(pair.found[0]) if pair.found else None, "truth": str(pair.truth)}
        try:
            scored = score_file(pair.result(), pair.truth, ignore, kind, object_value)
        except InputError as error:
            echo(printable(f"Error: {error}"), err=True)
            outcome: dict[str, object] = {"status": "error", "error": str(error)}
        else:
            rows.append((printable(pair.name), scored.scores))
            notes += scored.notes
            outcome = {"status": "ok", **scored.scores}
        if as_json:
            click.echo(json.dumps({**record, **outcome}))
    if rows and not as_json:
        _print_table(rows, len(pairs))
    for note in dict.fromkeys(notes):
        click.echo(note, err=True)
    if len(rows) < len(pairs):
        raise click.exceptions.Exit(1)


def _print_table(rows: list[tuple[str, dict[str, float]]], n_pairs: int) -> None:
    keys = list(dict.fromkeys(key for _, scores in rows for key in scores))
    if n_pairs > 1:
        name = "mean" if len(rows) == n_pairs else f"mean of {len(rows)} in {n_pairs}"
        means = {key: fmean(scores[key] for _, scores in rows if key in scores) for key in keys}
        rows = [*rows, (name, means)]
    lines = [["Image", *(HEADINGS.get(key, key.capitalize()) for key in keys)]]
    lines += [
        [name, *(f"{scores[key]:.3f}" if key in scores else "-" for key in keys)]
        for name, scores in rows
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for name, *cells in lines:
        echo("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)]))
