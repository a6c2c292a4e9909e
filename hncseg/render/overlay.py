"""A picture with its mask or its regions drawn on it."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from PIL import Image

from hncseg.arrays import Array
from hncseg.image.grid.groups import largest
from hncseg.image.grid.neighborhood import outline_of
from hncseg.image.picture import Picture

# A mask takes the first colour, which is rare in photographs; labels take them in turn.
COLOURS = (
    *((255, 0, 170), (0, 200, 255), (255, 215, 0), (60, 220, 60), (255, 110, 0), (140, 90, 255)),
    *((0, 230, 190), (255, 60, 60), (190, 255, 60), (50, 110, 255), (255, 160, 200)),
)
TINT = 70  # opacity of 255: enough to tell inside from outside, little enough to see through
PIXELS_PER_LINE_WIDTH = 500  # so that an outline looks alike at any size that fills a screen
BAND_PIXELS = 2**18  # drawn at a time, which keeps the temporaries in the processor's cache
ABSENT = 128  # the grey of pixels that are transparent or not a number
MONTAGE_SLICES = 36  # more would each be too small to judge
TILE_SIDES = (128, 1024)  # smaller slices are enlarged to be seen, larger ones shrunk to fit
MONTAGE_GAP, CAPTION_HEIGHT = 2, 12

type Legend = Mapping[int, tuple[int, ...]]  # the colour of each class


def legend_of(classes: Iterable[int], chosen: Legend) -> Legend:
    """Give each class its chosen colour, or else the one that any such label has."""
    return {label: chosen.get(label, COLOURS[(label - 1) % len(COLOURS)]) for label in classes}


def display(picture: Picture, labels: Array | None = None) -> Array:
    """Return a two-dimensional picture as uint8 RGB. Other depths are stretched."""
    shown, span = np.empty((*picture.shape, 3), np.uint8), _span(picture, labels)
    for rows in _bands(picture.shape):
        _show(picture, rows, shown[rows], span)
    return shown


def _span(picture: Picture, labels: Array | None) -> float:
    """Return the share of the tones to show, so that a speck of glare leaves objects visible."""
    if picture.pixels.dtype == np.uint8 or labels is None or not labels.any():
        return 1.0
    step = 1 + int((labels.size / BAND_PIXELS) ** (1 / labels.ndim))
    some = (slice(None, None, step),) * labels.ndim
    tones, own = picture.tones(picture.pixels[some][..., :3]).max(axis=-1), labels[some]
    peaks = largest(own.ravel().astype(np.intp), tones.ravel())[1:]
    objects = [np.median(peaks[peaks > 0])] if peaks.any() else []
    return float(np.clip(1.5 * max([np.quantile(tones, 0.9), *objects]), 1e-4, 1))


def overlay(picture: Picture, labels: Array, legend: Legend | None = None) -> Array:
    """Return uint8 RGB with a mask, or each label but 0, tinted and outlined.

    A volume gives a montage of its slices, numbered from 0.
    """
    if labels.ndim == 2:
        return _draw(display(picture, labels), labels, legend)
    span = _span(picture, labels)
    return montage([_tile(picture, labels[z], z, z, legend, span) for z in _telling(labels)])


def overlay_pages(pages: Sequence[tuple[Picture, Array]], legend: Legend | None = None) -> Array:
    """Return one overlay for the pictures or volumes of a file, each with its labels."""
    if len(pages) == 1:
        return overlay(*pages[0], legend)
    tiles = []
    for number in _telling([labels for _, labels in pages]):
        picture, labels = pages[number]
        # A volume is shown by the slice that holds most of its object.
        part = slice(None) if labels.ndim == 2 else int((labels != 0).sum(axis=(1, 2)).argmax())
        tiles.append(_tile(picture, labels[part], part, number, legend, _span(picture, labels)))
    return montage(tiles)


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


def _telling(slices: Sequence[Array] | Array) -> list[int]:
    """Choose the slices of a montage: all, or else evenly over those that hold the object."""
    count = len(slices)
    held = [z for z in range(count) if slices[z].any()] or [0, count - 1]
    margin = max(0, MONTAGE_SLICES - (held[-1] - held[0] + 1))
    first = max(0, min(held[0] - margin // 2, count - MONTAGE_SLICES))
    last = min(count - 1, max(held[-1], first + MONTAGE_SLICES - 1))
    return np.linspace(first, last, min(count, MONTAGE_SLICES)).round().astype(int).tolist()


def _tile(
    picture: Picture,
    labels: Array,
    part: slice | int,
    number: int,
    legend: Legend | None,
    span: float,
) -> Array:
    """Draw a slice at a size fit for a montage, under its number."""
    from PIL import ImageDraw, ImageFont

    rgb = np.empty((*labels.shape, 3), np.uint8)
    _show(picture, part, rgb, span)
    side = max(labels.shape)
    zoom, step = math.ceil(TILE_SIDES[0] / side), math.ceil(side / TILE_SIDES[1])
    rgb, labels = (each[::step, ::step].repeat(zoom, 0).repeat(zoom, 1) for each in (rgb, labels))
    caption = Image.new("RGB", (rgb.shape[1], CAPTION_HEIGHT), "white")
    ImageDraw.Draw(caption).text((1, 1), str(number), "black", ImageFont.load_default_imagefont())
    return np.vstack([np.asarray(caption), _draw(rgb, labels, legend)])


def _bands(shape: tuple[int, ...]) -> list[slice]:
    rows = max(1, BAND_PIXELS // shape[1])
    return [slice(top, top + rows) for top in range(0, shape[0], rows)]


def _show(picture: Picture, part: slice | int, rgb: Array, span: float) -> None:
    """Fill `rgb` from the first three channels of a picture's rows or of a volume's slice."""
    values = picture.pixels[part][..., :3]
    if values.dtype != np.uint8:
        values = (np.minimum(picture.tones(values) * (255 / span), 255) + 0.5).astype(np.uint8)
    # Two channels are shown as magenta and green.
    rgb[:] = values if values.shape[-1] == 3 else values.take(range(3), axis=-1, mode="wrap")
    if picture.valid is not None:
        rgb[~picture.valid[part]] = ABSENT


def _draw(rgb: Array, labels: Array, legend: Legend | None) -> Array:
    """Paint on `rgb` in place."""
    width = max(1, round(max(labels.shape) / PIXELS_PER_LINE_WIDTH))
    outline = outline_of(labels, width)
    colours = [*legend_of(range(1, max(legend) + 1), legend).values()] if legend else COLOURS
    for rows in _bands(labels.shape):
        columns = np.flatnonzero(labels[rows].any(axis=0))
        if columns.size:
            part = rows, slice(columns[0], columns[-1] + 1)
            rgb[part] = _painted(rgb[part], labels[part], outline[part], colours)
    return rgb


def _painted(
    rgb: Array, labels: Array, outline: Array, colours: Sequence[tuple[int, ...]]
) -> Array:
    inside = labels != 0
    colour = inside if labels.dtype == bool else ((labels - 1) % len(colours) + 1) * inside
    paint = Image.fromarray(colour.astype(np.uint8) + (outline & inside) * np.uint8(len(colours)))
    # No paint, then each colour as a tint, then each as an outline.
    paints = (bytes((*colour, alpha)) for alpha in (TINT, 255) for colour in colours)
    paint.putpalette(bytes(4) + b"".join(paints), "RGBA")
    paint, painted = paint.convert("RGBA"), Image.fromarray(np.ascontiguousarray(rgb))
    painted.paste(paint, mask=paint)
    return np.asarray(painted)
