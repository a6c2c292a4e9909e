"""What tells regions apart, on a coarse grid: colour, texture and the strength of edges."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage
from scipy.cluster import vq

from hncseg.arrays import Floats, Integers, Mask
from hncseg.image.features.given import features_on
from hncseg.image.object.blocks import Blocks
from hncseg.image.object.colors import SPAN, Colors

# More words tell finer shades apart, and make the histograms of small regions noisier.
COLOR_WORDS, TEXTURE_WORDS = 48, 24
# Words are fitted to about this many blocks; more cost time and change little.
WORD_SAMPLE = 3000
# Shading changes lightness within a surface, so hue counts double.
LAB_WEIGHTS = np.array([1, 2, 2], np.float32)
# In blocks: the blur of a sharp edge, of a broad one, and the surround that it must stand out of.
SHARP, BROAD, SURROUND = 0.7, 2.0, 8.0
# Differences below this, in CIELAB units, are noise.
FAINT = 0.5
# A slope below this share of its surround's is as good as none.
UNREMARKABLE = 0.2
# Along which texture is measured, by dimension.
DIRECTIONS = {2: ((0, 1), (1, 0), (1, 1), (1, -1)), 3: ((0, 0, 1), (0, 1, 0), (1, 0, 0))}


@dataclass(frozen=True, eq=False)
class Cues:
    """Each array has one entry for each block of `valid`, in order.

    Attributes
    ----------
    colors
        The mean colour, with channels last.
    words
        The nearest of the picture's typical colours, and of its typical textures.
    edges
        The evidence for an outline: 0 on flat ground, and growing as a log of odds.
    """

    valid: Mask
    colors: Floats
    words: tuple[Integers, Integers]
    edges: Floats

    @classmethod
    def of(cls, colors: Colors, blocks: Blocks) -> Self:
        """Measure the picture on these blocks, and its texture also on blocks of half the side."""
        halves = Blocks.about(
            blocks.count * 2 ** len(blocks.shape), blocks.window, blocks.pixel_spacing
        )
        tones, valid = colors.filled_tones(blocks)
        values = colors.perceived(tones) * (LAB_WEIGHTS if colors.is_rgb else 1)
        sharp = np.divide(min(blocks.spacing), blocks.spacing) * SHARP
        roughness = [_roughness(tones), _roughness(colors.filled_tones(halves)[0])]
        texture = np.concatenate([features_on(rough, blocks.shape) for rough in roughness], -1)
        texture = np.log(ndimage.gaussian_filter(texture, (*sharp, 0)) + FAINT)
        words = _words(values[valid], COLOR_WORDS), _words(texture[valid], TEXTURE_WORDS)
        return cls(valid, values[valid], words, _edges(values, blocks.spacing)[valid])


def _roughness(tones: Floats) -> Floats:
    """Return the size of the second difference of lightness, with a channel for each direction."""
    lightness = tones @ np.full(tones.shape[-1], SPAN / tones.shape[-1], np.float32)
    padded = np.pad(lightness, 1, "edge")

    def shifted(offset: Integers) -> Floats:
        return padded[tuple(map(slice, 1 + offset, 1 + offset + lightness.shape, strict=False))]

    offsets = np.array(DIRECTIONS[lightness.ndim])
    return np.stack([abs(2 * lightness - shifted(way) - shifted(-way)) for way in offsets], -1)


def _edges(values: Floats, spacing: tuple[float, ...]) -> Floats:
    """An outline is steep, and steeper than its surround, which the edges of a texture are not."""
    unit = np.divide(min(spacing), spacing)
    sharp, broad = _slope(values, unit, SHARP), _slope(values, unit, BROAD)
    surround = ndimage.gaussian_filter(broad, unit * SURROUND, truncate=2.5)
    return np.log1p(sharp / FAINT) / 2 + np.log1p(broad / (surround + FAINT) / UNREMARKABLE)


def _slope(values: Floats, unit: Floats, blur: float) -> Floats:
    smooth = ndimage.gaussian_filter(values, (*unit * blur, 0), truncate=3)
    slopes = (
        ndimage.correlate1d(smooth, [-scale / 2, 0, scale / 2], axis)
        for axis, scale in enumerate(unit)
    )
    return np.sqrt(sum(np.einsum("...c,...c", slope, slope) for slope in slopes))


def _words(values: Floats, count: int) -> Integers:
    """Cluster by k-means, from starts spread over the picture so that nothing is random."""
    sample = values[:: math.ceil(len(values) / WORD_SAMPLE)]
    starts = sample[np.linspace(0, len(sample) - 1, count).astype(int)]
    centres, _ = vq.kmeans(sample, starts, thresh=0.005 * float(sample.std(axis=0).max()))
    return vq.vq(values, centres)[0]
