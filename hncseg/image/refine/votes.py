"""Read a coarse grid's labels at finer places, from the cells nearby that have the same colour."""

import itertools

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.jit import kernel


def vote(
    labels: Integers, guide: Floats, places: Floats, shades: Floats, reach: int
) -> tuple[Integers, Floats]:
    """Return the label that wins at each place, and its share: a joint bilateral filter.

    Parameters
    ----------
    labels, guide
        A label from 0 and a colour for each cell of a grid, the colour on a last axis.
    places, shades
        Where to read, with a row for each axis of the grid, and the colour there. Colours that
        are 1 apart count a quarter.
    reach
        How many cells away are asked.
    """
    margins = [(reach, reach)] * labels.ndim
    padded = np.pad(labels.astype(np.uint32, order="C"), margins, "edge")
    offsets = np.array(list(itertools.product(range(-reach, reach + 1), repeat=labels.ndim)))
    offsets = offsets[(offsets**2).sum(axis=1) <= reach**2 + 1]
    nearest, jumps = np.rint(places), np.array(padded.strides) // padded.itemsize
    winners, shares = np.empty(len(shades), np.int32), np.empty(len(shades))
    _vote(
        padded.ravel(),
        np.pad(guide, [*margins, (0, 0)], "edge").reshape(padded.size, -1),
        np.einsum("a,ak", jumps, nearest.astype(np.int64) + reach),
        offsets @ jumps,
        np.ascontiguousarray((places - nearest).T / (reach + 1), np.float32),
        (offsets / (reach + 1)).astype(np.float32),
        np.ascontiguousarray(shades, np.float32),
        np.zeros(int(labels.max()) + 1, np.float32),
        winners,
        shares,
    )
    return winners, shares


@kernel
def _vote(
    labels: Array,
    guide: Floats,
    homes: Array,
    jumps: Array,
    shifts: Floats,
    offsets: Floats,
    shades: Floats,
    votes: Floats,
    winners: Array,
    shares: Floats,
) -> None:
    one, zero = np.float32(1), np.float32(0)
    for k in range(len(homes)):
        total = most = zero
        for tap in range(len(jumps)):
            cell, near, unlike = np.uint64(homes[k] + jumps[tap]), one, one
            for axis in range(offsets.shape[1]):
                near -= (offsets[tap, axis] - shifts[k, axis]) ** 2
            for channel in range(shades.shape[1]):
                unlike += (guide[cell, channel] - shades[k, channel]) ** 2
            weight = (max(near, zero) / unlike) ** 2
            votes[labels[cell]] += weight
            total += weight
        for tap in range(len(jumps)):
            label = labels[np.uint64(homes[k] + jumps[tap])]
            if votes[label] > most:
                winners[k], most = label, votes[label]
            votes[label] = 0
        shares[k] = most / total
