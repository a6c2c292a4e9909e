"""A picture or volume in one form, however it was saved or laid out."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.errors import InputError

# Values handled at once, so that what is computed from a large photo stays in the cache.
SLAB = 1 << 18
GLARE = 8  # times as high as the usual object
BLOCK = 16  # pixels, in which an object shows as a step
HOT_CLUSTER = 4  # pixels; anything larger has passed through the optics


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixel values in their own dtype, so that a large photo is never held as floats.

    Attributes
    ----------
    pixels
        (height, width, channels), or (depth, height, width, channels) for a volume. No alpha.
    valid
        False where a pixel is transparent or not a number; None if all take part.
    spacing
        The length of a step along each axis of `shape`; None if they are equal.
    """

    pixels: Array
    valid: Mask | None = None
    spacing: tuple[float, ...] | None = None

    @classmethod
    def from_array(cls, image: ArrayLike | Self) -> Self:
        """Take (height, width) or (height, width, channels); of 2 or 4 the last is alpha."""
        if isinstance(image, cls):
            return image
        pixels = np.asarray(image)
        if pixels.dtype.kind not in "biuf" or pixels.ndim not in (2, 3) or not pixels.size:
            raise InputError(
                "an image must be numbers of shape (height, width) or (height, width, channels), "
                f"not {pixels.dtype} of shape {pixels.shape}"
            )
        pixels = np.atleast_3d(pixels.view(np.uint8) if pixels.dtype == bool else pixels)
        valid = np.ones(pixels.shape[:-1], bool)
        if pixels.shape[-1] in (2, 4):
            pixels, valid = pixels[..., :-1], pixels[..., -1] > 0
        if pixels.dtype.kind == "f":
            valid &= np.isfinite(pixels).all(axis=-1)
        return cls(pixels, None if valid.all() else valid)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of a mask of this picture."""
        return self.pixels.shape[:-1]

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The lowest and highest value of the pixels that take part."""
        values = self.pixels if self.valid is None else self.pixels[self.valid]
        return (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)

    @cached_property
    def hot_pixels(self) -> tuple[Integers, ...] | None:
        """Where a few values in a cluster lie far beyond the bulk, as a faulty sensor's do."""
        values = self.pixels if self.valid is None else self.pixels[self.valid]
        if values.size < HOT_CLUSTER * 100:
            return None
        sample = values.flat[:: values.size // 10_000 | 1]
        low, high = np.quantile(sample, (0.01, 0.99), method="nearest").tolist()
        floor, ceiling = low - 2 * (high - low), high + 2 * (high - low)
        if floor <= self.extremes[0] and self.extremes[1] <= ceiling:
            return None
        from scipy.ndimage import label

        beyond = (self.pixels < floor) | (self.pixels > ceiling)
        if self.valid is not None:
            beyond &= self.valid[..., None]
        clusters = label(beyond.any(axis=-1), np.ones((3,) * len(self.shape)))[0]
        places = np.nonzero(beyond)
        sizes = np.bincount(clusters[clusters > 0])
        hot = sizes[clusters[places[:-1]]] <= HOT_CLUSTER
        is_all_there_is = low == high and hot.all() and np.ptp(self.pixels[places]) == 0
        return tuple(at[hot] for at in places) if hot.any() and not is_all_there_is else None

    @cached_property
    def tone_range(self) -> tuple[float, float]:
        """The extremes without hot pixels, and without glare that would leave the rest no bytes."""
        low, high = self.extremes
        if self.hot_pixels is not None:
            sound = np.ones(self.shape, bool) if self.valid is None else self.valid.copy()
            sound[self.hot_pixels[:-1]] = False
            low, high = Picture(self.pixels, sound).extremes
        if self.pixels.itemsize == 1 or self.valid is not None:
            return low, high
        return low, min(high, low + GLARE * _usual_peak(self.pixels, low))

    def cropped(self, window: tuple[slice, ...]) -> Self:
        """Return a window of the picture."""
        pixels, valid = self.pixels[window], None if self.valid is None else self.valid[window]
        if pixels.shape == self.pixels.shape:
            return self
        return type(self)(pixels, None if valid is None or valid.all() else valid, self.spacing)

    def tones(self, values: Array | None = None) -> Floats:
        """Map the pixels, or `values` taken from them, from `tone_range` to float32 in [0, 1]."""
        values = self.pixels if values is None else values
        low, high = self.tone_range
        tones = np.subtract(values, low, dtype=np.result_type(values, np.float32))
        tones /= (high - low) or 1
        return np.fmin(np.fmax(tones, 0, out=tones), 1, out=tones).astype(np.float32, copy=False)


def _usual_peak(pixels: Array, low: float) -> float:
    """Return how far above `low` most blocks reach that show more than noise; inf if few do."""
    rows = pixels.reshape(-1, *pixels.shape[-2:])
    down, across = len(rows) // BLOCK, rows.shape[1] // BLOCK
    blocks = rows[: down * BLOCK, : across * BLOCK].reshape(
        down, BLOCK, across, BLOCK, rows.shape[-1]
    )
    some = blocks[:: 1 + down // 128, :, :: 1 + across // 128]
    peaks = some.max(axis=1).max(axis=2).astype(np.float64)
    steps = peaks - some.min(axis=1).min(axis=2)
    if not steps.size:
        return np.inf
    lit = (steps > 3 * np.quantile(steps, 0.2, axis=(0, 1))).any(axis=-1)
    return float(np.median(peaks[lit].max(axis=-1))) - low if lit.sum() > 8 else np.inf


def shares_of_white(pixels: Array) -> Floats:
    """Return a float32 copy, in which 8 and 16 bits of the same picture are alike."""
    white = np.iinfo(pixels.dtype).max if pixels.dtype.char in "BH" else 1
    return np.divide(pixels, np.float32(white), dtype=np.float32, order="C")


def is_grey(pixels: Array) -> bool:
    """Whether all channels are equal, as in a grey picture that was saved as colour."""
    middle = len(pixels) // 2  # one row settles it for nearly every colour photo
    return all(
        np.array_equal(pixels[rows, ..., channel], pixels[rows, ..., 0])
        for rows in (middle, slice(None))
        for channel in range(1, pixels.shape[-1])
    )
