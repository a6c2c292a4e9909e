"""What every mode provides: a grid, features, costs, a graph and a rule for choosing."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import replace
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.graph import Graph
from hncseg.image.grid.window import Window, seen_from
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks
from hncseg.image.picture import Picture
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.options import GraphOptions


@dataclass(frozen=True, eq=False)
class Task[Features]:
    """A picture posed as a cut: the `graph` on a `grid`, with log `odds` as its costs, if any."""

    grid: WorkingGrid
    features: Features
    odds: Floats | None
    graph: Graph


@dataclass(frozen=True, eq=False)
class Choice:
    """What a mode read from the chain, on the working grid. The rest is as in `Segmentation`.

    Attributes
    ----------
    cells
        A mask, or a label a cell.
    names
        The label that each of those labels becomes at full size, if not its own.
    connected
        Whether only the parts of the mask that hold an object mark are kept.
    """

    cells: Array
    names: Integers | None = None
    connected: bool = False
    nc: float | None = None
    value: float | None = None
    optimal: bool = False
    beta: float | None = None
    confidence: float | None = None
    confidences: tuple[float, ...] = ()
    criterion: str = "object"
    residual: float | None = None
    alternatives: tuple[Choice, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Mode[Goal, Features](ABC):
    """One way to segment a scene. `hncseg.image.segment` calls these steps in order.

    `marks` are those of the scene's area, and `all_marks` those of the whole picture.
    """

    many_labels: ClassVar[bool] = False  # whether scribbles name more than object and background
    marks_are_labels: ClassVar[bool] = True  # which the marked pixels have in the result

    scene: Scene
    marks: Marks
    goal: Goal
    all_marks: Marks

    @staticmethod
    def scene_of(picture: Picture, options: GraphOptions) -> Scene:
        """Return the part of a picture that takes part."""
        return Scene.of(picture, options)

    @abstractmethod
    def grid(self) -> WorkingGrid:
        """Return the grid to work on."""

    def tiles(self, grid: WorkingGrid) -> Iterator[tuple[Window, WorkingGrid]]:
        """Give each part of the grid that is cut by itself, and the grid around it to cut it on."""
        yield grid.window, grid

    @abstractmethod
    def features(self, grid: WorkingGrid) -> Features:
        """Measure the picture on it."""

    def odds(self, features: Features) -> Floats | None:
        """Return the log odds of each cell, if the mode has evidence beyond the graph."""
        return None

    @abstractmethod
    def graph(self, features: Features, odds: Floats | None) -> Graph:
        """Return the graph to cut."""

    @abstractmethod
    def choose(self, task: Task[Features]) -> Choice:
        """Solve as much of the chain as the rule needs, and choose from it."""

    def reviewed(self, result: Segmentation) -> Segmentation:
        """Amend the result with what shows only at full size."""
        return result


def stitched(grid: WorkingGrid, parts: list[tuple[Window, Window, Choice]]) -> Choice:
    """Join the choices for the tiles of a grid of pixels, each made in a window around its tile."""
    first = parts[0][-1]
    if len(parts) == 1:
        return first
    cells, confidence = np.empty(grid.shape, first.cells.dtype), 0.0
    for tile, window, choice in parts:
        cells[tile] = choice.cells[seen_from(tile, window)]
        confidence += (choice.confidence or 0) * cells[tile].size / cells.size
    return replace(first, cells=cells, confidence=confidence)
