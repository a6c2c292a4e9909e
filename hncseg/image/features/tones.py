"""A picture's values, or the features given in their place, as bytes that span 0 to 255."""

import math

import numpy as np

from hncseg.arrays import Array, Floats
from hncseg.image.features.given import checked_features, features_on, principal_channels
from hncseg.image.picture import SLAB, Picture, is_grey

MOST_CHANNELS = 8  # more are reduced to their principal axes
ROUNDING = 0.501  # just off one half, so that no tone of a rescaled 8-bit picture lands on a tie


def tones_of(picture: Picture, features: Array | None) -> Array:
    """Return uint8 tones, whatever the dtype, offset and scale; 0 where a pixel is not valid."""
    tones = _own_tones(picture) if features is None else _feature_tones(features, picture.shape)
    if picture.valid is not None:
        tones = tones * picture.valid[..., None]
    return np.require(tones[..., :1] if is_grey(tones) else tones, None, ["C", "W"])


def _own_tones(picture: Picture) -> Array:
    if picture.pixels.shape[-1] > MOST_CHANNELS:
        pixels = _centred(principal_channels(picture.pixels, MOST_CHANNELS))
        picture = Picture(pixels, picture.valid)
    tones = _bytes(picture)
    if picture.hot_pixels is not None:
        *plane, y, x, channel = picture.hot_pixels
        rows, columns = np.mgrid[-2:3, -2:3].reshape(2, -1, 1)
        rows = (y + rows).clip(0, tones.shape[-3] - 1)
        columns = (x + columns).clip(0, tones.shape[-2] - 1)
        tones[picture.hot_pixels] = np.median(tones[*plane, rows, columns, channel], axis=0)
    return tones


def _bytes(picture: Picture) -> Array:
    pixels = picture.pixels
    if pixels.dtype == np.uint8:
        if picture.tone_range == (0, 255) and picture.hot_pixels is None:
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
