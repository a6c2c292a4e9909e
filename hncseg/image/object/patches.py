"""A working grid as a few hundred patches: small enough to cut again and again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.cuts.merging import Regions
from hncseg.graph import Graph
from hncseg.image.object.merging import merged
from hncseg.image.object.survey import Survey
from hncseg.jit import kernel

# More patches follow thinner parts; comparing all pairs takes time by the square.
PATCHES = 900
# The window's width counts as this many steps of colour: round patches against faithful ones.
COMPACTNESS = 8.0
# Blocks are shifted by up to this share of a side, or ties would string whole columns together.
JITTER = 0.4
# How much the log of roughness counts beside colour, and the roughness that is taken for none.
TEXTURE, SMOOTH = 0.45, 0.15
# Looks this far apart are unlike, in a picture's commonest colours. With fewer dimensions to
# fill, grey looks can be told apart more finely.
BANDWIDTH, GREY_BANDWIDTH = 0.21, 0.14
# The bandwidth narrows among common looks and widens among rare ones, by this power.
ADAPTATION = 0.4
# The density of a look that was never seen. It bounds what colour alone can prove.
UNSEEN = 1.5e-4
# The cost of a unit of outline against a unit of area at log odds of 1, by dimension, and the
# share of it that even the sharpest edge costs.
OUTLINE_COST, SHARP_EDGE = {2: 0.14, 3: 0.04}, 0.03
# Patches whose looks are this many typical steps apart are half as costly to part.
HALVING_STEP = 2.8
# Walking across the window costs as much as this many typical steps of look.
WALKING = 4.0


@dataclass(frozen=True, eq=False)
class Patches:
    """The survey's blocks in groups. Lengths and areas are shares of the window's."""

    survey: Survey

    @cached_property
    def member(self) -> Integers:
        """The patch of each block."""
        survey = self.survey
        blocks = survey.blocks
        shake = np.random.default_rng(0).random(blocks.centres.shape) * JITTER
        places = blocks.centres + shake * np.divide(blocks.sizes, blocks.shape)[:, None]
        places *= (_pixel_lengths(survey) * COMPACTNESS)[:, None]
        return merged(survey.sides, [*survey.shades.T, *places], PATCHES)

    @cached_property
    def sizes(self) -> Floats:
        """How many blocks each patch has."""
        return np.bincount(self.member).astype(np.float64)

    def means(self, values: Array) -> Floats:
        """Average a number a block over each patch."""
        return np.bincount(self.member, values, len(self.sizes)) / self.sizes

    def shares(self, blocks: Array) -> Floats:
        """Return the area of each patch that these blocks, by number or as a mask, cover."""
        return np.bincount(self.member[blocks], minlength=len(self.sizes)) / len(self.member)

    @cached_property
    def areas(self) -> Floats:
        """Each patch's share of the window."""
        return self.sizes / len(self.member)

    @cached_property
    def weights(self) -> Floats:
        """How much each patch's odds count: its area, unless node weights were chosen."""
        chosen = self.survey.options.node_weights is not None
        return self.areas * self.means(self.survey.weights) if chosen else self.areas

    @cached_property
    def sides(self) -> Floats:
        """For each side of the window, the area of each patch that lies along it."""
        return np.array([self.shares(side) for side in self.survey.frame])

    @cached_property
    def centres(self) -> Floats:
        """Each patch's centre in pixels of the picture."""
        return np.column_stack([self.means(axis) for axis in self.survey.blocks.centres])

    @cached_property
    def shades(self) -> Floats:
        """Each patch's mean colour."""
        return np.column_stack([self.means(channel) for channel in self.survey.shades.T])

    @cached_property
    def roughness(self) -> Floats:
        """The mean log of the steps of colour around a block, which one outline hardly raises."""
        grid, n_sides = self.survey.sides, 2 * len(self.survey.blocks.shape)
        steps = grid.graph(np.sqrt(grid.squared_steps(self.survey.shades))).degrees
        return self.means(np.log(steps / n_sides + SMOOTH))

    @cached_property
    def borders(self) -> Graph:
        """The graph of touching patches, weighted by the length of their border."""
        return self._summed(np.ones(len(self.survey.sides.u)))

    @cached_property
    def graph(self) -> Graph:
        """The same edges, weighted by the cost of an outline along the border."""
        borders = self.borders
        likeness = self._likeness / (1 + (self._steps / HALVING_STEP) ** 2)
        cost = OUTLINE_COST[len(self.survey.blocks.shape)]
        weights = cost * (SHARP_EDGE * borders.weights + likeness)
        return Graph(borders.n_nodes, borders.u, borders.v, weights)

    @cached_property
    def gaps(self) -> Floats:
        """The distance between the centres at the ends of each edge."""
        places = self.centres * _pixel_lengths(self.survey)
        return np.linalg.norm(places[self.borders.u] - places[self.borders.v], axis=1)

    @cached_property
    def barriers(self) -> Floats:
        """The effort of crossing each edge. One sharp change is more than many slight ones."""
        return self._steps**2 + WALKING * self.gaps

    def density(self, sample: Floats) -> Floats:
        """Return the log of how common each patch's look is in a sample, a weight a patch."""
        shares = (sample / (sample.sum() or 1)).astype(np.float32)
        return np.log(np.einsum("ij,j", self._affinities, shares) + UNSEEN).astype(np.float64)

    @cached_property
    def _likeness(self) -> Floats:
        survey = self.survey
        return self._summed(survey.likeness(survey.sides, survey.tones, survey.shades)).weights

    def _summed(self, per_edge: Floats) -> Graph:
        survey, member = self.survey, self.member
        side = len(member) ** (1 - 1 / len(survey.blocks.shape))
        blocks = Regions(survey.sides.graph(per_edge / side), np.ones(len(member)))
        return blocks.merged(member, len(self.sizes)).graph

    @cached_property
    def _looks(self) -> Floats:
        """Colour, in units of twice its typical step between patches, and texture."""
        borders = self.borders
        steps = ((self.shades[borders.u] - self.shades[borders.v]) ** 2).sum(axis=1)
        typical = np.sqrt(_along(borders, steps))
        return np.column_stack([self.shades / (2 * typical), TEXTURE * self.roughness])

    @cached_property
    def _steps(self) -> Floats:
        borders = self.borders
        steps = np.linalg.norm(self._looks[borders.u] - self._looks[borders.v], axis=1)
        return steps / _along(borders, steps)

    @cached_property
    def _affinities(self) -> Floats:
        """How alike each two patches look. None counts for itself, or it would confirm itself."""
        bandwidth = GREY_BANDWIDTH if self.survey.is_grey else BANDWIDTH
        looks = np.ascontiguousarray(self._looks.T / bandwidth, np.float32)
        affinities = np.empty((len(self.sizes),) * 2, np.float32)
        _compare(looks, np.ones(len(self.sizes), np.float32), affinities)
        crowding = np.log(np.einsum("ij,j", affinities, self.areas.astype(np.float32)))
        narrowing = np.exp(ADAPTATION * (crowding - crowding @ self.areas))
        _compare(looks, narrowing.astype(np.float32), affinities)
        np.fill_diagonal(affinities, 0)
        return affinities


def _along(borders: Graph, values: Floats) -> float:
    """Return the mean of a value an edge over all borders; 1 if it is 0."""
    return float((values * borders.weights).sum() / (borders.weights.sum() or 1)) or 1.0


def _pixel_lengths(survey: Survey) -> Floats:
    """Return a pixel's sides, in a unit that gives the window a volume of 1."""
    blocks = survey.blocks
    extents = np.multiply(blocks.sizes, blocks.pixel_spacing)
    return np.divide(blocks.pixel_spacing, extents.prod() ** (1 / len(extents)))


@kernel
def _compare(looks: Floats, narrowing: Floats, affinities: Floats) -> None:
    """Fill in (1 + squared distance)⁻³, whose long tail still ranks looks that are far apart."""
    one = np.float32(1)
    for i in range(len(affinities)):
        row = affinities[i]
        for j in range(len(row)):
            row[j] = 0
        for channel in range(len(looks)):
            values, own = looks[channel], looks[channel, i]
            for j in range(len(row)):
                row[j] += (values[j] - own) * (values[j] - own)
        scale = narrowing[i]
        for j in range(len(row)):
            near = one / (one + row[j] * scale * narrowing[j])
            row[j] = near * near * near
