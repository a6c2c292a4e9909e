"""Evidence for the cut. Each file turns features and marks into log odds, a cell and a label."""

from typing import Protocol

from hncseg.arrays import Floats
from hncseg.image.hints import Marks


class Evidence[Features](Protocol):
    """A source of evidence, such as `field.field_odds`."""

    def __call__(self, features: Features, marks: Marks, /) -> Floats:
        """Return the log odds that each cell of the features' grid is object.

        An object mark may only raise them, and a background mark only lower them.
        """
