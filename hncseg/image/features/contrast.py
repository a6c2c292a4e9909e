"""How far each cell stands out of a plain background, and how far noise alone would."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from hncseg.arrays import Array, Floats, Mask
from hncseg.image.features.background import ROUNDING, principal_contrast, without_background
from hncseg.image.grid.filters import gaussian
from hncseg.image.grid.neighborhood import grown
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.scene import Scene

SIGNIFICANT = 6.0  # standard deviations, which noise does not reach in a million cells
# The least blur, and the most that faint objects are sought with, in cells.
LEAST_BLUR, MOST_BLUR = 0.5, 4.0
SAMPLE = 30_000  # values that a statistic is taken of


@dataclass(frozen=True, eq=False)
class Contrast:
    """`values` are 0 on the background and positive on objects.

    They were blurred by `blur` cells, which left `noise` as their standard deviation.
    """

    grid: WorkingGrid
    present: Mask
    values: Floats
    noise: float
    blur: float

    @classmethod
    def of(
        cls, scene: Scene, grid: WorkingGrid, blur: float = LEAST_BLUR, *, one_kind: bool = False
    ) -> Self:
        """Blur by `blur`, or by as much more as it takes for an outline to be clear of the noise.

        Unless objects are of `one_kind`, other hues count too, and so does the other polarity
        where it is too strong for a halo.
        """
        tones, present = (
            scene.colours(grid).tones,
            grown(scene.present(grid)),
        )  # a dead pixel parts nothing
        shot_noise = _shot_noise(scene) * math.sqrt(grid.count / math.prod(grid.sizes))

        def at(blur: float) -> tuple[Self, Floats]:
            residuals = without_background(blurred(tones, grid, blur), present)[0] * present
            values = principal_contrast(residuals)
            averaged = np.maximum(2 * math.sqrt(math.pi) * blur / steps_of(grid), 1).prod()
            noise = max(_lower_spread(values), shot_noise / math.sqrt(averaged), _rounding(scene))
            return cls(grid, present, values, noise, blur), residuals

        best: Self
        best, residuals = at(blur)
        if best.peak < 2 * SIGNIFICANT:
            # A wide blur would bend a slope of light at the picture's edge, so that goes first.
            tones = np.moveaxis(without_background(tones, present)[0], 0, -1)
        while best.peak < 2 * SIGNIFICANT and (blur := 2 * blur) <= MOST_BLUR:
            best, residuals = max((best, residuals), at(blur), key=lambda tried: tried[0].peak)
        if one_kind:
            return best
        own = best.values
        hues = np.sqrt(np.maximum(np.square(residuals).sum(axis=0) - own**2, 0))
        return replace(best, values=np.maximum(np.maximum(own, hues), -own - own.max() / 2))

    @property
    def peak(self) -> float:
        """The highest value, in standard deviations of the noise."""
        return float(self.values.max()) / self.noise


def steps_of(grid: WorkingGrid) -> Floats:
    """Return the length of a step along each axis, in widths of a cell."""
    return np.divide(grid.spacing, grid.spacing[-1])


def blurred(values: Floats, grid: WorkingGrid, blur: float) -> Floats:
    """Blur by a Gaussian that is `blur` cells wide. Channels, if there are any, are last."""
    return gaussian(values, blur / steps_of(grid))


def weighted_median(values: Array, weights: Floats) -> float:
    """Return the value that has half of the weight on each side."""
    return float(np.quantile(_some(values), 0.5, weights=_some(weights), method="inverted_cdf"))


def _lower_spread(values: Floats) -> float:
    """Return the background's standard deviation, from its side that has no objects.

    It is measured on the blurred picture itself, so it holds for correlated noise too.
    """
    below = _some(values[values < 0])
    return float(np.median(below)) / NormalDist().inv_cdf(1 / 4) if below.size else 0.0


def _rounding(scene: Scene) -> float:
    """Return half a step between stored values. Those that start at 0, as labels do, are exact."""
    low, high = scene.picture.tone_range
    are_rounded = scene.options.features is None and scene.picture.pixels.dtype.kind in "iu"
    return max(0.5 / (high - low), ROUNDING) if are_rounded and 0 != low < high else ROUNDING


def _shot_noise(scene: Scene) -> float:
    """Return the size of single pixels' spikes, of which edges and lines have none.

    The spread of sparse counts says little of their peaks. A fourth moment does.
    """
    tones, row = scene.tones.reshape(-1, scene.tones.shape[-1]), scene.shape[-1]
    places = np.arange(row, len(tones) - row, len(tones) // SAMPLE | 1)
    if scene.picture.valid is not None:
        places = places[scene.picture.valid.take(places)]
    own, around = tones.take(places, 0), tones.take(places + np.c_[[-row, -1, 1, row]], 0)
    spikes = own / 255 - own.clip(around.min(axis=0), around.max(axis=0)) / 255
    return float(np.square(spikes * spikes).mean() ** (1 / 4)) if places.size else 0.0


def _some(values: Array) -> Array:
    return values[:: len(values) // SAMPLE | 1]
