"""What a run prints: results on standard output; errors, notes and progress on standard error."""

import json
import math
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, Self

import click

from hncseg import __version__
from hncseg.cli.options import Output
from hncseg.pipeline.job import STDIO, Report

LEAST_SURE = 10  # as many pictures as a person will look at


class Console:
    """Prints the reports of one run, under a progress bar if a terminal is watching."""

    def __init__(
        self, output: Output, total: int = 1, describe: Callable[[Report], str] | None = None
    ) -> None:
        self._output, self._describe = output, describe or list_outputs
        self._start, self._bar = time.perf_counter(), None
        if not output.quiet and total > 1 and sys.stderr.isatty():
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # with a second thread, workers would start more slowly
            tqdm.set_lock(threading.RLock())  # its own lock starts a process to watch over it
            self._bar = tqdm(total=total, unit="image", leave=False, dynamic_ncols=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def advance(self) -> None:
        """Count an input as finished."""
        if self._bar is not None:
            self._bar.update()

    def show(self, report: Report) -> None:
        """Print what became of one input."""
        if report.error:
            self._print(f"Error: {printable(report.error)}", err=True)
        for note in report.notes:
            self.note(printable(f"{report.name}: {note}"))
        if self._output.as_json:
            self._print(json.dumps(_strict(_record(report)), allow_nan=False))
        elif report.stdout:
            click.echo(report.stdout, nl=False)
        elif report.status == "ok" and not self._output.quiet:
            self._print(self._describe(report), err=self._output.output == STDIO)

    def note(self, text: str) -> None:
        """Print a message, unless the run is quiet."""
        if not self._output.quiet:
            self._print(text, err=True)

    def sum_up(self, reports: Sequence[Report], other_files: int) -> None:
        """Print the closing line, with the inputs that most need a look."""
        count = Counter(report.status for report in reports)
        seconds = time.perf_counter() - self._start
        others = f" Files not named like images, and left alone: {other_files}."
        self.note(
            f"{count['ok']} done, {count['skipped']} skipped, {count['error']} failed "
            f"in {seconds:.1f} s.{others if other_files else ''}{_least_sure(reports)}"
        )

    def _print(self, text: str, err: bool = False) -> None:
        with nullcontext() if self._bar is None else self._bar.external_write_mode():
            echo(text, err)


def echo(text: str, err: bool = False) -> None:
    """Print a line, spelling out the characters that the stream cannot encode."""
    if stream := sys.stderr if err else sys.stdout:
        click.echo(text.encode(stream.encoding, "backslashreplace"), err=err)


def list_outputs(report: Report) -> str:
    """Word a report as the input and the files written for it."""
    return printable(f"{report.name} -> {', '.join(report.outputs.values())}")


def printable(text: str) -> str:
    """Spell out the line breaks, terminal codes and stray bytes that a file's name can hold."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _least_sure(reports: Sequence[Report]) -> str:
    """List the lowest confidences a line each, since ten paths in a row cannot be read."""
    rated = [report for report in reports if report.scores.get("confidence") is not None]
    if not rated:
        return ""
    lowest = sorted(rated, key=lambda report: report.scores["confidence"])[:LEAST_SURE]
    of_many = f" ({LEAST_SURE} of {len(rated)})" if len(rated) > LEAST_SURE else ""
    lines = [f"  {report.scores['confidence']:.2f}  {printable(report.name)}" for report in lowest]
    return "\n".join([f" Confidence, least sure first{of_many}:", *lines])


def _record(report: Report) -> dict[str, Any]:
    record: dict[str, Any] = {"input": report.name, "status": report.status}
    record |= {"error": report.error} if report.error else {"outputs": dict(report.outputs)}
    record |= dict(report.facts) | ({"notes": report.notes} if report.notes else {})
    return record | {"version": __version__}


def _strict(value: Any) -> Any:
    """Put null for the infinities and NaN that JSON lacks."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    value = value.item() if hasattr(value, "item") else value  # a NumPy scalar
    return None if isinstance(value, float) and not math.isfinite(value) else value
