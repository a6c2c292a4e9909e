"""The classes of the examples, wherever they occur: each is cut from the others, tile by tile."""

import math
from collections.abc import Iterator
from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.solve import minimum_cut
from hncseg.errors import OptionError
from hncseg.graph import Graph
from hncseg.image.costs.examples import (
    Classifier,
    Reading,
    Samples,
    Sight,
    stroke_samples,
    trained_on,
)
from hncseg.image.features.measure import refuse_unlike
from hncseg.image.features.outline import Outlines
from hncseg.image.grid.neighborhood import grown, outline_of
from hncseg.image.grid.tiles import tiles_of
from hncseg.image.grid.window import Window, sizes_of
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.modes.base import Choice, Mode, Task
from hncseg.image.modes.odds_chain import BETA_LIMIT
from hncseg.image.modes.sieve import sieved
from hncseg.image.picture import Picture
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.options import ExamplesGoal, GraphOptions

STIFFNESS = 3.0
BAND = 3  # pixels by which the cut may move an outline
# Classes count by the root of how common they are: rare ones are found, and do not run wild.
EVENNESS = 0.5
UNLIKE = "The examples say little about it: check it, and add it to them if it belongs."


@dataclass(frozen=True, eq=False)
class Doubts:
    """A tile as the classifier reads it: each pixel's `likeliest` class, and where that may change.

    The `nodes` are the `free` pixels and a rim around them.
    """

    grid: WorkingGrid
    reading: Reading
    likeliest: Integers
    free: Mask
    nodes: Mask


@dataclass(frozen=True, eq=False)
class ExamplesMode(Mode[ExamplesGoal, Doubts]):
    """A pixel goes to the likeliest of the classes whose cuts hold it."""

    many_labels: ClassVar[bool] = True

    def __post_init__(self) -> None:
        measure = self.goal.examples.measure
        shape = len(measure.space.spacing), len(measure.means)
        refuse_unlike(self.scene.picture, *shape, "the examples")
        if self.marks.box is not None:
            raise OptionError("examples finds classes everywhere, so it takes no box")
        if self._chosen not in (classes := self.classifier.classes):
            listed = ", ".join(map(str, classes))
            raise OptionError(f"there is no class {self._chosen}; the examples have {listed}")

    @staticmethod
    def scene_of(picture: Picture, options: GraphOptions) -> Scene:
        """A plain margin may be a class, such as glass."""
        return Scene.framed(picture, options)

    def grid(self) -> WorkingGrid:
        return self.scene.grid(math.inf)

    def tiles(self, grid: WorkingGrid) -> Iterator[tuple[Window, WorkingGrid]]:
        for tile, window in tiles_of(grid.shape):
            yield tile, replace(grid, window=window, shape=sizes_of(window))

    def features(self, grid: WorkingGrid) -> Doubts:
        reading, classes = self.classifier.read(self.sight, grid.window), self.classifier.classes
        reading.scores[classes.index(self._chosen)] += self.goal.beta or 0
        if self.marks.are_given:
            strokes = self.marks.labels[grid.window]
            reading.scores[np.searchsorted(classes, strokes[strokes > 0]), strokes > 0] += 1e3
        likeliest = _highest(reading.scores)
        free = grown(outline_of(likeliest), BAND - 1)
        return Doubts(grid, reading, likeliest, free, grown(free))

    def odds(self, features: Doubts) -> Floats:
        """Return the log odds of each class against its strongest rival, at the nodes."""
        scores = features.reading.scores[:, features.nodes]
        first, second = np.full((2, scores.shape[1]), -np.inf, np.float32)
        for each in scores:
            first, second = np.maximum(first, each), np.maximum(second, np.minimum(first, each))
        return scores - np.where(scores == first, second, first)

    def graph(self, features: Doubts, odds: Floats | None) -> Graph:
        grid, nodes, options = features.grid, features.nodes, self.scene.options
        lattice = grid.lattice(options.neighbors, nodes)
        shades, present = features.reading.shades[:, nodes].T, self.scene.present(grid)[nodes]
        return Outlines.between(grid, lattice, shades, present, options).graph(STIFFNESS, grid)

    def choose(self, task: Task[Doubts]) -> Choice:
        assert task.odds is not None
        doubts, merits = task.features, task.odds.copy()
        held = ~doubts.free[doubts.nodes] | (task.odds.max(axis=0) > 500)
        rivals = np.flatnonzero((task.odds > 0).any(axis=1))
        for k in rivals if len(rivals) > 2 else rivals[:1]:  # of two, one cut decides both
            odds, ones = task.odds[k], np.ones(len(held))
            costs = -BETA_LIMIT * np.tanh(odds / BETA_LIMIT)
            cut = minimum_cut(task.graph, held & (odds > 0), held & (odds <= 0), ones, costs)
            merits[k] += np.where(cut, np.float32(1e4), np.float32(-1e4))
        cells, reading = doubts.likeliest.copy(), doubts.reading
        cells[doubts.nodes] = _highest(merits)
        return Choice(
            cells,
            names=np.array(self.classifier.classes, np.uint8),
            beta=self.goal.beta,
            confidence=reading.sureness * reading.familiarity,
            criterion=self.goal.title,
        )

    def reviewed(self, result: Segmentation) -> Segmentation:
        assert result.labels is not None and result.confidence is not None
        notes = (UNLIKE,) if result.confidence < 1 / 2 else ()
        result = replace(result, mask=result.labels == self._chosen, notes=notes, seeding="given")
        if not self.goal.instances:
            return result
        from hncseg.image.modes.instances import split_mask

        labels = split_mask(result.mask, self.grid(), self.goal.diameter)
        return sieved(replace(result, labels=labels), self.scene, self.goal)

    @cached_property
    def sight(self) -> Sight:
        """The picture as the examples were seen."""
        examples = self.goal.examples
        return Sight(self.scene.picture, examples.measure, examples.token_map, self.goal)

    @cached_property
    def classifier(self) -> Classifier:
        """The examples', trained again with any strokes of this picture."""
        examples: Classifier = self.goal.examples
        if not self.marks.are_given or examples.samples is None:
            return examples
        strokes, sight = self.marks.labels, self.sight
        tiles = (tile for tile, _ in tiles_of(strokes.shape) if strokes[tile].any())
        own = Samples.joined(
            *(stroke_samples(sight, sight.measure(sight.picture, t), t, strokes) for t in tiles)
        )
        # Whole strokes get a third of the say, and a few clicks little.
        share = min(len(own.say) / 1000, 1 / 2) * examples.samples.say.sum() / (own.say.sum() or 1)
        samples = Samples.joined(examples.samples, own._replace(say=own.say * share))
        classes, perceptron = trained_on(samples, examples.measure, EVENNESS)
        return replace(examples, classes=classes, perceptron=perceptron)

    @property
    def _chosen(self) -> int:
        return self.goal.of_class or self.goal.examples.classes[0]


def _highest(scores: Floats) -> Integers:
    """Return `argmax` over the first axis, which NumPy takes several times as long for."""
    best, highest = np.zeros(scores.shape[1:], np.uint8), scores[0]
    for k in range(1, len(scores)):
        np.copyto(best, np.uint8(k), where=scores[k] > highest)
        highest = np.maximum(highest, scores[k])
    return best
