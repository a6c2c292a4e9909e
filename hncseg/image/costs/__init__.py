"""Evidence for the cut: from a picture and its marks to the log odds of each cell."""

from typing import Protocol

from hncseg.arrays import Floats
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks


class Evidence(Protocol):
    """One source. `hncseg.image.costs.blend` lists them all, and blends them by their trust.

    It measures as little as `trust` needs until it is asked for more.

    A background mark may lower the odds, and change nothing else. The cut is monotone in its
    costs, so such a mark never grows the mask.
    """

    @property
    def grid(self) -> WorkingGrid:
        """The grid that shows all that this source sees."""

    def trust(self, marks: Marks) -> float:
        """Return from 0 to 1 how far this source replaces those before it."""

    def odds(self, marks: Marks, grid: WorkingGrid, earlier: Floats) -> Floats:
        """Return the log odds that each cell is object, given those of the `earlier` sources."""
