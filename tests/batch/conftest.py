import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.pictures import disc, hncseg, photo, save, tree

COUNT = 40


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Pictures of several formats, and one that is cut short."""
    folder = tmp_path_factory.mktemp("pictures")
    for k in range(COUNT):
        name = f"{k // 10}/{k:02}.{('png', 'jpg', 'tif', 'webp')[k % 4]}"
        save(folder / name, photo(disc(90, 120, (45, 40 + k), 25), seed=k))
    (folder / "3" / "cut.png").write_bytes((folder / "0" / "00.png").read_bytes()[:999])
    return folder


@pytest.fixture(scope="session")
def expected(folder, tmp_path_factory):
    """What one worker writes for the folder."""
    out = tmp_path_factory.mktemp("serial")
    assert hncseg("segment", folder, "-o", out, "--jobs", 1).code == 1
    assert len(tree(out)) == 2 * COUNT
    return tree(out)


@pytest.fixture
def start():
    """Start `python -m ...` as a process group of its own, which ends with the test."""
    started = []

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [sys.executable, "-m", *map(str, arguments)]
        started.append(subprocess.Popen(command, text=True, start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
