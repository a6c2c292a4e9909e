"""The pool, on stand-in work that misbehaves as its input's name says."""

import multiprocessing
import os
import signal
import time

import pytest

from hncseg.batch.pool import run_in_pool
from hncseg.pipeline.job import Job, Outcome, Outputs


def work(job):
    tried = job.outputs.folder / f"{job.name}.tried"
    if job.name == "fatal" or (job.name == "unlucky" and not tried.exists()):
        tried.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if job.name == "faulty":
        raise KeyError("oops")
    if job.name == "endless":
        time.sleep(600)
    return Outcome({"pid": os.getpid()}, {})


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
