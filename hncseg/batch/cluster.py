"""Running jobs on an existing Dask cluster whose workers see the same files."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from distributed import Client, KilledWorker, as_completed

from hncseg import __version__
from hncseg.errors import HncsegError, OptionError
from hncseg.pipeline.job import Job, Report

CONNECT_SECONDS = 5  # a scheduler that is up answers in milliseconds
QUEUED_JOBS = 4096  # enough to keep a large cluster busy, few enough for the scheduler's memory

log = logging.getLogger("hncseg")


def run_on_cluster(jobs: Sequence[Job], address: str) -> Iterator[tuple[int, Report]]:
    """Give each job's number and report as it ends. Dask redoes the work of a worker that dies."""
    for name in ("distributed", "distributed.client", "tornado"):  # faults get our one line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    task = _task(__version__)
    with _connect(address) as client:
        try:
            _check_workers(client, task)
            yield from _run(client, task, jobs)
        except HncsegError:
            raise
        except Exception as error:  # Dask tells of a lost scheduler in many ways
            cause = getattr(error, "reason", None) or " ".join(repr(error).split())
            raise HncsegError(
                f"the cluster at {address} failed ({cause}); --skip-existing finishes the job"
            ) from error


def _run(
    client: Any, task: Callable[..., Any], jobs: Sequence[Job]
) -> Iterator[tuple[int, Report]]:
    waiting, numbers, running = enumerate(jobs), {}, as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for number, job in islice(waiting, count):
            future = client.submit(task, job, pure=False, priority=-number)
            numbers[future.key] = number
            running.add(future)

    submit(QUEUED_JOBS)
    for future in running:
        number = numbers.pop(future.key)
        yield number, _report(future, jobs[number])
        submit(1)


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise OptionError(f"--scheduler {address} is not like tcp://HOST:8786 ({error})") from error
    except (OSError, TypeError) as error:
        raise HncsegError(f"no Dask scheduler answers at {address}") from error


def _task(version: str) -> Callable[..., Any]:
    """Return a local function, which Dask sends as code, so that it runs on any worker."""

    def hncseg(job: Any = None) -> Any:
        try:
            from hncseg import __version__ as theirs
        except ImportError:
            theirs = "not installed"
        if theirs != version:
            return f"hncseg is {theirs} there and {version} here"
        if job is None:
            return None
        from threadpoolctl import threadpool_limits

        from hncseg.batch.threads import use_one_thread
        from hncseg.pipeline.run import run_job

        threadpool_limits(1)  # for what the worker has loaded already
        use_one_thread()
        return run_job(job)

    return hncseg


def _check_workers(client: Any, task: Callable[..., Any]) -> None:
    answers = client.run(task, on_error="ignore")
    for worker, mismatch in answers.items():
        if mismatch:
            raise HncsegError(f"the Dask worker {worker} cannot be used: {mismatch}")
    if not answers:
        log.info("The cluster has no workers yet; waiting for them.")


def _report(future: Any, job: Job) -> Report:
    try:
        answer = future.result()
    except KilledWorker:
        return Report.failure(job.name, "each worker that tried it died; it may need more memory")
    if isinstance(answer, str):  # from a worker that joined later
        raise HncsegError(f"a Dask worker cannot be used: {answer}")
    return answer
