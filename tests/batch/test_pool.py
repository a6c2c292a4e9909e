"""The pool, on stand-in work that misbehaves as its input's name says."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from hncseg.batch.pool import run_in_pool
from hncseg.pipeline.job import Job, Outcome, Outputs

LOCK = threading.Lock()
# Prints whether the workers are this process's own children, and so were forked from it.
CALLER = """
import ctypes, os, sys
from pathlib import Path
from hncseg.batch.threads import use_one_thread
use_one_thread()
from tests.batch.test_pool import jobs, run_in_pool
if sys.argv[1] == "native":
    libc = ctypes.CDLL(None)
    libc.pthread_create(ctypes.byref(ctypes.c_ulong()), None, libc.pause, None)
print({report.facts["parent"] == os.getpid() for _, report in run_in_pool(jobs(Path(), *"ab"), 2)})
"""


def work(job):
    tried = job.outputs.folder / f"{job.name}.tried"
    if job.name == "fatal" or (job.name == "unlucky" and not tried.exists()):
        tried.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if job.name == "faulty":
        raise KeyError("oops")
    if job.name == "endless":
        time.sleep(600)
    return Outcome({"pid": os.getpid(), "parent": os.getppid(), "locked": LOCK.locked()}, {})


def jobs(folder, *names):
    outputs = Outputs(folder, "", ())
    return [Job("tests.batch.test_pool:work", outputs, name=name) for name in names]


@pytest.mark.parametrize("size", [1, 3])
def test_only_a_job_that_always_kills_its_worker_is_lost(tmp_path, size):
    names = ["a", "fatal", "unlucky", "b", "faulty", "fatal", "c"]
    reports = sorted(run_in_pool(jobs(tmp_path, *names), size), key=lambda pair: pair[0])
    assert [report.name for _, report in reports] == names
    errors = {report.name: report.error for _, report in reports if report.error}
    assert set(errors) == {"fatal", "faulty"}
    assert "worker died twice" in errors["fatal"]
    assert "KeyError" in errors["faulty"]


def test_the_work_is_shared_among_as_many_workers_as_asked(tmp_path):
    workers = {report.facts["pid"] for _, report in run_in_pool(jobs(tmp_path, *"abcdefgh"), 3)}
    assert len(workers - {os.getpid()}) == 3


def test_giving_up_ends_busy_workers(tmp_path):
    reports = run_in_pool(jobs(tmp_path, "endless", "a"), 2)
    assert next(reports)[0] == 1
    reports.close()
    assert multiprocessing.active_children() == []


def test_workers_do_not_inherit_a_lock_that_another_thread_holds(tmp_path):
    held, done = threading.Event(), threading.Event()

    def hold():
        with LOCK:
            held.set()
            done.wait()

    holder = threading.Thread(target=hold)
    holder.start()
    held.wait()
    try:
        locked = [report.facts["locked"] for _, report in run_in_pool(jobs(tmp_path, *"ab"), 2)]
    finally:
        done.set()
        holder.join()
    assert locked == [False, False]


@pytest.mark.skipif(sys.platform != "linux", reason="workers are never forked elsewhere")
@pytest.mark.parametrize(("thread", "forked"), [("none", True), ("native", False)])
def test_only_a_caller_without_threads_is_forked(request, thread, forked):
    command = [sys.executable, "-W", "error", "-c", CALLER, thread]
    run = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True)
    assert (run.stdout, run.stderr) == (f"{ {forked} }\n", "")
