"""A trial run before workers start, so that libraries load and kernels compile only once."""

import pkgutil
from contextlib import suppress
from pathlib import Path

import numpy as np

from hncseg.io.png import encode_png
from hncseg.pipeline.job import Job
from hncseg.pipeline.job_extras import SegmentExtras

SIDE = 200  # quick, yet large enough to be solved coarsely and then refined, as photos are


def rehearse(job: Job) -> None:
    """Do the work of a job on a made-up picture, and write nothing."""
    if job.options.get("examples"):  # learning them has done all that this would
        return
    y, x = np.indices((SIDE, SIDE)) / SIDE
    disc = np.hypot(x - 0.5, y - 0.5) < 0.3
    # A plain disc on a plain ground would take a short cut that no photo takes.
    colours = np.dstack([disc, x, y]) * 160 + np.random.default_rng(0).random((SIDE, SIDE, 3)) * 90
    picture = encode_png(colours.astype(np.uint8))
    options = {key: value for key, value in job.options.items() if not isinstance(value, Path)}
    # A process in which torch has run cannot be forked, so each worker loads its own networks.
    options |= {key: None for key in ("model", "weights", "device") if key in options}
    extras = SegmentExtras() if isinstance(job.extras, SegmentExtras) else job.extras
    trial = Job(job.work, job.outputs, options=options, extras=extras, source=picture)
    with suppress(Exception):  # options meant for a volume, say; the real jobs tell of real faults
        pkgutil.resolve_name(job.work)(trial)
