"""Running jobs on an existing Dask cluster whose workers see the same files."""

import logging
import pickle
import queue
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from distributed import Client, KilledWorker, as_completed
from distributed.versions import VersionMismatchWarning

from hncseg import __version__
from hncseg.batch.cluster_watch import CONNECT_SECONDS, LOOK_SECONDS, Watch
from hncseg.errors import HncsegError
from hncseg.options import WORKER_WAIT_SECONDS
from hncseg.pipeline.job import Job, Report

QUEUED_JOBS = 4096  # enough to keep a large cluster busy, few enough for the scheduler's memory
DASK_LOGGERS = ("distributed", "distributed.client", "tornado", "tornado.application", "asyncio")

type Task = Callable[[bytes], bytes | str]


def run_on_cluster(
    jobs: Sequence[Job], address: str, wait_seconds: float = WORKER_WAIT_SECONDS
) -> Iterator[tuple[int, Report]]:
    """Give each job's number and report as it ends. Dask redoes the work of a worker that dies.

    The run fails once the cluster has had no worker for `wait_seconds`, which may be infinite.
    """
    for name in DASK_LOGGERS:  # faults get our one line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore", VersionMismatchWarning)
    watch = Watch(address, wait_seconds)
    watch.check_scheduler()
    try:
        with _connected(address) as client:
            yield from _run(client, watch, jobs)
    except HncsegError:
        raise
    except Exception as error:  # Dask tells of a lost scheduler in many ways
        cause = getattr(error, "reason", None) or " ".join(repr(error).split())
        raise watch.failure(cause) from error


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    try:
        yield client
    finally:
        with suppress(OSError):  # a scheduler that has stopped answering says no goodbye
            client.close(CONNECT_SECONDS)


def _run(client: Any, watch: Watch, jobs: Sequence[Job]) -> Iterator[tuple[int, Report]]:
    task, waiting, numbers = _task(__version__), enumerate(jobs), {}
    # Results are fetched in the background: waiting here for one whose worker died would not end.
    running = as_completed(loop=client.loop, with_results=True)

    def submit(count: int) -> None:
        for number, job in islice(waiting, count):
            future = client.submit(task, pickle.dumps(job), pure=False, priority=-number)
            numbers[future.key] = number
            running.add(future)

    watch.check_workers()  # before any job can reach one that it would crash
    submit(QUEUED_JOBS)  # even without workers, since an adaptive cluster starts them for work
    while numbers:
        watch.check_workers()
        try:
            future, answer = running.queue.get(timeout=LOOK_SECONDS)
        except queue.Empty:
            continue
        number = numbers.pop(future.key)
        yield number, _report(answer, jobs[number])
        submit(1)


def _task(version: str) -> Task:
    """Return a local function, which Dask sends as code, so that it runs on any worker.

    Jobs and reports travel as bytes, so that the scheduler needs no hncseg to pass them on.
    """

    def hncseg(job: bytes) -> bytes | str:
        try:
            from hncseg import __version__ as theirs
        except ImportError:
            theirs = "not installed"
        if theirs != version:
            return f"hncseg is {theirs} there and {version} here"
        from threadpoolctl import threadpool_limits

        from hncseg.batch.threads import use_one_thread
        from hncseg.pipeline.run import run_job

        threadpool_limits(1)  # for what the worker has loaded already
        use_one_thread()
        return pickle.dumps(run_job(pickle.loads(job)))

    return hncseg


def _report(answer: Any, job: Job) -> Report:
    match answer:
        case bytes():
            return pickle.loads(answer)
        case str():
            raise HncsegError(f"a Dask worker cannot be used: {answer}")
        case (_, KilledWorker(), _):
            cause = "each worker that tried it died; it may need more memory"
            return Report.failure(job.name, cause)
        case (_, error, _) | error:  # the task raised, or was cancelled
            raise error
