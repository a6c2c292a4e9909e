"""A real Dask scheduler and workers, started here on 127.0.0.1."""

import json
import os
import signal
import socket
import subprocess
import time
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

from hncseg import HncsegError
from hncseg.batch import cluster_watch
from hncseg.batch.cluster import run_on_cluster
from hncseg.pipeline.job import Job, Outputs
from hncseg.pipeline.job_extras import SegmentExtras
from tests.pictures import disc, hncseg, photo, save, tree

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def start_cluster(start, tmp_path):
    def start_cluster(count, scheduler_env=None, **options):
        file = tmp_path / "scheduler.json"
        place = ("--port", 0, "--scheduler-file", file)
        scheduler = start("dask", "scheduler", *LOCAL, *place, env=scheduler_env, **SILENT)
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        worker = ("dask", "worker", address, *LOCAL, "--no-nanny", "--nthreads", 2)
        workers = [start(*worker, cwd=tmp_path, **SILENT, **options) for _ in range(count)]
        if workers:
            with Client(address) as client:
                client.wait_for_workers(count, timeout=60)
        return address, scheduler, workers

    return start_cluster


def with_files(folder, files):
    """An environment in which these files come before what is installed."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return os.environ | {"PYTHONPATH": str(folder)}


def jobs_for(folder, out):
    outputs = {path: Outputs(out, path.stem, ("mask",)) for path in sorted(folder.rglob("??.*"))}
    work = "hncseg.pipeline.segment:segment_file"
    return [
        Job(work, names, source=path, extras=SegmentExtras()) for path, names in outputs.items()
    ]


def test_the_same_bytes_though_a_worker_is_killed(start, start_cluster, folder, expected, tmp_path):
    address, _, workers = start_cluster(2)
    here = tmp_path / "not where the workers are"
    here.mkdir()
    relative = os.path.relpath(folder, here)
    run = start("hncseg", "segment", relative, "--scheduler", address, "--json", cwd=here)
    # Reports come in order, so the first may come only when all the work is done.
    while run.poll() is None and not any(here.rglob("*_mask.png")):
        time.sleep(0.01)
    workers[0].kill()
    assert len(list(here.rglob("*.png"))) < len(expected)
    assert "40 done, 0 skipped, 1 failed" in run.communicate(timeout=90)[1]
    written = tree(here / "hncseg-out")
    assert {k: v for k, v in written.items() if not k.endswith(".part")} == expected


def test_examples_and_a_whole_runs_files_are_the_same_on_a_cluster(start_cluster, tmp_path):
    address, *_ = start_cluster(1)
    for number, name in enumerate(["plate/a.png", "plate/b/c.png", "marked/a.png"]):
        save(tmp_path / name, photo(seed=number))
    save(tmp_path / "marked/a_scribbles.png", np.uint8(2 - disc()) * (np.arange(60) % 9 == 0))
    common = (
        tmp_path / "plate",
        "--examples",
        tmp_path / "marked",
        "--save=measurements,dataset,yolo",
    )
    assert hncseg("segment", *common, "-o", tmp_path / "far", "--scheduler", address).code == 0
    hncseg("segment", *common, "-o", tmp_path / "near")
    assert tree(tmp_path / "far") == tree(tmp_path / "near") and len(tree(tmp_path / "far")) == 7


def test_a_cluster_without_workers_is_awaited_until_it_dies(start, start_cluster, folder, tmp_path):
    address, scheduler, _ = start_cluster(0)
    run = start("hncseg", "segment", folder, "-o", tmp_path, "--scheduler", address)
    assert "waiting" in run.stderr.readline()
    scheduler.kill()
    stderr = run.communicate(timeout=60)[1]
    assert stderr.startswith(f"Error: the cluster at {address} failed"), stderr
    assert stderr.count("\n") == 1, stderr


def test_a_worker_with_another_version_is_refused(start_cluster, folder, tmp_path):
    older = with_files(tmp_path, {"hncseg.py": "__version__ = '0.0.1'"})
    address, *_ = start_cluster(1, env=older)
    run = hncseg("segment", folder, "-o", tmp_path / "out", "--scheduler", address)
    assert run.code == 1
    assert "hncseg is 0.0.1 there" in run.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("who", "where"), [("scheduler", "scheduler_env"), ("worker", "env")])
def test_another_version_of_distributed_is_named(start_cluster, folder, tmp_path, who, where):
    files = {
        "METADATA": "Metadata-Version: 2.1\nName: distributed\nVersion: 2020.1.0\n",
        "entry_points.txt": distribution("distributed").read_text("entry_points.txt"),
    }
    older = with_files(tmp_path, {f"distributed-2020.1.0.dist-info/{k}": files[k] for k in files})
    address, *_ = start_cluster(int(who == "worker"), **{where: older})
    run = hncseg("segment", folder, "-o", tmp_path / "out", "--scheduler", address)
    (line,) = run.stderr.splitlines()
    assert run.code == 1 and f"Dask {who}" in line and "distributed is 2020.1.0 there" in line


def test_the_scheduler_needs_no_hncseg(start_cluster, folder, expected, tmp_path):
    bare = with_files(tmp_path / "bare", {"hncseg.py": "raise ImportError"})
    bare["PYTHONSAFEPATH"] = "1"  # or it would find the checkout that the tests run in
    address, *_ = start_cluster(1, scheduler_env=bare)
    [(_, report)] = run_on_cluster(jobs_for(folder, tmp_path)[:1], address)
    assert Path(report.outputs["mask"]).read_bytes() == expected["0/00_mask.png"]


def test_the_wait_for_a_first_worker_ends(start_cluster, folder, tmp_path):
    address, *_ = start_cluster(0)
    with pytest.raises(HncsegError, match=r"no worker for 0\.1 s.*--wait-for-workers"):
        next(run_on_cluster(jobs_for(folder, tmp_path), address, wait_seconds=0.1))


def test_the_wait_ends_when_all_workers_are_lost_midway(start_cluster, folder, tmp_path):
    address, _, [worker] = start_cluster(1)
    reports = run_on_cluster(jobs_for(folder, tmp_path), address, wait_seconds=0.1)
    assert next(reports)[1].status == "ok"
    worker.kill()
    with pytest.raises(HncsegError, match="no worker"):
        list(reports)


def test_a_worker_that_comes_late_does_the_work(start, start_cluster, folder, tmp_path):
    address, *_ = start_cluster(0)
    run = start("hncseg", "segment", folder / "0/00.png", "-o", tmp_path, "--scheduler", address)
    assert "waiting" in run.stderr.readline()
    start("dask", "worker", address, *LOCAL, "--no-nanny", **SILENT)
    assert run.wait(timeout=90) == 0 and (tmp_path / "00_mask.png").exists()


def test_a_frozen_scheduler_is_given_up(start_cluster, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_watch, "SILENT_SECONDS", 2)
    address, scheduler, _ = start_cluster(1)
    reports = run_on_cluster(jobs_for(folder, tmp_path), address)
    next(reports)
    scheduler.send_signal(signal.SIGSTOP)
    with pytest.raises(HncsegError, match="no answer in 2 s"):
        list(reports)


def test_an_unreachable_scheduler_is_one_line(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_watch, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        run = hncseg("segment", folder, "-o", tmp_path, "--scheduler", address)
    assert (run.code, run.stderr) == (1, f"Error: no Dask scheduler answers at {address}\n")
