"""One object: the evidence for each cell, smoothed along the picture's edges by the cut."""

import math
from copy import replace
from dataclasses import dataclass
from functools import cached_property

from hncseg.arrays import Floats
from hncseg.cuts.criteria import normalized_cut
from hncseg.graph import Graph
from hncseg.image.costs.blend import Blend
from hncseg.image.features.outline import Outlines
from hncseg.image.grid.memory import require_memory
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.modes.alternatives import distinct_betas
from hncseg.image.modes.base import Choice, Mode, Task
from hncseg.image.modes.confidence import confidence
from hncseg.image.modes.odds_chain import STIFFNESS, OddsChain
from hncseg.image.result import NOTHING_TO_SPLIT
from hncseg.options import ObjectGoal

NOTHING_STANDS_OUT = "Nothing stands out: mark the object with --fg, or raise --beta."


@dataclass(frozen=True, eq=False)
class ObjectMode(Mode[ObjectGoal, Outlines]):
    """The object that the hints point to or, without any, that stands out."""

    def grid(self) -> WorkingGrid:
        if self.goal.exact:
            require_memory(self.scene.shape, self.scene.options.neighbors)
            return self.scene.grid(math.inf)
        return self._evidence.grid.within_pixels()

    def features(self, grid: WorkingGrid) -> Outlines:
        return Outlines.of(self.scene, grid)

    def odds(self, features: Outlines) -> Floats:
        return self._evidence.odds(self.marks, features.grid)

    def graph(self, features: Outlines, odds: Floats | None) -> Graph:
        return features.graph(STIFFNESS, self._evidence.grid)

    def choose(self, task: Task[Outlines]) -> Choice:
        chain, beta, wanted = self.chain(task), self.goal.beta or 0.0, self.goal.alternatives
        choice, notes = chain.choice(beta), []
        if not self._evidence.trusted:
            notes.append(NOTHING_TO_SPLIT)
        elif not choice.cells.any():
            notes.append(NOTHING_STANDS_OUT)
        betas = distinct_betas(chain.levels, beta, wanted) if wanted else []
        if len(betas) < wanted:
            notes.append(f"Only {len(betas)} of {wanted} alternatives are distinct.")
        return replace(
            choice,
            nc=normalized_cut(task.features.similarity_graph(), choice.cells),
            confidence=confidence(chain, choice.cells, self.marks, self.goal.model),
            alternatives=tuple(map(chain.choice, betas)),
            notes=tuple(notes),
        )

    def chain(self, task: Task[Outlines]) -> OddsChain:
        """Return the chain that the mask is chosen from."""
        assert task.odds is not None
        return OddsChain.of(task, task.odds, self.scene, self.marks)

    @cached_property
    def _evidence(self) -> Blend:
        return Blend.of(self.scene, self.marks, self.goal)
