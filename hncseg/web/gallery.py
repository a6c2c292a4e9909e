"""The pictures that the editor was given, which the page knows by number only."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from hncseg.pipeline.job import Job
from hncseg.web.document import Document

OPEN_PICTURES = 2  # trades memory for going back to the last picture at once


class Gallery:
    """Reads pictures as they are asked for.

    Attributes
    ----------
    saving
        Held from the check of what a save would replace until its last file is written.
    """

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.jobs = jobs
        self.saving = threading.Lock()
        self._modified: dict[int, int] = {}
        self._read = lru_cache(OPEN_PICTURES)(lambda number, _: Document(jobs[number]))

    def open(self, number: int) -> Document:
        """Return a picture as its file is now."""
        job = self.jobs[number]
        with suppress(OSError):  # reading it will tell what is wrong
            self._modified[number] = (job.outputs.base / job.name).stat().st_mtime_ns
        return self.opened(number)

    def opened(self, number: int) -> Document:
        """Return a picture as the page shows it, even if its file has changed since."""
        return self._read(number, self._modified.get(number))
