"""A real Dask scheduler and workers, started here on 127.0.0.1."""

import json
import os
import socket
import subprocess
import time

import pytest
from distributed import Client

from hncseg.batch import cluster
from tests.pictures import hncseg, tree

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def start_cluster(start, tmp_path):
    def start_cluster(count, **options):
        file = tmp_path / "scheduler.json"
        place = ("--port", 0, "--scheduler-file", file)
        scheduler = start("dask", "scheduler", *LOCAL, *place, **SILENT)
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


def test_a_cluster_without_workers_is_awaited_until_it_dies(start, start_cluster, folder, tmp_path):
    address, scheduler, _ = start_cluster(0)
    run = start("hncseg", "segment", folder, "-o", tmp_path, "--scheduler", address)
    assert "waiting" in run.stderr.readline()
    scheduler.kill()
    (line,) = run.communicate(timeout=60)[1].splitlines()
    assert line.startswith(f"Error: the cluster at {address} failed")


def test_a_worker_with_another_version_is_refused(start_cluster, folder, tmp_path):
    (tmp_path / "hncseg.py").write_text("__version__ = '0.0.1'")
    address, *_ = start_cluster(1, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    run = hncseg("segment", folder, "-o", tmp_path / "out", "--scheduler", address)
    assert run.code == 1
    assert "hncseg is 0.0.1 there" in run.stderr
    assert not (tmp_path / "out").exists()


def test_an_unreachable_scheduler_is_one_line(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        run = hncseg("segment", folder, "-o", tmp_path, "--scheduler", address)
    assert (run.code, run.stderr) == (1, f"Error: no Dask scheduler answers at {address}\n")
