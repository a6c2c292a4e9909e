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
    """A working grid, and what an outline costs along each of its edges."""

    grid: WorkingGrid
    prices: Graph

    @classmethod
    def of(cls, scene: Scene, grid: WorkingGrid) -> Self:
        """Compare each cell with its neighbours."""
        colours, options = scene.colours(grid), scene.options
        values = colours.shades if options.alpha is None else colours.tones
        lattice, present = grid.lattice(options.neighbors), scene.present(grid).ravel()
        return cls(grid, outline_graph(lattice, values.reshape(grid.count, -1), present, options))

    def graph(self, stiffness: float, reference: WorkingGrid) -> Graph:
        """Return the graph that smooths as this stiffness does on the `reference` grid."""
        stiffness *= reference.spacing[-1] / self.grid.spacing[-1] / (len(self.grid.shape) - 1)
        prices = self.prices
        return Graph(prices.n_nodes, prices.u, prices.v, stiffness * prices.weights)


def outline_graph(lattice: Lattice, values: Floats, present: Mask, options: GraphOptions) -> Graph:
    """Return the graph in which a cell's side of outline costs about 1 on flat ground.

    `values` has a row a node: shades, or tones if the options give α. Nodes that are not
    `present` have no edges.
    """
    likeness = similarities(lattice.squared_steps(values), options, typical=1.0)
    graph = lattice.graph((likeness + SHARP_EDGE) / lattice.crossing)
    if present.all():
        return graph
    kept = np.flatnonzero(present.take(graph.u) & present.take(graph.v))
    return Graph(graph.n_nodes, graph.u[kept], graph.v[kept], graph.weights[kept])
