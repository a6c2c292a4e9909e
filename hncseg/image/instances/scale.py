"""How large a picture's objects are, and whether bright or dark, from its strongest blobs."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from hncseg.arrays import Array, Floats
from hncseg.image.features.given import features_on
from hncseg.image.object.blocks import grown

# The blurs of one octave, in its pixels. The outer two only show where the inner two are peaks.
BLURS = 1.2 * np.sqrt(2) ** np.arange(4)
# Two octaves measure one blur a little differently; without slack, both might disown a peak.
SLACK = 0.95
# A blob's vote is its diameter times its contrast to this power. Lower powers let texture and
# clusters outvote the objects; higher ones listen to the few brightest alone.
CONTRAST_POWER = 4
# A blob wider than this share of the picture may be uneven lighting.
LIGHTING_WIDTH = 0.2
# It is credited with this share of the contrast that edges back, since noise has edges too.
EDGE_SHARE = 0.7
# The search is on at most this many pixels: the smallest size it can see, against time.
MOST_PIXELS = 2_000_000
# Contrast times diameter, in mean steps between pixels, that white noise does not reach.
SIGNIFICANT = 10
# The noise that floating point leaves in a signal from 0 to 1.
ROUNDING = 1e-4
# Between crowded objects the gaps are the stronger blobs, so outlines have more say in polarity.
OUTLINE_SAY = 4
# Given a diameter, outlines are blurred by this share of it, so that smaller things have no say.
OUTLINE_BLUR = 0.1


class Blob(NamedTuple):
    """A diameter in pixels, a contrast that is negative if dark, and the mean step of the noise."""

    diameter: float
    contrast: float
    noise: float


def typical_blob(signal: Floats, diameter: float | None = None) -> Blob | None:
    """Return what the objects are like, or None if nothing stands out of the noise.

    Given the `diameter`, only blobs of about that size are asked. A volume is judged by slices.
    """
    planes, shrink, noise = _sample(signal)
    found = list(_blobs(planes, noise / shrink + ROUNDING))
    sizes = np.array([size for size, _ in found])
    contrasts = np.concatenate([contrasts for _, contrasts in found]).astype(np.float64)
    if not contrasts.size:
        return None
    scale = np.repeat(np.arange(len(found)), [len(contrasts) for _, contrasts in found])
    wide = sizes > LIGHTING_WIDTH * max(planes.shape[1:])
    credible = np.where(wide, _backed_by_edges(planes, sizes), np.inf)
    weights = sizes
    if diameter is not None:
        weights = np.exp(-2 * np.log2(sizes * shrink / diameter) ** 4) + 1e-30  # within an octave
        planes = ndimage.gaussian_filter(planes, OUTLINE_BLUR * diameter / shrink, axes=(1, 2))
    votes = weights[scale] * np.minimum(abs(contrasts), credible[scale]) ** CONTRAST_POWER
    bright = np.average(np.sign(contrasts), weights=votes) + OUTLINE_SAY * _convexity(planes) >= 0
    chosen = (contrasts > 0) == bright
    votes *= chosen if chosen.any() else 1
    contrast = float(np.quantile(contrasts, 0.5, weights=votes, method="inverted_cdf"))
    by_size = np.bincount(scale, votes, len(sizes))
    return Blob(diameter or shrink * _median_size(sizes, by_size), contrast, noise)


def _sample(signal: Floats) -> tuple[Floats, float, float]:
    """Return some planes at the first blur, how much they were shrunk, and their noise before."""
    planes = signal.reshape(-1, *signal.shape[-2:])
    stride = math.ceil(signal.size / MOST_PIXELS)
    planes = planes[min(stride, len(planes)) // 2 :: stride]
    shrink = max(1.0, math.sqrt(planes.size / MOST_PIXELS))
    shape = (len(planes), *(math.ceil(size / shrink) for size in planes.shape[1:]))
    noise = float(abs(np.diff(planes)).sum() / planes.size)
    planes = features_on(planes, shape)[..., 0]
    return ndimage.gaussian_filter(planes, BLURS[0], axes=(1, 2), truncate=3), shrink, noise


def _median_size(sizes: Floats, votes: Array) -> float:
    """Interpolate, since the sizes are half an octave apart."""
    return math.exp(np.interp(votes.sum() / 2, np.cumsum(votes) - votes / 2, np.log(sizes)))


def _backed_by_edges(planes: Floats, diameters: Floats) -> Floats:
    """Return the most contrast that the picture's edges could give a disc of each diameter.

    A pool of light has no edge, so this tells it from a large object.
    """
    slopes = np.hypot(*_derivatives(planes)[:2])
    steepest_step = math.sqrt(2 * math.pi) * BLURS[0] * slopes.max()
    outlines = 2 * math.sqrt(math.pi) * BLURS[0] * np.square(slopes).sum() / len(planes)
    return EDGE_SHARE * np.minimum(steepest_step, np.sqrt(outlines / (math.pi * diameters)))


def _blobs(planes: Floats, noise: float) -> Iterator[tuple[float, Floats]]:
    """Yield each diameter, in growing order, with the contrasts of the blobs of that size."""
    for octave in itertools.count():
        blurred = [planes]
        for more in np.sqrt(np.diff(BLURS**2)):
            blurred.append(ndimage.gaussian_filter(blurred[-1], more, axes=(1, 2), truncate=3))
        blobs = [_blobness(image, float(blur)) for image, blur in zip(blurred, BLURS, strict=True)]
        for k in (1, 2):
            diameter = math.sqrt(8) * BLURS[k] * 2**octave  # of the disc that answers most
            own = abs(blobs[k])
            near = np.maximum(SLACK * np.maximum(abs(blobs[k - 1]), abs(blobs[k + 1])), own)
            peaks = own == np.stack([grown(plane) for plane in near])
            peaks &= own > SIGNIFICANT * noise / diameter
            # Next to the frame, the filters' mirror image turns any slope into a blob.
            yield diameter, blobs[k][:, 1:-1, 1:-1][peaks[:, 1:-1, 1:-1]]
        planes = blurred[2][:, ::2, ::2]
        if min(planes.shape[1:]) < 4:
            return


def _blobness(planes: Floats, blur: float) -> Floats:
    """The root of the Hessian's determinant, scaled so that a disc gives its contrast.

    Unlike the Laplacian, it is 0 along edges, so large objects are not taken for many small ones.
    """
    _, _, xx, yy, xy = _derivatives(planes)
    return np.copysign(np.sqrt(np.maximum(xx * yy - xy * xy, 0)) * (math.e * blur**2), -xx)


def _convexity(planes: Floats) -> float:
    """Return from 1, if all steep outlines bend around their bright side, to −1."""
    x, y, xx, yy, xy = _derivatives(planes)
    steepness = np.hypot(x, y) ** 3
    bends = np.sign(2 * x * y * xy - xx * y * y - yy * x * x)
    return float((steepness * bends).sum() / (steepness.sum() or 1))


def _derivatives(planes: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Return the central differences by x, y, xx, yy and xy."""
    padded = np.pad(planes, ((0, 0), (1, 1), (1, 1)), "edge")
    left, right = padded[:, :, :-2], padded[:, :, 2:]
    above, below = padded[:, :-2, 1:-1], padded[:, 2:, 1:-1]
    x = (right - left) / 2
    xx, yy = (left + right)[:, 1:-1] - 2 * planes, above + below - 2 * planes
    return x[:, 1:-1], (below - above) / 2, xx, yy, (x[:, 2:] - x[:, :-2]) / 2
