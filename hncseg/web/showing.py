"""Pictures, labels and cut-outs in forms that a browser can show."""

import io
from typing import NamedTuple, Self

import numpy as np
from PIL import Image

from hncseg.arrays import Array
from hncseg.image.picture import SLAB, Picture
from hncseg.image.result import Segmentation
from hncseg.io.raster import Raster
from hncseg.pipeline.cutout import encode_cutout
from hncseg.pipeline.job_extras import CutoutOptions
from hncseg.render.overlay import display

LOSSLESS_PIXELS = 4_200_000  # above this the page gets a JPEG, which opens several times sooner
SHOWN_SIDE = 8192  # browsers fail on much larger pictures; the mask keeps the full size
GLARE = 3  # times the range of nearly all values


class Contrast(NamedTuple):
    """The values that are shown as `black` and `white`, and the extremes of all."""

    black: float
    white: float
    low: float
    high: float

    @classmethod
    def of(cls, picture: Picture) -> Self:
        """Show bytes as they are, and else all values but a few that lie far beyond the rest."""
        if picture.pixels.dtype == np.uint8:
            return cls(0, 255, 0, 255)
        step = 1 + int((picture.pixels.size / SLAB) ** 0.5)
        some = picture.pixels[::step, ::step]
        some = some if picture.valid is None else some[picture.valid[::step, ::step]]
        low, high = np.quantile(some, (0.02, 0.98)) if some.size else (0, 0)
        if low < high:
            some = some[abs(some - (low + high) / 2) < GLARE * (high - low)]
            return cls(float(some.min()), float(some.max()), *picture.extremes)
        return cls(*picture.tone_range, *picture.extremes)


def shown(raster: Raster, contrast: Contrast) -> Raster:
    """Return what objects are found in as bytes of red, green and blue."""
    picture, (black, white, *_) = raster.picture, contrast
    if picture.pixels.dtype != np.uint8 or (black, white) != (0, 255):
        values = picture.pixels[..., :3]
        stretched, rows = np.empty(values.shape, np.uint8), 1 + SLAB // values[0].size
        for top in range(0, len(values), rows):
            tones = (values[top : top + rows] - np.float64(black)) * (255 / (white - black or 1))
            stretched[top : top + rows] = np.fmin(np.fmax(tones, 0), 255) + 0.5
        picture = Picture(stretched, picture.valid)
    has_colours = picture.pixels.shape[-1] == 3 and not raster.chosen
    return Raster(display(picture), profile=raster.profile if has_colours else None)


def encode_shown(rgb: Raster) -> tuple[bytes, str]:
    """Return the file and its media type."""
    image, file = Image.fromarray(rgb.pixels), io.BytesIO()
    image.thumbnail((SHOWN_SIDE, SHOWN_SIDE), Image.Resampling.BOX)
    form = "png" if image.width * image.height <= LOSSLESS_PIXELS else "jpeg"
    image.save(file, form, compress_level=1, quality=92, icc_profile=rgb.profile)
    return file.getvalue(), f"image/{form}"


def encode_preview(rgb: Raster, result: Segmentation) -> bytes:
    """Return the cut-out as a save would write it, of the picture as it is shown."""
    return encode_cutout([(rgb, result)], CutoutOptions(), ".png").content


def encode_outlines(labels: Array) -> bytes:
    """Return uint32 pairs, by label: a label, and y·(width + 1) + x where it starts or ends."""
    height, width = labels.shape
    padded = np.zeros(height * (width + 1) + 1, labels.dtype)  # a 0 before and after each row
    padded[1:].reshape(height, -1)[:, :-1] = labels
    places = np.flatnonzero(padded[1:] != padded[:-1])
    sides = np.column_stack([padded[places], padded[places + 1]]).ravel()
    pairs = np.column_stack([sides, places.repeat(2)])[sides != 0]
    return pairs[pairs[:, 0].argsort(stable=True)].astype("<u4").tobytes()
