"""One cell's outline, from a parametric cut of the patch around it.

The chain minimises  s·C(S, S̄) − Σ over S of (aᵢ + β),  where a is the cell's footprint (how much
of its trace each pixel shows) and C joins neighbours that correlate alike with the rest of the
patch. Its sets are the footprint's level sets, with noise smoothed away but not the cell's edge.
"""

import functools
import math

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Mask
from hncseg.calcium.activity import energy
from hncseg.cuts.solve import parametric_cut
from hncseg.graph import Graph
from hncseg.image.grid.lattice import Lattice

REFERENCES_PER_SIDE = 8  # of the pixels that each is correlated with; more only cost time
ALPHA = 0.5  # over the mean squared difference of neighbours' correlations
SMOOTHNESS = 0.015  # s for each pixel of diameter: ragged outlines against rounded ones
FAINTEST = 0.15  # the chain is not resolved where the footprint is fainter, which saves time

_grid = functools.lru_cache(maxsize=64)(Lattice.build)


def correlation_graph(patch: Floats, shape: tuple[int, ...]) -> Graph:
    """Join neighbours by how alike their correlations with the other pixels are.

    `patch` has a row for each frame and a column for each pixel of `shape`.
    """
    norms = np.sqrt(energy(patch))
    norms[norms == 0] = 1
    step = math.ceil(max(shape) / REFERENCES_PER_SIDE)
    references = np.arange(len(norms)).reshape(shape)[::step, ::step].ravel()
    correlations = patch.T @ (patch[:, references] / norms[references]) / norms[:, None]
    steps = _grid(shape).squared_steps(correlations)
    return _grid(shape).graph(np.exp(-ALPHA * steps / (steps.mean() or 1)))


def outline(graph: Graph, footprint: Floats, seed: Mask, diameter: float) -> Mask:
    """Return the piece of a chain set, at the seed, that best fits the footprint as a flat shape.

    The footprint is about 1 in the cell. Holes are filled, since a nucleus stays dark.
    """
    scale = SMOOTHNESS * diameter
    costs, window = -footprint / scale, (-np.inf, -FAINTEST / scale)
    chain = parametric_cut(graph, node_weights=np.ones(seed.size), costs=costs, window=window)
    levels = chain.levels.reshape(seed.shape)
    cell = _piece_at(levels < np.inf, seed)
    for _ in range(2):  # the first choice may shed a neighbour that had a say in it
        if cell.any():
            cell = _piece_at(cell & (levels <= _best_level(levels[cell], footprint[cell])), seed)
    return ndimage.binary_fill_holes(cell)


def _best_level(levels: Floats, footprint: Floats) -> float:
    """A constant on S leaves the least squared error where (Σ a)² / |S| is greatest."""
    distinct, ranks = np.unique(levels, return_inverse=True)
    sums, sizes = np.bincount(ranks, footprint).cumsum(), np.bincount(ranks).cumsum()
    return distinct[np.argmax(sums / np.sqrt(sizes))]


def _piece_at(mask: Mask, seed: Mask) -> Mask:
    """The connected piece of a mask that has the most of the seed, if any has some."""
    pieces = ndimage.label(mask)[0]
    held = pieces[seed & mask]
    return pieces == (np.bincount(held).argmax() if held.size else -1)
