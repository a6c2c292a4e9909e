"""Real runs that are really killed."""

import json
import os
import pty
import resource
import signal
import termios
from contextlib import suppress

import psutil

from tests.pictures import hncseg, tree


def under_way(start, folder, out):
    run = start("hncseg", "segment", folder, "-o", out, "--jobs", 2, "--json")
    assert json.loads(run.stdout.readline())["status"] == "ok"
    return run


def test_the_bytes_are_the_same_alone_and_in_any_pool(folder, expected, tmp_path):
    hncseg("segment", folder, "-o", tmp_path / "pool", "--jobs", 3)
    hncseg("segment", folder / "2" / "21.jpg", "-o", tmp_path / "alone")
    assert tree(tmp_path / "pool") == expected
    assert tree(tmp_path / "alone")["21_mask.png"] == expected["2/21_mask.png"]


def test_a_killed_worker_loses_nothing(start, folder, expected, tmp_path):
    run = under_way(start, folder, tmp_path)
    psutil.Process(run.pid).children()[0].kill()
    assert "40 done, 0 skipped, 1 failed" in run.communicate(timeout=60)[1]
    assert {k: v for k, v in tree(tmp_path).items() if not k.endswith(".part")} == expected


def test_a_killed_run_leaves_whole_files_and_can_be_finished(start, folder, expected, tmp_path):
    run = under_way(start, folder, tmp_path)
    os.killpg(run.pid, signal.SIGKILL)
    run.communicate(timeout=60)
    whole = {k: v for k, v in tree(tmp_path).items() if not k.endswith(".part")}
    assert whole.items() < expected.items()
    again = hncseg("segment", folder, "-o", tmp_path, "--skip-existing", "--json")
    assert set(again.statuses.values()) == {"ok", "skipped", "error"}
    assert tree(tmp_path) == expected


def test_workers_end_when_their_parent_is_killed(start, folder, tmp_path):
    run = under_way(start, folder, tmp_path)
    run.kill()
    assert run.communicate(timeout=60)[1] == ""  # the pipe closes only when all of them have gone


def test_ctrl_c(start, folder, expected, tmp_path):
    run = under_way(start, folder, tmp_path)
    os.killpg(run.pid, signal.SIGINT)
    assert run.communicate(timeout=60)[1].strip() == "Interrupted."
    assert run.returncode == 130
    assert tree(tmp_path).items() < expected.items()


def test_a_full_disk_leaves_no_part_of_a_result(start, folder, tmp_path):
    def room_for_a_mask_but_no_overlay():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    run = start(
        "hncseg", "segment", folder / "0", "-o", tmp_path, preexec_fn=room_for_a_mask_but_no_overlay
    )
    assert run.communicate(timeout=60)[1].count("cannot write") == 10
    assert tree(tmp_path) == {}


def test_a_terminal_gets_a_progress_bar(start, folder, tmp_path):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    run = start("hncseg", "segment", folder / "0", "-o", tmp_path, "--json", stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as file:
        while more := file.read(4096):
            shown += more
    assert b"0/10" in shown
    assert [json.loads(line)["status"] for line in run.stdout] == ["ok"] * 10
