"""What a segmentation returns."""

from dataclasses import dataclass, field
from functools import cached_property

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.image.hints import Hints, Marks
from hncseg.image.picture import Picture

NOTHING_TO_SPLIT = "The picture is flat: there is nothing to split."


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A mask and what is known about it.

    Attributes
    ----------
    mask
        True on the object; the picture's shape.
    working_shape
        The shape of the grid that the cut was taken on.
    nc
        The normalized cut of the mask on that grid's graph; None if one side is empty.
    value
        The criterion's own objective; None for ``object``.
    optimal
        Whether no set that obeys the same seeds has a lower `value`. If not, the mask is the
        best of a chain.
    beta
        A β at which the chain gives this mask.
    alternatives
        Other plausible masks of the chain, each with its β.
    labels
        An integer a pixel when there are several regions or objects; 0 is background.
    notes
        What the user should know about this result, a sentence each.
    confidence
        How likely the mask is to be right, from 0 to 1; None for labels of regions.
    criterion
        What was minimised: ``object``, ``instances`` or the name of a plain criterion.
    seeding
        ``given`` if there were hints, and else ``automatic``.
    residual
        How far the spectral method's vector is from being an eigenvector.
    confidences
        That of each label in turn, for instances and for several objects.
    names
        What the editor called each object.
    """

    mask: Mask
    working_shape: tuple[int, ...]
    nc: float | None = None
    value: float | None = None
    optimal: bool = False
    beta: float | None = None
    alternatives: tuple[tuple[float, Mask], ...] = ()
    labels: Integers | None = None
    notes: tuple[str, ...] = ()
    confidence: float | None = None
    criterion: str = "object"
    seeding: str = "automatic"
    residual: float | None = None
    confidences: tuple[float, ...] = ()
    names: tuple[str, ...] = ()
    _source: tuple[Picture, Hints] | None = field(default=None, repr=False)

    @property
    def parts(self) -> Array:
        """The labels if there are any, and else the mask."""
        return self.mask if self.labels is None else self.labels

    @cached_property
    def alpha(self) -> Floats:
        """How much of each pixel the mask's object covers, from 0 to 1. A volume's is the mask."""
        from hncseg.image.refine.soft import soft_alpha

        assert self._source is not None
        picture, hints = self._source
        return soft_alpha(picture, self.mask, Marks.of(hints, picture.shape, many_labels=True))
