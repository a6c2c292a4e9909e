"""Cells outlined and numbered on a picture of a movie's activity."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from hncseg.arrays import Array
from hncseg.calcium.find import Cells
from hncseg.render.overlay import COLOURS

CELL_WIDTH = 48  # pixels; the picture is enlarged until a cell can hold its number
LONGEST_SIDE = 2048  # pixels, beyond which it is not enlarged
WHITE = 200  # of 255, so that the colours stand out on the brightest cells too


def cell_overlay(cells: Cells) -> Array:
    """Return uint8 RGB in which each cell has its whole outline, so that overlaps show."""
    most = LONGEST_SIDE // max(cells.correlation.shape)
    zoom = max(1, min(round(CELL_WIDTH / cells.diameter), most))
    grey = (WHITE * np.sqrt(cells.correlation.clip(0, 1))).astype(np.uint8)
    rgb = np.repeat(grey.repeat(zoom, axis=0).repeat(zoom, axis=1)[..., None], 3, axis=-1)
    for number, places in enumerate(cells.coordinates):
        rgb[*_outline(places, zoom).T] = COLOURS[number % len(COLOURS)]
    picture = Image.fromarray(rgb)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(max(8, zoom * cells.diameter / 3.5))
    for number, places in enumerate(cells.coordinates):
        y, x = (places.mean(axis=0) + 0.5) * zoom
        colour = COLOURS[number % len(COLOURS)]
        pen.text((x, y), str(number + 1), colour, font, "mm", stroke_width=1, stroke_fill="black")
    return np.asarray(picture)


def _outline(places: Array, zoom: int) -> Array:
    """The pixels of the enlarged picture that lie just inside a cell's edge."""
    corner = places.min(axis=0)
    mask = np.zeros(np.ptp(places, axis=0) + 1, bool)
    mask[*(places - corner).T] = True
    mask = mask.repeat(zoom, axis=0).repeat(zoom, axis=1)
    inner = ndimage.binary_erosion(mask, iterations=2 if zoom > 2 else 1)
    return np.argwhere(mask & ~inner) + corner * zoom
