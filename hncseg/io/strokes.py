"""Finding strokes of paint on a blank sheet or on a copy of a picture.

A painted pixel is a blend of a stroke's colour and what lay beneath. It belongs to the stroke
where the paint covers at least half of it.
"""

from typing import NamedTuple

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.errors import InputError
from hncseg.io.raster import Raster

SHEETS = ((0, 0, 0, 0), (0, 0, 0, 255), (255, 255, 255, 255))  # transparent, black, white
MAX_COLOURS = 8  # more than this is a picture, not strokes
SAME = 8  # levels of 255 by which two decoders may disagree about one pixel
NOISE = 48  # levels by which saving as JPEG moves a pixel; fainter paint is then not seen
SPECK = 8  # pixels of one colour that such noise can make
FRINGE = 4  # pixels beside a stroke or a sharp edge in which JPEG invents colours
COLOUR_BIN = 32  # levels a channel that are pooled when looking for the commonest paint


class Stroke(NamedTuple):
    """One colour of paint and the flat indices of the pixels that it covers."""

    colour: tuple[int, ...]
    pixels: Integers


def find_strokes(drawing: Raster, image: Raster) -> list[Stroke]:
    """Find the colours of paint, commonest first, and the pixels that each covers."""
    drawn = _rgba(drawing)
    sheet = _sheet(drawn, _rgba(image))
    change = _difference(drawn, sheet)
    faint = (change > 0) & (change <= NOISE)
    lossy = drawing.alpha is None and faint.sum() > (change > NOISE).sum() / 2
    where = np.nonzero(change > (NOISE if lossy else SAME))
    flat = np.ravel_multi_index(where, change.shape)
    paint, under = drawn[where].astype(np.float32), sheet[where].astype(np.float32)

    colours: list[Floats] = []
    owner, closest = np.full(len(flat), -1), np.full(len(flat), np.inf)
    unexplained = _unlike_neighbours(paint, sheet, where) if lossy else change[where] > NOISE
    while unexplained.any():
        colour, members = _commonest(paint[unexplained], under[unexplained])
        if lossy and members < SPECK:
            break
        colours.append(colour)
        if len(colours) > MAX_COLOURS:
            raise InputError("these are not strokes on a blank sheet or on a copy of the image")
        cover, misfit = _blend(paint - under, colour - under)
        better = (misfit < closest) & (misfit < NOISE)
        owner[better] = np.where(cover[better] >= 0.5, len(colours) - 1, -1)
        closest[better] = misfit[better]
        unexplained &= misfit >= NOISE
        if lossy:
            unexplained &= ~_near(flat[owner >= 0], change.shape).flat[flat]
    return [
        Stroke(tuple(round(255 * c / rgba[3]) for c in rgba[:3].tolist()), flat[owner == k])
        for k, rgba in enumerate(colours)
        if rgba[3] > 0  # what was rubbed out is no stroke
    ]


def _sheet(drawn: Array, picture: Array) -> Array:
    """Return what the strokes were painted on."""
    sample = np.s_[..., :: 1 + drawn.shape[-2] // 500, :]  # some 500 columns settle which it is

    def likeness(sheet: Array) -> float:
        return (_difference(drawn[sample], sheet[sample]) <= SAME).mean()

    blanks = (np.broadcast_to(np.array(colour, np.uint8), drawn.shape) for colour in SHEETS)
    sheet = max((*blanks, picture), key=likeness)
    if (picture[sample][..., :3] == picture[sample][..., :1]).all() and likeness(sheet) < 0.9:
        # A grey picture is often painted on after its contrast was changed: colour is then paint.
        grey = drawn.copy()
        grey[..., :3] = drawn[..., :3].min(axis=-1, keepdims=True)
        unchanged = (_difference(drawn[sample], picture[sample]) <= SAME).mean() > 0.5
        if not unchanged and 1 > likeness(grey) > likeness(sheet) + 0.1:
            return grey
    return sheet


def _unlike_neighbours(paint: Floats, sheet: Array, where: tuple[Array, ...]) -> Mask:
    """Tell paint from the sheet's own colours, which JPEG smears across its sharp edges."""
    *pages, rows, columns = where
    height, width = sheet.shape[-3:-1]
    around = [
        sheet[*pages, (rows + down).clip(0, height - 1), (columns + across).clip(0, width - 1)]
        for down in (-1, 0, 1)
        for across in (-1, 0, 1)
    ]
    nearest = paint.clip(np.min(around, axis=0), np.max(around, axis=0))
    return np.abs(paint - nearest).max(axis=1) > NOISE


def _near(pixels: Integers, shape: tuple[int, ...]) -> Mask:
    from scipy import ndimage  # slow to load, and only lossy files need it

    covered = np.zeros(shape, bool)
    covered.flat[pixels] = True
    return ndimage.maximum_filter(covered, 2 * FRINGE + 1)


def _commonest(paint: Floats, under: Floats) -> tuple[Floats, int]:
    """Return the commonest colour, counting strong paint more than soft edges, and its count."""
    bins = np.ravel_multi_index(
        tuple((paint // COLOUR_BIN).astype(int).T), (256 // COLOUR_BIN,) * 4
    )
    members = bins == np.bincount(bins, np.square(paint - under).sum(axis=1)).argmax()
    return np.median(paint[members], axis=0), int(members.sum())


def _blend(change: Floats, full: Floats) -> tuple[Floats, Floats]:
    """Return the share of a `full` change that best gives each `change`, and what is left over."""
    cover = ((change * full).sum(axis=1) / np.maximum((full * full).sum(axis=1), 1)).clip(0)
    return cover, np.abs(change - cover[:, None] * full).max(axis=1)


def _rgba(raster: Raster) -> Array:
    """Return uint8 RGBA, multiplied by alpha, so that paint on any sheet is a straight blend."""
    pixels = raster.pixels[..., :3] if raster.pixels.shape[-1] > 2 else raster.pixels[..., :1]
    rgba = np.empty((*raster.shape, 4), np.uint8)
    rgba[..., :3], rgba[..., 3] = _eight_bits(pixels, raster), 255
    if raster.alpha is not None:
        rgba[..., 3] = _eight_bits(raster.alpha, raster)
        rgba[..., :3] = rgba[..., :3] * rgba[..., 3:].astype(np.uint16) // 255
    return rgba


def _eight_bits(values: Array, raster: Raster) -> Array:
    if values.dtype.kind == "u":
        return values >> 8 * (values.itemsize - 1)
    return raster.picture.tones(values) * 255


def _difference(first: Array, second: Array) -> Array:
    """Return the largest difference between the channels of uint8 pixels."""
    gaps = np.maximum(first, second) - np.minimum(first, second)
    return np.maximum(
        np.maximum(gaps[..., 0], gaps[..., 1]), np.maximum(gaps[..., 2], gaps[..., 3])
    )
