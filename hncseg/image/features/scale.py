"""A field at the scale of its objects: what is far wider is light, and far finer is texture."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Integers
from hncseg.image.features.contrast import LEAST_BLUR, Contrast, blurred, steps_of, weighted_median
from hncseg.image.features.foreground import (
    OUTLINE_LEVEL,
    Foreground,
    object_cues,
    rim_of,
    sides_of,
)
from hncseg.image.grid.filters import correlated, depths_in
from hncseg.image.grid.neighborhood import grown
from hncseg.image.grid.window import sizes_of, whole
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.scene import Scene

# In diameters: the blur that quiets noise (twice that quiets an object's own texture), and the
# side of a square that fits into nothing but background.
FINE, BACKGROUND_WIDTH = 0.035, 3.0
FAINTEST = 0.007  # the least noise that is assumed, as a share of the highest objects
# Taking off this much of the Laplacian opens the creases between neighbours. It also raises the
# peaks, so outlines are drawn at a lower share of them.
SHARPENING, SHARPENED_LEVEL = 1.4, 0.3


def typical_diameter(foreground: Foreground) -> float:
    """Return the width in cells of the discs that fit into the stronger parts; 0 without any."""
    contrast, inside = foreground.contrast, foreground.parts > 0
    if inside.all() or not inside.any():
        return 0.0
    depths = depths_in(inside, steps_of(contrast.grid))
    centres = inside & (depths == grown(depths))
    radii, heights = depths[centres], np.maximum(contrast.values[centres], contrast.noise)
    # A scale bar or a speck of glare is outvoted by wider objects, however long and bright it is.
    part = foreground.parts[centres]
    say = radii * np.minimum(heights, 2 * weighted_median(heights, radii * np.sqrt(heights))) ** 2
    totals = np.bincount(part, say)
    say *= np.minimum(np.sort(totals[1:])[-3:][0] / totals[part], 1)
    return 2 * max(weighted_median(radii, radii * heights**2), weighted_median(radii, say + 1e-30))


@dataclass(frozen=True, eq=False)
class ObjectScale:
    """The `contrast` of objects that are `diameter` cells wide, and that without their texture.

    The `laplacian` of the latter is positive in the crease between two objects.
    """

    contrast: Contrast
    diameter: float
    smooth: Floats
    laplacian: Floats

    @classmethod
    def of(cls, scene: Scene, grid: WorkingGrid, diameter: float, *, hollow: bool) -> Self:
        """Measure the contrast, and take off what light remains by a top-hat filter."""
        contrast = Contrast.of(scene, grid, max(FINE * diameter, LEAST_BLUR), one_kind=True)
        contrast = Foreground.of(contrast).filled().contrast if hollow else contrast
        values = contrast.values - _light(contrast, diameter)
        # A background that was clipped or denoised has faint specks far above its own noise.
        noise = max(contrast.noise, FAINTEST * float(np.quantile(values.flat[::17], 0.999)))
        return cls.around(replace(contrast, values=values, noise=noise), diameter)

    @classmethod
    def around(cls, contrast: Contrast, diameter: float) -> Self:
        """Take a contrast as it is."""
        blur, values = 2 * max(FINE * diameter, LEAST_BLUR), contrast.values
        smooth, laplacian = blurred(values, contrast.grid, blur), np.zeros_like(values)
        for axis, step in enumerate(steps_of(contrast.grid)):
            laplacian += correlated(smooth, np.array([1, -2, 1]) * (blur / step) ** 2, axis)
        return cls(contrast, diameter, smooth, laplacian)

    def foreground(self, within: Integers | None = None) -> Foreground:
        """Return what stands out of the ground, or of the parts it is `within`, less creases."""
        sharpened = self.contrast.values - SHARPENING * self.laplacian
        if within is not None:
            means = np.bincount(within.flat, sharpened.flat) / np.bincount(within.flat).clip(1)
            sharpened = np.where(within > 0, sharpened - means[within], 0).astype(np.float32)
        # A blur against noise, beyond the usual one, spreads the outline again.
        is_faint = self.contrast.blur > max(FINE * self.diameter, LEAST_BLUR)
        level = OUTLINE_LEVEL if is_faint else SHARPENED_LEVEL
        return Foreground.of(replace(self.contrast, values=sharpened), level)

    def cues(self, labels: Integers) -> dict[str, Floats]:
        """Return what tells each object, numbered from 1, from debris and from a fragment."""
        inside, at_edge = labels > 0, np.ones(labels.shape, bool)
        at_edge[..., 1:-1, 1:-1] = False
        part = labels[inside] - 1
        rims = np.bincount(part, rim_of(labels)[inside]) + 1
        masses = np.bincount(part, np.maximum(self.smooth[inside], self.contrast.noise))
        return object_cues(self.contrast, labels) | {
            "bulge": np.tanh(np.bincount(part, self.laplacian[inside]) / masses),
            "size": np.log(sides_of(np.bincount(part), self.contrast) / self.diameter),
            "free outline": (np.bincount(part, rim_of(inside)[inside]) + 1) / rims,
            "bar": _barness(labels, np.bincount(part)),
            "cut off": np.tanh(np.bincount(part, at_edge[inside]) / rims),
        }


def _light(contrast: Contrast, diameter: float) -> Floats:
    """Return the opening by a square that fits into no object, from a few cells a diameter."""
    shape = contrast.grid.shape
    fine = WorkingGrid(whole(shape), shape, tuple(steps_of(contrast.grid).tolist()))
    count = fine.count / max(diameter / 4, 2) ** len(shape)
    grid = WorkingGrid.about(count, fine.window, fine.spacing)
    reach = tuple(int(BACKGROUND_WIDTH * diameter / 2 / step) for step in grid.spacing)
    light = np.maximum(grown(-grown(-fine.enlarge(contrast.values, grid), reach), reach), 0)
    return grid.resampled(ndimage.uniform_filter(light, [2 * each + 1 for each in reach]), fine)


def _barness(labels: Integers, areas: Integers) -> Floats:
    """Return towards 1 for a long part that fills its box, as what is drawn on a picture does."""
    sizes = np.array([sizes_of(box) for box in ndimage.find_objects(labels)])
    lengths = sizes[:, -2:].max(axis=1) / sizes[:, -2:].min(axis=1)
    fullness = areas / sizes.prod(axis=1)
    barness = np.clip(10 * (fullness - 0.8), 0, 1) * np.clip(lengths / 2 - 1, 0, 1)
    return barness * (barness.sum() < 3) * (len(areas) > 3)
