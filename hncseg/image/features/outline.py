"""The price of an outline: the graph on which evidence is smoothed and edges are found."""

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.graph import Graph
from hncseg.image.features.similarity import similarities
from hncseg.image.grid.lattice import Lattice
from hncseg.options import GraphOptions

# What even the sharpest edge costs, against an outline through flat ground.
SHARP_EDGE = 0.1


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
