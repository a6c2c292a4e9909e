"""The search for a criterion's best set, by the chain or by the eigenvector."""

import math
from copy import replace
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.cuts.best import best_linear, best_ratio, required
from hncseg.cuts.chain import Chain
from hncseg.cuts.criteria import Criterion, Cut, normalized_cut
from hncseg.cuts.problem import Problem
from hncseg.cuts.seeding import propose
from hncseg.cuts.spectral import sweep
from hncseg.errors import OptionError
from hncseg.flow.network import SOURCE
from hncseg.graph import Graph
from hncseg.image.features.similarity import plain_graph
from hncseg.image.modes.base import Choice
from hncseg.image.modes.plain.nodes import Nodes
from hncseg.image.modes.plain.seeds import object_side, with_cores
from hncseg.image.result import NOTHING_TO_SPLIT
from hncseg.options import PlainGoal

NO_SPLIT = "No split was found that obeys the hints and has some weight on each side."


@dataclass(frozen=True, eq=False)
class Search:
    """A criterion, and the problem that is `hinted` by the marks. Sets here are of its nodes."""

    nodes: Nodes
    hinted: Problem
    rule: Criterion
    goal: PlainGoal
    notes: tuple[str, ...]

    @cached_property
    def is_flat(self) -> bool:
        """Whether nothing tells one pixel from another."""
        return self.nodes.scene.is_flat or bool(np.count_nonzero(self.hinted.node_weights) < 2)

    @cached_property
    def proposal(self) -> Mask | None:
        """A good split that obeys the hints, if they leave a side without seeds."""
        mask = None if self.hinted.is_seeded else propose(self.hinted, self.rule)
        return mask if mask is None or self.hinted.side.any() else object_side(self.nodes, mask)

    @cached_property
    def seeded(self) -> Problem:
        """The problem with seeds on both sides, unless no split was found to supply them."""
        if self.proposal is None:
            return self.hinted
        return with_cores(self.nodes, self.hinted, self.proposal)

    def inner_graph(self, alpha: float | None) -> Graph | None:
        """Return the second graph of ``hnc3``, if it has a scale of its own."""
        if alpha is None:
            return None
        return plain_graph(self.nodes.picture, replace(self.nodes.scene.options, alpha=alpha))

    def chain(self) -> Chain:
        """Return the whole chain between the hints, or the cores that stand in for them."""
        return Chain.solve(self.hinted if self.is_flat else self.seeded)

    def solved(self) -> Cut | None:
        """Return the combinatorial method's set."""
        rule, beta = self.rule, self.goal.beta
        if beta is not None:
            return replace(self._scored(self.seeded.cut_at(beta)), beta=beta)
        if rule.lam is not None:
            inner = self.inner_graph(self.nodes.scene.options.inner_alpha)
            return best_linear(self.seeded, rule, inner)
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
            return replace(found, mask=object_side(self.nodes, found.mask))
        return found

    def choice(self, found: Cut | None) -> Choice:
        """Return a set with what is known of it; without one, the marks."""
        notes, side = self.notes, self.hinted.side
        if found is None:
            if self.goal.min_share and not self.is_flat:
                required(found, self.rule)
            found = Cut(side == SOURCE, math.inf)
            notes = (*notes, NOTHING_TO_SPLIT if self.is_flat else NO_SPLIT)
        elif side.any() and len(np.unique(found.mask[side == 0])) == 1:
            notes = (*notes, "The best cut runs around the hints themselves; draw larger ones.")
        return Choice(
            self.nodes.on_cells(found.mask),
            nc=normalized_cut(self.hinted.graph, found.mask),
            value=found.value if math.isfinite(found.value) else None,
            optimal=found.optimal and self.nodes.grid.are_pixels,
            beta=found.beta,
            criterion=self.rule.name,
            notes=notes,
        )

    def _scored(self, mask: Mask) -> Cut:
        return Cut(mask, self.rule.of_mask(self.hinted.graph, mask, self.hinted.node_weights))
