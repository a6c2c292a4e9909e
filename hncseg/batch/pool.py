"""Running jobs in processes of this machine, any of which may die.

The standard library's pools give up, or hang, when a worker is killed. Here a worker holds one job
at a time, so its death is that job's alone.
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

from hncseg.batch.rehearsal import rehearse
from hncseg.pipeline.job import Job, Report, run_job

# A forked worker starts with the libraries and kernels loaded. Elsewhere forking is unsafe.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
GRACE_SECONDS = 0.5  # for a worker to delete a partial file; one inside a kernel is then killed
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def available_cores() -> int:
    """Count the cores that this process may use, within a container's quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    cores = len(os.sched_getaffinity(0))
    with suppress(OSError, ValueError):  # no quota is "max"
        quota, period = map(int, CPU_QUOTA.read_text().split())
        cores = min(cores, -(-quota // period))
    return cores


class Worker:
    """A process that answers each job sent to it with a report."""

    def __init__(self) -> None:
        context: Any = multiprocessing.get_context(START_METHOD)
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
        except (EOFError, OSError):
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
