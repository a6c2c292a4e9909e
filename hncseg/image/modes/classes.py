"""A region for each label of the scribbles."""

from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from hncseg.arrays import Floats
from hncseg.errors import InputError, OptionError
from hncseg.graph import Graph
from hncseg.image.costs.photo import Photo
from hncseg.image.features.outline import Outlines
from hncseg.image.grid.neighborhood import nearest_known
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import BACKGROUND, OBJECT, UNMARKED, Marks
from hncseg.image.modes.base import Choice, Mode, Task
from hncseg.image.modes.odds_chain import STIFFNESS, OddsChain
from hncseg.options import ClassesGoal


@dataclass(frozen=True, eq=False)
class ClassesMode(Mode[ClassesGoal, Outlines]):
    """Each label is cut from all the others, and a cell goes to the chain that it enters first."""

    many_labels: ClassVar[bool] = True

    def __post_init__(self) -> None:
        count, asked = len(self._names), self.goal.regions
        if count < 2:
            raise InputError("scribbles for regions need at least two labels")
        if asked not in (None, "auto", count):
            raise OptionError(f"regions is {asked}, but {count} labels are scribbled")

    def grid(self) -> WorkingGrid:
        return self._photo.grid.within_pixels()

    def features(self, grid: WorkingGrid) -> Outlines:
        return Outlines.of(self.scene, grid)

    def odds(self, features: Outlines) -> Floats:
        grid, none = features.grid, np.zeros(features.grid.shape)
        return np.stack([self._photo.odds(self._against_rest(k), grid, none) for k in self._names])

    def graph(self, features: Outlines, odds: Floats | None) -> Graph:
        return features.graph(STIFFNESS, self._photo.grid)

    def choose(self, task: Task[Outlines]) -> Choice:
        assert task.odds is not None
        chains = [
            OddsChain.of(task, odds, self.scene, self._against_rest(name))
            for name, odds in zip(self._names, task.odds, strict=True)
        ]
        # What only one label claims is settled, so the chains need cover only the rest.
        claims = np.stack([chain.choice(0).cells for chain in chains])
        is_settled = claims.sum(axis=0) == 1
        levels = np.stack(
            [
                chain.held(is_settled & claim, is_settled & ~claim).levels
                for chain, claim in zip(chains, claims, strict=True)
            ]
        )
        first = nearest_known(levels.argmin(axis=0), levels.min(axis=0) < np.inf)
        return Choice(first.astype(np.int32), names=np.array(self._names, np.int32))

    @cached_property
    def _names(self) -> list[int]:
        labels = self.all_marks.labels
        return np.unique(labels[labels != UNMARKED]).tolist()

    @cached_property
    def _photo(self) -> Photo:
        return Photo.of(self.scene, self.marks)

    def _against_rest(self, name: int) -> Marks:
        labels = self.marks.labels
        others = (labels != UNMARKED) * np.uint8(BACKGROUND)
        return replace(self.marks, labels=np.where(labels == name, np.uint8(OBJECT), others))
