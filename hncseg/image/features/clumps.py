"""Split a foreground into objects: into basins first, which merge unless a neck parts them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.image.features.contrast import blurred, steps_of
from hncseg.image.features.foreground import sides_of
from hncseg.image.features.scale import ObjectScale
from hncseg.image.grid.filters import depths_in
from hncseg.image.grid.groups import joined, largest
from hncseg.image.grid.lattice import Lattice


class Necks(NamedTuple):
    """The thinner and the thicker of each two parts that touch, and the cues between them."""

    thin: Integers
    thick: Integers
    cues: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Clumps:
    """The cells of a `mask` as nodes. `depths` are their distances from the background."""

    scale: ObjectScale
    mask: Mask
    lattice: Lattice
    depths: Floats
    heights: Floats
    basins: Integers

    @classmethod
    def of(cls, scale: ObjectScale, mask: Mask, neighbors: int) -> Self:
        """Group the cells by the summit of depth times height that the steepest way up leads to.

        This watershed needs no markers, and no queue as scikit-image's does.
        """
        contrast, grid = scale.contrast, scale.contrast.grid
        lattice = grid.lattice(neighbors, mask)
        depths = depths_in(mask, steps_of(grid))
        heights = np.maximum(scale.smooth[mask], contrast.noise)  # filled holes may lie lower
        altitudes, u, v = blurred(depths, grid, contrast.blur)[mask] * heights, lattice.u, lattice.v
        climbs = (altitudes[v] - altitudes[u]) / lattice.lengths
        low, high = np.where(climbs >= 0, u, v), np.where(climbs >= 0, v, u)
        basins = joined(lattice.n_nodes, low, high, abs(climbs))
        return cls(scale, mask, lattice, depths[mask], heights, basins)

    def split(self, oneness: Callable[[Integers, Necks], Floats]) -> Integers:
        """Return labels from 1. Parts join thicker ones while the log odds of `oneness` say so."""
        parts, u, v = self.basins, self.lattice.u, self.lattice.v
        places = np.array(np.nonzero(self.mask)) * steps_of(self.scale.contrast.grid)[:, None]
        creases = self.scale.laplacian[self.mask] / self.heights
        while (across := parts[u] != parts[v]).any():
            u, v = u[across], v[across]
            necks = self._necks(parts, u, v, places, creases)
            odds = oneness(parts, necks)
            if not (one := odds > 0).any():
                break
            parts = joined(parts.max() + 1, necks.thin[one], necks.thick[one], odds[one])[parts]
        labels = np.zeros(self.mask.shape, np.int32)
        labels[self.mask] = parts + 1
        return labels

    def _necks(
        self, parts: Integers, u: Integers, v: Integers, places: Floats, creases: Floats
    ) -> Necks:
        radii, n_parts = largest(parts, self.depths), parts.max() + 1
        by_radius = np.argsort(radii, kind="stable")
        ends = np.argsort(by_radius)[parts[np.stack([u, v])]]
        pairs, pair = np.unique(ends.min(axis=0) * n_parts + ends.max(axis=0), return_inverse=True)
        thin, thick = by_radius[pairs // n_parts], by_radius[pairs % n_parts]
        areas, borders, peaks = np.bincount(parts), np.bincount(pair), largest(parts, self.heights)
        centres = np.stack([np.bincount(parts, along) / areas for along in places])
        apart = np.linalg.norm(centres[:, thin] - centres[:, thick], axis=0) + 1
        saddles = largest(pair, np.minimum(self.heights[u], self.heights[v]))
        sizes, diameter = sides_of(areas, self.scale.contrast), self.scale.diameter
        ratios = {
            "neck": largest(pair, np.maximum(self.depths[u], self.depths[v])) / radii[thin],
            "saddle": saddles / np.minimum(peaks[thin], peaks[thick]),
            "height": saddles / np.median(self.heights),
            "peaks": peaks[thin] / peaks[thick],
            "apart": apart / (radii[thin] + radii[thick]),
            "border": borders ** (1 / (len(places) - 1)) / sizes[thin],
            "resolution": radii[thin],
            "thin radius": radii[thin] / diameter,
            "thick radius": radii[thick] / diameter,
            "thin size": sizes[thin] / diameter,
            "thick size": sizes[thick] / diameter,
        }
        crease = np.tanh(np.bincount(pair, creases[u] + creases[v]) / (2 * borders))
        cues = {name: np.log(ratio) for name, ratio in ratios.items()}
        return Necks(thin, thick, cues | {"crease": crease})
