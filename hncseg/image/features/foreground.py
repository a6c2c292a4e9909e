"""Where objects end: each at a share of its own height, so a pale one is found beside dark ones."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import ndimage

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.image.features.contrast import SIGNIFICANT, Contrast, blurred, steps_of, weighted_median
from hncseg.image.grid.filters import correlated
from hncseg.image.grid.groups import kept_only, largest
from hncseg.image.grid.neighborhood import grown, outline_of
from hncseg.image.grid.paths import between, flooded

OUTLINE_LEVEL = 0.45  # of an object's height: about where a blurred edge is steepest
HOLLOW = 0.3  # the holes' area over the rims', which gaps in a crowd do not reach
SURE = 8.0  # the log odds of a cell that is plainly one or the other


@dataclass(frozen=True, eq=False)
class Foreground:
    """Each cell's log `odds` of being in something, and those `parts`, numbered from 1.

    All that stands out of the noise is here, debris included.
    """

    contrast: Contrast
    odds: Floats
    parts: Integers

    @classmethod
    def of(cls, contrast: Contrast, level: float = OUTLINE_LEVEL) -> Self:
        """Draw the outlines, fill the holes that are only shading, and drop what noise explains."""
        values, thresholds = contrast.values, _thresholds(contrast, level)
        inside = thresholds > 0
        thresholds = np.where(inside, thresholds, grown(thresholds))
        ratios = np.divide(values, thresholds, out=np.zeros_like(values), where=thresholds > 0)
        certainty = np.minimum(2 * SURE * abs(ratios - 1), SURE)
        shading = _shading(~inside, values, thresholds)
        inside |= shading
        parts = ndimage.label(inside)[0]
        is_real = largest(parts[inside], values[inside]) > SIGNIFICANT * contrast.noise
        parts = kept_only(parts, is_real)
        certainty[shading | (inside & (parts == 0))] = SURE
        return cls(contrast, np.where(parts > 0, certainty, -certainty), parts)

    def filled(self) -> Self:
        """Return the parts with their holes, if those make up much of them.

        Unstained cells and labelled membranes show as rims, but each is one whole object.
        """
        inside = self.parts > 0
        holes = holes_of(~inside) > 0
        if holes.sum() <= HOLLOW * inside.sum():
            return self
        contrast, inside = self.contrast, inside | holes
        height = np.quantile(contrast.values[self.parts > 0], 0.9)
        solid = blurred(inside * height, contrast.grid, contrast.blur)
        odds = np.where(holes, SURE, self.odds)
        return type(self)(replace(contrast, values=solid), odds, ndimage.label(inside)[0])

    @property
    def width(self) -> float:
        """About how many cells wide the parts are, the stronger ones above all; 0 without any."""
        inside = self.parts > 0
        part = self.parts[inside]
        say = largest(part, self.contrast.values[inside])[part] ** 2
        rim = float(say @ outline_of(inside)[inside])
        return 1 + 2 * inside.ndim * (float(say.sum()) / rim - 1) if rim else 0.0


def object_cues(contrast: Contrast, labels: Integers) -> dict[str, Floats]:
    """Return what tells each object, numbered from 1, from debris. All are logs of ratios."""
    inside = labels > 0
    part, rim = labels[inside] - 1, rim_of(labels)[inside]
    areas, rims = np.bincount(part), np.bincount(part, rim) + 1
    values = np.maximum(contrast.values[inside], contrast.noise)
    heights = np.bincount(part, values) / areas
    squares = sum(
        correlated(contrast.values, np.array([-1, 0, 1]) / (2 * step), axis)[inside] ** 2
        for axis, step in enumerate(steps_of(contrast.grid))
    )
    slopes = (np.bincount(part, np.sqrt(squares) * rim) + contrast.noise) / rims
    # So that neither a large smudge nor a speck of glare becomes the typical object.
    say = (
        areas
        * np.minimum(slopes, 3 * weighted_median(slopes, np.sqrt(slopes) * areas.astype(float)))
        ** 2
    )
    own = {"height": heights, "width": areas / rims, "area": areas, "sharpness": slopes / heights}
    ratios = {f"relative {name}": each / weighted_median(each, say) for name, each in own.items()}
    ratios |= {
        "significance": largest(part, values) / contrast.noise,
        "width": own["width"] / contrast.blur,
        "sharpness": own["sharpness"] * contrast.blur,
        "roundness": own["width"] / sides_of(areas, contrast),
    }
    return {name: np.log(ratio) for name, ratio in ratios.items()}


def rim_of(labels: Array) -> Mask:
    """Return the outlines within each slice, so that a volume's cues are like a picture's."""
    slices = labels.reshape(-1, *labels.shape[-2:])
    return np.reshape([outline_of(each) for each in slices], labels.shape)


def holes_of(outside: Mask) -> Integers:
    """Label the parts of the background that reach no side of the picture."""
    gaps, count = ndimage.label(outside)
    numbers = np.arange(count + 1, dtype=gaps.dtype)
    for axis in (-2, -1):
        numbers[gaps.take([0, -1], axis)] = 0
    return numbers.take(gaps)


def sides_of(counts: Integers, contrast: Contrast) -> Floats:
    """Return the sides of squares or cubes of so many cells, in widths of a cell."""
    steps = steps_of(contrast.grid)
    return (counts * steps.prod()) ** (1 / len(steps))


def _thresholds(contrast: Contrast, level: float) -> Floats:
    """Return the level of its object's outline for each cell in one, and 0 for the others."""
    floor = np.float32(level * SIGNIFICANT * contrast.noise)
    raised = (contrast.values > floor) & contrast.present
    thresholds, heights = np.zeros_like(contrast.values), contrast.values[raised]
    if heights.size:
        # The root keeps a bright object, or a bright spot in one, from drowning what is beside it.
        peaks = np.minimum(heights, np.sqrt(heights * weighted_median(heights, heights)))
        levels = np.maximum(level * peaks, floor)
        # Each level spreads as far as the heights stay above it: reconstruction by dilation.
        lattice = contrast.grid.lattice(2 * raised.ndim, raised)
        levels = -flooded(between(lattice, -heights), -levels)
        thresholds[raised] = levels * (heights > levels)
    return thresholds


def _shading(outside: Mask, values: Floats, thresholds: Floats) -> Mask:
    """Return the holes that are nearer to the level of their outline than to the background."""
    holes = holes_of(outside)
    inside = holes > 0
    hole = holes[inside]
    halves = np.bincount(hole, minlength=1) * largest(hole, thresholds[inside]) / 2
    inside[inside] = (np.bincount(hole, values[inside], 1) > halves)[hole]
    return inside
