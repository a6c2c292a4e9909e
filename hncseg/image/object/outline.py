"""Carry a mask from the working grid to full size, cutting a band along its outline anew."""

import math

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.problem import Problem
from hncseg.image.hints import BACKGROUND, OBJECT
from hncseg.image.object.blending import blended
from hncseg.image.object.blocks import Blocks, grown
from hncseg.image.object.paths import attached
from hncseg.image.object.survey import Survey

# Blocks shrink by at most this much in a step. Larger steps are fewer, with wider bands.
MOST_ZOOM = 3.5
# How many blocks the outline may move in a step, and how far around them colours are learnt.
BAND, REACH = 1, 2
# Colours this many typical steps apart are unlike.
COLOR_SPREAD = 0.7
# The cost of a unit of outline against a pixel that is sure, by dimension, and the share of it
# that even the sharpest edge costs.
OUTLINE_COST, SHARP_EDGE = {2: 3.0, 3: 1.5}, 0.1


def at_full_size(
    survey: Survey, mask: Mask, marks: Integers, connected: bool, most_blocks: float = math.inf
) -> tuple[Mask, Blocks]:
    """Return the mask on the window's pixels, or on `most_blocks` if those are fewer."""
    blocks = survey.blocks
    count = min(most_blocks, math.prod(blocks.sizes))
    last = Blocks.about(count, blocks.window, blocks.pixel_spacing)
    zoom = np.maximum(np.divide(last.shape, blocks.shape), 1)
    n_steps = math.ceil(math.log(zoom.max(), MOST_ZOOM))
    for step in range(1, n_steps + 1):
        shape = np.rint(survey.blocks.shape * zoom ** (step / n_steps)).astype(int)
        finer = Blocks(blocks.window, tuple(shape.tolist()), blocks.pixel_spacing)
        mask, blocks = _refined(survey, mask, blocks, finer, marks, connected), finer
    return mask, blocks


def _refined(
    survey: Survey, mask: Mask, blocks: Blocks, finer: Blocks, marks: Integers, connected: bool
) -> Mask:
    band, enlarged = grown(mask, BAND) & grown(~mask, BAND), blocks.enlarge(mask, finer)
    if not band.any():
        return enlarged
    # The graph is the band and a rim around it, whose nodes keep their side.
    in_graph = blocks.enlarge(grown(band), finer)
    nodes, grid = np.flatnonzero(in_graph), survey.grid_of(finer, in_graph)
    free, inside = blocks.enlarge(band, finer).take(nodes), enlarged.take(nodes)

    tones, present = survey.colors.mean_tones(finer, nodes), survey.colors.present(finer, nodes)
    shades = survey.shades_of(tones)
    likeness = survey.likeness(grid, tones, shades)
    graph = survey.outlines(grid, OUTLINE_COST[mask.ndim] * (SHARP_EDGE + likeness), present)
    costs, places = np.zeros(len(nodes)), blocks.places(finer, nodes[free])
    costs[free] = -_votes(survey, mask, blocks, band, places, shades[free])

    marked = finer.unions(marks, nodes)
    sources = np.where(free, marked & OBJECT > 0, inside) & present
    sinks = np.where(free, marked == BACKGROUND, ~inside) | ~present
    cut = Problem.checked(graph, sources, sinks, np.ones(len(nodes)), costs).solver().cut_at(0.0)
    enlarged.put(nodes, attached(graph, cut, sources) if connected else cut)
    return enlarged


def _votes(
    survey: Survey, mask: Mask, blocks: Blocks, band: Mask, places: Floats, shades: Floats
) -> Floats:
    """From −1 to 1, how far the blocks of the same colour around each place are in the mask."""
    voters = np.flatnonzero(grown(band, REACH))
    guide = np.zeros((blocks.count, shades.shape[1]), np.float32)
    guide[voters] = survey.shades_of(survey.colors.mean_tones(blocks, voters)) / COLOR_SPREAD
    sides = np.where(mask, np.float32(1), np.float32(-1))
    return blended(sides, guide.reshape(*mask.shape, -1), places, shades / COLOR_SPREAD, REACH)
