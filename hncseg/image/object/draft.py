"""The cut of the working grid, from which the mask for any β follows."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.problem import Problem
from hncseg.image.hints import BACKGROUND, OBJECT
from hncseg.image.object.blending import blended
from hncseg.image.object.blocks import Blocks, grown, whole
from hncseg.image.object.outline import at_full_size
from hncseg.image.object.paths import attached, flooded
from hncseg.image.object.survey import Survey

# Odds are squeezed into this range, so that β runs from the marks alone to all that they allow.
BETA_RANGE = (-4.0, 4.0)
# Log odds of this size are squeezed to the middle of each half of that range.
HALF_SURE = 2.0
# The cost of a unit of outline against a block's odds, by dimension, and the share of it that
# even the sharpest edge costs.
OUTLINE_COST, SHARP_EDGE = {2: 3.5, 3: 2.0}, 0.05
# `levels` has at most this many pixels: sharpness on a screen against time.
PREVIEW_PIXELS = 310_000


def squeezed(log_odds: Floats) -> Floats:
    """Bring log odds into `BETA_RANGE`, in the same order and with the same signs."""
    return BETA_RANGE[1] * log_odds / (abs(log_odds) + HALF_SURE)


@dataclass(frozen=True, eq=False)
class Draft:
    """The problem P(β) on a survey's blocks. β = 0 gives the default mask.

    Attributes
    ----------
    marks
        The label of each pixel of the picture.
    block_marks
        Their union in each block.
    odds
        Each block's `squeezed` odds of being object; None if there is nothing to split.
    connected
        Whether only the parts that hold an object mark are kept.
    """

    survey: Survey
    marks: Integers
    block_marks: Integers
    odds: Floats | None
    connected: bool = False
    _cuts: dict[float, Mask] = field(default_factory=dict, init=False)

    def coarse(self, beta: float = 0.0) -> Mask:
        """Return the mask on the working grid."""
        if beta not in self._cuts:
            mask = self._sources if self.odds is None else self._problem.solver().cut_at(beta)
            if self.connected:
                mask = attached(self._problem.graph, mask, self._sources)
            self._cuts[beta] = mask.reshape(self.survey.blocks.shape)
        return self._cuts[beta]

    @property
    def area(self) -> float:
        """About how many pixels the default mask has."""
        return float(self.coarse().mean() * math.prod(self.survey.blocks.sizes))

    def mask(self, beta: float = 0.0) -> Mask:
        """Return the mask at the picture's size."""
        survey, marks, colors = self.survey, self.marks, self.survey.colors
        mask = marks == OBJECT
        if self.odds is not None:
            found, _ = at_full_size(survey, self.coarse(beta), marks, self.connected)
            mask[survey.blocks.window] |= found & (marks[survey.blocks.window] != BACKGROUND)
        if colors.all_valid:
            return mask
        mask &= colors.valid
        # A line of transparent pixels parts the picture even if it is thinner than a block.
        return _marked_parts(mask, marks) if self.connected else mask

    @cached_property
    def coarse_levels(self) -> Floats:
        """The β above which each block of the working grid is object."""
        if self.odds is None:
            return np.where(self.coarse(), -np.inf, np.inf)
        levels = self._problem.solver().levels(*BETA_RANGE)
        if self.connected:
            levels = flooded(self._problem.graph, levels, self._sources)
        return levels.reshape(self.survey.blocks.shape)

    def levels(self) -> Floats:
        """Return float32 levels on a grid over the whole picture, for showing any β at once.

        ``levels < 0`` is the default mask, shrunk if the picture is large. Where another β moves
        the outline, it is not yet sharpened.
        """
        blocks, coarse = self.survey.blocks, self.coarse_levels.astype(np.float32)
        screen = Blocks.about(PREVIEW_PIXELS, whole(self.marks.shape), blocks.pixel_spacing)
        levels, part = np.full(screen.shape, np.inf, np.float32), screen.within(blocks.window)
        if not levels[part].size:
            return levels
        shown = Blocks(screen.pixels_of(part), levels[part].shape, blocks.pixel_spacing)
        mask, fine = at_full_size(self.survey, coarse < 0, self.marks, self.connected, shown.count)
        # Where sharpening has moved the outline, a pixel takes a level from its new side.
        lowest = np.where(coarse < 0, coarse, np.minimum(-grown(-coarse), -1e-3))
        highest = np.where(coarse < 0, np.maximum(grown(coarse), 1e-3), coarse)
        inside, outside = blocks.enlarge(lowest, shown), blocks.enlarge(highest, shown)
        levels[part] = np.where(fine.enlarge(mask, shown), inside, outside)
        return levels

    def at_first_set(self) -> Self:
        """Return the draft in which β = 0 gives the first set that is not empty, if any is."""
        first = self.coarse_levels.min()
        if self.odds is None or not np.isfinite(first):
            return self
        return replace(self, odds=self.odds + first + 0.01)

    def on_pixels(self) -> Self:
        """Return the draft whose blocks are all the picture's pixels, with these levels as odds."""
        survey, blocks, shape = self.survey, self.survey.blocks, self.marks.shape
        pixels = survey.on(Blocks(whole(shape), shape, blocks.pixel_spacing))
        if self.odds is None:
            return replace(self, survey=pixels, block_marks=self.marks.ravel())
        odds = np.full(shape, 2 * BETA_RANGE[0])
        window = Blocks(blocks.window, blocks.sizes, blocks.pixel_spacing)
        odds[blocks.window] = blended(
            -self.coarse_levels.clip(*BETA_RANGE),
            survey.shades.reshape(*blocks.shape, -1),
            blocks.places(window, np.arange(window.count)),
            survey.shades_of(survey.colors.mean_tones(window)),
            reach=1,
        ).reshape(blocks.sizes)
        return replace(self, survey=pixels, block_marks=self.marks.ravel(), odds=odds.ravel())

    @cached_property
    def _sources(self) -> Mask:
        return (self.block_marks & OBJECT > 0) & self.survey.valid

    @cached_property
    def _problem(self) -> Problem:
        assert self.odds is not None
        survey = self.survey
        sinks = (self.block_marks == BACKGROUND) | ~survey.valid
        cost = OUTLINE_COST[len(survey.blocks.shape)] * (survey.similarities + SHARP_EDGE)
        graph = survey.outlines(survey.grid, cost, survey.valid)
        costs = -self.odds * survey.weights
        return Problem.checked(graph, self._sources, sinks, survey.weights, costs)


def _marked_parts(mask: Mask, marks: Integers) -> Mask:
    from scipy.ndimage import label

    part, n_parts = label(mask, np.ones((3,) * mask.ndim))
    is_marked = np.zeros(n_parts + 1, bool)
    is_marked[part[mask & (marks == OBJECT)]] = True
    return is_marked[part]
