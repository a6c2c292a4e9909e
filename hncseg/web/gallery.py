"""The pictures that the editor was given, which the page knows by number only."""

import threading
from collections.abc import Sequence
from functools import lru_cache

from hncseg.pipeline.job import Job
from hncseg.web.document import Document

OPEN_PICTURES = 2  # trades memory for going back to the last picture at once


class Gallery:
    """Opens pictures as they are asked for.

    Attributes
    ----------
    saving
        Held from the check of what a save would replace until its last file is written.
    """

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.jobs = jobs
        self.saving = threading.Lock()
        self.open = lru_cache(OPEN_PICTURES)(self._open)

    def _open(self, number: int) -> Document:
        return Document(self.jobs[number])
