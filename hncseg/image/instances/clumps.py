"""Split the foreground into objects: find where it narrows or creases, and cut it there."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.multiway import recut
from hncseg.image.grid.groups import joined, largest
from hncseg.image.grid.lattice import Lattice
from hncseg.image.instances.relief import FINE, Relief

# Two parts are one object if the neck between them is this thick, against the thinner part.
NECK = 0.91
# How much thicker it must be for each unit of crease along it, and of log height.
CREASE, GLARE = 2.5, 0.2
# A bulge counts up to this over the radius in pixels: where notches are resolved, they decide.
MOST_BULGE = 0.4
# A border may move this many diameters from where the slopes put it.
BORDER_PLAY = 0.1
# How much a crease lowers the price of a border that runs along it.
CREASE_DISCOUNT = 4.0
# What is this thin or blurred, against the typical object, is debris. Being sharper than that
# object makes up for little.
DEBRIS, MOST_SHARPNESS = 0.4, 1.2
# Unless it has this radius in pixels, and these shares of the usual sharpness and height.
CLEAR_RADIUS, CLEAR_SHARPNESS, CLEAR_HEIGHT = 4, 0.9, 0.6


def split_clumps(relief: Relief, mask: Mask, neighbors: int) -> tuple[Integers, int]:
    """Return a label from 1 for each object, from the top down, and how many specks were left."""
    labels = np.zeros(mask.shape, np.int32)
    if not mask.any():
        return labels, 0
    clumps = _Clumps.of(relief, mask, neighbors)
    parts = clumps.with_cut_borders(clumps.merged(clumps.hills()))
    kept = ~clumps.debris(parts)
    labels[mask] = (np.cumsum(kept) * kept)[parts]
    return labels, int(np.count_nonzero(~kept))


@dataclass(frozen=True, eq=False)
class _Clumps:
    """The foreground's pixels as nodes. `depths` are their distances from the background."""

    grid: Lattice
    diameter: float
    depths: Floats
    heights: Floats
    hollows: Floats
    slopes: Floats
    altitudes: Floats

    @classmethod
    def of(cls, relief: Relief, mask: Mask, neighbors: int) -> Self:
        grid = Lattice.build(mask.shape, neighbors, spacing=tuple(relief.steps), keep=mask)
        depths = ndimage.distance_transform_edt(mask, relief.steps).astype(np.float32)
        heights = np.maximum(relief.heights[mask], 0.1)  # filled holes may be below the background
        rounded = Relief(depths, relief.diameter, relief.steps).blurred(FINE, least=0.5)
        slopes = sum(
            ndimage.correlate1d(relief.heights, [-1 / step, 0, 1 / step], axis)[mask] ** 2
            for axis, step in enumerate(relief.steps)
        )
        hollows, altitudes = relief.hollows[mask], rounded[mask] * relief.smooth[mask]
        return cls(grid, relief.diameter, depths[mask], heights, hollows, slopes**0.5, altitudes)

    def hills(self) -> Integers:
        """Group the pixels by the summit that the steepest way up leads to."""
        u, v, altitudes = self.grid.u, self.grid.v, self.altitudes
        climbs = (altitudes[v] - altitudes[u]) / self.grid.lengths
        low, high = np.where(climbs >= 0, u, v), np.where(climbs >= 0, v, u)
        return joined(self.grid.n_nodes, low, high, abs(climbs))

    def merged(self, parts: Integers) -> Integers:
        """Join each part to a thicker neighbour, as long as some have no neck between them."""
        u, v = self.grid.u, self.grid.v
        while True:
            across = parts[u] != parts[v]
            u, v = u[across], v[across]
            thin, thick, oneness = self._necks(parts, u, v)
            one = oneness > 0
            if not one.any():
                return parts
            parts = joined(parts.max() + 1, thin[one], thick[one], oneness[one])[parts]

    def with_cut_borders(self, parts: Integers) -> Integers:
        """Move the borders between parts onto the shortest course along their creases."""
        creases = np.clip(self.hollows[self.grid.u] + self.hollows[self.grid.v], -1, 1) / 2
        graph = self.grid.graph(np.exp(-CREASE_DISCOUNT * creases))
        # A part keeps its deep middle, or the shortest border would be none at all.
        middles = self.depths >= NECK * largest(parts, self.depths)[parts]
        return recut(graph, parts, 1 + round(BORDER_PLAY * self.diameter), middles)

    def debris(self, parts: Integers) -> Mask:
        """Return, for each part, whether it is far thinner or more blurred than most."""
        areas, radii = np.bincount(parts), largest(parts, self.depths)
        rim = self.depths < 1.5  # touching the background, if only by a corner
        steepness = np.bincount(parts, self.slopes * rim) / np.maximum(np.bincount(parts, rim), 1)
        heights = np.bincount(parts, self.heights) / areas
        say = areas * steepness**2 + 1e-9  # so that no large smudge becomes the typical object

        def against_most(values: Floats) -> Floats:
            return values / (np.quantile(values, 0.5, weights=say, method="inverted_cdf") or 1)

        sharpness = against_most(steepness / heights)
        clear = (radii >= CLEAR_RADIUS) & (sharpness >= CLEAR_SHARPNESS) & (heights > CLEAR_HEIGHT)
        return (against_most(radii) * np.minimum(sharpness, MOST_SHARPNESS) < DEBRIS) & ~clear

    def _necks(
        self, parts: Integers, u: Integers, v: Integers
    ) -> tuple[Integers, Integers, Floats]:
        """Return the thinner and thicker of each two parts that touch, and their oneness."""
        radii, n_parts = largest(parts, self.depths), parts.max() + 1
        by_radius = np.argsort(radii, kind="stable")
        ends = np.argsort(by_radius)[parts[np.stack([u, v])]]
        pairs, pair = np.unique(ends.min(axis=0) * n_parts + ends.max(axis=0), return_inverse=True)
        thin, thick = by_radius[pairs // n_parts], by_radius[pairs % n_parts]
        neck = largest(pair, np.maximum(self.depths[u], self.depths[v])) / radii[thin]
        crease = np.bincount(pair, self.hollows[u] + self.hollows[v]) / (2 * np.bincount(pair))
        areas, masses = np.bincount(parts), np.bincount(parts, self.heights)
        height = (masses[thin] + masses[thick]) / (areas[thin] + areas[thick])
        crease = np.maximum(crease, -MOST_BULGE / radii[thin])
        return thin, thick, neck - NECK - CREASE * crease - GLARE * np.log(height)
