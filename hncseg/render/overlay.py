"""A picture with its mask or its regions drawn on it."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from hncseg.arrays import Array
from hncseg.image.picture import Picture

# A mask takes the first colour, which is rare in photographs; labels take them in turn.
COLOURS = (
    *((255, 0, 170), (0, 200, 255), (255, 215, 0), (60, 220, 60), (255, 110, 0), (140, 90, 255)),
    *((0, 230, 190), (255, 60, 60), (190, 255, 60), (50, 110, 255), (255, 160, 200)),
)
TINT = 70  # opacity of 255: enough to tell inside from outside, little enough to see through
# No paint, then each colour as a tint, then each as an outline.
PALETTE = bytes(4) + b"".join(bytes((*rgb, alpha)) for alpha in (TINT, 255) for rgb in COLOURS)
PIXELS_PER_LINE_WIDTH = 500  # so that an outline looks alike at any size that fills a screen
BAND_PIXELS = 2**18  # drawn at a time, which keeps the temporaries in the processor's cache
ABSENT = 128  # the grey of pixels that are transparent or not a number
MONTAGE_SLICES = 36  # more would each be too small to judge
MONTAGE_GAP = 2


def display(picture: Picture) -> Array:
    """Return a two-dimensional picture as uint8 RGB; other depths are stretched to their range."""
    shown = np.empty((*picture.shape, 3), np.uint8)
    for rows in _bands(picture.shape):
        _show(picture, rows, shown[rows])
    return shown


def overlay(picture: Picture, labels: Array) -> Array:
    """Return uint8 RGB with a mask, or each label but 0, tinted and outlined.

    A volume gives a montage of its slices.
    """
    if labels.ndim == 2:
        return _draw(display(picture), labels)
    slices = spread(len(labels))
    tiles = np.empty((len(slices), *labels.shape[1:], 3), np.uint8)
    for z, tile in zip(slices, tiles, strict=True):
        _show(picture, z, tile)
        _draw(tile, labels[z])
    return montage(list(tiles))


def spread(count: int) -> list[int]:
    """Choose the slices that a montage shows, evenly from first to last."""
    return np.linspace(0, count - 1, min(count, MONTAGE_SLICES)).round().astype(int).tolist()


def montage(tiles: Sequence[Array]) -> Array:
    """Lay RGB pictures out in reading order on a nearly square sheet."""
    if len(tiles) == 1:
        return tiles[0]
    height, width = np.max([tile.shape[:2] for tile in tiles], axis=0) + MONTAGE_GAP
    columns = min(len(tiles), math.ceil(math.sqrt(len(tiles) * height / width)))
    rows = math.ceil(len(tiles) / columns)
    sheet = np.full((rows * height - MONTAGE_GAP, columns * width - MONTAGE_GAP, 3), 255, np.uint8)
    for number, tile in enumerate(tiles):
        top, left = number // columns * height, number % columns * width
        sheet[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return sheet


def _bands(shape: tuple[int, ...]) -> list[slice]:
    rows = max(1, BAND_PIXELS // shape[1])
    return [slice(top, top + rows) for top in range(0, shape[0], rows)]


def _show(picture: Picture, part: slice | int, rgb: Array) -> None:
    """Fill `rgb` from the first three channels of a picture's rows or of a volume's slice."""
    values = picture.pixels[part][..., :3]
    if values.dtype != np.uint8:
        values = (picture.tones(values) * 255 + 0.5).astype(np.uint8)
    # Two channels are shown as magenta and green.
    rgb[:] = values if values.shape[-1] == 3 else values.take(range(3), axis=-1, mode="wrap")
    if picture.valid is not None:
        rgb[~picture.valid[part]] = ABSENT


def _draw(rgb: Array, labels: Array) -> Array:
    """Paint on `rgb` in place."""
    width = max(1, round(max(labels.shape) / PIXELS_PER_LINE_WIDTH))
    outline = _outline(labels, width)
    for rows in _bands(labels.shape):
        columns = np.flatnonzero(labels[rows].any(axis=0))
        if columns.size:
            part = rows, slice(columns[0], columns[-1] + 1)
            rgb[part] = _painted(rgb[part], labels[part], outline[part])
    return rgb


def _painted(rgb: Array, labels: Array, outline: Array) -> Array:
    inside = labels != 0
    colour = inside if labels.dtype == bool else ((labels - 1) % len(COLOURS) + 1) * inside
    paint = Image.fromarray(colour.astype(np.uint8) + (outline & inside) * np.uint8(len(COLOURS)))
    paint.putpalette(PALETTE, "RGBA")
    paint, painted = paint.convert("RGBA"), Image.fromarray(np.ascontiguousarray(rgb))
    painted.paste(paint, mask=paint)
    return np.asarray(painted)


def _outline(labels: Array, width: int) -> Array:
    """Mark the pixels that have another label `width` away along a row or a column."""
    outline = np.zeros(labels.shape, bool)
    for values, marks in ((labels, outline), (labels.T, outline.T)):
        differs = values[width:] != values[:-width]
        marks[width:] |= differs
        marks[:-width] |= differs
    return outline
