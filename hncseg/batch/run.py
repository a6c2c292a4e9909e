"""Running planned jobs here, in a pool or on a cluster, with the same results from each."""

import time
from collections.abc import Generator, Iterable, Sequence

from hncseg.io.atomic import remove_partials
from hncseg.options import WORKER_WAIT_SECONDS
from hncseg.pipeline.job import STDIO, Job, Report
from hncseg.pipeline.run import run_job


def run_plan(
    planned: Sequence[Job | Report],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    wait_seconds: float = WORKER_WAIT_SECONDS,
) -> Generator[tuple[int, Report]]:
    """Give the place in the plan and the report of each input, as soon as it is known."""
    start = time.time()
    todo = {place: job for place, job in enumerate(planned) if isinstance(job, Job)}
    yield from ((place, done) for place, done in enumerate(planned) if isinstance(done, Report))
    places = list(todo)
    for number, report in _run(list(todo.values()), jobs, scheduler, wait_seconds):
        yield places[number], report
    for folder in {job.outputs.home for job in todo.values() if job.outputs.file != STDIO}:
        remove_partials(folder, older_than=start)


def _run(
    todo: list[Job], jobs: int | None, scheduler: str | None, wait_seconds: float
) -> Iterable[tuple[int, Report]]:
    if todo and scheduler:
        from hncseg.batch.cluster import run_on_cluster

        return run_on_cluster(todo, scheduler, wait_seconds)
    if len(todo) > 1:  # even with one worker, so that a crash in a decoder costs one input
        from hncseg.batch.pool import run_in_pool, usual_size

        return run_in_pool(todo, jobs or usual_size(todo[0]))
    return enumerate(map(run_job, todo))
