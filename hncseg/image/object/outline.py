"""Carry a mask from the working grid to full size, cutting a band along its outline anew."""

import math

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.solve import minimum_cut
from hncseg.graph import Graph
from hncseg.image.hints import BACKGROUND, OBJECT
from hncseg.image.object.blending import blended
from hncseg.image.object.blocks import Blocks, grown
from hncseg.image.object.paths import attached
from hncseg.image.object.survey import Survey

# Blocks shrink by at most this much in a step, by dimension. Larger steps are fewer, with wider
# bands.
MOST_ZOOM = {2: 3.5, 3: 2.0}
# How many blocks the outline may move in a step, and how far around them colours are learnt.
BAND, REACH = 1, 2
# A band of more nodes is cut in strips, which bounds the memory however long the outline.
MOST_NODES = 600_000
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
    n_steps = math.ceil(math.log(zoom.max(), MOST_ZOOM[len(zoom)]))
    for step in range(1, n_steps + 1):
        shape = np.rint(survey.blocks.shape * zoom ** (step / n_steps)).astype(int)
        finer = Blocks(blocks.window, tuple(shape.tolist()), blocks.pixel_spacing)
        mask, blocks = _refined(survey, mask, blocks, finer, marks, connected), finer
    return mask, blocks


def _refined(
    survey: Survey, mask: Mask, blocks: Blocks, finer: Blocks, marks: Integers, connected: bool
) -> Mask:
    """Enlarge the mask, and cut the band along its outline, a strip of the picture at a time."""
    band, enlarged = grown(mask, BAND) & grown(~mask, BAND), blocks.enlarge(mask, finer)
    nodes_by_row = band.reshape(len(band), -1).sum(axis=1) * (finer.count / blocks.count)
    strips = (np.cumsum(nodes_by_row) // MOST_NODES).reshape(-1, *[1] * (band.ndim - 1))
    for strip in np.unique(strips[nodes_by_row > 0]):
        part = band & (strips == strip)
        # The graph is the band and a rim around it, whose nodes keep their side.
        in_graph = blocks.enlarge(grown(part), finer)
        nodes = np.flatnonzero(in_graph)
        free = blocks.enlarge(part, finer).take(nodes)
        graph, shades, present = _graph(survey, finer, in_graph, nodes)
        costs, places = np.zeros(len(nodes)), blocks.places(finer, nodes[free])
        costs[free] = -_votes(survey, mask, blocks, part, places, shades[free])

        marked, inside = finer.unions(marks, nodes), enlarged.take(nodes)
        sources = np.where(free, marked & OBJECT > 0, inside) & present
        sinks = np.where(free, marked == BACKGROUND, ~inside) | ~present
        cut = minimum_cut(graph, sources, sinks, np.ones(len(nodes)), costs)
        enlarged.put(nodes, attached(graph, cut, sources) if connected else cut)
    return enlarged


def _graph(
    survey: Survey, blocks: Blocks, in_graph: Mask, nodes: Integers
) -> tuple[Graph, Floats, Mask]:
    """Return the graph of some blocks, their shades, and which of them have a valid pixel."""
    tones, present = survey.colors.mean_tones(blocks, nodes), survey.colors.present(blocks, nodes)
    grid, shades = survey.grid_of(blocks, in_graph), survey.shades_of(tones)
    costs = OUTLINE_COST[in_graph.ndim] * (SHARP_EDGE + survey.likeness(grid, tones, shades))
    return survey.outlines(grid, costs, present), shades, present


def _votes(
    survey: Survey, mask: Mask, blocks: Blocks, band: Mask, places: Floats, shades: Floats
) -> Floats:
    """From −1 to 1, how far the blocks of the same colour around each place are in the mask."""
    voters = np.flatnonzero(grown(band, REACH))
    guide = np.zeros((blocks.count, shades.shape[1]), np.float32)
    guide[voters] = survey.shades_of(survey.colors.mean_tones(blocks, voters)) / COLOR_SPREAD
    sides = np.where(mask, np.float32(1), np.float32(-1))
    return blended(sides, guide.reshape(*mask.shape, -1), places, shades / COLOR_SPREAD, REACH)
