"""The spectral and the combinatorial method on one graph, under one minimum share."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from copy import replace
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from hncseg.arrays import Floats
from hncseg.cuts.criteria import normalized_cut
from hncseg.cuts.proposals import SEARCH_NODES
from hncseg.cuts.spectral import Fiedler, fiedler
from hncseg.errors import ConvergenceError
from hncseg.flow.layouts import BANDED_NODES
from hncseg.image.hints import Hints
from hncseg.image.modes.base import Choice, Mode, Task
from hncseg.image.modes.plain.mode import PlainMode
from hncseg.image.modes.plain.search import Search
from hncseg.image.modes.regions import RegionsMode
from hncseg.image.picture import Picture
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.image.segment import finish, pose, segment_picture, start
from hncseg.options import (
    WORKING_SIZE,
    GraphOptions,
    PlainGoal,
    RegionsGoal,
    Settings,
    given,
    goal_of,
)

NO_SPECTRAL_RESULT = "The eigensolver did not converge, so there is no spectral result."


@dataclass(frozen=True, eq=False)
class Side:
    """One method's `result` on the original picture, its time, and the `score` to compare."""

    result: Segmentation
    seconds: float
    score: float | None


@dataclass(frozen=True, eq=False)
class PlainDetails:
    """What lies behind a single cut. Arrays cover the whole picture, with NaN where no node is."""

    search: Search
    hints: Hints
    eigenpair: Fiedler | None

    @property
    def lower_bound(self) -> float | None:
        """What the eigenvalue proves no set's score to be below, if it proves anything."""
        search = self.search
        by_degree = np.array_equal(search.hinted.node_weights, search.hinted.graph.degrees)
        if self.eigenpair and (search.goal.criterion or by_degree):
            return search.rule.lower_bound(self.eigenpair.value)
        return None

    @property
    def nc_sign(self) -> float | None:
        """The NC of the eigenvector's signs, which heed neither the share nor the hints."""
        graph = self.search.hinted.graph
        return normalized_cut(graph, self.eigenpair.sign) if self.eigenpair else None

    @property
    def score_sign(self) -> float | None:
        """Their score, with the better side as the set."""
        problem, rule = self.search.hinted, self.search.rule
        if self.eigenpair is None or not self.search.goal.criterion:
            return self.nc_sign
        sides = self.eigenpair.sign, ~self.eigenpair.sign
        return min(rule.of_mask(problem.graph, side, problem.node_weights) for side in sides)

    @property
    def eigenvector(self) -> Floats | None:
        """The Fiedler vector."""
        nodes = self.search.nodes
        return nodes.on_picture(self.eigenpair.vector, np.nan) if self.eigenpair else None

    @cached_property
    def levels(self) -> Floats:
        """The levels of the chain between the hints, or the combinatorial split's two cores."""
        return self.search.nodes.on_picture(self.search.chain().levels, np.nan)

    @cached_property
    def default(self) -> Segmentation:
        """What `segment` gives for the same hints with no options."""
        return segment_picture(self.search.nodes.scene.original, self.hints, Settings())


@dataclass(frozen=True, eq=False)
class Comparison:
    """Both methods' results. `spectral` is None if the eigensolver gave up, `plain` for regions.

    The scores are values of the `criterion` that was asked for, and without one of the NC.
    """

    spectral: Side | None
    combinatorial: Side
    working_shape: tuple[int, ...]
    plain: PlainDetails | None = None
    criterion: str | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should know about either result."""
        spectral = self.spectral.result.notes if self.spectral else (NO_SPECTRAL_RESULT,)
        return tuple(dict.fromkeys(self.combinatorial.result.notes + spectral))


def compare_picture(
    picture: Picture, hints: Hints, settings: Settings, *, working_size: int = WORKING_SIZE
) -> Comparison:
    """Cut a picture both ways, after shrinking it to at most `working_size`² pixels."""
    scene, goal, most_cells = Scene.of(picture, settings.graph), settings.goal, working_size**2
    if isinstance(goal, RegionsGoal):
        return _regions(replace(start(RegionsMode, scene, hints, goal), most_cells=most_cells))
    mode = start(PlainMode, scene, hints, goal_of(PlainGoal, given(goal)))
    return _single_cut(replace(mode, most_cells=most_cells), hints)


def _single_cut(mode: PlainMode, hints: Hints) -> Comparison:
    task = pose(mode)
    search, spectral, eigenpair = mode.search(task), None, None
    if search.is_flat:
        ours = spectral = _side(mode, task, search.choice(None), 0.0)
    else:
        _load_both_methods(task.graph.n_nodes >= BANDED_NODES, mode.scene.options.neighbors)
        # Ours goes first: it cannot see the eigenvector, and it pays for the seeds.
        found, seconds = _timed(search.solved)
        ours = _side(mode, task, search.choice(found), seconds)
        with suppress(ConvergenceError):
            eigenpair, solving = _timed(fiedler, task.graph, search.hinted.node_weights)
            found, sweeping = _timed(search.swept, eigenpair.vector)
            spectral = _side(mode, task, search.choice(found), solving + sweeping)
    details = PlainDetails(search, hints, eigenpair)
    criterion = mode.goal.criterion and search.rule.name
    return Comparison(spectral, ours, task.grid.shape, details, criterion)


def _regions(mode: RegionsMode) -> Comparison:
    """Ask the spectral method for as many regions as the combinatorial one made."""
    task, spectral = pose(mode), None
    _load_both_methods(task.graph.n_nodes >= BANDED_NODES, mode.scene.options.neighbors)
    parts, seconds = _timed(task.features.split, "combinatorial", mode.goal.regions)
    ours = _side(mode, task, task.features.choice(parts), seconds)
    with suppress(ConvergenceError):
        parts, seconds = _timed(task.features.split, "spectral", parts.n_parts)
        spectral = _side(mode, task, task.features.choice(parts), seconds)
    return Comparison(spectral, ours, task.grid.shape)


def _side(mode: Mode[Any, Any], task: Task[Any], choice: Choice, seconds: float) -> Side:
    result = mode.reviewed(finish(mode, task.grid, choice))
    return Side(result, seconds, result.value if mode.goal.criterion else result.nc)


@cache
def _load_both_methods(banded: bool, neighbors: int | None) -> None:
    """Keep imports and compilation out of the times. A large grid has kernels of its own."""
    small = math.isqrt(SEARCH_NODES) + 1  # the least side that is merged first, as a photo is
    side = math.isqrt(BANDED_NODES) + 1 if banded else small
    noise = np.random.default_rng(0).random((side, side, 1))
    segment_picture(Picture(noise), Hints(), Settings(GraphOptions(neighbors), PlainGoal()))
    spectral = Settings(goal=PlainGoal(method="spectral"))
    segment_picture(Picture(noise[:small, :small]), Hints(), spectral)


def _timed[**P, T](work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> tuple[T, float]:
    began = time.perf_counter()
    return work(*args, **kwargs), time.perf_counter() - began
