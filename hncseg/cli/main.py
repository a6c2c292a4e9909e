"""The `hncseg` command, which loads a subcommand only when it is asked for."""

import gc
import importlib
import io
import logging
import sys
from typing import Any

import click

from hncseg import __version__
from hncseg.errors import HncsegError, OptionError

# Each is a module of this package that defines `command` and imports heavy libraries inside it.
COMMANDS = (
    *("segment", "compare", "breakpoints", "evaluate", "edit"),
    *("cut", "cells", "classify", "cluster"),
)
INTERRUPTED = 130


class Commands(click.Group):
    """Finds subcommands by name, and turns their failures into one line and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return importlib.import_module(f"hncseg.cli.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HncsegError as error:
            failure = click.ClickException(str(error))
            failure.exit_code = 2 if isinstance(error, OptionError) else 1  # type: ignore[misc]
            raise failure from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="hncseg")
def main() -> None:
    """Segment images, cut graphs and classify tables with Hochbaum's normalized cut.

    \b
    hncseg segment photo.jpg
    hncseg compare photo.jpg
    """


def run() -> None:
    """Run the command line as a process of its own."""
    # Loading Numba makes a million long-lived objects, and collecting among them doubles the
    # start-up time. Arrays are freed by reference counts, so rare collections lose no memory.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe's code page has no β
        sys.stdout.reconfigure(errors="backslashreplace")
    messages = logging.getLogger("hncseg")
    messages.addHandler(logging.StreamHandler(sys.stderr))
    messages.setLevel(logging.INFO)
    try:
        main(prog_name="hncseg")
    except OSError as error:  # such as a full disk behind standard output
        sys.stdout = None  # or Python would try it once more at exit
        sys.exit(f"Error: {error}")
    finally:
        if "torch" not in sys.modules:  # whose CUDA build would report its objects as leaked
            gc.freeze()  # spares the collection at exit
