"""Where cells may be: the pixels that correlate with their neighbours better than noise does."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.calcium.activity import chunks, energy, square_sums

SEED_REACH = 0.2  # diameters from a seed to the side of its square, which should fit in a cell
BLOCK_SIDE = 0.5  # diameters; one seed a block gives every cell a few
NOISE_QUANTILE = 0.25  # this share of the frame is taken to be without cells
MOST_NOISE_CORRELATION = 0.25  # above it, what fills the frame is signal
SEED_DEVIATIONS = 4.0  # of noise; fewer spend time on seeds that lead to nothing


@dataclass(frozen=True, eq=False)
class Seeds:
    """The best pixel of each block, and the scale on which to judge them.

    Attributes
    ----------
    points
        (y, x) of each seed, best first.
    reach
        A seed stands for the square of pixels this close to it.
    correlation
        The mean correlation between the pixels of the square around each pixel.
    noise, least
        The `coherence` of a square of noise, and the least that a seed must have.
    """

    points: Integers
    reach: int
    correlation: Floats
    noise: float
    least: float

    @classmethod
    def of(cls, activity: Floats, diameter: float) -> Self:
        """Choose the seeds for cells of about this diameter."""
        reach = max(1, round(SEED_REACH * diameter))
        correlation, others = local_correlation(activity, reach), (2 * reach + 1) ** 2 - 1
        usual = float(np.quantile(correlation, NOISE_QUANTILE))
        noise = 1 + others * min(max(usual, 0), MOST_NOISE_CORRELATION)
        least = noise * (1 + SEED_DEVIATIONS * math.sqrt(2 / len(activity)))
        points = best_of_blocks(correlation, max(2, round(BLOCK_SIDE * diameter)))
        points = points[1 + others * correlation[*points.T] >= least]
        return cls(points, reach, correlation, noise, least)


def coherence(traces: Floats) -> float:
    """The energy of the columns' sum over the sum of their energies.

    It is 1 for independent pixels, and their number for pixels that move as one.
    """
    apart = float(np.vdot(traces, traces))
    return float(energy(traces.sum(axis=1))) / apart if apart else 0.0


def local_correlation(activity: Floats, reach: int) -> Floats:
    """Return the mean correlation between the pixels of the square around each pixel."""
    norms = np.sqrt(energy(activity))
    scale = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    parts = chunks(0, len(activity), norms.size)
    together = sum(energy(square_sums(activity[part] * scale, reach)) for part in parts)
    count = square_sums((norms > 0).astype(np.float32), reach)
    return (together - count) / np.maximum(count * (count - 1), 1)


def best_of_blocks(scores: Floats, side: int) -> Integers:
    """Return (y, x) of the best pixel in each block, best first."""
    y, x = np.unravel_index(np.argsort(-scores, axis=None, kind="stable"), scores.shape)
    firsts = np.unique(y // side * scores.shape[1] + x // side, return_index=True)[1]
    return np.column_stack([y, x])[np.sort(firsts)]
