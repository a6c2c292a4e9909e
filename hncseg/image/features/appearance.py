"""A picture as some hundreds of superpixels, each with its colour, texture and place."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Floats
from hncseg.graph import Graph
from hncseg.image.features.affinities import Affinities
from hncseg.image.features.colours import whitening
from hncseg.image.features.soft_superpixels import SoftSuperpixels
from hncseg.image.grid.lattice import Lattice
from hncseg.image.grid.window import Window
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.scene import Scene
from hncseg.image.weights import fitted

# By dimension. More follow thinner parts, and comparing all pairs takes time by the square.
SUPERPIXELS = {2: 700, 3: 1200}
# The side of a superpixel in cells.
TILE = {2: 7, 3: 3}


@dataclass(frozen=True, eq=False)
class Appearance:
    """Arrays have a row a superpixel, but `shades` has the cells', with channels first.

    Lengths and areas are in units of the window's, whatever its size in pixels. The floors and
    factors in a cue only bring it to a range of about 1; the fit gives it its weight.
    """

    grid: WorkingGrid
    shades: Floats
    superpixels: SoftSuperpixels
    areas: Floats
    centres: Floats
    colours: Floats
    texture: Floats
    has_hue: bool

    @classmethod
    def of(cls, scene: Scene, grid: WorkingGrid) -> Self:
        """Measure the scene on a grid from `grid_for`."""
        ndim = len(grid.shape)
        shades = np.ascontiguousarray(np.moveaxis(scene.colours(grid).shades, -1, 0))
        superpixels = SoftSuperpixels.of(shades, tuple(size // TILE[ndim] for size in grid.shape))
        colours = _opponents(scene.colours(grid).logs, scene.is_rgb)
        places = np.broadcast_arrays(*(at.astype(np.float32) for at in grid.centres()))
        means = superpixels.means(np.stack([*places, *colours, *_texture(colours)]))
        areas = superpixels.sizes / np.float32(grid.count)
        centres, colours, texture = np.split(means, [ndim, ndim + 3], axis=1)
        return cls(grid, shades, superpixels, areas, centres, colours, texture, scene.is_rgb)

    @cached_property
    def places(self) -> Floats:
        """The centres, in units that give the window a volume of 1, and a length of at most 2."""
        extents = np.multiply(self.grid.sizes, self.grid.pixel_spacing)
        unit = max(extents.prod() ** (1 / len(extents)), extents.max() / 2)
        scales = np.divide(self.grid.pixel_spacing, unit)
        return ((self.centres - self.areas @ self.centres) * scales).astype(np.float32)

    @cached_property
    def descriptors(self) -> Floats:
        """The measures by which superpixels are alike or not: colour thrice, texture and place."""
        colours, texture = (x - self.areas @ x for x in (self.colours, self.texture))
        spread = colours @ whitening(colours.T * self.areas @ colours)
        places = np.pad(self.places, ((0, 0), (0, 3 - self.places.shape[1])))
        return np.hstack([colours, spread, self.contrasts, texture, places])

    @cached_property
    def affinities(self) -> Affinities:
        """How much each superpixel heeds each other one: anywhere, around it, and close by."""
        return Affinities.of(self.descriptors, np.array(fitted("affinity"), np.float32), self.areas)

    @cached_property
    def cues(self) -> dict[str, Floats]:
        """What each superpixel is like, in itself and against the rest of the picture."""
        hue, lattice = self.colours[:, 1:] * self.has_hue, self._lattice
        usual = self.areas @ self.texture
        steps = lattice.graph(self._colour_steps * lattice.lengths).degrees
        steps /= lattice.graph(lattice.lengths).degrees + 1e-9
        ones, groups = np.ones((len(hue), 1)), np.split(self.descriptors[:, :9], [1, 3, 6], axis=1)
        cues = {
            "hue": np.column_stack(
                [3 * hue, 3 * np.hypot(*hue.T), self.colours[:, 0] * self.has_hue]
            ),
            "contrast": np.log1p(
                np.column_stack([steps, *(np.linalg.norm(x, axis=1) for x in groups)])
            ),
            "texture": np.column_stack([self.texture - usual, ones * usual / 2]),
            "kind": ones * [self.has_hue, len(self.grid.shape) - 2],
        }
        return {name: values.astype(np.float32) for name, values in cues.items()}

    @cached_property
    def distances(self) -> Graph:
        """The graph of neighbours, with edges as long as their centres are apart."""
        return self._graph(np.sqrt(self._lattice.squared_steps(self.places)))

    @cached_property
    def barriers(self) -> list[Graph]:
        """The same edges, as long as the change in colour, and in colour and texture.

        Changes are squared, so that one sharp edge is more than a long gentle slope.
        """
        texture = self._relative(self._lattice.squared_steps(self.texture[:, :2]))
        colour, walk = self._colour_steps, self._lattice.lengths / 20
        return [self._graph(colour**2 + walk), self._graph((colour + texture) ** 2 / 4 + walk)]

    @cached_property
    def cell_barriers(self) -> list[Floats]:
        """Such lengths between the cells along each axis, which see the lines that are too thin
        for superpixels."""
        steps = (np.diff(self.shades.swapaxes(1, k), axis=1) for k in range(1, self.shades.ndim))
        squares = (np.ascontiguousarray(np.square(step).sum(axis=0)) for step in steps)
        return [square / (1 + np.sqrt(square) / 3) + 0.03 for square in squares]

    @cached_property
    def _lattice(self) -> Lattice:
        shape = self.superpixels.shape
        return Lattice.build(shape, 3 ** len(shape) - 1)

    @cached_property
    def contrasts(self) -> Floats:
        """Colours in units of the steps between neighbours, each direction by its own."""
        steps = self.colours[self._lattice.u] - self.colours[self._lattice.v]
        colours = self.colours - self.areas @ self.colours
        return colours @ whitening(steps.T @ steps / max(len(steps), 1))

    @cached_property
    def _colour_steps(self) -> Floats:
        return self._relative(self._lattice.squared_steps(self.contrasts))

    def _relative(self, squared_steps: Floats) -> Floats:
        steps = np.sqrt(squared_steps)
        return steps / (steps.sum() / max(len(steps), 1) + 1e-3)

    def _graph(self, lengths: Floats) -> Graph:
        return Graph(self._lattice.n_nodes, self._lattice.u, self._lattice.v, lengths)


def grid_for(scene: Scene, window: Window | None = None) -> WorkingGrid:
    """Return a grid of whole tiles. A small picture is enlarged, so that all are measured alike."""
    tiles = scene.grid(SUPERPIXELS[len(scene.shape)], window)
    return tiles.resized(tuple(TILE[len(tiles.shape)] * count for count in tiles.shape))


def _opponents(values: Floats, is_rgb: bool) -> Floats:
    """Return lightness, red less green and yellow less blue; or else principal axes."""
    rows = values.reshape(-1, values.shape[-1])
    if is_rgb:
        axes = np.array([(1 / 3, 1 / 3, 1 / 3), (1, -1, 0), (0.5, 0.5, -1)])
    else:
        span = math.log(11) / math.sqrt(rows.shape[1])
        principal = np.linalg.eigh(np.atleast_2d(np.cov(rows.T))).eigenvectors.T[:-4:-1] * span
        axes = np.pad(principal, ((0, 3 - len(principal)), (0, 0)))
    return (axes.astype(np.float32) @ rows.T).reshape(3, *values.shape[:-1])


def _texture(colours: Floats) -> list[Floats]:
    """Return the logs of the slope of lightness, of its curvature, and of the slope of hue."""
    slopes, curvature = np.zeros_like(colours), np.zeros_like(colours[0])
    for axis in range(1, colours.ndim):
        steps = np.diff(colours.swapaxes(1, axis), axis=1)
        along, bends = slopes.swapaxes(1, axis), curvature.swapaxes(0, axis - 1)
        bends[1:-1] += abs(steps[0, 1:] - steps[0, :-1])
        steps *= steps
        along[:, 1:] += steps
        along[:, :-1] += steps
    squares = slopes[0], curvature**2, 4 * (slopes[1] + slopes[2])
    return [np.log1p(square * 50**2) / 2 for square in squares]
