"""The price of an outline: the graph on which evidence is smoothed and edges are found."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.graph import Graph
from hncseg.image.features.similarity import similarities
from hncseg.image.grid.lattice import Lattice
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.scene import Scene
from hncseg.options import GraphOptions

# What even the sharpest edge costs, against an outline through flat ground.
SHARP_EDGE = 0.1


@dataclass(frozen=True, eq=False)
class Outlines:
    """How alike the cells are along each edge of a lattice. Those not `present` have no edges."""

    grid: WorkingGrid
    lattice: Lattice
    likeness: Floats
    present: Mask

    @classmethod
    def of(cls, scene: Scene, grid: WorkingGrid) -> Self:
        """Compare all of a grid's cells with their neighbours."""
        colours, options = scene.colours(grid), scene.options
        values = colours.shades if options.alpha is None else colours.tones
        lattice, present = grid.lattice(options.neighbors), scene.present(grid).ravel()
        return cls.between(grid, lattice, values.reshape(grid.count, -1), present, options)

    @classmethod
    def between(
        cls, grid: WorkingGrid, lattice: Lattice, rows: Floats, present: Mask, options: GraphOptions
    ) -> Self:
        """Compare some cells by their shades, or by their tones if the options give α."""
        likeness = similarities(lattice.squared_steps(rows), options, typical=1.0)
        return cls(grid, lattice, likeness, present)

    def graph(self, stiffness: float, reference: WorkingGrid) -> Graph:
        """Return the graph in which, on flat ground, a side of a `reference` cell costs so much."""
        stiffness *= reference.spacing[-1] / self.grid.spacing[-1] / (len(self.grid.shape) - 1)
        return self._weighted((self.likeness + SHARP_EDGE) * (stiffness / self.lattice.crossing))

    def similarity_graph(self) -> Graph:
        """Return the graph of the likeness alone."""
        return self._weighted(self.likeness)

    def _weighted(self, values: Floats) -> Graph:
        graph, present = self.lattice.graph(values), self.present
        if present.all():
            return graph
        kept = np.flatnonzero(present.take(graph.u) & present.take(graph.v))
        return Graph(graph.n_nodes, graph.u[kept], graph.v[kept], graph.weights[kept])
