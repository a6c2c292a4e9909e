"""Whether a caller's array is a picture or a volume, by the rule that .npy files follow."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Array
from hncseg.errors import InputError, OptionError
from hncseg.image.channels import channel_numbers, names_for
from hncseg.image.picture import Picture

# A third axis holds up to 4 colours, or up to 16 bands if the other axes are twice as long.
MOST_COLOURS, MOST_BANDS = 4, 16
# Pillow's modes whose arrays are not what a viewer shows: indices, or black where alpha would be.
CODED_MODES = ("P", "PA", "CMYK", "YCbCr", "HSV")


def has_channels(shape: Sequence[int]) -> bool:
    """Tell whether an array's last axis is channels rather than a width."""
    if len(shape) != 3:
        return len(shape) == 4
    return shape[-1] <= max(MOST_COLOURS, min(MOST_BANDS, min(shape[:-1]) // 2))


def as_picture(
    image: ArrayLike, spacing: Sequence[float] | None = None, channels: Sequence[int] = ()
) -> Picture:
    """Take (height, width) or (depth, height, width), either with channels last.

    `spacing` is (x, y) or (x, y, z), so it also says which of the two a three-axis array is.
    If some `channels` are chosen, by number from 1, none is taken for alpha.
    """
    if hasattr(image, "convert") and getattr(image, "mode", None) in CODED_MODES:
        image = image.convert("RGBA")
    values = np.asarray(image)
    if values.dtype.kind not in "biuf" or values.ndim not in (2, 3, 4) or not values.size:
        raise InputError(
            "an image must be numbers of shape (height, width) or (depth, height, width), with or "
            f"without channels last, not {values.dtype} of shape {values.shape}"
        )
    n_axes = (
        values.ndim - has_channels(values.shape) if spacing is None else _checked_length(spacing)
    )
    if values.ndim - n_axes not in (0, 1):
        raise InputError(f"a spacing of {n_axes} lengths does not suit the shape {values.shape}")
    if channels:
        values = values.reshape(*values.shape[:n_axes], -1)
        values = values[..., channel_numbers(channels, names_for(values.shape[-1]))]
    is_plain = n_axes == 2 and not channels
    picture = Picture.from_array(values) if is_plain else _without_alpha(values, n_axes)
    if spacing is None or len(set(spacing)) == 1:
        return picture
    return replace(picture, spacing=tuple(map(float, spacing[::-1])))


def _checked_length(spacing: Sequence[float]) -> int:
    steps = np.asarray(spacing)
    numbers = steps.dtype.kind in "iuf" and steps.shape in ((2,), (3,))
    if not (numbers and np.isfinite(steps).all() and steps.min() > 0):
        raise OptionError(f"spacing must be (x, y, z) or (x, y), each above 0, not {spacing}")
    return len(steps)


def _without_alpha(values: Array, n_axes: int) -> Picture:
    """Check each channel as a grey picture would be."""
    shape = (*values.shape[:n_axes], -1)
    grey = Picture.from_array(values.reshape(len(values), -1))
    valid = None if grey.valid is None else np.asarray(grey.valid.reshape(shape).all(axis=-1))
    return Picture(grey.pixels.reshape(shape), valid)
