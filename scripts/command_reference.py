"""Rewrite the generated part of docs/commands.md from the commands' own help."""

import re
from pathlib import Path

import click

from hncseg.cli.main import COMMANDS, main

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
START, END = "<!-- Written by `make docs`, from the commands' help. -->", "<!-- End. -->"


def updated(page: str) -> str:
    """Return the page with a section for each command between its two marks."""
    context = click.Context(main)
    described: dict[str, str] = {}  # each row, and the first command that has it
    sections = [_section(main.get_command(context, name), context, described) for name in COMMANDS]
    return "\n\n".join([page.partition(START)[0] + START, *sections, END + page.partition(END)[2]])


def _section(command: click.Command, context: click.Context, described: dict[str, str]) -> str:
    usage = " ".join([command.name, *command.collect_usage_pieces(context)[1:]])
    rows = {p: _row(p, context) for p in command.params if isinstance(p, click.Option)}
    own = [row for row in rows.values() if described.setdefault(row, command.name) == command.name]
    shared = [f"`{p.opts[0]}`" for p, row in rows.items() if row not in own]
    parts = [f"## {command.name}", f"`{usage}`: {command.get_short_help_str(100)}", "\n".join(own)]
    return "\n\n".join([*parts, *[f"As above: {', '.join(shared)}."] * bool(shared)])


def _row(option: click.Option, context: click.Context) -> str:
    names = option.get_help_record(context)[0]
    meaning = re.sub(r"\s*\[default: (.*)\]", r" Default: \1.", option.help)
    meaning = re.sub(r"--[a-z-]+", r"`\g<0>`", meaning) + " Required." * option.required
    return f"- `{names}`: {meaning}"


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
