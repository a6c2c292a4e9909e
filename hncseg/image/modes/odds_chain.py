"""The chain of a cut whose costs are log odds."""

from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.cuts.problem import Problem
from hncseg.flow.network import SINK, SOURCE
from hncseg.image.grid.paths import between, flooded
from hncseg.image.hints import Marks
from hncseg.image.modes.base import Choice, Task
from hncseg.image.refine.marks import marked_parts
from hncseg.image.scene import Scene

# Odds are squeezed into (−4, 4), so that β runs from the marks alone to all that they allow.
BETA_LIMIT = 4.0
BETA_RANGE = (-BETA_LIMIT, BETA_LIMIT)
# The cost of a cell's side of outline on flat ground, against those odds.
STIFFNESS = 4.0


@dataclass(frozen=True, eq=False)
class OddsChain:
    """P(β) on a working grid. β = 0 gives the likeliest mask.

    If `connected`, only the parts that hold an object mark are kept.
    """

    problem: Problem
    odds: Floats
    sources: Mask
    connected: bool

    @classmethod
    def of(cls, task: Task[Any], odds: Floats, scene: Scene, marks: Marks) -> Self:
        """Pose the cut of a task's graph, with these odds and marks."""
        present, (sources, sinks) = scene.present(task.grid), marks.seeds(task.grid)
        sources, weights = sources & present, _node_weights(scene, task)
        costs = -BETA_LIMIT * np.tanh(odds.ravel() / BETA_LIMIT) * weights
        problem = Problem.checked(
            task.graph, sources, sinks | ~present | (odds == -np.inf) & ~sources, weights, costs
        )
        return cls(problem, odds, sources, marks.inside is not None and marks.box is None)

    def held(self, inside: Mask, outside: Mask) -> OddsChain:
        """Return the chain with more seeds, which must not be against those that it has."""
        side = np.where(inside.ravel(), SOURCE, np.where(outside.ravel(), SINK, self.problem.side))
        problem = replace(self.problem, side=side.astype(self.problem.side.dtype))
        return replace(self, problem=problem, sources=self.sources | inside)

    def choice(self, beta: float) -> Choice:
        """Return the mask at one β, from one minimum cut."""
        mask = self.problem.cut_at(beta).reshape(self.sources.shape)
        mask = marked_parts(mask, self.sources) if self.connected else mask
        return Choice(mask, connected=self.connected, beta=beta)

    @cached_property
    def levels(self) -> Floats:
        """The β above which each cell is object."""
        levels, graph = self.problem.solver().levels(*BETA_RANGE), self.problem.graph
        if self.connected:
            starts = np.where(self.sources.ravel(), -np.inf, np.inf)
            levels = flooded(between(graph, levels), starts)
        return levels.reshape(self.sources.shape)


def _node_weights(scene: Scene, task: Task[Any]) -> Floats:
    """Return how much each cell's odds count; 1 on average."""
    if scene.options.node_weights is None:
        return np.ones(task.grid.count)
    chosen = scene.node_weights(task.grid)
    weights = task.graph.degrees if chosen is None else chosen.ravel()
    return weights / (weights.mean() or 1)
