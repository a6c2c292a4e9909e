"""An open picture, and what the page needs to show of it and of its mask."""

import io
import threading
from functools import cached_property

import numpy as np
from PIL import Image

from hncseg.arrays import Array, Floats, Integers
from hncseg.errors import InputError
from hncseg.image.hints import size_text
from hncseg.image.scene import Scene
from hncseg.io.images import read_image
from hncseg.pipeline.job import Job
from hncseg.pipeline.load import load_page, load_settings
from hncseg.pipeline.provenance import Recipe, digest
from hncseg.render.overlay import display
from hncseg.web.brush import paint
from hncseg.web.chain import SketchChain
from hncseg.web.sketch import Sketch

LOSSLESS_PIXELS = 4_200_000  # above this the page gets a JPEG, which opens several times sooner
FINGERPRINT_DIGITS = 16  # as saved scribbles have it
SHOWN_SIDE = 8192  # browsers fail on much larger pictures; the mask keeps the full size


class Document:
    """Holds a picture and all that does not depend on the sketch, for any number of threads."""

    def __init__(self, job: Job) -> None:
        self.job, self.made = job, Recipe(job).provenance()
        self.raster, self.settings = load_page(job).raster, load_settings(job)
        self._scene = Scene.of(self.raster.picture, self.settings.graph)
        self._base: tuple[bytes, Array] | None = None
        self._chain: tuple[Sketch, SketchChain] | None = None
        self._posing, self._refining = threading.Lock(), threading.Lock()

    @cached_property
    def fingerprint(self) -> str:
        """What tells these pixels from those of another picture with the same name."""
        return digest(np.ascontiguousarray(self.raster.pixels).data)[:FINGERPRINT_DIGITS]

    def shown(self) -> tuple[bytes, str]:
        """Return the picture as a browser can show it, and its media type."""
        image, file = Image.fromarray(display(self.raster.picture)), io.BytesIO()
        image.thumbnail((SHOWN_SIDE, SHOWN_SIDE), Image.Resampling.BOX)
        form = "png" if image.width * image.height <= LOSSLESS_PIXELS else "jpeg"
        profile = self.raster.profile if self.raster.pixels.shape[-1] == 3 else None
        image.save(file, form, compress_level=1, quality=92, icc_profile=profile)
        return file.getvalue(), f"image/{form}"

    def scribbles(self, sketch: Sketch) -> Array:
        """Return the sketch's strokes as a label a pixel."""
        if sketch.base is None:
            labels = np.zeros(self.raster.shape, np.uint8)
        else:
            labels = self._base_labels(sketch.base).copy()
        paint(labels, sketch.strokes)
        return labels

    def levels(self, sketch: Sketch) -> Floats:
        """Return the β above which each cell of a coarse grid over the picture is object."""
        with self._posing:
            return self._chain_of(sketch).levels()

    def crossings(self, sketch: Sketch, beta: float) -> Integers:
        """Return where the full-size mask changes along its rows, each as y·(width + 1) + x."""
        with self._posing:
            chain = self._chain_of(sketch)
        with self._refining:  # a lock of its own, so that the next stroke does not wait
            mask = chain.mask(beta)
        return np.flatnonzero(np.diff(mask, prepend=False, append=False))

    def _chain_of(self, sketch: Sketch) -> SketchChain:
        if self._chain is None or self._chain[0] != sketch:
            self._chain = sketch, SketchChain(self._scene, sketch.hints(self.scribbles(sketch)))
        return self._chain[1]

    def _base_labels(self, png: bytes) -> Array:
        base = self._base
        if base is None or base[0] != png:
            labels = read_image(png, max_megapixels=self.job.reading.max_megapixels).indices
            if labels is None or labels.shape != self.raster.shape:
                raise InputError(f"the base must be a {size_text(self.raster.shape)} palette image")
            self._base = base = png, np.asarray(labels, np.uint8)
        return base[1]
