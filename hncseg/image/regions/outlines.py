"""Carry labels from a coarse grid to the full picture, so that their outlines follow its edges."""

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.image.grid.neighborhood import outline_of
from hncseg.image.object.blocks import Blocks, grown
from hncseg.image.object.colors import Colors
from hncseg.jit import kernel

# A squared difference of tones, from 0 to 1, that is noise. Larger values smooth the outline.
NOISE = 0.03**2


def at_full_size(labels: Integers, blocks: Blocks, colors: Colors) -> Integers:
    """Halve the blocks again and again; along an outline, like blocks nearby vote on each label.

    Label 0 marks blocks without a valid pixel, and in the result the pixels that are not valid.
    """
    labels = labels.astype(np.int32)
    while not blocks.are_pixels:
        shape = tuple(np.minimum(np.multiply(blocks.shape, 2), blocks.sizes).tolist())
        finer = Blocks(blocks.window, shape, blocks.pixel_spacing)
        labels, blocks = _halved(labels, blocks, finer, colors), finer
    return labels if colors.all_valid else labels * colors.valid


def _halved(labels: Integers, blocks: Blocks, finer: Blocks, colors: Colors) -> Integers:
    outline = outline_of(labels)
    voters = np.flatnonzero(grown(outline))
    tones = np.zeros((blocks.count, colors.tones.shape[-1]), np.float32)
    tones[voters] = colors.mean_tones(blocks, voters)
    unsure = np.flatnonzero(blocks.enlarge(outline, finer))
    places = np.zeros((3, len(unsure)), np.float32)
    places[-labels.ndim :] = blocks.places(finer, unsure)
    enlarged = np.ascontiguousarray(blocks.enlarge(labels, finer))
    volume = np.ascontiguousarray(labels).reshape(-1, *labels.shape[-2:])
    tones, own_tones = tones.reshape(*volume.shape, -1), colors.mean_tones(finer, unsure)
    enlarged.flat[unsure] = _vote(volume, int(labels.max()) + 1, tones, places, own_tones)
    return enlarged


@kernel
def _vote(labels: Array, n_labels: int, tones: Floats, places: Floats, own_tones: Floats) -> Array:
    """Return the label that wins among the blocks around each place (z, y, x)."""
    winners, votes = np.zeros(len(own_tones), np.int32), np.zeros(n_labels)
    counted_for = np.zeros(n_labels, np.int64)
    for k in range(len(winners)):
        cz, cy, cx = int(places[0, k] + 0.5), int(places[1, k] + 0.5), int(places[2, k] + 0.5)
        most = 0.0
        for z in range(max(cz - 1, 0), min(cz + 2, labels.shape[0])):
            for y in range(max(cy - 1, 0), min(cy + 2, labels.shape[1])):
                for x in range(max(cx - 1, 0), min(cx + 2, labels.shape[2])):
                    label, unlike = labels[z, y, x], NOISE
                    for channel in range(tones.shape[3]):
                        unlike += (tones[z, y, x, channel] - own_tones[k, channel]) ** 2
                    far = (z - places[0, k]) ** 2 + (y - places[1, k]) ** 2
                    far += (x - places[2, k]) ** 2
                    if counted_for[label] != k:
                        counted_for[label], votes[label] = k, 0.0
                    votes[label] += 1 / (unlike * (far + 0.5))
                    if label and votes[label] > most:
                        winners[k], most = label, votes[label]
    return winners
