"""An open picture, or page of a stack, and the labels that a drawing gives its pixels."""

from collections.abc import Sequence
from copy import replace
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.image.hints import UNMARKED, size_text
from hncseg.io.caption import Caption
from hncseg.io.images import read_image
from hncseg.io.raster import Raster
from hncseg.pipeline.job import Job
from hncseg.pipeline.load import load_pages
from hncseg.pipeline.provenance import Provenance, Recipe, digest
from hncseg.web.brush import paint
from hncseg.web.sketch import Drawing

FINGERPRINT_DIGITS = 16  # as saved scribbles have it


class Pages(NamedTuple):
    """The flat pictures of a file, and what the file was when they were read."""

    rasters: Sequence[Raster]
    made: Provenance

    @classmethod
    def read(cls, job: Job) -> Pages:
        """Read them all, or the one of `--page`, with all their channels."""
        made = Recipe(job).provenance()
        reading = replace(job.reading, slices=True, channels=(), stain=None)
        pages = load_pages(replace(job, reading=reading, options={}))
        return cls([page.raster for page in pages], made)


def fingerprint_of(raster: Raster) -> str:
    """Return what tells these pixels from those of another picture with the same name."""
    return digest(np.ascontiguousarray(raster.pixels).data)[:FINGERPRINT_DIGITS]


class Document:
    """A picture with its job, whose outputs are where its work is saved."""

    def __init__(self, job: Job, raster: Raster, fingerprint: str, made: Provenance) -> None:
        self.job, self.raster, self.fingerprint, self.made = job, raster, fingerprint, made
        self._painted = Drawing(), np.zeros(raster.shape, np.uint8)

    def job_for(self, caption: Caption) -> Job:
        """Return the job with a sketch's channels."""
        reading = replace(self.job.reading, channels=caption.channels, stain=caption.stain)
        return replace(self.job, reading=reading)

    def scribbles(self, drawing: Drawing) -> Array:
        """Return a label a pixel, not to be changed. Only new strokes are painted."""
        earlier, labels = self._painted
        if drawing == earlier:
            return labels
        done = len(earlier.strokes)
        if drawing._replace(strokes=drawing.strokes[:done]) == earlier:
            labels = labels.copy()
        else:
            labels, done = self._base(drawing), 0
        paint(labels, drawing.strokes[done:])
        self._painted = drawing, labels
        return labels

    def _base(self, drawing: Drawing) -> Array:
        if drawing.base is None:
            return np.zeros(self.raster.shape, np.uint8)
        indices = read_image(drawing.base, max_megapixels=self.job.reading.max_megapixels).indices
        if indices is None or indices.shape != self.raster.shape:
            raise InputError(f"the base must be a {size_text(self.raster.shape)} palette image")
        labels = indices.astype(np.uint8)
        for label in drawing.dropped:
            labels[labels == label] = UNMARKED
        return labels


def drawn_in(labels: Array) -> tuple[int, ...]:
    """Return the labels that have any strokes."""
    return tuple(np.unique(labels[labels != UNMARKED]).tolist())
