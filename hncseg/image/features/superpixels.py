"""Superpixels, and the graph between them whose weights say how likely two are one region."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster import vq

from hncseg.arrays import INDEX, Floats, Integers, Mask
from hncseg.cuts.merging import Regions, merge_rounds
from hncseg.graph import Graph, squared_distances
from hncseg.image.features.edges import FAINT, above_noise, edge_strengths, lightness
from hncseg.image.features.texture import texture
from hncseg.image.grid.groups import joined
from hncseg.image.grid.lattice import Lattice
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.scene import Scene
from hncseg.image.weights import fitted

SIGNS = ("sharp_edge", "broad_edge", "color", "texture")
# More words tell finer shades apart, and make the histograms of small superpixels noisier.
WORDS = 32
# Larger values follow the strongest outlines; smaller ones keep regions compact and even.
SHARPNESS = 1.15
# Even the clearest outline has this price, or the blurred rim of a region would be another.
LEAST_SIMILARITY = 1e-5


@dataclass(frozen=True, eq=False)
class Cues:
    """What tells regions apart. The lattice's nodes are the cells that are `present`.

    Attributes
    ----------
    shades
        Each node's colour.
    words
        The nearest of the picture's typical colours, and of its typical textures.
    edges
        The sharp and the broad step along each edge.
    """

    present: Mask
    lattice: Lattice
    shades: Floats
    words: tuple[Integers, Integers]
    edges: tuple[Floats, Floats]

    @classmethod
    def of(cls, scene: Scene, grid: WorkingGrid) -> Self:
        """Measure the picture on a grid."""
        colours, present = scene.colours(grid), scene.present(grid)
        tones, shades = colours.tones, colours.shades
        lattice = grid.lattice(scene.options.neighbors or 2 * present.ndim, present)
        # Channels other than red, green and blue may differ without any change in their mean.
        light = lightness(tones)[..., None] if scene.is_rgb else tones
        edges = edge_strengths(light, shades, grid.spacing, lattice, present)
        shades = shades[present]
        words = _words(shades), _words(texture(scene, grid)[present])
        return cls(present, lattice, shades, words, edges)


@dataclass(frozen=True, eq=False)
class Superpixels:
    """Groups of cells.

    Attributes
    ----------
    member
        The superpixel of each node of the cues.
    borders
        A graph weighted by the length of each shared border, with the areas as volumes.
    edges
        The same graph, weighted by the sum of each kind of step along the border.
    """

    cues: Cues
    member: Integers
    borders: Regions
    edges: tuple[Regions, ...]

    @classmethod
    def grown(cls, cues: Cues, count: int) -> Self:
        """Merge the cells, the smallest and most alike first, into about `count`."""
        lattice, areas = cues.lattice, np.ones(cues.lattice.n_nodes)
        borders = Regions(lattice.graph(np.ones(len(lattice.u))), areas)
        edges = tuple(Regions(lattice.graph(steps), areas) for steps in cues.edges)
        found = cls(cues, np.arange(lattice.n_nodes, dtype=INDEX), borders, edges)
        while len(found.areas) > count and len(found.borders.graph.weights):
            # With fewer cells than words, a superpixel has no histogram to speak of.
            if found.areas.mean() < WORDS:
                found = found._merged_by(found._color_likeness())
            else:
                found = found._merged_by(found._similarities())._without_slivers()
        return found

    @property
    def areas(self) -> Floats:
        """How many cells each superpixel has."""
        return self.borders.volumes

    def signs(self) -> Floats:
        """Return a row of SIGNS for each border. Weighted, they add up to its log odds."""
        edges = [edge.graph.weights / self.borders.graph.weights for edge in self.edges]
        return np.stack(edges + [above_noise(self._hellinger(w)) for w in self.cues.words], axis=-1)

    def graph(self) -> Graph:
        """Weight each border by its length and by how weak the signs of an outline are."""
        lengths = self.borders.graph.weights / self.cues.lattice.crossing
        return self._weighted(lengths * (self._similarities() + LEAST_SIMILARITY))

    def _similarities(self) -> Floats:
        return np.exp(-SHARPNESS * self.signs() @ [fitted("regions")[sign] for sign in SIGNS])

    def _merged_by(self, alike: Floats) -> Self:
        graph, areas = self.borders.graph, self.areas
        pulls = self._weighted(alike * (1 / areas.take(graph.u) + 1 / areas.take(graph.v)))
        parent, _ = next(merge_rounds(Regions(pulls, np.ones(len(areas)))))
        return self._merged(parent)

    def _without_slivers(self) -> Self:
        """Give away what is under two cells thick: a blurred rim, lost on the way to full size."""
        graph, alike = self.borders.graph, self._color_likeness()
        thin = graph.degrees > self.areas * self.cues.lattice.crossing
        thin &= self.areas < np.median(self.areas)  # in noise, all are ragged
        same = np.isclose(alike, 1 / FAINT)  # strips of one flat area
        thin[graph.u[same]] = thin[graph.v[same]] = False
        mixed = thin[graph.u] != thin[graph.v]
        u, v, pulls = graph.u[mixed], graph.v[mixed], alike[mixed]
        slivers, hosts = np.where(thin[u], (u, v), (v, u))
        return self._merged(joined(graph.n_nodes, slivers, hosts, pulls).astype(INDEX))

    def _merged(self, parent: Integers) -> Self:
        count = int(parent.max()) + 1
        borders, *edges = (each.merged(parent, count) for each in (self.borders, *self.edges))
        return type(self)(self.cues, parent.take(self.member), borders, tuple(edges))

    def _hellinger(self, words: Integers) -> Floats:
        """Compare histograms, in which a word also stands for those that it is found with."""
        graph = self.borders.graph
        bins = self.member * WORDS + words
        counts = np.bincount(bins, minlength=graph.n_nodes * WORDS).reshape(-1, WORDS)
        shares = counts / self.areas[:, None]
        company = (counts / counts.sum(axis=0).clip(1)).T @ shares
        roots = np.sqrt(shares @ company, dtype=np.float32)
        return 1 - np.einsum("ek,ek->e", roots.take(graph.u, 0), roots.take(graph.v, 0))

    def _color_likeness(self) -> Floats:
        graph = self.borders.graph
        means = [np.bincount(self.member, channel) / self.areas for channel in self.cues.shades.T]
        return 1 / (FAINT + squared_distances(np.stack(means, axis=-1), graph.u, graph.v))

    def _weighted(self, weights: Floats) -> Graph:
        graph = self.borders.graph
        return Graph(graph.n_nodes, graph.u, graph.v, weights)


def _words(values: Floats) -> Integers:
    """Cluster by k-means, from starts spread over the picture so that nothing is random."""
    sample = values[np.linspace(0, len(values) - 1, WORDS**2).astype(int)]
    centres, _ = vq.kmeans(sample, sample[WORDS // 2 :: WORDS], thresh=FAINT)
    return vq.vq(values, centres)[0]
