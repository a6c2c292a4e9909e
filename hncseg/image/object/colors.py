"""A picture's values as bytes, and block means of them in units that are alike to the eye."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.image.features import checked_features, features_on, principal_channels
from hncseg.image.object.blocks import Blocks
from hncseg.image.picture import Picture

# More channels are reduced to their principal axes: detail in the features against time.
MOST_CHANNELS = 8
# Pixels converted at once, which bounds the floats held for a large photo.
SLAB = 1 << 18
# Just off one half, so that no tone of a rescaled 8-bit picture lands on a tie.
ROUNDING = 0.501
# Black to white, as in CIELAB.
SPAN = 100


@dataclass(frozen=True, eq=False)
class Colors:
    """`tones` span 0 to 255 whatever the picture's dtype, offset and scale."""

    tones: Array
    valid: Mask
    is_rgb: bool

    @classmethod
    def of(cls, picture: Picture, features: Array | None) -> Self:
        """Take the picture's own values or, if given, the features."""
        valid = np.ones(picture.shape, bool) if picture.valid is None else picture.valid.copy()
        if features is not None:
            return cls(_feature_tones(features, picture.shape), valid, is_rgb=False)
        pixels = picture.pixels
        if pixels.shape[-1] > MOST_CHANNELS:
            pixels = _centred(principal_channels(pixels, MOST_CHANNELS))
            picture = Picture(pixels, picture.valid)
        tones = _bytes(picture)
        if _is_grey(tones, valid):
            tones = tones[..., :1]
        return cls(np.require(tones, requirements="CW"), valid, is_rgb=tones.shape[-1] == 3)

    def mean_tones(self, blocks: Blocks, which: Integers) -> Floats:
        """Return the mean tone of these blocks, from 0 to 1."""
        return blocks.means(self.tones, self.valid, which) / np.float32(255)

    def filled_tones(self, blocks: Blocks) -> tuple[Floats, Mask]:
        """Return every block's mean tone, and which have a valid pixel; the rest copy the nearest."""
        every = np.arange(blocks.count)
        tones = self.mean_tones(blocks, every).reshape(*blocks.shape, -1)
        if self.valid.all():
            return tones, np.ones(blocks.shape, bool)
        from scipy.ndimage import distance_transform_edt

        valid = blocks.unions(self.valid.view(np.uint8), every).reshape(blocks.shape) > 0
        nearest = distance_transform_edt(~valid, return_distances=False, return_indices=True)
        return tones[tuple(nearest)], valid

    def perceived(self, tones: Floats) -> Floats:
        """Return CIELAB for colour, and other tones on the scale of its lightness."""
        if self.is_rgb:
            from skimage.color import rgb2lab

            return rgb2lab(tones)
        return tones * np.float32(SPAN)


def _bytes(picture: Picture) -> Array:
    pixels = picture.pixels
    if pixels.dtype == np.uint8:
        if picture.tone_range == (0, 255):
            return pixels
        table = (picture.tones(np.arange(256, dtype=np.uint8)) * 255 + ROUNDING).astype(np.uint8)
        # Several times as fast as `table[pixels]`, which first widens each pixel to an index.
        stretched = bytearray(np.ascontiguousarray(pixels).data).translate(table.tobytes())
        return np.frombuffer(stretched, np.uint8).reshape(pixels.shape)
    tones = np.empty(pixels.shape, np.uint8)
    rows = max(1, SLAB // math.prod(pixels.shape[1:]))
    for start in range(0, len(pixels), rows):
        tones[start : start + rows] = picture.tones(pixels[start : start + rows]) * 255 + ROUNDING
    return tones


def _is_grey(tones: Array, valid: Mask) -> bool:
    middle = len(tones) // 2  # one row settles it for nearly every colour photo
    return all(
        not ((tones[rows, ..., channel] != tones[rows, ..., 0]) & valid[rows]).any()
        for rows in (middle, slice(None))
        for channel in range(1, tones.shape[-1])
    )


def _centred(values: Floats) -> Floats:
    """Remove each channel's own offset, which would waste the range of a byte."""
    return values - np.nanmean(values, axis=tuple(range(values.ndim - 1)))


def _feature_tones(features: Array, shape: tuple[int, ...]) -> Array:
    values = _centred(principal_channels(checked_features(features, shape), MOST_CHANNELS))
    scaled = Picture(values).tones() * 255 + ROUNDING
    tones = np.empty((*shape, scaled.shape[-1]), np.uint8)
    for channel in range(scaled.shape[-1]):
        tones[..., channel] = features_on(scaled[..., channel], shape)[..., 0]
    return tones
