"""A picture's valid area, as every stage sees it, and the way back to the whole picture."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.image.features.colours import Colours
from hncseg.image.features.node_weights import pixel_weights
from hncseg.image.features.tones import tones_of
from hncseg.image.grid.area import valid_area
from hncseg.image.grid.neighborhood import nearest_known
from hncseg.image.grid.window import Window, seen_from, sizes_of, whole, widened
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import Marks
from hncseg.image.picture import Picture
from hncseg.image.remembering import Latest
from hncseg.options import GraphOptions


@dataclass(frozen=True, eq=False)
class Scene:
    """The `area` of the `original` picture. Places and grids count from the area's corner."""

    original: Picture
    area: Window
    options: GraphOptions
    # What evidence has measured without any marks. It must not refer to the scene.
    measured: Latest[object, Any] = field(default_factory=lambda: Latest(4), init=False)
    _colours: Latest[WorkingGrid, Colours] = field(default_factory=Latest, init=False)

    @classmethod
    def of(cls, picture: Picture, options: GraphOptions) -> Self:
        """Leave out the frame. Features stand in for the pixels, and have none."""
        area = valid_area(picture) if options.features is None else whole(picture.shape)
        return cls(picture, area, options)

    @classmethod
    def framed(cls, picture: Picture, options: GraphOptions) -> Self:
        """Take all of the picture."""
        return cls(picture, whole(picture.shape), options)

    def holding(self, marks: Marks) -> Self:
        """Return the scene with its frame if the object is marked there, or boxed in it."""
        everything, box = whole(self.original.shape), marks.box
        is_marked = marks.inside is not None and not marks.inside[self.area].any()
        is_missed = box is not None and 0 in sizes_of(seen_from(box, self.area))
        around = widened(self.area, 1, everything)
        is_boxed = box not in (None, everything) and widened(around, 0, box or ()) == around
        if self.area == everything or not (is_marked or is_missed or is_boxed):
            return self
        return self.framed(self.original, self.options)

    @cached_property
    def picture(self) -> Picture:
        """The pixels of the area."""
        return self.original.cropped(self.area)

    @property
    def shape(self) -> tuple[int, ...]:
        """The area's shape."""
        return self.picture.shape

    @cached_property
    def tones(self) -> Array:
        """The pixels or the given features as bytes, with channels last."""
        return tones_of(self.picture, self.options.features)

    @property
    def is_rgb(self) -> bool:
        """Whether the tones are red, green and blue."""
        return self.options.features is None and self.tones.shape[-1] == 3

    @cached_property
    def is_flat(self) -> bool:
        """Whether all valid pixels have one tone."""
        valid = self.picture.valid
        tones = self.tones.reshape(-1, self.tones.shape[-1]) if valid is None else self.tones[valid]
        samples = tones[:: 1 + len(tones) // 1000], tones  # the first settles it for any photo
        return all((each == tones[:1]).all() for each in samples)

    def grid(self, count: float, window: Window | None = None) -> WorkingGrid:
        """Return a grid of at most `count` cells over a window, or over all of the area."""
        return WorkingGrid.about(count, window or whole(self.shape), self.picture.spacing)

    def present(self, grid: WorkingGrid, which: Integers | None = None) -> Mask:
        """Return which cells, of all or of those numbered `which`, have a valid pixel."""
        if self.picture.valid is None:
            return np.ones(grid.shape if which is None else len(which), bool)
        return grid.touched(self.picture.valid, which)

    def colours(self, grid: WorkingGrid) -> Colours:
        """Return a grid's colours. The latest are kept, since several stages ask for them."""
        return self._colours.get(
            grid, lambda: Colours(nearest_known(self.means(grid), self.present(grid)), self.is_rgb)
        )

    def means(self, grid: WorkingGrid, which: Integers | None = None) -> Floats:
        """Return the mean tones, from 0 to 1, of each cell's valid pixels; 0 if it has none."""
        means = grid.down(self.tones, which)
        means /= 255
        if self.picture.valid is not None:
            shares = grid.down(self.picture.valid, which)[..., None]
            np.divide(means, shares, out=means, where=shares > 0)
        return means

    def node_weights(self, grid: WorkingGrid) -> Floats | None:
        """Return each cell's mean of the node weights, if some other than degrees were chosen."""
        choice = self.options.node_weights
        if choice is None or (isinstance(choice, str) and choice == "degree"):
            return None
        if isinstance(choice, str):
            weights = pixel_weights(self.picture, choice)
        else:
            weights = pixel_weights(self.original, choice)[self.area]
        return weights[grid.window] if grid.are_pixels else grid.down(weights).astype(np.float64)

    def placed(self, values: Array, window: Window, outside: float = 0) -> Array:
        """Return values of a window's pixels as an array of the whole picture."""
        if values.shape == self.original.shape:
            return values
        full = np.full(self.original.shape, outside, values.dtype)
        full[self.area][window] = values
        return full
