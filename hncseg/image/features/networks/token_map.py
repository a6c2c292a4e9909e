"""DINOv2's tokens over a picture of any size, at the scale of the examples."""

import hashlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hncseg.arrays import Floats
from hncseg.errors import InputError
from hncseg.image.features.networks.checkpoints import folders_of
from hncseg.image.grid.window import whole
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.picture import Picture, shares_of_white
from hncseg.image.remembering import Latest
from hncseg.options import ModelOptions

PATCH = 14  # pixels of the network's input
PATCHES = 32  # along a side of an example
MOST_PATCHES = 48  # along a side of what the network sees at once
COMPONENTS = 24  # strokes on a few pictures cannot tell what all 384 mean

_TOKENS = Latest[object, Floats](32)  # since learning looks at each example three times


@dataclass(frozen=True, eq=False)
class TokenMap:
    """Tokens of patches that are `side` pixels wide, with tones from `low` to `high`.

    They are given along the `axes` in which the examples' tokens vary most.
    """

    side: float
    low: float
    high: float
    axes: Floats | None = None

    @classmethod
    def of(cls, pictures: Sequence[Picture], options: ModelOptions) -> Self:
        """Fit the scale and the axes to the examples."""
        if len(pictures[0].shape) > 2:
            raise InputError("the examples are volumes, and --model is for flat pictures")
        side = float(np.median([math.sqrt(math.prod(each.shape)) for each in pictures])) / PATCHES
        ranges = [shares_of_white(np.array(p.tone_range, p.pixels.dtype)) for p in pictures]
        plain = cls(side, float(np.min(ranges)), float(np.max(ranges)))
        maps = [plain(picture, options)[1] for picture in pictures]
        tokens = np.concatenate([each.reshape(-1, each.shape[-1]) for each in maps])
        axes = np.linalg.eigh(np.cov(tokens.T)).eigenvectors[:, -COMPONENTS:]
        return cls(side, plain.low, plain.high, axes.astype(np.float32))

    def __call__(self, picture: Picture, options: ModelOptions) -> tuple[WorkingGrid, Floats]:
        """Return the patches and their tokens. Views overlap by half, and fade into each other."""
        folder = folders_of(options.weights)[1]
        from hncseg.image.features.networks.dino import tokens_of
        from hncseg.image.features.networks.loading import device_named

        shape = tuple(max(round(size / self.side), 1) for size in picture.shape)
        patches = WorkingGrid(whole(picture.shape), shape, (1.0, 1.0))
        sums, say = np.zeros((*shape, 1), np.float32), np.zeros((*shape, 1), np.float32)
        for view in itertools.product(*map(_views, shape)):
            sizes = [side.stop - side.start for side in view]
            rgb = self._pixels(picture, view, shape)
            where = folder, device_named(options.device)
            key = hashlib.sha256(rgb.tobytes()).digest(), rgb.shape, where
            tokens = _TOKENS.get(key, partial(tokens_of, rgb, *where))[1:].reshape(*sizes, -1)
            tokens = tokens if self.axes is None else tokens @ self.axes
            if not say.any():
                sums = sums.repeat(tokens.shape[-1], axis=-1)
            fade = np.outer(*(np.bartlett(size + 2)[1:-1] for size in sizes))[..., None]
            sums[view] += fade * tokens
            say[view] += fade
        return patches, sums / say

    def _pixels(self, picture: Picture, view: tuple[slice, ...], shape: tuple[int, ...]) -> Floats:
        sides = zip(view, np.divide(picture.shape, shape), strict=True)
        window = tuple(slice(round(at.start * px), max(round(at.stop * px), 1)) for at, px in sides)
        values = np.nan_to_num(shares_of_white(picture.pixels[window]))
        if values.shape[-1] != 3:
            values = values.mean(axis=-1, keepdims=True).repeat(3, axis=-1)
        sizes = tuple(PATCH * (side.stop - side.start) for side in view)
        seen = WorkingGrid(whole(values.shape[:2]), sizes, (1.0, 1.0))
        cells = seen.within_pixels()
        tones = (cells.resampled(cells.down(values), seen) - self.low) / (self.high - self.low or 1)
        return 255 * tones.clip(0, 1)


def _views(count: int) -> list[slice]:
    if count <= MOST_PATCHES:
        return [slice(0, count)]
    starts = np.linspace(0, count - PATCHES, math.ceil(2 * count / PATCHES) - 1).round().astype(int)
    return [slice(start, start + PATCHES) for start in starts.tolist()]
