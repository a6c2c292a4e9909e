"""A window of a picture on a working grid, and how its colours are to be compared."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.graph import Graph
from hncseg.image.features.given import features_on
from hncseg.image.features.similarity import similarities
from hncseg.image.grid.lattice import Lattice
from hncseg.image.object.blocks import Blocks, bounds
from hncseg.image.object.colors import Colors
from hncseg.options import NEIGHBORS, GraphOptions

# Shade multiplies red, green and blue alike, so their logs are compared. This much is added
# first, or the noise in deep shadows would count as colour.
BLACK = 0.1
# No direction of colour is stretched as if it varied less than this share of the strongest.
FAINTEST = 0.01
# The variance that rounding to bytes gives a mean tone; it keeps flat pictures finite.
ROUNDING_NOISE = 1e-3**2
# Of about this many steps between neighbours, the colour scale is estimated.
STEP_SAMPLE = 10_000
# A node weight below this share of the mean is none. A sharp α makes degrees underflow.
WEIGHTLESS = 1e-9
# By the number of neighbours, the sum of 1 / length over the edges that cross a block's side.
CROSSING = {4: 1.0, 8: 2.41, 6: 1.0, 18: 3.83, 26: 6.14}


@dataclass(frozen=True, eq=False)
class Survey:
    """Arrays here have a row for each block, in order.

    Attributes
    ----------
    tones
        The mean tones. A block that is not `valid` has those of the nearest that is.
    pixel_weights
        The node weights that the user chose, one a pixel, if they are not the degrees.
    evenness
        From 0 to 1, how far the directions of colour are scaled to vary alike.
    """

    colors: Colors
    blocks: Blocks
    options: GraphOptions
    tones: Floats
    valid: Mask
    pixel_weights: Floats | None
    evenness: float

    @classmethod
    def of(
        cls,
        colors: Colors,
        blocks: Blocks,
        options: GraphOptions,
        pixel_weights: Floats | None,
        evenness: float,
    ) -> Self:
        """Measure the picture on these blocks."""
        tones, valid = colors.filled_tones(blocks)
        tones = tones.reshape(blocks.count, -1)
        return cls(colors, blocks, options, tones, valid.ravel(), pixel_weights, evenness)

    def on(self, blocks: Blocks) -> Self:
        """Measure the same picture on other blocks."""
        return self.of(self.colors, blocks, self.options, self.pixel_weights, self.evenness)

    @property
    def is_grey(self) -> bool:
        """Whether this is a 2-D picture of one channel. What suits those does not suit volumes."""
        return self.tones.shape[1] == 1 and len(self.blocks.shape) == 2

    @property
    def is_flat(self) -> bool:
        """Whether all blocks have one colour."""
        return np.array_equal(self.tones[1:], self.tones[:-1])

    @cached_property
    def shades(self) -> Floats:
        """The blocks' colours, in units of the typical step between neighbours."""
        return self.shades_of(self.tones)

    def shades_of(self, tones: Floats) -> Floats:
        """Return any tones of this picture in the units of `shades`."""
        return self._logs(tones) @ self._whitening

    @cached_property
    def sides(self) -> Lattice:
        """The grid that joins blocks across their sides only."""
        shape = self.blocks.shape
        return Lattice.build(shape, 2 * len(shape), spacing=self.blocks.spacing)

    @cached_property
    def grid(self) -> Lattice:
        """The grid that joins blocks to the neighbours that the options name."""
        return self.grid_of(self.blocks)

    @cached_property
    def similarities(self) -> Floats:
        """The similarity along each edge of `grid`."""
        return self.likeness(self.grid, self.tones, self.shades)

    @property
    def graph(self) -> Graph:
        """The similarity graph, in which blocks that are not valid have no edges."""
        return _without(self.grid.graph(self.similarities), ~self.valid)

    def outlines(self, grid: Lattice, costs: Floats, present: Mask) -> Graph:
        """Return the graph in which a block's side of outline has these costs, whatever the
        number of neighbours."""
        ndim = len(self.blocks.shape)
        crossing = CROSSING[self.options.neighbors or NEIGHBORS[ndim][0]]
        return _without(grid.graph(costs / crossing), ~present)

    def grid_of(self, blocks: Blocks, keep: Mask | None = None) -> Lattice:
        """Join blocks of any size, or those to `keep`, to the neighbours that the options name."""
        keep = None if keep is None else keep[bounds(keep)]
        shape = blocks.shape if keep is None else keep.shape
        return Lattice.build(shape, self.options.neighbors, spacing=blocks.spacing, keep=keep)

    def likeness(self, grid: Lattice, tones: Floats, shades: Floats) -> Floats:
        """Return each edge's similarity: of the plain tones if α is given, else of the shades."""
        compared = shades if self.options.alpha is None else tones
        return similarities(grid.squared_steps(compared), self.options)

    @cached_property
    def weights(self) -> Floats:
        """How much each block's odds count; 1 on average."""
        weights = np.ones(self.blocks.count)
        if self.pixel_weights is not None:
            given = self.pixel_weights[self.blocks.window]
            weights *= features_on(given, self.blocks.shape).ravel()
        elif isinstance(self.options.node_weights, str):
            weights *= self.graph.degrees
        weights /= weights.mean() or 1
        return np.where(weights > WEIGHTLESS, weights, 0)

    @cached_property
    def frame(self) -> list[Integers]:
        """The blocks along each side of the window, but for sides that are the whole of it."""
        numbers = np.arange(self.blocks.count).reshape(self.blocks.shape)
        axes = [axis for axis, size in enumerate(numbers.shape) if size > 1]
        return [numbers.take(end, axis).ravel() for axis in axes or [0] for end in (0, -1)]

    def _logs(self, tones: Floats) -> Floats:
        return np.log(tones + np.float32(BLACK)) if self.colors.is_rgb else tones

    @cached_property
    def _whitening(self) -> Floats:
        """Shrink the directions of colour that vary from block to block, as light and shade do."""
        grid = self.sides
        sample = slice(None, None, len(grid.u) // STEP_SAMPLE | 1)
        first, second = (self._logs(self.tones.take(end[sample], 0)) for end in (grid.u, grid.v))
        steps = (first - second).astype(np.float64)
        variances, axes = np.linalg.eigh(steps.T @ steps / max(len(steps), 1))
        variances = np.maximum(variances, 0) + ROUNDING_NOISE
        squared_gains = (variances + FAINTEST * variances.max()) ** -self.evenness
        gains = np.sqrt(squared_gains / (squared_gains @ variances))
        # Rounded, so that retouching one corner of a picture does not regroup its every patch.
        return (axes.round(2) * 2 ** np.log2(gains).round(1)).astype(np.float32)


def _without(graph: Graph, absent: Mask) -> Graph:
    """Return the graph without the edges of some nodes."""
    if not absent.any():
        return graph
    kept = ~(absent.take(graph.u) | absent.take(graph.v))
    return Graph(graph.n_nodes, graph.u[kept], graph.v[kept], graph.weights[kept])
