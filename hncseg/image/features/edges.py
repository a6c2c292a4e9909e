"""Signs of an outline between neighbouring cells: a sharp step in light, a broad one in shade."""

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Mask
from hncseg.image.grid.lattice import Lattice

# Blurs, in cells. The edges within a texture are sharp, but cancel out under the broad one.
SHARP, BROAD = 0.7, 5.0
FAINT = 0.005  # smaller differences are noise


def edge_strengths(
    light: Floats, shades: Floats, spacing: tuple[float, ...], lattice: Lattice, present: Mask
) -> tuple[Floats, Floats]:
    """Return both steps along each edge of a lattice, whose nodes are the `present` cells."""

    def steps(values: Floats, blur: float) -> Floats:
        squares = lattice.squared_steps(blurred(values, spacing, blur)[present])
        return above_noise(np.sqrt(squares) / lattice.lengths)

    return steps(light, SHARP), steps(shades, BROAD)


def lightness(tones: Floats) -> Floats:
    """Return the mean of the channels."""
    return tones @ np.full(tones.shape[-1], 1 / tones.shape[-1], np.float32)


def blurred(values: Floats, spacing: tuple[float, ...], blur: float) -> Floats:
    """Blur each channel of a grid by a length that is counted in its shortest steps."""
    sigmas = np.divide(min(spacing), spacing) * blur
    return ndimage.gaussian_filter(values, sigmas, axes=range(len(spacing)))


def above_noise(differences: Floats) -> Floats:
    """Return differences as logs that are 0 on flat ground."""
    return np.log1p(differences / FAINT)
