"""How far each pixel rises above the local background, whatever the lighting and the polarity."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats
from hncseg.image.instances.scale import Blob

# Lengths are in diameters of the typical object.
# What a square this wide fits into is background. Wider follows the lighting less closely.
BACKGROUND_WIDTH = 3.0
# The blur that quiets noise, and the blur that quiets an object's own texture.
FINE, COARSE = 0.04, 0.08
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
        smooth, window = raw.blurred(FINE, least=0.5), raw.window(BACKGROUND_WIDTH)
        floor = ndimage.grey_opening(raw.blurred(FINE, least=1.0), window)
        heights = smooth - ndimage.uniform_filter(floor, window)
        sample = heights.ravel()[:: 1 + heights.size // SAMPLE]
        raised = sample >= min(np.quantile(sample, 0.1) + RAISED, sample.max())
        level = np.median(sample[~raised]) if not raised.all() else np.float32(0)
        unit = (np.median(sample[raised]) - level) or np.float32(1)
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
        return sum(
            ndimage.correlate1d(self.smooth, np.array([1, -2, 1]) * (blur / step) ** 2, axis)
            for axis, step in enumerate(self.steps)
        )
