"""A picture and its hints at the size that a plain graph is built for, and the way back."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Array, Integers, Mask
from hncseg.image.features.given import features_on
from hncseg.image.hints import BACKGROUND, OBJECT, Hints, size_text
from hncseg.image.picture import Picture


@dataclass(frozen=True, eq=False)
class Workspace:
    """`picture` and `marks` are `original` and `original_marks`, shrunk if they were too large.

    The nodes of a graph are the valid pixels of `picture`, in order.
    """

    picture: Picture
    marks: Integers
    original: Picture
    original_marks: Integers

    @classmethod
    def within(cls, most_pixels: float, picture: Picture, hints: Hints) -> Self:
        """Shrink by averaging. Where marks of both kinds meet in one pixel, the object's wins."""
        marks = hints.marks(picture.shape)
        shape = _fitting_shape(picture, most_pixels)
        if shape == picture.shape:
            return cls(picture, marks, picture, marks)
        small_marks = np.zeros(shape, np.uint8)
        for label in (BACKGROUND, OBJECT) if hints else ():
            small_marks[features_on(marks == label, shape)[..., 0] > 0] = label
        return cls(_shrunk(picture, shape), small_marks, picture, marks)

    @property
    def is_shrunk(self) -> bool:
        """Whether a node stands for several pixels."""
        return self.picture is not self.original

    @property
    def size_note(self) -> str:
        """Say at what size the work was done."""
        return f"The graph is of the picture shrunk to {size_text(self.picture.shape)}."

    def at_nodes(self, values: Array) -> Array:
        """Return a value a node from a value a pixel."""
        return values.ravel() if self.picture.valid is None else values[self.picture.valid]

    def at_pixels(self, values: Array, absent: float = 0) -> Array:
        """Return a value a pixel from a value a node."""
        if self.picture.valid is None:
            return values.reshape(self.picture.shape)
        spread = np.full(self.picture.shape, absent, values.dtype)
        spread[self.picture.valid] = values
        return spread

    def full_mask(self, nodes: Mask) -> Mask:
        """Return a set of nodes as a mask of the original picture that obeys its marks."""
        mask = self.at_pixels(nodes)
        if self.is_shrunk:
            mask = features_on(mask, self.original.shape)[..., 0] > 0.5
            mask = (mask | (self.original_marks == OBJECT)) & (self.original_marks != BACKGROUND)
        return mask if self.original.valid is None else mask & self.original.valid


def _fitting_shape(picture: Picture, most_pixels: float) -> tuple[int, ...]:
    """Shrink all axes alike, except those that are down to one pixel.

    In a stack whose slices lie far apart, the finer axes go first, until voxels are cubes.
    """
    shape = picture.shape
    if picture.spacing and math.prod(shape) > most_pixels:
        spacing = np.array(picture.spacing)
        for step in np.geomspace(spacing.min(), spacing.max(), 200):
            sizes = np.ceil(picture.shape * np.minimum(spacing / step, 1)).astype(int)
            shape = tuple(sizes.tolist())
            if math.prod(shape) <= most_pixels:
                break
    while math.prod(shape) > most_pixels:
        factor = (most_pixels / math.prod(shape)) ** (1 / sum(size > 1 for size in shape))
        shape = tuple(max(1, int(size * factor)) for size in shape)
    return shape


def _shrunk(picture: Picture, shape: tuple[int, ...]) -> Picture:
    pixels, valid = picture.pixels, picture.valid
    if pixels.dtype.itemsize > 2:  # single precision might lose its steps beside a large offset
        pixels = picture.tones()
    spacing = picture.spacing and tuple(np.multiply(picture.spacing, picture.shape) / shape)
    if valid is None:
        return Picture(features_on(pixels, shape), None, spacing)
    share = features_on(valid, shape)
    means = features_on(np.where(valid[..., None], pixels, 0), shape) / np.where(share, share, 1)
    return Picture(means, share[..., 0] > 0, spacing)
