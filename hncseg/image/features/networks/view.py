"""A window of a scene as the networks see it: stretched to a square of red, green and blue."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hncseg.arrays import Array, Floats
from hncseg.image.features.networks import dino, sam
from hncseg.image.features.networks.checkpoints import folders_of
from hncseg.image.features.networks.loading import device_named
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.scene import Scene
from hncseg.options import MODELS, Model, ModelOptions


@dataclass(frozen=True, eq=False)
class View:
    """The window of `grid`. Each network runs when it is first needed."""

    scene: Scene
    grid: WorkingGrid
    goal: ModelOptions

    @property
    def model(self) -> Model:
        """The sizes to work at."""
        return MODELS[str(self.goal.model)]

    @cached_property
    def encoding(self) -> sam.Encoding:
        """SAM's."""
        return self._through(sam.encode, self.model.side, folders_of(self.goal.weights)[0])

    def tokens(self, side: int) -> Floats:
        """Return DINO's, for a square of this side."""
        return self._through(dino.tokens_of, side, folders_of(self.goal.weights)[1])

    def _through[T](self, network: Callable[[Array, Path, str], T], side: int, folder: Path) -> T:
        square = self.grid.resized((side, side))
        cells = square.within_pixels()
        tones = cells.resampled(self.scene.means(cells), square)
        if not self.scene.is_rgb:
            tones = tones.mean(axis=-1, keepdims=True).repeat(3, axis=-1)
        rgb = np.rint(255 * tones).astype(np.uint8).tobytes()
        return _remembered(network, rgb, side, folder, device_named(self.goal.device))


@lru_cache(4)
def _remembered(network: Callable[..., Any], rgb: bytes, side: int, *where: Any) -> Any:
    """The latest pictures are known by their pixels, so that a further click encodes nothing."""
    return network(np.frombuffer(rgb, np.uint8).reshape(side, side, 3), *where)
