import os
import subprocess
import sys

import click
import pytest
from click.shell_completion import ShellComplete

from hncseg.cli.main import COMMANDS, main

FILES = "any file"


def offered(line):
    *words, incomplete = line.split(" ")
    items = ShellComplete(main, {}, "hncseg", "_HNCSEG_COMPLETE").get_completions(words, incomplete)
    return [FILES if item.type == "file" else item.value for item in items]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("c", ["compare", "cut", "cells", "classify", "cluster"]),
        ("segment absent.jpg --crit", ["--criterion"]),
        ("segment --criterion hnc", ["hnc1", "hnc2", "hnc3"]),
        ("segment --fg 1,2 --save c", ["cutout", "coco", "csv"]),
        ("segment --save mask,g", ["mask,geojson"]),
        ("cells --save t", ["traces"]),
        ("segment --regions ", ["auto"]),
        ("compare --neighbors 1", ["18"]),
        ("segment --node-weights e", ["entropy"]),
        ("segment --node-weights w", [FILES]),
        ("segment --scribbles ", [FILES]),
        ("segment a.jpg ", [FILES]),
        ("segment --fg ", []),
        ("classify t.csv --scoring f", ["f1"]),
    ],
)
def test_names_choices_and_files(line, expected):
    assert offered(line) == expected


@pytest.mark.parametrize("name", COMMANDS)
def test_every_input_and_output_is_completed_as_a_file(name):
    assert offered(f"{name} ") == [FILES]
    if any("-o" in option.opts for option in main.get_command(click.Context(main), name).params):
        assert offered(f"{name} -o ") == [FILES]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_gets_an_answer_without_loading_numpy(shell):
    incomplete = "--crit" if shell == "fish" else "2"
    request = {"COMP_WORDS": "hncseg segment --crit", "COMP_CWORD": incomplete}
    answer = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hncseg"],
        env=os.environ | request | {"_HNCSEG_COMPLETE": f"{shell}_complete"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "--criterion" in answer.stdout
    assert "click" in answer.stderr and "numpy" not in answer.stderr
