"""The cut of the working grid, from which the mask for any β follows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.problem import Problem
from hncseg.graph import Graph
from hncseg.image.hints import BACKGROUND, OBJECT
from hncseg.image.object.blocks import Blocks
from hncseg.image.object.outline import at_full_size
from hncseg.image.object.paths import attached, flooded
from hncseg.image.object.survey import Survey

# Odds are squeezed into this range, so that β runs from the marks alone to all that they allow.
BETA_RANGE = (-4.0, 4.0)
# The cost of a unit of outline against a block's odds, and the share that any edge costs.
OUTLINE_COST, SHARP_EDGE = 3.0, 0.1
# `levels` has at most this many pixels: sharpness on a screen against time.
PREVIEW_PIXELS = 310_000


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
        Each block's odds of being object, within `BETA_RANGE`.
    connected
        Whether only the parts that hold an object mark are kept.
    """

    survey: Survey
    marks: Integers
    block_marks: Integers
    odds: Floats
    connected: bool
    notes: tuple[str, ...] = ()

    def coarse(self, beta: float = 0.0) -> Mask:
        """Return the mask on the working grid."""
        if beta not in self._cuts:
            mask = self._problem.solver().cut_at(beta)
            if self.connected:
                mask = attached(self._problem.graph, mask, self._sources)
            self._cuts[beta] = mask.reshape(self.survey.blocks.shape)
        return self._cuts[beta]

    def mask(self, beta: float = 0.0) -> Mask:
        """Return the mask at the picture's size."""
        survey, marks = self.survey, self.marks
        mask = np.zeros(marks.shape, bool)
        mask[survey.blocks.window] = at_full_size(survey, self.coarse(beta), marks, self.connected)[
            0
        ]
        mask |= marks == OBJECT
        mask &= marks != BACKGROUND
        mask &= survey.colors.valid
        return mask

    @cached_property
    def coarse_levels(self) -> Floats:
        """The β above which each block of the working grid is object."""
        levels = self._problem.solver().levels(*BETA_RANGE)
        if self.connected:
            levels = flooded(self._problem.graph, levels, self._sources)
        return levels.reshape(self.survey.blocks.shape)

    def levels(self) -> Floats:
        """Return float32 levels on a grid over the whole picture, for showing any β at once.

        ``levels < 0`` is the default mask, shrunk if the picture is large. For another β it is
        the mask before its outline is sharpened.
        """
        survey, blocks = self.survey, self.survey.blocks
        whole = tuple(slice(0, size) for size in self.marks.shape)
        screen = Blocks.about(PREVIEW_PIXELS, whole, blocks.pixel_spacing)
        part = screen.within(blocks.window)
        levels = np.full(screen.shape, np.inf, np.float32)
        if levels[part].size:
            shown = Blocks(screen.pixels_of(part), levels[part].shape, blocks.pixel_spacing)
            coarse = self.coarse_levels.astype(np.float32)
            mask, fine = at_full_size(survey, coarse < 0, self.marks, self.connected, shown.count)
            rough, mask = blocks.enlarge(coarse, shown), fine.enlarge(mask, shown)
            # Where sharpening has moved the outline, the level is just across 0.
            levels[part] = np.where(mask == (rough < 0), rough, np.where(mask, -0.25, 0.25))
        return levels

    @cached_property
    def _cuts(self) -> dict[float, Mask]:
        return {}

    @cached_property
    def _sources(self) -> Mask:
        return (self.block_marks & OBJECT > 0) & self.survey.valid

    @cached_property
    def _problem(self) -> Problem:
        survey, graph = self.survey, self.survey.graph
        sinks = (self.block_marks == BACKGROUND) | ~survey.valid
        weights = OUTLINE_COST * (graph.weights + SHARP_EDGE)
        graph = Graph(graph.n_nodes, graph.u, graph.v, weights)
        costs = -self.odds * survey.weights
        return Problem.checked(graph, self._sources, sinks, survey.weights, costs)
