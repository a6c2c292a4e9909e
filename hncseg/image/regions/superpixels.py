"""Superpixels, and the graph between them whose weights say how likely two are one region."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import INDEX, Floats, Integers
from hncseg.cuts.merging import Regions, merge_rounds
from hncseg.graph import Graph
from hncseg.image.grid.groups import joined
from hncseg.image.grid.lattice import Lattice
from hncseg.image.regions.cues import Cues

# Superpixels of fewer blocks have no histogram to speak of, so they merge by colour alone.
FIRST_SIZE = 20
# Histograms nearer than this squared Hellinger distance differ by chance.
SAME_HISTOGRAM = 0.02
# Larger values follow the strongest outlines; smaller ones keep regions compact and even.
SHARPNESS = 1.4
# Even the clearest outline has this price, or every highlight would be a region.
LEAST_SIMILARITY = 2e-7
# A superpixel with this much border for its area is the blurred rim of something else.
SLIVER = 0.9


@dataclass(frozen=True, eq=False)
class Superpixels:
    """Groups of blocks.

    Attributes
    ----------
    member
        The superpixel of each valid block.
    borders
        A graph weighted by the length of each shared border, with the areas as volumes.
    edges
        The same graph, weighted by the sum of the edge strength along each border.
    """

    cues: Cues
    member: Integers
    borders: Regions
    edges: Regions

    @classmethod
    def grown(cls, cues: Cues, grid: Lattice, count: int) -> Self:
        """Merge the blocks of the grid, the smallest and most alike first, into about `count`."""
        ones = np.ones(grid.n_nodes)
        lengths = grid.graph(np.ones(len(grid.u)))
        strengths = grid.graph((cues.edges[grid.u] + cues.edges[grid.v]) / 2)
        member = np.arange(grid.n_nodes, dtype=INDEX)
        pieces = cls(cues, member, Regions(lengths, ones), Regions(strengths, ones))
        while len(pieces.areas) > count and len(pieces.borders.graph.weights):
            pieces = pieces._merged_once()
            if pieces.areas.mean() >= FIRST_SIZE:
                pieces = pieces._without_slivers(len(grid.u) / grid.n_nodes / cues.valid.ndim)
        return pieces

    @property
    def areas(self) -> Floats:
        """How many blocks each superpixel has."""
        return self.borders.volumes

    def graph(self) -> Graph:
        """Weight each border by its length and by how weak the signs of an outline are."""
        lengths = self.borders.graph.weights
        return self._weighted(
            lengths * (np.exp(-SHARPNESS * self._unlikeness()) + LEAST_SIMILARITY)
        )

    def _merged_once(self) -> Self:
        graph, areas = self.borders.graph, self.areas
        first, second = areas[graph.u], areas[graph.v]
        small = areas.mean() < FIRST_SIZE
        unlikeness = self._color_steps() if small else self._unlikeness()
        # The small merge first, and rather with a neighbour that enfolds them than one they graze.
        enfolding = graph.weights / np.minimum(first, second) ** (1 - 1 / self.cues.valid.ndim)
        pull = np.exp(-unlikeness) * (1 / first + 1 / second) * np.sqrt(enfolding)
        pulled = Regions(self._weighted(pull), np.ones(len(areas)))
        parent, _ = next(merge_rounds(pulled))
        return self._merged(parent)

    def _without_slivers(self, edges_per_side: float) -> Self:
        """Give each sliver to the plump neighbour that is nearest in colour."""
        graph, areas = self.borders.graph, self.areas
        limit = max(SLIVER * edges_per_side, float(2 * graph.degrees.sum() / areas.sum()))
        thin = graph.degrees > limit * areas
        mixed = thin[graph.u] != thin[graph.v]
        u, v, likeness = graph.u[mixed], graph.v[mixed], np.exp(-self._color_steps()[mixed])
        slivers, hosts = np.where(thin[u], u, v), np.where(thin[u], v, u)
        if not mixed.any():
            return self
        parent = joined(len(areas), slivers, hosts, likeness * graph.weights[mixed])
        return self._merged(parent.astype(INDEX))._without_slivers(edges_per_side)

    def _merged(self, parent: Integers) -> Self:
        count = int(parent.max()) + 1
        borders, edges = self.borders.merged(parent, count), self.edges.merged(parent, count)
        return type(self)(self.cues, parent[self.member], borders, edges)

    def _unlikeness(self) -> Floats:
        """Add up the signs of an outline on each border, as logs; 0 means that there are none."""
        edges = self.edges.graph.weights / self.borders.graph.weights
        return edges + sum(np.log1p(self._hellinger(w) / SAME_HISTOGRAM) for w in self.cues.words)

    def _hellinger(self, words: Integers) -> Floats:
        graph, n_words = self.borders.graph, int(words.max()) + 1
        counts = np.bincount(self.member * n_words + words, minlength=graph.n_nodes * n_words)
        roots = np.sqrt(counts.reshape(-1, n_words) / self.areas[:, None], dtype=np.float32)
        return 1 - np.einsum("ek,ek->e", roots.take(graph.u, 0), roots.take(graph.v, 0))

    def _color_steps(self) -> Floats:
        graph, colors = self.borders.graph, self.cues.colors
        means = (np.bincount(self.member, channel) / self.areas for channel in colors.T)
        return np.log(sum((mean.take(graph.u) - mean.take(graph.v)) ** 2 for mean in means) + 1)

    def _weighted(self, weights: Floats) -> Graph:
        graph = self.borders.graph
        return Graph(graph.n_nodes, graph.u, graph.v, weights)
