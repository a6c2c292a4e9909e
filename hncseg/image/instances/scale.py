"""How large a picture's objects are, and whether bright or dark, from its strongest blobs."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats
from hncseg.image.features import features_on

# The blurs of one octave, in its pixels. The outer two only show where the inner two are peaks.
BLURS = 1.2 * np.sqrt(2) ** np.arange(4)
# A blob's vote is its diameter times its contrast to this power. Lower powers let texture and
# clusters outvote the objects; higher ones listen to the few brightest alone.
CONTRAST_POWER = 4
# The search is on at most this many pixels: the smallest size it can see, against time.
MOST_PIXELS = 2_000_000
# Contrast times diameter, in mean steps between pixels, that white noise does not reach.
SIGNIFICANT = 10


class Blob(NamedTuple):
    """A diameter in pixels, and a contrast with the surround that is negative for dark objects."""

    diameter: float
    contrast: float


def typical_blob(signal: Floats, diameter: float | None = None) -> Blob | None:
    """Return what the objects are like, or None if nothing stands out of the noise.

    Given the `diameter`, only blobs of about that size are asked. A volume is judged by slices.
    """
    planes = signal.reshape(-1, *signal.shape[-2:])
    stride = math.ceil(signal.size / MOST_PIXELS)
    planes = planes[min(stride, len(planes)) // 2 :: stride]
    shrink = max(1.0, math.sqrt(planes.size / MOST_PIXELS))
    shape = (len(planes), *(math.ceil(size / shrink) for size in planes.shape[1:]))
    found = list(_blobs(features_on(planes, shape)[..., 0]))
    sizes = shrink * np.array([size for size, _ in found])
    contrasts = np.concatenate([contrasts for _, contrasts in found]).astype(np.float64)
    if not contrasts.size:
        return None
    scale = np.repeat(np.arange(len(found)), [len(contrasts) for _, contrasts in found])
    asked = sizes if diameter is None else 1 / (1 + np.log2(sizes / diameter) ** 8)
    votes = asked[scale] * abs(contrasts) ** CONTRAST_POWER
    votes *= (contrasts > 0) == (votes @ np.sign(contrasts) >= 0)
    if diameter is None:
        by_size = np.bincount(scale, votes, len(sizes))
        middles = np.cumsum(by_size) - by_size / 2
        diameter = math.exp(np.interp(by_size.sum() / 2, middles, np.log(sizes)))
    return Blob(diameter, float(np.quantile(contrasts, 0.5, weights=votes, method="inverted_cdf")))


def _blobs(planes: Floats) -> Iterator[tuple[float, Floats]]:
    """Yield each diameter, in growing order, with the contrasts of the blobs of that size."""
    noise = abs(np.diff(planes)).sum() / planes.size
    planes = ndimage.gaussian_filter(planes, BLURS[0], axes=(1, 2), truncate=3)
    for octave in itertools.count():
        blurred = [planes]
        for more in np.sqrt(np.diff(BLURS**2)):
            blurred.append(ndimage.gaussian_filter(blurred[-1], more, axes=(1, 2), truncate=3))
        blobs = [_blobness(image, float(blur)) for image, blur in zip(blurred, BLURS, strict=True)]
        for k in (1, 2):
            diameter = math.sqrt(8) * BLURS[k] * 2**octave  # of the disc that answers most
            own = abs(blobs[k])
            near = np.maximum(np.maximum(abs(blobs[k - 1]), abs(blobs[k + 1])), own)
            peaks = own == ndimage.maximum_filter(near, 3, axes=(1, 2))
            yield diameter, blobs[k][peaks & (own > SIGNIFICANT * noise / diameter)]
        planes = blurred[2][:, ::2, ::2]
        if min(planes.shape[1:]) < 4:
            return


def _blobness(planes: Floats, blur: float) -> Floats:
    """The root of the Hessian's determinant, scaled so that a disc gives its contrast.

    Unlike the Laplacian, it is 0 along edges, so large objects are not taken for many small ones.
    """
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1)), "edge")
    xx = padded[:, 1:-1, 2:] + padded[:, 1:-1, :-2] - 2 * planes
    yy = padded[:, 2:, 1:-1] + padded[:, :-2, 1:-1] - 2 * planes
    across = padded[:, :, 2:] - padded[:, :, :-2]
    xy = (across[:, 2:] - across[:, :-2]) / 4
    return np.copysign(np.sqrt(np.maximum(xx * yy - xy * xy, 0)) * (math.e * blur**2), -xx)
