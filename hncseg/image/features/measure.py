"""One way to measure all pictures of an experiment, fixed by the examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.errors import InputError
from hncseg.image.features.scale_space import REACH, ScaleSpace
from hncseg.image.grid.neighborhood import nearest_known
from hncseg.image.grid.window import Window, seen_from, sizes_of, whole
from hncseg.image.picture import Picture, shares_of_white

MOST_PLANES = 16  # more channels are reduced to their principal axes
SAMPLE = 50_000  # pixels of each example
WILD = 1e-4  # this share of the values at each end, such as hot pixels, does not set the scale


class Measured(NamedTuple):
    """The `levels` of a scale space, and a `window` of it whose features are whole."""

    space: ScaleSpace
    levels: list[Floats]
    window: Window

    def rows(self, places: tuple[Integers, ...]) -> Floats:
        """Return the features of some of the window's pixels."""
        shifted = (at + side.start for at, side in zip(places, self.window, strict=True))
        return self.space.rows(self.levels, tuple(shifted))


@dataclass(frozen=True, eq=False)
class Measure:
    """Channels less their `means`, times `axes`, are planes that span about ±1 in the examples.

    No picture is stretched by its own extremes, so an empty one stays empty.
    """

    space: ScaleSpace
    means: Floats
    axes: Floats

    @classmethod
    def of(cls, pictures: Sequence[Picture]) -> Self:
        """Take the scale and the voxel's proportions from pictures of one kind."""
        first = pictures[0]
        space = ScaleSpace(first.spacing or (1.0,) * len(first.shape))
        values = np.concatenate([_some_values(picture) for picture in pictures])
        values = values.clip(*np.quantile(values, (WILD, 1 - WILD), axis=0))
        means, spreads = values.mean(axis=0), values.std(axis=0)
        spreads[spreads == 0] = spreads.max() or 1
        units = (values - means) / spreads
        axes = np.linalg.eigh(units.T @ units).eigenvectors[:, ::-1][:, :MOST_PLANES]
        axes = axes / spreads[:, None] / np.sqrt(len(means))
        return cls(space, means.astype(np.float32), axes.astype(np.float32))

    def planes(self, picture: Picture) -> Floats:
        """Return a picture's planes, on the first axis. Invalid pixels take a neighbour's."""
        values = shares_of_white(picture.pixels)
        if picture.valid is not None:
            values[~picture.valid] = self.means
            values = nearest_known(values, picture.valid)
        values -= self.means
        return (self.axes.T @ values.reshape(-1, len(self.means)).T).reshape(-1, *picture.shape)

    def __call__(self, picture: Picture, window: Window) -> Measured:
        """Measure a window, with as much around it as its features see."""
        outer = self.space.around(window, REACH, whole(picture.shape))
        levels = list(self.space.levels(self.planes(picture.cropped(outer))))
        return Measured(self.space, levels, seen_from(window, outer))


def refuse_unlike(picture: Picture, n_axes: int, n_channels: int, others: str) -> None:
    """Refuse a picture that has other axes or channels than the `others`."""
    kinds = {2: "flat", 3: "a volume"}
    if len(picture.shape) != n_axes:
        raise InputError(f"it is {kinds[len(picture.shape)]}, unlike {others}; see --slices")
    if (count := picture.pixels.shape[-1]) != n_channels:
        raise InputError(f"it has {count} channel{'s' * (count != 1)}, and {others} {n_channels}")


def some_places(picture: Picture, window: Window, count: int) -> tuple[Integers, ...]:
    """Return up to so many valid pixels of a window, always the same ones."""
    rng = np.random.default_rng(0)
    places = tuple(rng.integers(size, size=count) for size in sizes_of(window))
    if picture.valid is None:
        return places
    valid = picture.valid[window]
    return tuple(at[valid[places]] for at in places) if valid[places].any() else np.nonzero(valid)


def _some_values(picture: Picture) -> Floats:
    places = some_places(picture, whole(picture.shape), SAMPLE)
    return shares_of_white(picture.pixels[places]).astype(np.float64)
