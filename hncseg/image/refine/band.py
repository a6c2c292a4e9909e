"""Carry a mask or labels from the working grid to full size, deciding the outline's band anew.

Each step is monotone and its graph does not depend on the mask. So a larger mask on the working
grid gives a larger one at full size, and the sets of a chain stay nested.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.cuts.solve import minimum_cut
from hncseg.image.features.colours import Colours
from hncseg.image.features.outline import Outlines
from hncseg.image.grid.lattice import Lattice
from hncseg.image.grid.neighborhood import grown, nearest_known, outline_of
from hncseg.image.grid.window import bounds
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks
from hncseg.image.refine.votes import vote
from hncseg.image.scene import Scene

# The cost of a unit of outline against a cell whose vote is unanimous.
STIFFNESS = 3.0
# Cells shrink at most this much in a step. Larger steps are fewer, with wider bands.
MOST_ZOOM = 3.5
STRIP_CELLS = 2_000_000  # cut at once, which bounds the memory however long the outline


@dataclass(frozen=True, eq=False)
class Refiner:
    """The way up from one working grid."""

    scene: Scene
    grid: WorkingGrid
    marks: Marks

    def __call__(self, labels: Array, most_cells: float = math.inf) -> Array:
        """Return a mask or labels on the window's pixels, or on `most_cells` if those are fewer.

        Like cells nearby vote on each place in the band. A mask's band is then cut, with the votes
        as costs.
        """
        grid, last = self.grid, self.scene.grid(most_cells, self.grid.window)
        if grid.are_pixels:
            return labels
        labels = nearest_known(labels, self.scene.present(grid))
        zoom = np.maximum(np.divide(last.shape, grid.shape), 1)
        # A step multiplies the cells by the same number in any dimension.
        n_steps = math.ceil(math.log(zoom.max(), MOST_ZOOM ** (2 / len(zoom))))
        for step in range(1, n_steps + 1):
            shape = np.rint(self.grid.shape * zoom ** (step / n_steps)).astype(int)
            finer = grid.resized(tuple(shape.tolist()))
            labels, grid = self._step(labels, grid, finer), finer
        return labels

    @cached_property
    def _colours(self) -> Colours:
        return self.scene.colours(self.grid)

    def _step(self, labels: Array, grid: WorkingGrid, finer: WorkingGrid) -> Array:
        is_mask, enlarged = labels.dtype == bool, grid.enlarge(labels, finer)
        band, reach = grown(labels) & grown(~labels) if is_mask else outline_of(labels), 1 + is_mask
        if not band.any():
            return enlarged
        voters = np.flatnonzero(grown(band, reach))
        guide = np.zeros((*grid.shape, self.scene.tones.shape[-1]), np.float32)
        guide.reshape(grid.count, -1)[voters] = self._shades(grid, voters)
        centres = [grid.places(finer, axis) for axis in range(labels.ndim)]
        votes = partial(vote, labels, guide, centres, reach)
        band = grid.enlarge(band, finer)
        if not is_mask:
            cells = np.flatnonzero(band)
            enlarged.put(cells, votes(cells, self._shades(finer, cells))[0])
            return enlarged
        refined, row_cells = enlarged.copy(), finer.count // finer.shape[0]
        n_rows = max(STRIP_CELLS // row_cells, 1)
        overlap = 1 + n_rows // 32  # so that no strip's end shows
        for top in range(0, len(band), n_rows):
            first = max(top - overlap, 0)
            strip = band[first : top + n_rows + overlap]
            if not strip.any():
                continue
            nodes = grown(strip)  # with a rim, which keeps its side
            cells = np.flatnonzero(nodes) + first * row_cells
            free, shades = band.take(cells), self._shades(finer, cells)
            winners, shares = votes(cells[free], shades[free])
            costs = np.zeros(len(cells))
            costs[free] = (2 * shares - 1) * (1 - 2 * winners)
            cut = self._cut(finer, nodes, cells, shades, free, enlarged.take(cells), costs)
            own = (cells >= top * row_cells) & (cells < (top + n_rows) * row_cells)
            refined.put(cells[own], cut[own])
        return refined

    def _cut(
        self,
        grid: WorkingGrid,
        nodes: Mask,
        cells: Integers,
        shades: Floats,
        free: Mask,
        inside: Mask,
        costs: Floats,
    ) -> Mask:
        scene, nodes = self.scene, nodes[bounds(nodes)]
        neighbors = scene.options.neighbors
        lattice = Lattice.build(nodes.shape, neighbors, spacing=grid.spacing, keep=nodes)
        compared = shades if scene.options.alpha is None else scene.means(grid, cells)
        edges = Outlines.between(grid, lattice, compared, scene.present(grid, cells), scene.options)
        sources, sinks = self.marks.seeds(grid, cells)
        sources, sinks = np.where(free, sources, inside), np.where(free, sinks, ~inside)
        return minimum_cut(edges.graph(STIFFNESS, grid), sources, sinks, np.ones(len(cells)), costs)

    def _shades(self, grid: WorkingGrid, cells: Integers) -> Floats:
        return self._colours.shades_of(self.scene.means(grid, cells))
