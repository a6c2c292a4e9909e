"""Measures that tell things on a plain background from a photo of a scene."""

import math

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.image.features.background import ROUNDING, principal_contrast, without_background
from hncseg.image.grid.window import whole
from hncseg.image.grid.working import WorkingGrid


def plainness(tones: Floats, present: Mask) -> dict[str, float]:
    """Return the logs of some ratios, none of which a flip or a turn changes.

    Noise fades as a picture shrinks and outlines stay few, but a scene has detail at every scale.
    """
    residuals, misfit = without_background(tones, present)
    residuals *= present
    along = principal_contrast(residuals)
    energy = np.einsum("c...,c...->...", residuals, residuals)
    distance, height = np.sqrt(energy), math.sqrt(_mean(energy, energy)) + ROUNDING
    inside = np.clip(distance * (2 / height) - 1 / 2, 0, 1)  # a soft threshold at half the height
    outside = 1 - inside
    ratios = {
        "height": height,
        "peak": height / (distance.max() + ROUNDING),
        "misfit": misfit / height,
        "clutter": _mean(distance, outside) / height,
        "cover": inside.mean(),
        "half tones": _mean(outside, inside),
        "outline": _slopes(inside).sum() / (inside.sum() + 1),
        "other hues": 1 - np.vdot(along, along) / (energy.sum() or 1),
        "other polarity": _mean((along < 0).astype(np.float32), along * along),
        "uneven grain": np.log(_shrunk(_shrunk(_slopes(along))) + ROUNDING).std(),
    }
    variance = along.var() + ROUNDING**2
    for scale in ("fine", "middle", "coarse"):
        slopes = _slopes(along) + ROUNDING
        along, inside = _shrunk(along), _shrunk(inside)
        ratios |= {
            f"{scale} slope": slopes.mean() / height,
            f"{scale} grain": np.exp(np.log(slopes).mean()) / height,
            f"{scale} evenness": slopes.mean() / _mean(slopes, slopes),
            f"{scale} structure": along.var() / variance,
            f"{scale} spread": inside.mean() / (_mean(inside, inside) or 1),
        }
    return {name: math.log(ratio + ROUNDING) for name, ratio in ratios.items()}


def _slopes(values: Floats) -> Floats:
    """Return each cell's mean step to its neighbours."""
    slopes = np.zeros_like(values)
    for axis in range(values.ndim):
        along, sums = values.swapaxes(0, axis), slopes.swapaxes(0, axis)
        steps = abs(along[1:] - along[:-1])
        sums[1:] += steps
        sums[:-1] += steps
    return slopes / (2 * values.ndim)


def _shrunk(values: Floats) -> Floats:
    """Return the means of cells that are three times as wide."""
    shape = tuple(max(size // 3, 1) for size in values.shape)
    return WorkingGrid(whole(values.shape), shape, (1.0,) * values.ndim).down(values)


def _mean(values: Floats, weights: Floats) -> float:
    return float(np.vdot(values, weights) / (weights.sum() or 1))
