"""Hochbaum's criteria on the plain pixel graph, by the chain or by the eigenvector."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.cuts.best import best_linear, best_ratio, required
from hncseg.cuts.chain import Chain
from hncseg.cuts.criteria import Criterion, Cut, normalized_cut
from hncseg.cuts.problem import Problem
from hncseg.cuts.spectral import fiedler, sweep
from hncseg.errors import OptionError
from hncseg.flow.network import SINK, SOURCE
from hncseg.graph import Graph
from hncseg.image.features.given import features_on
from hncseg.image.features.node_weights import pixel_weights
from hncseg.image.features.similarity import plain_graph
from hncseg.image.grid.memory import require_memory
from hncseg.image.hints import BACKGROUND, OBJECT, Hints
from hncseg.image.picture import Picture
from hncseg.image.result import NOTHING_TO_SPLIT, Segmentation
from hncseg.image.seeds import UNHINTED_SHARE, object_side, propose, with_cores
from hncseg.image.working import Workspace
from hncseg.options import (
    DEFAULT_B,
    DEFAULT_LAMBDA,
    LINEAR_CRITERIA,
    PlainGoal,
    Settings,
    given,
    goal_of,
)

# Larger pictures are shrunk unless `exact` is set. This many take a few seconds and 0.7 GiB.
MOST_PIXELS = 2_100_000
# The eigensolver's factors fill in far faster in a volume: four times as many take over 15 s.
MOST_SPECTRAL_VOXELS = 40_000
# Its factors take this many bytes a pixel, so a batch of larger photos could exhaust memory.
SPECTRAL_BYTES, MOST_SPECTRAL_PIXELS = 2000, 700_000
NO_SPLIT = "No split was found that obeys the hints and has some weight on each side."


def cut_plain(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Return the best set of the plain pixel graph under the goal's criterion and method."""
    task = PlainTask.pose(picture, hints, settings)
    if task.is_flat:
        return task.result(None)
    if settings.goal.method == "spectral":
        return task.result(task.swept(fiedler(task.graph, task.hinted.node_weights).vector))
    return task.result(task.solved())


@dataclass(frozen=True, eq=False)
class PlainTask:
    """A picture's graph, node weights, hints and criterion. Sets here are of its nodes."""

    space: Workspace
    hinted: Problem
    rule: Criterion
    settings: Settings
    notes: tuple[str, ...]

    @classmethod
    def pose(
        cls, picture: Picture, hints: Hints, settings: Settings, most_pixels: int | None = None
    ) -> Self:
        """Build the graph, of a shrunk picture if it has over `most_pixels` or MOST_PIXELS."""
        options, notes = settings.graph, []
        kept = {name: value for name, value in given(settings.goal).items() if name != "regions"}
        settings = replace(settings, goal=goal_of(PlainGoal, kept))
        limit, spectral = most_pixels or MOST_PIXELS, settings.goal.method == "spectral"
        if settings.goal.exact:
            require_memory(picture.shape, options.neighbors, SPECTRAL_BYTES * spectral)
        if spectral:
            flat = len(picture.shape) == 2
            limit = min(limit, MOST_SPECTRAL_PIXELS if flat else MOST_SPECTRAL_VOXELS)
        space = Workspace.within(math.inf if settings.goal.exact else limit, picture, hints)
        if space.is_shrunk:
            notes.append(space.size_note)
        graph, rule = plain_graph(space.picture, options), _rule(settings, hints)
        chosen = _chosen_weights(space, graph, settings)
        if chosen is not None and not rule.takes_node_weights:
            if np.array_equal(chosen, rule.node_weights(graph)):
                chosen = None
            elif rule.lam is not None:
                raise OptionError(f"the criterion {rule.name} has no node weights to choose")
            else:
                other = rule.with_given_weights()
                notes.append(f"With these node weights, {rule.name} is scored as {other.name}.")
                rule = other
        marks = space.at_nodes(space.marks)
        seeds = marks == OBJECT, marks == BACKGROUND
        hinted = Problem.checked(graph, *seeds, rule.node_weights(graph, chosen))
        return cls(space, hinted, rule, settings, tuple(notes))

    @property
    def graph(self) -> Graph:
        """The similarity graph."""
        return self.hinted.graph

    @cached_property
    def is_flat(self) -> bool:
        """Whether nothing tells one pixel from another."""
        features, picture = self.settings.graph.features, self.space.original
        if features is None:
            values = picture.pixels if picture.valid is None else picture.pixels[picture.valid]
            flat = (values == values[(slice(1),) * (values.ndim - 1)]).all()
        else:
            flat = np.ptp(np.asarray(features, float)) == 0
        return bool(flat or np.count_nonzero(self.hinted.node_weights) < 2)

    @cached_property
    def proposal(self) -> Mask | None:
        """A good split that obeys the hints, if they leave a side without seeds."""
        if SOURCE in self.hinted.side and SINK in self.hinted.side:
            return None
        linear = self.rule.lam is not None
        rule = Criterion("nc", min_share=UNHINTED_SHARE) if linear else self.rule
        return propose(self.space, self.hinted, rule)

    @cached_property
    def seeded(self) -> Problem:
        """The problem with seeds on both sides, unless no split was found to supply them."""
        if self.proposal is None:
            return self.hinted
        return with_cores(self.space, self.hinted, self.proposal)

    def inner_graph(self, alpha: float | None) -> Graph | None:
        """Return the second graph of ``hnc3``, if it has a scale of its own."""
        if alpha is None:
            return None
        return plain_graph(self.space.picture, replace(self.settings.graph, alpha=alpha))

    def chain(self) -> Chain:
        """Return the whole chain between the hints, or the cores that stand in for them."""
        problem = self.hinted if self.is_flat else self.seeded
        return Chain.solve(problem)

    def solved(self) -> Cut | None:
        """Return the combinatorial method's set."""
        rule, beta = self.rule, self.settings.goal.beta
        if beta is not None:
            return replace(self._scored(self.seeded.solver().cut_at(beta)), beta=beta)
        if rule.lam is not None:
            return best_linear(self.seeded, rule, self.inner_graph(self.settings.graph.inner_alpha))
        if self.proposal is None:
            return best_ratio(self.hinted, rule) if self.hinted.side.any() else None
        proposed = self._scored(self.proposal)
        if rule.symmetric and not self.hinted.side.any():
            return proposed  # already the best of several chains
        found = best_ratio(self.seeded, rule)
        return found if found and (found.optimal or found.value <= proposed.value) else proposed

    def swept(self, vector: Floats) -> Cut | None:
        """Return the spectral method's set, under the same criterion, share and hints."""
        if self.rule.name == "hnc3":
            raise OptionError("the spectral method takes one graph, so it has no hnc3")
        if self.hinted.side.any():
            return sweep(self.seeded, self.rule, vector)
        found = sweep(self.hinted, self.rule, vector)
        if found is not None and self.rule.symmetric:
            return replace(found, mask=object_side(self.space, found.mask))
        return found

    def result(self, found: Cut | None) -> Segmentation:
        """Return a set as a segmentation of the original picture; without one, the marks."""
        space, notes, side = self.space, self.notes, self.hinted.side
        if found is None:
            if self.settings.goal.min_share and not self.is_flat:
                required(found, self.rule)
            found = Cut(side == SOURCE, math.inf)
            notes = (*notes, NOTHING_TO_SPLIT if self.is_flat else NO_SPLIT)
        elif side.any() and len(np.unique(found.mask[side == 0])) == 1:
            notes = (*notes, "The best cut runs around the hints themselves; draw larger ones.")
        return Segmentation(
            space.full_mask(found.mask),
            space.picture.shape,
            nc=normalized_cut(self.graph, found.mask),
            value=found.value if math.isfinite(found.value) else None,
            optimal=found.optimal and not space.is_shrunk,
            beta=found.beta,
            notes=notes,
        )

    def _scored(self, nodes: Mask) -> Cut:
        return Cut(nodes, self.rule.of_mask(self.graph, nodes, self.hinted.node_weights))


def _rule(settings: Settings, hints: Hints) -> Criterion:
    """Fill in the goal's defaults. On the plain graph, ``object`` stands for ``nc``."""
    goal = settings.goal
    name = goal.criterion or "nc"
    b = DEFAULT_B if name == "rayleigh" and goal.b is None else goal.b
    lam = DEFAULT_LAMBDA if name in LINEAR_CRITERIA and goal.lam is None else goal.lam
    share = 0.0 if hints or name in LINEAR_CRITERIA else UNHINTED_SHARE
    return Criterion(name, b, lam, share if goal.min_share is None else goal.min_share)


def _chosen_weights(space: Workspace, graph: Graph, settings: Settings) -> Floats | None:
    choice = settings.graph.node_weights
    if choice is None:
        return None
    if isinstance(choice, str):
        if choice == "degree":
            return graph.degrees
        return space.at_nodes(pixel_weights(space.picture, choice))
    weights = pixel_weights(space.original, choice)
    if space.is_shrunk:
        weights = features_on(weights, space.picture.shape)[..., 0]
    return space.at_nodes(weights)
