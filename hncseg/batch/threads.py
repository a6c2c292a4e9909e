"""Keeping the numerical libraries of a process that runs jobs to one thread."""

import os

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def use_one_thread() -> None:
    """Keep linear algebra to one thread; call this before NumPy loads.

    Workers then do not fight for cores, and sums are rounded alike whatever `--jobs` is.
    """
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
