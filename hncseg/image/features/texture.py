"""Texture: how rough a picture is along each direction, at a cell's size and at half of that."""

from copy import replace

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.image.features.edges import SHARP, above_noise, blurred, lightness
from hncseg.image.grid.window import whole
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.scene import Scene

DIRECTIONS = {2: ((0, 1), (1, 0), (1, 1), (1, -1)), 3: ((0, 0, 1), (0, 1, 0), (1, 0, 0))}


def texture(scene: Scene, grid: WorkingGrid) -> Floats:
    """Return each cell's log roughness, with a channel for each size and direction."""
    halves = scene.grid(grid.count * 2 ** len(grid.shape))
    fine = replace(grid, window=whole(halves.shape)).down(_roughness(scene.colours(halves).tones))
    sizes = _roughness(scene.colours(grid).tones), fine
    return above_noise(blurred(np.concatenate(sizes, axis=-1), grid.spacing, SHARP))


def _roughness(tones: Floats) -> Floats:
    """Return the size of the second difference of light."""
    light = lightness(tones)
    padded = np.pad(light, 1, "edge")

    def shifted(offset: Integers) -> Floats:
        return padded[tuple(map(slice, 1 + offset, 1 + offset + light.shape, strict=True))]

    offsets = np.array(DIRECTIONS[light.ndim])
    return np.stack([abs(2 * light - shifted(way) - shifted(-way)) for way in offsets], -1)
