"""From a picture to a label for each object in it."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.errors import InputError, OptionError
from hncseg.image.features.given import features_on, principal_channels
from hncseg.image.grid.groups import renumbered
from hncseg.image.grid.memory import require_memory
from hncseg.image.grid.neighborhood import nearest_known
from hncseg.image.hints import Hints, size_text
from hncseg.image.instances.clumps import split_clumps
from hncseg.image.instances.foreground import foreground
from hncseg.image.instances.relief import Relief
from hncseg.image.instances.scale import Blob, typical_blob
from hncseg.image.object.blocks import Blocks, whole
from hncseg.image.object.colors import Colors
from hncseg.image.picture import Picture
from hncseg.image.regions.outlines import at_full_size
from hncseg.image.result import NOTHING_TO_SPLIT, Segmentation
from hncseg.options import GraphOptions, InstancesGoal, Settings

# Larger objects are shrunk by a whole factor to no less than this many blocks across, by
# dimension: the finest neck that can be seen, against time.
WORKING_DIAMETER = {2: 28, 3: 12}
NO_OBJECTS = "No objects stand out of the noise."


def find_instances(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Label each object that is brighter, or each that is darker, than its background."""
    if hints:
        raise OptionError("instances labels every object, so it takes no fg, bg, box or scribbles")
    assert isinstance(settings.goal, InstancesGoal)
    options, diameter = settings.graph, settings.goal.diameter
    if diameter is not None and diameter > max(picture.shape):
        raise InputError(f"the diameter {diameter:g} exceeds the {size_text(picture.shape)} image")
    signal = _signal(picture, options)
    blob = typical_blob(signal, diameter)
    if blob is None:
        empty = np.zeros(picture.shape, np.int32)
        note = NO_OBJECTS if np.ptp(signal) else NOTHING_TO_SPLIT
        return Segmentation(empty > 0, picture.shape, labels=empty, notes=(note,))
    blocks = _working_blocks(picture, blob.diameter)
    labels, n_specks = _label_blocks(picture, signal, blob, blocks, options)
    if not blocks.are_pixels:
        labels = at_full_size(labels + 1, blocks, Colors.of(picture, options.features)) - 1
    if picture.valid is not None:
        labels = renumbered(labels * picture.valid)
    notes = (_summary(blob, n_specks),) if diameter is None or n_specks else ()
    return Segmentation(labels > 0, blocks.shape, labels=labels, notes=notes)


def _signal(picture: Picture, options: GraphOptions) -> Floats:
    """Return the mean of the channels, or the features' principal axis."""
    if options.features is not None:
        values = principal_channels(features_on(options.features, picture.shape), 1)
        picture = replace(picture, pixels=values)
    channels = np.moveaxis(picture.pixels, -1, 0)
    signal = reduce(np.add, map(picture.tones, channels)) / np.float32(len(channels))
    return signal if picture.valid is None else nearest_known(signal * picture.valid, picture.valid)


def _working_blocks(picture: Picture, diameter: float) -> Blocks:
    spacing = picture.spacing or (1.0,) * len(picture.shape)
    widths = diameter * spacing[-1] / np.array(spacing)
    factors = np.maximum(widths // WORKING_DIAMETER[len(spacing)], 1)
    shape = tuple(map(math.ceil, picture.shape / factors))
    return Blocks(whole(picture.shape), shape, spacing)


def _label_blocks(
    picture: Picture, signal: Floats, blob: Blob, blocks: Blocks, options: GraphOptions
) -> tuple[Integers, int]:
    neighbors = options.neighbors or 2 * len(blocks.shape)
    require_memory(blocks.shape, neighbors)
    width = blocks.spacing[-1]
    blob = blob._replace(diameter=blob.diameter * blocks.pixel_spacing[-1] / width)
    signal = features_on(signal, blocks.shape)[..., 0]
    relief = Relief.of(signal, blob, np.divide(blocks.spacing, width))
    valid = np.ones(blocks.shape, bool)
    if picture.valid is not None:
        valid = features_on(picture.valid, blocks.shape)[..., 0] > 0
    return split_clumps(relief, foreground(relief, valid, neighbors), neighbors)


def _summary(blob: Blob, n_specks: int) -> str:
    tone = "bright" if blob.contrast > 0 else "dark"
    specks = f"; {n_specks} far thinner or more blurred than most left out" if n_specks else ""
    return f"Objects were taken to be {tone} and about {blob.diameter:.0f} pixels wide{specks}."
