"""From a picture and hints to the object's mask."""

import numpy as np

from hncseg.cuts.solve import minimum_cut
from hncseg.image.grid import Grid
from hncseg.image.hints import BACKGROUND, OBJECT, Hints
from hncseg.image.object.blocks import Blocks
from hncseg.image.object.colors import Colors
from hncseg.image.object.paths import flooded, geodesic
from hncseg.image.picture import Picture
from hncseg.image.result import Segmentation
from hncseg.image.similarity import similarities
from hncseg.options import Goal, GraphOptions, Settings

WORKING_PIXELS = 20_000


def find_object(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Return the mask of the object that the hints point to, or that stands out."""
    return ObjectFinder(picture, settings.graph).find(hints, settings.goal)


class ObjectFinder:
    """Holds what does not depend on the hints, for those who try many on one picture."""

    def __init__(self, picture: Picture, options: GraphOptions) -> None:
        self.picture, self.options = picture, options
        self.colors = Colors.of(picture, options.features)

    def find(self, hints: Hints, goal: Goal) -> Segmentation:
        """Return the mask for these hints."""
        picture, valid = self.picture, self.colors.valid
        marks = hints.marks(picture.shape)
        window = Hints().box_slices(picture.shape)
        blocks = Blocks.about(WORKING_PIXELS, window, picture.spacing)
        if np.ptp(self.colors.tones) == 0 or not valid.any():
            notes = ("The picture is flat: there is nothing to split.",)
            return Segmentation((marks == OBJECT) & valid, blocks.shape, notes=notes)
        every = np.arange(blocks.count)
        grid = Grid.build(blocks.shape, self.options.neighbors, spacing=blocks.spacing)
        colors = self.colors.perceived(self.colors.mean_tones(blocks, every))
        steps = grid.squared_steps(colors)
        graph = grid.graph(15 * similarities(steps, self.options) + 0.3)
        bits = blocks.unions(marks, every)
        source, sink = bits & OBJECT > 0, bits == BACKGROUND
        outside = sink.copy()
        if not sink.any():
            frame = np.ones(blocks.shape, bool)
            frame[(slice(1, -1),) * frame.ndim] = False
            outside = frame.ravel() & ~source
        far = geodesic(graph, np.sqrt(steps) + 0.1, outside) if outside.any() else 0 * bits + 1
        inside = source if source.any() else far >= np.quantile(far, 0.9)
        near = geodesic(graph, np.sqrt(steps) + 0.1, inside)
        costs = 2 * (near - far) / (near + far + 1e-9)
        mask = minimum_cut(
            graph,
            source=np.flatnonzero(source),
            sink=np.flatnonzero(sink),
            node_weights=np.ones(blocks.count),
            costs=costs,
            beta=goal.beta or 0.0,
        )
        if source.any():
            mask = flooded(graph, 1.0 - mask, source) < 1
        full = Blocks(window, picture.shape, blocks.pixel_spacing)
        mask = blocks.enlarge(mask.reshape(blocks.shape), full)
        mask = (mask | (marks == OBJECT)) & (marks != BACKGROUND) & valid
        return Segmentation(mask, blocks.shape, beta=goal.beta or 0.0)
