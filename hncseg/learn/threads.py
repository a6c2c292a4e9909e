"""Threads that sleep while they wait.

The threads of OpenMP and BLAS spin until all have finished a step. When other programs hold the
cores, each of thousands of short steps then costs a turn of the scheduler.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from threadpoolctl import ThreadpoolController

from hncseg.learn.progress import tracked

# Rows in one task: enough to hide Python's overhead, few enough to share out and to hear Ctrl-C.
TASK_ROWS = 4096

_libraries = cache(ThreadpoolController)  # finding them takes milliseconds
_taken: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """Return how many threads the caller allows the libraries, as by `OMP_NUM_THREADS`."""
    return _taken.get() or min((pool["num_threads"] for pool in _libraries().info()), default=1)


@contextmanager
def sleeping_threads() -> Iterator[None]:
    """Keep the libraries to one thread, and leave their allowance to `in_tasks`."""
    with_allowance = _taken.set(thread_count())
    try:
        with _libraries().limit(limits=1):
            yield
    finally:
        _taken.reset(with_allowance)


def in_tasks[Result](work: Callable[[slice], Result], n_rows: int, title: str) -> list[Result]:
    """Call `work` on consecutive slices of the rows, which do not depend on the threads."""
    parts = [slice(start, start + TASK_ROWS) for start in range(0, n_rows, TASK_ROWS)]
    if len(parts) < 2:
        return list(map(work, parts))
    pool = ThreadPoolExecutor(thread_count())
    try:
        tasks = [pool.submit(work, part) for part in parts]
        return [task.result() for task in tracked(tasks, title)]
    finally:
        pool.shutdown(cancel_futures=True)
