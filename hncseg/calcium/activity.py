"""From a movie of any length to a few hundred averaged frames that hold only local changes."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from scipy import ndimage

from hncseg.arrays import Array, Floats

FRAMES_PER_BIN = 10  # about one transient: more would dilute it, fewer would keep more noise
FEWEST_BINS = 100  # a short movie is averaged less, since correlations need samples
MOST_BINS = 500  # a long movie is averaged more, which bounds memory and the time a seed takes
MOST_VALUES = 2**28  # in all bins together, 1 GiB; a large frame is averaged more
CHUNK_VALUES = 2**21  # handled at a time, so that temporaries stay small
DRIFT_DEGREE = 3  # a polynomial that follows bleaching and is too stiff to follow a transient
STRIPE_COURSES = 6  # of stray light, at most
GLOW_DIAMETERS = 2.0  # the side of a block whose median is background; a cell fills a fifth of it


class Movie(Protocol):
    """Frames that can be sliced: an array, a memory map, an HDF5 or Zarr data set."""

    @property
    def shape(self) -> tuple[int, ...]:
        """(frames, height, width)."""

    def __getitem__(self, frames: slice, /) -> Any: ...


def chunks(start: int, stop: int, values_each: int) -> Iterator[slice]:
    """Divide a range of frames or rows into parts that are small enough to hold as floats."""
    step = max(1, CHUNK_VALUES // values_each)
    return (slice(at, min(at + step, stop)) for at in range(start, stop, step))


def around(y: int, x: int, reach: int) -> tuple[slice, slice]:
    """Return the square of pixels within `reach` of one."""
    return slice(max(y - reach, 0), y + reach + 1), slice(max(x - reach, 0), x + reach + 1)


def without(values: Floats, traces: Sequence[Floats] | Floats) -> Floats:
    """Return a trace, or each column of traces, less all that `traces` can account for."""
    if not len(traces):
        return values
    axes, strengths, _ = np.linalg.svd(np.transpose(traces), full_matrices=False)
    axes = axes[:, strengths > 1e-5 * strengths[0]]  # a flat or repeated trace spans nothing
    return values - axes @ (axes.T @ values)


def read_activity(movie: Movie) -> Floats:
    """Average the frames in bins, and take away drift, flicker and stripes of light."""
    activity = _binned(movie)
    pixels = activity.reshape(len(activity), -1)
    drifts = np.vander(np.linspace(-1, 1, len(activity)), DRIFT_DEGREE + 1).T.astype(np.float32)
    for part in chunks(0, pixels.shape[1], len(pixels)):
        pixels[:, part] = without(_centred(pixels[:, part]), drifts)
    _remove_flicker(pixels)
    _remove_stripes(activity)
    _damp_hot_pixels(activity)
    return activity


def remove_glow(activity: Floats, diameter: float) -> None:
    """Subtract the light from out of focus, which varies smoothly over several cells."""
    side = GLOW_DIAMETERS * diameter
    (rows, down), (columns, across) = (_blocks(size, side) for size in activity.shape[1:])
    for part in chunks(0, len(activity), activity[0].size):
        blocks = activity[part].take(rows, axis=1).take(columns, axis=3).swapaxes(2, 3)
        ordered = np.sort(blocks.reshape(*blocks.shape[:3], -1))  # faster than np.median
        activity[part] -= down @ ordered[..., ordered.shape[-1] // 2] @ across.T


def square_sums(values: Floats, reach: int) -> Floats:
    """Sum over the square around each pixel of the last two axes."""
    for axis in (-1, -2):
        given = np.moveaxis(values, axis, 0)
        sums = given.copy(order="K")
        for shift in range(1, reach + 1):
            sums[shift:] += given[:-shift]
            sums[:-shift] += given[shift:]
        values = np.moveaxis(sums, 0, axis)
    return values


def energy(frames: Floats) -> Floats:
    """Return each pixel's sum of squares over time."""
    return np.einsum("t...,t...->...", frames, frames)


def _binned(movie: Movie) -> Floats:
    n_frames, *shape = movie.shape
    wanted = min(n_frames // FRAMES_PER_BIN, MOST_BINS, MOST_VALUES // math.prod(shape))
    n_bins = min(max(wanted, FEWEST_BINS), n_frames)
    edges = np.arange(n_bins + 1) * n_frames // n_bins
    bins = np.empty((n_bins, *shape), np.float32)
    origin, unit = _origin_and_unit(np.asarray(movie[:1], np.float64))
    for number in range(n_bins):
        start, stop = int(edges[number]), int(edges[number + 1])
        parts = chunks(start, stop, math.prod(shape))
        with np.errstate(invalid="ignore"):
            total = sum(np.sum(movie[part], axis=0, dtype=np.float64) for part in parts)
        bins[number] = (total / (stop - start) - origin) / unit
    return bins


def _origin_and_unit(frame: Floats) -> tuple[float, float]:
    """A scale on which single precision loses nothing, whatever the movie's offset and unit."""
    values = frame[np.isfinite(frame)]
    return (float(values.mean()), float(values.std()) or 1.0) if values.size else (0.0, 1.0)


def _centred(values: Floats) -> Floats:
    """Centre each column on 0, and put 0 where registration left no number."""
    known = np.isfinite(values)
    means = values.sum(axis=0, dtype=np.float64, where=known) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, values - means.astype(np.float32), 0)


def _remove_flicker(pixels: Floats) -> None:
    """Regress each pixel on the whole field, whose changes a bright spot shows more strongly."""
    sample = pixels[:, :: max(1, pixels.shape[1] // 4000)]
    field = np.median(sample, axis=1)
    # A field that changes less than the noise may be only the echo of one cell: leave that be.
    total = field @ field + 0.1 * np.median(energy(sample - field[:, None]))
    if total > 0:
        for part in chunks(0, pixels.shape[1], len(pixels)):
            pixels[:, part] -= np.outer(field, field @ pixels[:, part] / total)


def _remove_stripes(activity: Floats) -> None:
    """Take away what all along a line of the scan share, as when a screen's light leaks in.

    Only what each third of the line shows counts, and no cell is that long.
    """
    both = activity, activity.swapaxes(1, 2)
    lines, stripes = max(
        ((each, _shared(each)) for each in both), key=lambda pair: pair[1].var(1).sum()
    )
    lines -= stripes[..., None]


def _shared(lines: Floats) -> Floats:
    """Return what each line shares, along the few time courses that stand out of all lines'."""
    medians = np.empty((3, *lines.shape[:2]), np.float32)
    for part in chunks(0, len(lines), lines[0].size):
        for number, third in enumerate(np.array_split(lines[part], 3, axis=-1)):
            medians[number, part] = np.sort(third)[..., third.shape[-1] // 2]
    middle = np.median(medians, axis=0)
    courses = np.linalg.svd(middle, full_matrices=False).U[:, :STRIPE_COURSES]
    # Stripes step from line to line alike in each third. A smooth glow does not.
    least, usual, most = np.sort(np.diff(medians).swapaxes(1, 2) @ courses, axis=0)
    courses = courses[:, energy(usual) > 4 * energy(most - least)]
    return courses @ (courses.T @ middle)


def _damp_hot_pixels(activity: Floats) -> None:
    """Let no pixel vary more than its eight neighbours together, as a cosmic ray makes it."""
    own, ring = energy(activity), np.arange(9).reshape(3, 3) != 4
    limit = ndimage.convolve(own, ring, mode="mirror")
    hot = own > limit
    activity[:, hot] *= np.sqrt(limit[hot] / own[hot] / ring.sum())


def _blocks(size: int, side: float) -> tuple[Array, Floats]:
    """Along one axis: the pixels of each block, and the matrix that interpolates blocks."""
    count = max(1, round(size / side))
    pixels = (np.arange(count) * size // count)[:, None] + np.arange(size // count)
    at = (np.arange(size) + 0.5) * count / size - 0.5
    spread = [np.interp(at, np.arange(count), block) for block in np.eye(count)]
    return pixels, np.array(spread, np.float32).T
