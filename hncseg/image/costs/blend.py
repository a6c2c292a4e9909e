"""All the evidence for a scene, blended, so that no small change flips it to another reading."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Floats
from hncseg.image.costs import Evidence
from hncseg.image.costs.cutout import Cutout
from hncseg.image.costs.field import Field
from hncseg.image.costs.photo import Photo
from hncseg.image.features.networks.checkpoints import folders_of
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks
from hncseg.image.scene import Scene
from hncseg.options import ObjectGoal


def sources_of(scene: Scene, marks: Marks, goal: ObjectGoal) -> Iterator[Evidence]:
    """Give the sources, the most general first."""
    yield (photo := Photo.of(scene, marks))
    if goal.model:
        folders_of(goal.weights)  # which tells what is missing, before an import could fail
        from hncseg.image.costs.network import Network

        yield Network.beside(photo, marks, goal)
    yield Field.of(scene, marks)
    yield Cutout(scene)


@dataclass(frozen=True, eq=False)
class Blend:
    """The sources that apply to a scene, each with its trust. A flat scene may have none."""

    trusted: list[tuple[Evidence, float]]
    grid: WorkingGrid

    @classmethod
    def of(cls, scene: Scene, marks: Marks, goal: ObjectGoal) -> Self:
        """Ask each source. The grid is that of the last one that has the greater say."""
        sources = list(sources_of(scene, marks, goal))
        trusted = [(source, trust) for source in sources if (trust := source.trust(marks))]
        leading = [source for source, trust in trusted if trust > 1 / 2] or sources[:1]
        return cls(trusted, leading[-1].grid)

    def odds(self, marks: Marks, grid: WorkingGrid) -> Floats:
        """Return the log odds of each cell of any grid. Without evidence, nothing is object."""
        odds = np.full(grid.shape, 0.0 if self.trusted else -np.inf)
        for source, trust in self.trusted:
            odds += trust * (source.odds(marks, grid, odds) - odds)
        return odds
