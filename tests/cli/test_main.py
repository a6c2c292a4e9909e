import os
import subprocess
import sys
from pathlib import Path

import pytest

from hncseg.batch.threads import THREAD_LIMITS
from hncseg.cli.main import COMMANDS
from tests.pictures import disc, save


def evaluate(mask, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "hncseg", "evaluate", mask, mask]
    environment = os.environ | {"PYTHONUNBUFFERED": ""} | environment
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=environment)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_is_one_line(tmp_path):
    with Path("/dev/full").open("wb") as full:
        run = evaluate(save(tmp_path / "mask.png", disc()), full)
    assert (run.returncode, run.stderr) == (1, b"Error: [Errno 28] No space left on device\n")


def test_names_are_spelled_out_where_they_cannot_be_printed(tmp_path):
    run = evaluate(save(tmp_path / "写\x1b[2J.png", disc()), PYTHONIOENCODING="cp1252")
    assert run.returncode == 0 and rb"\u5199\x1b[2J" in run.stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_help_goes_into_a_pipe_on_windows(name):
    command = [sys.executable, "-m", "hncseg", name, "--help"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    run = subprocess.run(command, capture_output=True, env=environment)
    assert (run.returncode, run.stderr) == (0, b"") and b"--help" in run.stdout


@pytest.mark.parametrize("command", ["segment", "compare", "breakpoints"])
def test_linear_algebra_keeps_to_one_thread(tmp_path, command):
    """Or workers would fight for the cores, and sums be rounded by their number."""
    script = (
        "import sys, threadpoolctl; from hncseg.cli.main import main\n"
        "main(sys.argv[1:], standalone_mode=False)\n"
        "print({each['num_threads'] for each in threadpoolctl.threadpool_info()})"
    )
    words = [command, save(tmp_path / "a.png"), "-q", "-o", tmp_path]
    unset = {name: value for name, value in os.environ.items() if name not in THREAD_LIMITS}
    done = subprocess.run([sys.executable, "-c", script, *words], env=unset, capture_output=True)
    assert done.stdout.split()[-1] == b"{1}"
