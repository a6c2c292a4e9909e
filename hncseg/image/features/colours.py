"""A grid's colours, and how they are compared: in units of the typical step between its cells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hncseg.arrays import Floats

# Shade multiplies red, green and blue alike, so their logs are compared. This much is added
# first, or the noise in deep shadows would count as colour.
BLACK = 0.1
# No direction of colour is stretched as if it varied less than this share of the strongest.
FAINTEST = 0.02


@dataclass(frozen=True, eq=False)
class Colours:
    """The mean `tones` of a grid's cells, from 0 to 1, with channels last."""

    tones: Floats
    is_rgb: bool

    @cached_property
    def logs(self) -> Floats:
        """The logs of red, green and blue; other tones as they are."""
        return self._logs(self.tones)

    @cached_property
    def shades(self) -> Floats:
        """The colours with what varies from cell to cell, as light does, scaled down."""
        return self._whitened(self.logs)

    def shades_of(self, tones: Floats) -> Floats:
        """Return any tones of the same picture in the units of `shades`."""
        return self._whitened(self._logs(tones))

    def _logs(self, tones: Floats) -> Floats:
        return np.log(tones + np.float32(BLACK)) if self.is_rgb else tones

    def _whitened(self, logs: Floats) -> Floats:
        return (logs.reshape(-1, logs.shape[-1]) @ self._whitening).reshape(logs.shape)

    @cached_property
    def _whitening(self) -> Floats:
        *shape, n_channels = self.logs.shape
        steps = [
            np.diff(self.logs, axis=axis).reshape(-1, n_channels) for axis in range(len(shape))
        ]
        # Dot products, since BLAS takes twice as long over so narrow a matrix.
        scatter = np.sum([np.vecdot(step.T[:, None], step.T) for step in steps], axis=0)
        return whitening(scatter / max(sum(map(len, steps)), 1))


def whitening(scatter: Floats) -> Floats:
    """Return the map after which all directions vary about alike, and by 1 together."""
    variances, axes = np.linalg.eigh(scatter.astype(np.float64))
    variances = np.maximum(variances, 0) + 255.0**-2 / 12  # what rounding to bytes leaves
    gains = 1 / (variances + FAINTEST * variances.max())
    return (axes * np.sqrt(gains / (gains @ variances)) @ axes.T).astype(np.float32)
