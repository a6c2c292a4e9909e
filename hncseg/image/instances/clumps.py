"""Split the foreground into objects: find where it narrows or creases, and cut it there."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.multiway import multiway_cut
from hncseg.image.grid import Grid
from hncseg.image.instances.relief import FINE, Relief

# Two parts are one object if the neck between them is this thick, against the thinner part.
NECK = 0.91
# How much thicker it must be for each unit of crease along it, and of log height.
CREASE, GLARE = 2.5, 0.2
# A border may move this many diameters from where the slopes put it.
BORDER_PLAY = 0.1
# How much a crease lowers the price of a border that runs along it.
CREASE_DISCOUNT = 4.0
# What is this thin or blurred, against the typical object, is debris.
DEBRIS = 0.4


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

    grid: Grid
    diameter: float
    depths: Floats
    heights: Floats
    hollows: Floats
    slopes: Floats
    altitudes: Floats

    @classmethod
    def of(cls, relief: Relief, mask: Mask, neighbors: int) -> Self:
        grid = Grid.build(mask.shape, neighbors, spacing=tuple(relief.steps), keep=mask)
        depths = ndimage.distance_transform_edt(mask, relief.steps).astype(np.float32)
        heights = np.maximum(relief.heights[mask], 0.1)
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
        return _joined(self.grid.n_nodes, low, high, abs(climbs))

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
            parts = _joined(parts.max() + 1, thin[one], thick[one], oneness[one])[parts]

    def with_cut_borders(self, parts: Integers) -> Integers:
        """Move the borders between parts onto the shortest course along their creases."""
        u, v = self.grid.u, self.grid.v
        free, spreading = np.zeros(len(parts), bool), parts[u] != parts[v]
        for _ in range(round(BORDER_PLAY * self.diameter) + 1):
            free[u[spreading]] = free[v[spreading]] = True
            spreading = free[u] | free[v]
        nodes = free.copy()
        nodes[u[spreading]] = nodes[v[spreading]] = True
        # A part keeps its deep middle, or the shortest border would be none at all.
        free &= self.depths < NECK * _largest(parts, self.depths)[parts]
        creases = np.clip(self.hollows[u] + self.hollows[v], -1, 1) / 2
        graph = self.grid.graph(np.exp(-CREASE_DISCOUNT * creases)).subgraph(nodes)
        parts = parts.copy()
        parts[nodes] = multiway_cut(graph, np.where(free, 0, parts + 1)[nodes]) - 1
        return parts

    def debris(self, parts: Integers) -> Mask:
        """Return, for each part, whether it is far thinner or more blurred than most."""
        areas, radii = np.bincount(parts), _largest(parts, self.depths)
        rim = self.depths < 1.5
        steepness = np.bincount(parts, self.slopes * rim) / np.maximum(np.bincount(parts, rim), 1)
        sharpness = steepness / (np.bincount(parts, self.heights) / areas)

        def against_most(values: Floats) -> Floats:
            return values / (np.quantile(values, 0.5, weights=areas, method="inverted_cdf") or 1)

        return against_most(radii) * np.minimum(against_most(sharpness), 1.2) < DEBRIS

    def _necks(
        self, parts: Integers, u: Integers, v: Integers
    ) -> tuple[Integers, Integers, Floats]:
        """Return the thinner and thicker of each two parts that touch, and their oneness."""
        radii, n_parts = _largest(parts, self.depths), parts.max() + 1
        by_radius = np.argsort(radii, kind="stable")
        ends = np.argsort(by_radius)[parts[np.stack([u, v])]]
        pairs, pair = np.unique(ends.min(axis=0) * n_parts + ends.max(axis=0), return_inverse=True)
        thin, thick = by_radius[pairs // n_parts], by_radius[pairs % n_parts]
        neck = _largest(pair, np.maximum(self.depths[u], self.depths[v])) / radii[thin]
        crease = np.bincount(pair, self.hollows[u] + self.hollows[v]) / (2 * np.bincount(pair))
        areas, masses = np.bincount(parts), np.bincount(parts, self.heights)
        height = (masses[thin] + masses[thick]) / (areas[thin] + areas[thick])
        return thin, thick, neck - NECK - CREASE * crease - GLARE * np.log(height)


def _largest(groups: Integers, values: Floats) -> Floats:
    largest = np.zeros(int(groups.max(initial=0)) + 1, values.dtype)
    np.maximum.at(largest, groups, values)
    return largest


def _joined(n_nodes: int, low: Integers, high: Integers, strengths: Floats) -> Integers:
    """Join each node along its strongest link, from low to high, and number the groups in order."""
    strongest = strengths == _largest(low, strengths)[low]
    top = np.arange(n_nodes)
    top[low[strongest]] = high[strongest]
    while (top != (higher := top[top])).any():
        top = higher
    return (np.cumsum(top == np.arange(n_nodes)) - 1)[top]
