"""A label for each object on a background: one cut for the foreground, whose clumps are split."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.solve import minimum_cut
from hncseg.errors import InputError, OptionError
from hncseg.graph import Graph
from hncseg.image.costs.field import MOST_CELLS, Field
from hncseg.image.features.clumps import Clumps
from hncseg.image.features.combining import log_odds
from hncseg.image.features.contrast import LEAST_BLUR, Contrast, blurred
from hncseg.image.features.foreground import SURE, Foreground
from hncseg.image.features.scale import ObjectScale, typical_diameter
from hncseg.image.grid.blanks import without_blanks
from hncseg.image.grid.groups import kept_only, largest, renumbered
from hncseg.image.grid.memory import require_memory
from hncseg.image.grid.neighborhood import grown
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import size_text
from hncseg.image.modes.base import Choice, Mode, Task
from hncseg.image.modes.corrections import corrected
from hncseg.image.modes.sieve import sieved
from hncseg.image.picture import Picture
from hncseg.image.result import NOTHING_TO_SPLIT, Segmentation
from hncseg.image.scene import Scene
from hncseg.image.segment import finish, pose
from hncseg.image.weights import fitted
from hncseg.options import GraphOptions, InstancesGoal

# Larger objects are shrunk until their box has this many cells: the finest neck, against time.
CELLS_AN_OBJECT = 1700
UNEXPLAINED, NUCLEUS = 0.6, 0.4  # shares of the area that stands out, and of a cell's width
LOOKS = 3  # at the foreground, and then into what was taken for debris
NO_OBJECTS = "No objects stand out of the noise."


@dataclass(frozen=True, eq=False)
class InstancesMode(Mode[InstancesGoal, ObjectScale]):
    """Label each object that is brighter, or each that is darker, than its background."""

    marks_are_labels: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.all_marks.box is not None:
            raise OptionError("instances labels every object, so it takes no box")
        diameter, shape = self.goal.diameter, self.scene.original.shape
        if diameter is not None and diameter > max(shape):
            raise InputError(f"the diameter {diameter:g} exceeds the {size_text(shape)} image")

    @staticmethod
    def scene_of(picture: Picture, options: GraphOptions) -> Scene:
        """The zeros around a stitched field are no darker background."""
        return Scene.of(without_blanks(picture), options)

    @cached_property
    def diameter(self) -> float:
        """The typical object's width in pixels along x."""
        if self.goal.diameter is not None:
            return self.goal.diameter
        grid, cells = self._glance.contrast.grid, max(typical_diameter(self._filled), 2)
        return cells * grid.sizes[-1] / grid.shape[-1]

    @cached_property
    def _glance(self) -> Foreground:
        """What stands out, before the objects' size is known."""
        return Field(self.scene, self.scene.grid(MOST_CELLS / 2**3), across=4).foreground

    @cached_property
    def _filled(self) -> Foreground:
        return self._glance.filled()

    def grid(self) -> WorkingGrid:
        """Return the pixels, unless the objects are large enough for half as many cells."""
        pixels = self.scene.grid(math.inf)
        box = math.prod(self.diameter * pixels.spacing[-1] / step for step in pixels.spacing)
        is_large = box > 2 * CELLS_AN_OBJECT
        grid = self.scene.grid(pixels.count * CELLS_AN_OBJECT / box) if is_large else pixels
        require_memory(grid.shape, self._neighbors)
        return grid

    def features(self, grid: WorkingGrid) -> ObjectScale:
        """Measure the picture at the objects' scale."""
        cells = self.diameter * grid.shape[-1] / grid.sizes[-1]
        return ObjectScale.of(self.scene, grid, cells, hollow=self._filled is not self._glance)

    def odds(self, features: ObjectScale) -> Floats:
        """Return the log odds that each cell is in some object."""
        return features.foreground().odds

    def graph(self, features: ObjectScale, odds: Floats | None) -> Graph:
        """Join the cells that may be in an object, at a price of 1 for a side of outline."""
        lattice = features.contrast.grid.lattice(self._neighbors, _in_doubt(odds))
        return lattice.graph(np.full(len(lattice.u), 1 / lattice.crossing))

    def choose(self, task: Task[ObjectScale]) -> Choice:
        """Read the objects with the stored weights."""
        return self.choose_by(task, fitted("same object"), fitted("instance"))

    def choose_by(
        self, task: Task[ObjectScale], same: Mapping[str, Any], instance: Mapping[str, Any]
    ) -> Choice:
        """Split the foreground by one model, and leave out what the other takes for debris."""
        first = parts = self.parts(task, same)
        for look in range(1, LOOKS + 1):
            cues = task.features.cues(parts) if parts.any() else None
            chances = expit(log_odds(instance, cues)) if cues else np.zeros(0)
            kept = np.append(False, chances > 1 / 2)
            labels = kept_only(parts, kept)
            roomy = ~kept & (np.bincount(parts.ravel()) > task.features.diameter**parts.ndim)
            roomy[0] = False
            if look == LOOKS or not roomy.any():
                break
            # Debris gives way to what stands out of it, as a nucleus does of its cell.
            odds = task.features.foreground(kept_only(parts, roomy)).odds
            again = replace(task, odds=odds, graph=self.graph(task.features, odds))
            cores = self.parts(again, same)
            parts = renumbered(np.where((labels > 0) | (cores == 0), labels, cores + labels.max()))
        if not kept.any():
            why = NOTHING_TO_SPLIT if self.scene.is_flat else NO_OBJECTS
            return Choice(labels, criterion=self.goal.title, notes=(why,))
        # The F1 to expect, if no object was missed altogether.
        confidence = float(2 * chances[kept[1:]].sum() / (kept.sum() + chances.sum()))
        n_debris = _count_debris(first, labels > 0, task.features)
        is_news = self.goal.diameter is None or n_debris
        notes = (self._summary(task, labels > 0, n_debris),) if is_news else ()
        return Choice(
            labels,
            confidence=confidence,
            confidences=tuple(chances[kept[1:]].tolist()),
            criterion=self.goal.title,
            notes=notes,
        )

    def reviewed(self, result: Segmentation) -> Segmentation:
        """If much that stands out was no object, it may be cells with nuclei in them.

        Those are sought at a smaller scale, and taken if they are both more and surer.
        """
        left_over = result.mask.mean() < UNEXPLAINED * np.mean(self._glance.parts > 0)
        if left_over and self.goal.diameter is None and self.diameter * NUCLEUS > 6:
            inner = replace(self, goal=InstancesGoal(diameter=self.diameter * NUCLEUS))
            task = pose(inner)
            other = finish(inner, task.grid, inner.choose(task))
            is_surer = (other.confidence or 0) > (result.confidence or 1)
            if is_surer and len(other.confidences) > 1.5 * len(result.confidences):
                note = f"Objects were taken to be {inner.diameter:.0f} pixels wide, in larger ones."
                result = replace(other, notes=(note,))
        result = corrected(result, self.all_marks, self.scene.original.valid)
        return sieved(result, self.scene, self.goal)

    def parts(self, task: Task[ObjectScale], same: Mapping[str, Any]) -> Integers:
        """Return a label from 1 for each part of the foreground, debris included."""
        if (clumps := self.clumps(task)) is None:
            return np.zeros(task.grid.shape, np.int32)
        return clumps.split(lambda _, necks: log_odds(same, necks.cues))

    def clumps(self, task: Task[ObjectScale]) -> Clumps | None:
        """Cut out the foreground, if there is any."""
        assert task.odds is not None
        mask, nodes = task.odds > 0, _in_doubt(task.odds)
        if (costs := -task.odds[nodes]).size:
            mask[nodes] = minimum_cut(task.graph, None, None, np.ones(len(costs)), costs)
        return Clumps.of(task.features, mask, self._neighbors) if mask.any() else None

    @property
    def _neighbors(self) -> int:
        return self.scene.options.neighbors or 2 * len(self.scene.shape)

    def _summary(self, task: Task[ObjectScale], mask: Mask, n_debris: int) -> str:
        tones = self.scene.colours(task.grid).tones
        tone = "bright" if tones[mask].mean() >= tones.mean() else "dark"
        debris = f"; {n_debris} left out as debris" if n_debris else ""
        return f"Objects were taken to be {tone} and about {self.diameter:.0f} pixels wide{debris}."


def split_mask(mask: Mask, grid: WorkingGrid, diameter: float | None) -> Integers:
    """Label the objects of a mask that is already known, parting them by its shape alone."""
    if not mask.any():
        return np.zeros(mask.shape, np.int32)
    values = blurred(mask.astype(np.float32), grid, LEAST_BLUR)
    contrast = Contrast(grid, np.ones(mask.shape, bool), values, 0.01, LEAST_BLUR)
    diameter = diameter or max(
        typical_diameter(Foreground(contrast, values, mask.view(np.uint8))), 2
    )
    clumps = Clumps.of(ObjectScale.around(contrast, diameter), mask, 2 * mask.ndim)
    return clumps.split(lambda _, necks: log_odds(fitted("same object"), necks.cues))


def _count_debris(parts: Integers, kept: Mask, scale: ObjectScale) -> int:
    """Count the parts that were left out, but for specks too small or too faint to be seen."""
    values, inside = scale.contrast.values, parts > 0
    is_seen = np.bincount(parts[inside]) > (scale.diameter / 10) ** parts.ndim
    is_seen &= largest(parts[inside], values[inside]) > np.median(values[kept]) / 4
    is_seen[parts[kept & inside]] = False
    return int(is_seen.sum())


def _in_doubt(odds: Floats | None) -> Mask:
    """Only cells beside both a likely one and one that is not surely inside need a node."""
    assert odds is not None
    return grown(odds > 0) & grown(odds < SURE)
