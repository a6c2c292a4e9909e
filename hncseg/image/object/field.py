"""Pictures of many objects on a plain background: a tray of coins, a field of nuclei.

No one object stands out there, and patches are too coarse, so each block's odds come from its
contrast with the background.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Array, Floats, Mask
from hncseg.graph import Graph
from hncseg.image.object.blocks import Blocks
from hncseg.image.object.paths import attached, filled, parts
from hncseg.image.object.survey import Survey

# The background and the threshold are fitted to about this many blocks.
SAMPLE = 4000
# How often the background is refitted to the half of the picture that is nearest to it.
FITS = 5
# The threshold splits contrast raised to this power. Lower powers take in dimmer objects.
CONTRAST_POWER = 0.62
# A field's objects differ from the background by this many times its standard deviation, which
# the grains of a texture do not, and it has at least this `Field.clarity`.
LEAST_GAP, LEAST_CLARITY = 5.2, 14.0
# One object will do if it spans less than this share of the picture each way, or if both it and
# the background vary by less than this share of the contrast between them.
SPECK, TWO_TONED = 0.25, 0.12
# Parts that all lie within this share of the picture are those of one object.
HUDDLE = 0.12
# The grid is made fine enough to give a typical object this many blocks, up to a limit.
BLOCKS_PER_OBJECT, MOST_BLOCKS = 120, 1_000_000
# Under these shares of a typical object, a part is dust, and a hole is shading.
DUST, PINHOLE = 0.005, 0.06
# A close-up magnifies a large picture this much, and must show as many objects.
CLOSE_UP = 7
# The log odds of a block that has twice the threshold's contrast.
STEEPNESS = 15.0
# The edges of a grid that leave a disc or ball of volume 1: twice its shadow along each axis.
UNIT_OUTLINE = {2: 4.51, 3: 7.25}


@dataclass(frozen=True, eq=False)
class Field:
    """One reading of a picture as objects, which are its blocks of high `contrast`.

    `way` is the direction of colour in which objects differ from the background; None for any.
    """

    survey: Survey
    way: Floats | None
    contrast: Floats

    @classmethod
    def find(cls, survey: Survey) -> Self | None:
        """Return the clearest reading, on a grid that suits its objects; None if none is clear."""
        best = cls._clearest(survey) or cls._close_up(survey)
        if best is None:
            return None
        blocks, seen = survey.blocks, best.survey.blocks
        density = (
            seen.count / math.prod(seen.sizes) * BLOCKS_PER_OBJECT / float(np.median(best._areas))
        )
        wanted = min(density * math.prod(blocks.sizes), MOST_BLOCKS)
        if best.survey is survey and (wanted < 2 * blocks.count or blocks.are_pixels):
            return best
        finer = survey.on(Blocks.about(wanted, blocks.window, blocks.pixel_spacing))
        return cls._read(finer, _departures(finer), best.way)

    def odds(self, refused: Mask) -> Floats:
        """Return each block's log odds of being object. Objects with a `refused` block go."""
        threshold = self._threshold(CONTRAST_POWER)
        odds: Floats = STEEPNESS * (self.contrast.astype(np.float64) / threshold - 1)
        areas, typical = np.ones(len(odds)), self._typical_area
        odds = -filled(self._graph, -odds, areas, DUST * typical)
        odds = filled(self._graph, odds, areas, PINHOLE * typical)
        if not refused.any():
            return odds
        return np.where(attached(self._graph, odds > 0, refused), -STEEPNESS, odds)

    @cached_property
    def clarity(self) -> float:
        """How plainly these are objects: many, far from the background, and smooth of outline."""
        inside = self.contrast[self._cores]
        outside = self.contrast[~self._cores & self.survey.valid]
        if not inside.size or not outside.size:
            return 0.0
        gap, noise = float(inside.mean() - outside.mean()), float(outside.std()) + 1 / 255
        if gap < LEAST_GAP * noise:
            return 0.0
        if max(float(inside.std()), noise) < TWO_TONED * gap:
            return math.inf
        return self._count() * gap / noise / self._raggedness() ** 4

    @classmethod
    def _clearest(cls, survey: Survey) -> Self | None:
        if survey.is_flat:
            return None
        departures = _departures(survey)
        sample = _sample(departures).astype(np.float64)
        main = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -1].astype(np.float32)
        main *= np.sign(((sample @ main) ** 3).sum()) or 1  # objects are the longer tail
        ways = [main] if len(main) == 1 else [main, None]
        best = max((cls._read(survey, departures, way) for way in ways), key=lambda f: f.clarity)
        return best if best.clarity >= LEAST_CLARITY else None

    @classmethod
    def _close_up(cls, survey: Survey) -> Self | None:
        """Find objects too small for the blocks, if each of three close-ups has many."""
        blocks, field = survey.blocks, None
        if min(blocks.shape) < CLOSE_UP or math.prod(blocks.sizes) < CLOSE_UP**2 * blocks.count:
            return None
        for k in (1, CLOSE_UP // 2, CLOSE_UP - 2):
            part = tuple(slice(k * n // CLOSE_UP, (k + 1) * n // CLOSE_UP) for n in blocks.shape)
            close = Blocks.about(blocks.count, blocks.pixels_of(part), blocks.pixel_spacing)
            field = cls._clearest(survey.on(close))
            if field is None or field._count() < CLOSE_UP:
                return None
        return field

    @classmethod
    def _read(cls, survey: Survey, departures: Floats, way: Floats | None) -> Self:
        if way is None:
            contrast = np.sqrt(np.einsum("kc,kc->k", departures, departures))
        else:
            contrast = np.einsum("kc,c", departures, way)
        return cls(survey, way, contrast)

    def _threshold(self, power: float) -> float:
        powers = np.maximum(self.contrast[self.survey.valid], 0) ** power
        return max(_otsu(powers) ** (1 / power), 0.5 / 255)

    @cached_property
    def _cores(self) -> Mask:
        """The objects without their dim rims, by which they might touch."""
        return (self.contrast > self._threshold(1)) & self.survey.valid

    @cached_property
    def _areas(self) -> Floats:
        areas = np.bincount(parts(self._graph, self._cores)[self._cores])
        return areas[areas > 0].astype(np.float64)

    @property
    def _typical_area(self) -> float:
        """The area of the object that an average object block is in, which specks hardly lower."""
        return float(self._areas @ self._areas / max(float(self._areas.sum()), 1))

    @cached_property
    def _graph(self) -> Graph:
        grid = self.survey.sides
        return Graph(grid.n_nodes, grid.u, grid.v, np.ones(len(grid.u)))

    def _count(self) -> float:
        """Count the objects beyond the first, as if of one size; a lone speck counts double."""
        shape, count = self.survey.blocks.shape, self._areas.sum() / self._typical_area
        places = np.nonzero(self._cores.reshape(shape))
        reach = (np.ptp(np.quantile(places, (0.03, 0.97), axis=1), axis=0) + 1) / shape
        if reach.max() < SPECK:
            return float(count + 1)
        return float(count - 1) if reach.prod() > HUDDLE else 0.0

    def _raggedness(self) -> float:
        """Return the length of the outline against that of discs of the same areas; at least 1."""
        ndim = len(self.survey.blocks.shape)
        of_discs = UNIT_OUTLINE[ndim] * (self._areas ** (1 - 1 / ndim)).sum()
        return max(self._graph.cut(self._cores) / of_discs, 1.0)


def _departures(survey: Survey) -> Floats:
    """Return the tones less a smooth background, so that uneven light is no contrast."""
    places = [(at - at.mean()) / (np.ptp(at) or 1) for at in survey.blocks.centres]
    factors = [np.ones(survey.blocks.count, np.float32), *np.array(places, np.float32)]
    terms = np.array([a * b for a, b in itertools.combinations_with_replacement(factors, 2)])
    chosen = _sample(np.flatnonzero(survey.valid))
    known, tones = terms[:, chosen].T, survey.tones[chosen]
    background = np.sort(tones, axis=0)[(len(tones) - 1) // 2]
    for _ in range(FITS):
        misfit = ((tones - background) ** 2).sum(axis=1)
        near = misfit <= np.sort(misfit)[(len(misfit) - 1) // 2]
        weights = np.linalg.lstsq(known[near], tones[near], rcond=1e-3)[0]
        background = known @ weights
    return survey.tones - np.einsum("tk,tc->ck", terms, weights).T


def _sample(values: Array) -> Array:
    return values[:: math.ceil(len(values) / SAMPLE) | 1]


def _otsu(values: Floats) -> float:
    """Return the point midway between the means of the two classes that differ most."""
    counts, edges = np.histogram(values, 256, (0, float(values.max()) or 1))
    below, mass = np.cumsum(counts), np.cumsum(counts * (edges[:-1] + edges[1:]) / 2)
    above = below[-1] - below
    low, high = mass / np.maximum(below, 1), (mass[-1] - mass) / np.maximum(above, 1)
    best = np.argmax((high - low) ** 2 * below * above)
    return float(low[best] + high[best]) / 2
