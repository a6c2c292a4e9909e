"""Turning a scribble file into labels, whether it holds numbers or painted strokes."""

import colorsys

import numpy as np

from hncseg.arrays import Integers
from hncseg.errors import InputError
from hncseg.image.hints import BACKGROUND, OBJECT, size_text
from hncseg.image.picture import is_grey
from hncseg.io.colour_names import parse_colour
from hncseg.io.raster import Raster
from hncseg.io.strokes import NOISE, SAME, Stroke, find_strokes
from hncseg.options import MAX_CLASSES

OBJECT_COLOURS = ("green", "yellow", "white")
BACKGROUND_COLOURS = ("red", "blue", "black")
# Each name holds the hues below its angle.
HUES = {20: "red", 45: "orange", 72: "yellow", 168: "green", 190: "cyan", 265: "blue", 335: "pink"}


def read_scribbles(
    drawn: Raster,
    image: Raster,
    fg_color: str | None = None,
    bg_color: str | None = None,
    *,
    as_classes: bool = False,
    has_caption: bool = False,
) -> Integers:
    """Return a label a pixel: 0 for no mark, 1 for object, 2 for background, more for regions.

    If they are read `as_classes`, a palette's numbers count whatever its colours, as they do in
    a file of the editor, which `has_caption`.
    """
    if drawn.shape != image.shape:
        sizes = f"{size_text(drawn.shape)}, but the image is {size_text(image.shape)}"
        advice = "; draw on a stack, or use --slices or --page" * (drawn.shape == image.shape[1:])
        raise InputError(f"the scribbles are {sizes}{advice}")
    named = {OBJECT: fg_color, BACKGROUND: bg_color}
    colours = {label: parse_colour(name) for label, name in named.items() if name}
    if has_caption and drawn.indices is not None and not colours:
        return drawn.indices.astype(np.uint8)
    labels = _stored_labels(drawn, use_palette=not colours, as_classes=as_classes)
    if labels is None:
        labels = np.zeros(drawn.shape, np.uint8)
        strokes = find_strokes(drawn, image)
        for stroke, label in zip(strokes, _meanings(strokes, colours), strict=True):
            labels.flat[stroke.pixels] = label
    return labels


def colours_of(drawn: Raster, labels: Integers) -> dict[int, tuple[int, ...]]:
    """Return the colour that each label is drawn in; nothing for a grey label image."""
    if drawn.pixels.shape[-1] != 3 or drawn.pixels.dtype != np.uint8 or is_grey(drawn.pixels):
        return {}
    paints, marks = drawn.pixels[labels > 0], labels[labels > 0]
    return {
        label: tuple(np.median(paints[marks == label], axis=0).astype(int).tolist())
        for label in np.unique(marks).tolist()
    }


def _stored_labels(drawn: Raster, use_palette: bool, as_classes: bool) -> Integers | None:
    """Return the numbers of a label image; None if the file holds paint."""
    grey = drawn.pixels[..., 0]
    if grey.min() >= 0 and 0 < grey.max() <= MAX_CLASSES:
        labels = grey.astype(np.uint8)
        if (drawn.pixels == labels[..., None]).all():
            return labels if drawn.alpha is None else labels * (drawn.alpha > 0)
    if (
        drawn.indices is not None
        and use_palette
        and _is_label_palette(drawn, drawn.indices, as_classes)
    ):
        return drawn.indices.astype(np.uint8)
    return None


def _is_label_palette(drawn: Raster, indices: Integers, as_classes: bool) -> bool:
    """Tell a palette of labels from paint that an editor happened to save with a palette."""
    if indices.max() > MAX_CLASSES:
        return False
    # Few pixels are marked, so sorting only those, and one blank one, is far quicker.
    places = np.append(indices.argmin(), np.flatnonzero(indices))
    used, first, counts = np.unique(indices.flat[places], return_index=True, return_counts=True)
    counts[0] += indices.size - len(places)
    first = places[first]
    samples = drawn.pixels.reshape(indices.size, -1)[first]
    colours = np.broadcast_to(samples, (len(used), 3)).astype(int)
    if drawn.alpha is None:
        blank = colours.max(axis=1) <= SAME
        blank |= (colours.min(axis=1) == 255) & (counts == counts.max())
    else:
        blank = drawn.alpha.ravel()[first] == 0
    if blank[used > 0].any() and not blank[used == 0].any():
        return False
    if used[-1] > BACKGROUND:  # soft edges would need many close colours
        apart = np.abs(colours[:, None] - colours).max(axis=-1) > NOISE
        return bool(
            blank[0] and (apart.sum() == len(used) * (len(used) - 1) or _are_solid(indices))
        )
    names = [_name(colour) for colour in colours[used > 0].tolist() if max(colour) > 160]
    if names == ["red", "green"] and not as_classes:
        raise InputError(
            "index 1 (object) is red and index 2 (background) is green, the reverse of their "
            "meaning as strokes; say which is the object with --fg-color"
        )
    return True


def _are_solid(indices: Integers) -> bool:
    """Whether each index lies mostly beside itself, as none of a soft edge does."""
    left, right = indices[..., :-1], indices[..., 1:]
    above, below = indices[..., :-1, :], indices[..., 1:, :]
    counts = np.bincount(indices[indices > 0])
    alike = (
        np.bincount(a[(a == b) & (a > 0)], minlength=len(counts))
        for a, b in ((left, right), (above, below))
    )
    return bool((sum(alike) >= counts).all())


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
