"""Turning a scribble file into labels, whether it holds numbers or painted strokes.

A painted pixel is a blend of a stroke's colour and what lay beneath: a blank sheet or the picture
itself. It is marked where the stroke covers at least half of it.
"""

import colorsys
from typing import NamedTuple

import numpy as np
from PIL import ImageColor

from hncseg.arrays import Array, Floats, Integers
from hncseg.errors import InputError, OptionError
from hncseg.image.hints import BACKGROUND, OBJECT, size_text
from hncseg.io.raster import Raster

OBJECT_COLOURS = ("green", "yellow", "white")
BACKGROUND_COLOURS = ("red", "blue", "black")
# Each name holds the hues below its angle.
HUES = {20: "red", 45: "orange", 72: "yellow", 168: "green", 190: "cyan", 265: "blue", 335: "pink"}
SHEETS = ((0, 0, 0, 0), (0, 0, 0, 255), (255, 255, 255, 255))  # transparent, black, white

MAX_LABEL = 63  # a grey image with higher values is taken for strokes
MAX_COLOURS = 8  # more than this is a picture, not strokes
SAME = 8  # levels of 255 by which two decoders may disagree about one pixel
NOISE = 48  # levels by which saving as JPEG moves a pixel; fainter paint is then not seen
SPECK = 8  # pixels of one colour that such noise can make
FRINGE = 4  # pixels beside a stroke in which JPEG invents colours
COLOUR_BIN = 32  # levels a channel that are pooled when looking for the commonest paint


class Stroke(NamedTuple):
    """One colour of paint and the flat indices of the pixels that it covers."""

    colour: tuple[int, ...]
    pixels: Integers


def read_scribbles(
    drawn: Raster, image: Raster, fg_color: str | None = None, bg_color: str | None = None
) -> Integers:
    """Return a label a pixel: 0 for no mark, 1 for object, 2 for background, more for regions."""
    if drawn.shape != image.shape:
        raise InputError(
            f"the scribbles are {size_text(drawn.shape)}, but the image is {size_text(image.shape)}"
        )
    named = {OBJECT: fg_color, BACKGROUND: bg_color}
    colours = {label: parse_colour(name) for label, name in named.items() if name}
    labels = _stored_labels(drawn, use_palette=not colours)
    if labels is None:
        labels = np.zeros(drawn.shape, np.uint8)
        strokes = _find_strokes(_rgba(drawn), _rgba(image))
        for stroke, label in zip(strokes, _meanings(strokes, colours), strict=True):
            labels.flat[stroke.pixels] = label
    return labels


def parse_colour(text: str) -> tuple[int, ...]:
    """Return the red, green and blue of a CSS colour name or of #rrggbb."""
    try:
        return ImageColor.getrgb(text)[:3]
    except ValueError:
        raise OptionError(
            f"{text!r} is not a colour: give a name such as red, or #rrggbb"
        ) from None


def _stored_labels(drawn: Raster, use_palette: bool) -> Integers | None:
    """Return the numbers of a label image; None if the file holds paint."""
    if drawn.indices is not None and use_palette and _is_label_palette(drawn, drawn.indices):
        return drawn.indices.astype(np.uint8)
    grey = drawn.pixels[..., 0]
    if not (grey.min() >= 0 and grey.max() <= MAX_LABEL):
        return None
    labels = grey.astype(np.uint8)
    if not (drawn.pixels == labels[..., None]).all():
        return None
    return labels if drawn.alpha is None else labels * (drawn.alpha > 0)


def _is_label_palette(drawn: Raster, indices: Integers) -> bool:
    """Tell a palette of labels from paint that an editor happened to save with a palette."""
    if indices.max() > MAX_LABEL:
        return False
    used, first = np.unique(indices, return_index=True)
    colours = drawn.pixels.reshape(-1, 3)[first].astype(int)
    if drawn.alpha is None:
        blank = colours.max(axis=1) <= SAME
        blank |= (colours.min(axis=1) == 255) & (used == np.bincount(indices.ravel()).argmax())
    else:
        blank = drawn.alpha.ravel()[first] == 0
    if blank[used > 0].any() and not blank[used == 0].any():
        return False
    if used[-1] > BACKGROUND:  # soft edges would need many close colours
        apart = np.abs(colours[:, None] - colours).max(axis=-1) > NOISE
        return bool(blank[0] and apart.sum() == len(used) * (len(used) - 1))
    names = [_name(colour) for colour in colours[used > 0].tolist() if max(colour) > 160]
    if names == ["red", "green"]:
        raise InputError(
            "index 1 (object) is red and index 2 (background) is green, the reverse of their "
            "meaning as strokes; say which is the object with --fg-color"
        )
    return True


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


def _find_strokes(drawn: Array, picture: Array) -> list[Stroke]:
    """Find the colours of paint, commonest first, and the pixels that each covers."""
    from scipy.ndimage import maximum_filter

    sheets = [*(np.broadcast_to(np.uint8(sheet), drawn.shape) for sheet in SHEETS), picture]
    sample = np.s_[..., :: 1 + drawn.shape[-2] // 500, :]  # some 500 columns settle which it is
    sheet = max(sheets, key=lambda s: (_difference(drawn[sample], s[sample]) <= SAME).sum())
    change = _difference(drawn, sheet)
    faint = (change > 0) & (change <= NOISE)
    lossy = sheet is not sheets[0] and faint.sum() > (change > NOISE).sum() / 2
    where = np.nonzero(change > (NOISE if lossy else SAME))
    flat = np.ravel_multi_index(where, change.shape)
    paint, under = drawn[where].astype(np.float32), sheet[where].astype(np.float32)

    colours: list[Floats] = []
    owner, closest = np.full(len(flat), -1), np.full(len(flat), np.inf)
    unexplained = change[where] > NOISE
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
            covered = np.zeros(change.shape, bool)
            covered.flat[flat[owner >= 0]] = True
            unexplained &= ~maximum_filter(covered, 2 * FRINGE + 1).flat[flat]
    return [
        Stroke(
            tuple(round(255 * part / colour[3]) for part in colour[:3].tolist()), flat[owner == k]
        )
        for k, colour in enumerate(colours)
        if colour[3] > 0  # what was rubbed out is no stroke
    ]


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


def _name(colour: tuple[int, ...]) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*colour)
    if saturation < 0.15 or value < 50:
        return "white" if value > 200 else "grey" if value > 60 else "black"
    return next((name for angle, name in HUES.items() if hue * 360 < angle), "red")


def _meanings(strokes: list[Stroke], named: dict[int, tuple[int, ...]]) -> list[int]:
    """Give each stroke its label, by the colours that the user named or else by convention."""
    names = [_name(stroke.colour) for stroke in strokes]
    if named:
        labels = [_nearest(stroke.colour, named) for stroke in strokes]
        others = {name for name, label in zip(names, labels, strict=True) if not label}
        if not others:
            return labels
        if len(others) == len(named) == 1 and any(labels):
            return [label or OBJECT + BACKGROUND - max(labels) for label in labels]
    else:
        objects, others = set(names) & set(OBJECT_COLOURS), set(names) - set(OBJECT_COLOURS)
        if not names or (len(objects) == 1 >= len(others) and others <= set(BACKGROUND_COLOURS)):
            return [OBJECT if name in objects else BACKGROUND for name in names]
    found = [f"{name} (#{bytes(s.colour).hex()})" for name, s in zip(names, strokes, strict=True)]
    raise InputError(
        f"found strokes in {', '.join(found)}; name the object's colour with --fg-color or the "
        "background's with --bg-color (for more than two regions, give a label image)"
    )


def _nearest(colour: tuple[int, ...], named: dict[int, tuple[int, ...]]) -> int:
    """Return the label of the closest named colour of the same hue; 0 if there is none."""
    alike = [label for label, other in named.items() if _name(other) == _name(colour)]
    return min(
        alike, key=lambda label: np.square(np.subtract(named[label], colour)).sum(), default=0
    )
