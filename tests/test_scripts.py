import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.pictures import load, save, tree

SCRIPTS = Path(__file__).parents[1] / "scripts"
PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
FOLDER, OUT = "-my photos", "--the results"


@pytest.fixture
def run(tmp_path):
    save(tmp_path / FOLDER / "-o $(a cat).png")

    def script(name, *arguments):
        command = [SCRIPTS / name, FOLDER, OUT, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=os.environ | {"PATH": PATH}).returncode

    return script


def test_shellcheck_finds_nothing():
    command = ["shellcheck", *SCRIPTS.glob("*.sh")]
    assert subprocess.run(command, env={"PATH": PATH}).returncode == 0


def test_segment_folder(run, tmp_path):
    assert run("segment_folder.sh", "--save", "mask") == 0
    written = tree(tmp_path / OUT)
    assert set(written) == {"-o $(a cat)_mask.png", "segment.jsonl"}
    assert json.loads(written["segment.jsonl"])["status"] == "ok"


def test_compare_folder(run, tmp_path):
    assert run("compare_folder.sh", "--save", "spectral_mask") == 0
    assert {"-o $(a cat)_spectral_mask.png", "compare-summary.csv"} < set(tree(tmp_path / OUT))


def test_sweep_goes_on_after_a_bad_image(run, tmp_path):
    (tmp_path / FOLDER / "empty.png").touch()
    assert run("sweep.sh", "beta", "-1000 1000", "--fg", "26,18") == 1
    small, large = (
        load(tmp_path / OUT / f"beta={beta}" / "-o $(a cat)_mask.png") for beta in (-1000, 1000)
    )
    assert small.sum() < large.sum()
