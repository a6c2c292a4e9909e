"""The blanks of any shape that stitching, turning or masking leaves around a field."""

from copy import replace

import numpy as np
from scipy import ndimage

from hncseg.arrays import Mask
from hncseg.image.grid.window import bounds
from hncseg.image.picture import Picture

SAMPLE = 250_000  # pixels


def without_blanks(picture: Picture) -> Picture:
    """Mark zeros as invalid if the rest is one field that a camera saw, and not objects on black.

    Such a field is large, and its background is a noisy level well above zero.
    """
    step = 1 + int((picture.pixels[..., 0].size / SAMPLE) ** (1 / len(picture.shape)))
    some = picture.pixels[(slice(None, None, step),) * len(picture.shape)]
    seen = (some != 0).any(axis=-1)
    if picture.valid is not None or not 1 / 4 < seen.mean() < 1:
        return picture
    values = some[seen].mean(axis=-1)
    lowest, low, highest = np.quantile(values, (0.02, 0.3, 1))
    if not (low - lowest < lowest / 2 and low < highest):
        return picture
    # Objects on black are many, or leave many gaps between them.
    fields, n_gaps = ndimage.label(seen)[0][seen], ndimage.label(~seen)[1]
    if np.bincount(fields).max() < 0.9 * len(fields) or n_gaps > 20 or not _spans(seen):
        return picture
    return replace(picture, valid=np.asarray((picture.pixels != 0).any(axis=-1)))


def _spans(seen: Mask) -> bool:
    """Whether it reaches most of the way across the picture, as one object seldom does."""
    return seen[bounds(seen)].size > seen.size / 2
