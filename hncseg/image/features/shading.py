"""How a picture's colours are compared: in units of its typical step between cells."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Floats

# Shade multiplies red, green and blue alike, so their logs are compared. This much is added
# first, or the noise in deep shadows would count as colour.
BLACK = 0.1
# No direction of colour is stretched as if it varied less than this share of the strongest.
FAINTEST = 0.02


@dataclass(frozen=True, eq=False)
class Shading:
    """A map from tones to shades that shrinks what varies from cell to cell, as light does."""

    is_rgb: bool
    whitening: Floats

    @classmethod
    def of(cls, tones: Floats, is_rgb: bool) -> Self:
        """Fit the map to the tones of a grid, with channels last."""
        values, n_channels = cls(is_rgb, np.eye(0))._logs(tones), tones.shape[-1]
        steps = [np.diff(values, axis=k).reshape(-1, n_channels) for k in range(tones.ndim - 1)]
        scatter = sum(step.T @ step for step in steps) / max(sum(map(len, steps)), 1)
        variances, axes = np.linalg.eigh(scatter.astype(np.float64))
        variances = np.maximum(variances, 0) + 255.0**-2 / 12  # what rounding to bytes leaves
        gains = 1 / (variances + FAINTEST * variances.max())
        gains = np.sqrt(gains / (gains @ variances))
        return cls(is_rgb, (axes * gains @ axes.T).astype(np.float32))

    def __call__(self, tones: Floats) -> Floats:
        """Return the shades of any tones of the picture."""
        return (self._logs(tones).reshape(-1, tones.shape[-1]) @ self.whitening).reshape(
            tones.shape
        )

    def _logs(self, tones: Floats) -> Floats:
        return np.log(tones + np.float32(BLACK)) if self.is_rgb else tones
