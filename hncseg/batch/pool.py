"""Running jobs in processes of this machine, any of which may die.

Ours stays since a killed worker costs one job here; the standard pools fail every job, or hang.
"""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import psutil

from hncseg.batch.rehearsal import rehearse
from hncseg.image.grid.memory import free_bytes
from hncseg.options import MODELS
from hncseg.pipeline.job import Job, Report
from hncseg.pipeline.run import run_job

GRACE_SECONDS = 0.5  # for a worker to delete a partial file; one inside a kernel is then killed
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def available_cores() -> int:
    """Count the cores that this process may use, within a container's quota."""
    cores = os.process_cpu_count() or 1
    with suppress(OSError, ValueError):  # no quota is "max"
        quota, period = map(int, CPU_QUOTA.read_text().split())
        cores = min(cores, -(-quota // period))
    return cores


def usual_size(job: Job) -> int:
    """Return a worker a core or, with networks, as many of those as fit in memory."""
    if not (model := job.options.get("model")):
        return available_cores()
    return max(1, min(available_cores(), int(free_bytes() / MODELS[model].memory)))


def _start_method() -> str:
    """Choose the quickest way to start a worker that is safe at this moment.

    A forked worker has the libraries and kernels loaded, but inherits any lock that another thread
    holds, and would wait for it for ever. The system's count includes threads that C code started.
    """
    if sys.platform != "linux":  # macOS's own libraries do not survive a fork
        return "spawn"
    return "fork" if psutil.Process().num_threads() == 1 else "forkserver"


class Worker:
    """A process that answers each job sent to it with a report."""

    def __init__(self) -> None:
        context: Any = multiprocessing.get_context(_start_method())
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end, self.pipe), daemon=True)
        self.process.start()
        far_end.close()

    def give(self, job: Job) -> None:
        """Start a job."""
        with suppress(OSError):  # a death shows when the report is due
            self.pipe.send(job)

    def report(self) -> Report | None:
        """Wait for the report; None if the worker has died."""
        try:
            return self.pipe.recv()
        except EOFError, OSError:
            return None

    def stop(self) -> None:
        """End the process, even in the middle of a job."""
        self.process.terminate()
        self.process.join(GRACE_SECONDS)
        self.process.kill()
        self.process.join()
        self.pipe.close()


def run_in_pool(jobs: Sequence[Job], size: int) -> Iterator[tuple[int, Report]]:
    """Give each job's number and report as it ends.

    A job whose worker dies is tried once more, alone, since the usual cause is lack of memory.
    """
    rehearse(jobs[0])
    multiprocessing.set_forkserver_preload([__name__, jobs[0].work.partition(":")[0]])
    waiting, retries = deque(range(len(jobs))), deque[int]()
    idle: list[Worker] = []
    busy: dict[Any, tuple[Worker, int]] = {}
    retried = None

    def start(number: int) -> None:
        worker = idle.pop() if idle else Worker()
        busy[worker.pipe] = worker, number
        worker.give(jobs[number])

    try:
        while waiting or retries or busy:
            if retries and not busy:
                start(retried := retries[0])
            while waiting and not retries and len(busy) < size:
                start(waiting.popleft())
            for pipe in wait(list(busy)):
                worker, number = busy.pop(pipe)
                if report := worker.report():
                    idle.append(worker)
                else:
                    worker.stop()
                if number == retried:
                    retries.popleft()
                    yield number, report or _death(jobs[number], worker)
                elif report:
                    yield number, report
                else:
                    retries.append(number)
    finally:
        for worker in idle + [worker for worker, _ in busy.values()]:
            worker.stop()


def _death(job: Job, worker: Worker) -> Report:
    code = worker.process.exitcode
    cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
    return Report.failure(job.name, f"its worker died twice ({cause}); it may need more memory")


def _serve(pipe: Connection, far_end: Connection) -> None:
    far_end.close()  # or the parent's death would never be seen here
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with suppress(EOFError, OSError):
        while True:
            pipe.send(run_job(pipe.recv()))
