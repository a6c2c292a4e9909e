"""Measures that tell things on a plain background from a photo of a scene."""

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.image.features.background import ROUNDING, principal_contrast, without_background
from hncseg.image.grid.window import whole
from hncseg.image.grid.working import WorkingGrid


def plainness(tones: Floats, present: Mask) -> dict[str, float]:
    """Return the logs of some ratios, none of which a flip, a turn or a change of gain moves."""
    residuals, misfit = without_background(tones, present)
    lighting = tones[..., 0] - residuals[0]
    residuals *= present
    along = principal_contrast(residuals)
    energy = np.einsum("c...,c...->...", residuals, residuals)
    distance = np.sqrt(energy)
    height = np.sqrt(_mean(energy, energy)) + ROUNDING
    inside = np.clip(distance * np.float32(2 / height) - 0.5, 0, 1)
    outside = present - inside

    rough_inside = rough_outside = outline = 0.0
    for axis in range(present.ndim):
        here, there = ((*[slice(None)] * axis, part) for part in (np.s_[1:], np.s_[:-1]))
        steps = abs(distance[here] - distance[there])
        rough_inside += _mean(steps, inside[here] * inside[there]) / present.ndim
        rough_outside += _mean(steps, outside[here] * outside[there]) / present.ndim
        outline += float(abs(inside[here] - inside[there]).sum()) / present.ndim

    area, power = float(inside.sum()) + 1, float(along.var()) + ROUNDING**2
    ratios = {
        "misfit": misfit / height,
        "lighting": lighting.std() / height,
        "clutter": _mean(distance, outside) / height,
        "rough background": rough_outside / height,
        "rough objects": rough_inside / height,
        "uneven objects": _mean(abs(distance - _mean(distance, inside)), inside) / height,
        "half tones": _mean(outside, inside),
        "cover": area / inside.size,
        "outline": outline / area,
        "other hues": 1 - _mean(along * along, present) / (_mean(energy, present) or 1),
        "other polarity": _mean(along < 0, along * along),
    }
    blocks = np.stack([along, inside], axis=-1)
    for name in ("fine", "middle", "coarse"):
        shape = blocks.shape[:-1]
        blocks = WorkingGrid.about(np.prod(shape) / 3**2, whole(shape), None).down(blocks)
        ratios[f"{name} structure"] = blocks[..., 0].var() / power
        ratios[f"{name} spread"] = blocks[..., 1].mean() / (_mean(*[blocks[..., 1]] * 2) or 1)
    return {name: float(np.log(ratio + 2 * ROUNDING)) for name, ratio in ratios.items()}


def _mean(values: Floats | Mask, weights: Floats | Mask) -> float:
    total = np.count_nonzero(weights) if weights.dtype == bool else weights.sum()
    return float(values.ravel() @ weights.ravel() / (total or 1))
