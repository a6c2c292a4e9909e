"""How far each pixel rises above the local background, whatever the lighting and the polarity."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats
from hncseg.image.instances.scale import Blob
from hncseg.image.object.blocks import grown

# Lengths are in diameters of the typical object.
# What a square this wide fits into is background. Wider follows the lighting less closely.
BACKGROUND_WIDTH = 3.0
# Objects lift the trend of the lighting by at most this share of their contrast.
TREND_RISE = 0.15
# The blur that quiets noise, and the blur that quiets an object's own texture.
FINE, COARSE = 0.04, 0.08
# In a noisy picture, blur by this many pixels for each unit of noise over contrast, up to a limit.
NOISE_BLUR, MOST_BLUR = 3.5, 0.2
# What rises by this share of the strongest blobs' contrast counts towards the typical height.
RAISED = 0.3
# Medians are taken of about this many pixels.
SAMPLE = 1_000_003


@dataclass(frozen=True, eq=False)
class Relief:
    """`heights` are 0 on the background and about 1 on a typical object.

    `diameter` is in pixel widths, and `steps` is the length of a step along each axis in those.
    """

    heights: Floats
    diameter: float
    steps: Floats

    @classmethod
    def of(cls, signal: Floats, blob: Blob, steps: Floats) -> Self:
        """Turn the objects bright, and take away the background."""
        raw = cls(signal / np.float32(blob.contrast), blob.diameter, steps)
        noise = abs(blob.noise / blob.contrast)
        needed = min(NOISE_BLUR * noise, MOST_BLUR * blob.diameter)
        smooth, window = raw.blurred(FINE, max(needed, 0.5)), raw.window(BACKGROUND_WIDTH)
        ground = _background(raw.blurred(FINE, max(needed, 1.0)), window)
        heights = smooth - ground
        sample = heights.ravel()[:: 1 + heights.size // SAMPLE]
        raised = sample >= min(np.quantile(sample, 0.1) + RAISED, sample.max())
        level = np.median(sample[~raised]) if not raised.all() else np.float32(0)
        # Among few objects, most of what is raised may be noise.
        least = min(NOISE_BLUR * noise / max(needed, 0.5, FINE * blob.diameter), 1.0)
        unit = np.float32(max(np.median(sample[raised]) - level, least) or 1)
        return cls((heights - level) / unit, blob.diameter, steps)

    def blurred(self, share: float, least: float = 0.0) -> Floats:
        """Blur the heights by a share of the diameter, and by at least `least` pixel widths."""
        blur = max(least, share * self.diameter)
        return ndimage.gaussian_filter(self.heights, blur / self.steps, truncate=3)

    def window(self, share: float) -> tuple[int, ...]:
        """Return the odd sides of a box that is a share of the diameter wide."""
        sides = np.minimum(share * self.diameter / self.steps, 2 * np.array(self.heights.shape))
        return tuple(int(side) | 1 for side in sides)

    @cached_property
    def smooth(self) -> Floats:
        """The heights without texture."""
        return self.blurred(COARSE, least=1.0)

    @cached_property
    def hollows(self) -> Floats:
        """The Laplacian: positive in the crease between two objects and at an object's foot."""
        blur = max(1.0, COARSE * self.diameter)
        curvatures = (
            ndimage.correlate1d(self.smooth, np.array([1, -2, 1]) * (blur / step) ** 2, axis)
            for axis, step in enumerate(self.steps)
        )
        return reduce(np.add, curvatures)


def _background(values: Floats, window: tuple[int, ...]) -> Floats:
    """Return the highest surface that the window can trace from below.

    A flat window would cut the top off a pool of light, so the broad trend is taken off first.
    """
    trend = np.minimum(values, _opened(values, window) + TREND_RISE)
    for _ in range(2):
        trend = ndimage.uniform_filter(trend, window)
    return trend + ndimage.uniform_filter(_opened(values - trend, window), window)


def _opened(values: Floats, window: tuple[int, ...]) -> Floats:
    return highest(-highest(-values, window), window)


def highest(values: Floats, window: tuple[int, ...]) -> Floats:
    """Return the largest value in the window around each pixel."""
    return grown(values, tuple(side // 2 for side in window))
