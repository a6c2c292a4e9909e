"""A picture's values as bytes, and block means of them in units that are alike to the eye."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.image.features.given import checked_features, features_on, principal_channels
from hncseg.image.grid.neighborhood import nearest_known
from hncseg.image.object.blocks import Blocks
from hncseg.image.picture import SLAB, Picture, is_grey

# More channels are reduced to their principal axes: detail in the features against time.
MOST_CHANNELS = 8
# Just off one half, so that no tone of a rescaled 8-bit picture lands on a tie.
ROUNDING = 0.501
# Black to white, as in CIELAB.
SPAN = 100


@dataclass(frozen=True, eq=False)
class Colors:
    """`tones` span 0 to 255 whatever the picture's dtype, offset and scale; 0 if not `valid`."""

    tones: Array
    valid: Mask
    is_rgb: bool
    all_valid: bool

    @classmethod
    def of(cls, picture: Picture, features: Array | None) -> Self:
        """Take the picture's own values or, if given, the features."""
        tones = _own_tones(picture) if features is None else _feature_tones(features, picture.shape)
        valid = np.ones(picture.shape, bool) if picture.valid is None else picture.valid
        if picture.valid is not None:
            tones = tones * valid[..., None]
        if is_grey(tones):
            tones = tones[..., :1]
        is_rgb = features is None and tones.shape[-1] == 3
        return cls(np.require(tones, None, ["C", "W"]), valid, is_rgb, picture.valid is None)

    def mean_tones(self, blocks: Blocks, which: Integers | None = None) -> Floats:
        """Return the mean tone of the valid pixels of these blocks, from 0 to 1."""
        means = blocks.means(self.tones, which) / np.float32(255)
        if not self.all_valid:
            shares = blocks.means(self.valid.view(np.uint8)[..., None], which)
            np.divide(means, shares, out=means, where=shares > 0)
        return means

    def present(self, blocks: Blocks, which: Integers | None = None) -> Mask:
        """Return which of these blocks have a valid pixel."""
        if self.all_valid:
            return np.ones(blocks.count if which is None else len(which), bool)
        return blocks.unions(self.valid.view(np.uint8), which) > 0

    def filled_tones(self, blocks: Blocks) -> tuple[Floats, Mask]:
        """Return all blocks' mean tones and which are present; the others copy the nearest."""
        tones = self.mean_tones(blocks).reshape(*blocks.shape, -1)
        present = self.present(blocks).reshape(blocks.shape)
        return nearest_known(tones, present), present

    def perceived(self, tones: Floats) -> Floats:
        """Return CIELAB for colour, and other tones on the scale of its lightness."""
        if self.is_rgb:
            from skimage.color import rgb2lab

            return rgb2lab(tones)
        return tones * np.float32(SPAN)


def _own_tones(picture: Picture) -> Array:
    if picture.pixels.shape[-1] > MOST_CHANNELS:
        pixels = _centred(principal_channels(picture.pixels, MOST_CHANNELS))
        picture = Picture(pixels, picture.valid)
    tones = _bytes(picture)
    if tones is not picture.pixels:
        _cool_hot_pixels(tones, picture)
    return tones


def _cool_hot_pixels(tones: Array, picture: Picture) -> None:
    """Give each lone value that is far outside the range of tones the one beside it."""
    (low, high), (lowest, highest) = picture.tone_range, picture.extremes
    floor, ceiling = low - (high - low), high + (high - low)
    if lowest < floor or highest > ceiling:
        *row, x, channel = np.nonzero((picture.pixels < floor) | (picture.pixels > ceiling))
        tones[*row, x, channel] = tones[*row, abs(x - 1), channel]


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


def _centred(values: Floats) -> Floats:
    """Remove each channel's own offset, which would waste the range of a byte."""
    rows = values.reshape(-1, values.shape[-1])
    finite = np.isfinite(rows)
    return values - rows.sum(axis=0, where=finite) / finite.sum(axis=0, dtype=rows.dtype).clip(1)


def _feature_tones(features: Array, shape: tuple[int, ...]) -> Array:
    values = _centred(principal_channels(checked_features(features, shape), MOST_CHANNELS))
    scaled = Picture(values).tones() * 255 + ROUNDING
    tones = np.empty((*shape, scaled.shape[-1]), np.uint8)
    for channel in range(scaled.shape[-1]):
        tones[..., channel] = features_on(scaled[..., channel], shape)[..., 0]
    return tones
