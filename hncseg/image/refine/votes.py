"""Read a coarse grid's labels on a finer one, from the cells nearby that have the same colour."""

import itertools

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.jit import kernel


def vote(
    labels: Array, guide: Floats, centres: list[Floats], reach: int, cells: Integers, shades: Floats
) -> tuple[Integers, Floats]:
    """Return the label that wins in some fine cells, and its share: a joint bilateral filter.

    Parameters
    ----------
    labels, guide
        A label from 0 and a colour for each coarse cell, the colour on a last axis.
    centres, reach
        Where the fine grid's cells lie along each axis, and how far from there cells are asked.
    cells, shades
        The numbers and colours of those to decide. Colours that are 1 apart count a quarter.
    """
    margins = [(reach, reach)] * labels.ndim
    padded = np.pad(labels.astype(np.uint32, order="C"), margins, "edge")
    offsets = np.array(list(itertools.product(range(-reach, reach + 1), repeat=labels.ndim)))
    offsets = offsets[(offsets**2).sum(axis=1) <= reach**2 + 1]
    jumps, shape = np.array(padded.strides) // padded.itemsize, np.array(list(map(len, centres)))
    # For each place along each axis: the way to its nearest coarse cell, and to those around that.
    homes = np.zeros((labels.ndim, shape.max()), np.int64)
    squares = np.zeros((*homes.shape, len(offsets)), np.float32)
    for axis, places in enumerate(centres):
        nearest = np.rint(places).astype(np.int64)
        homes[axis, : len(places)] = (nearest + reach) * jumps[axis]
        gaps = (nearest - places)[:, None] + offsets[:, axis]
        squares[axis, : len(places)] = (gaps / (reach + 1)) ** 2
    winners, shares = np.empty(len(cells), np.int32), np.empty(len(cells))
    _vote(
        padded.ravel(),
        np.pad(guide, [*margins, (0, 0)], "edge").reshape(padded.size, -1),
        (shape, homes, squares, offsets @ jumps),
        cells,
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
    layout: tuple[Array, Array, Floats, Array],
    cells: Array,
    shades: Floats,
    votes: Floats,
    winners: Array,
    shares: Floats,
) -> None:
    shape, homes, squares, jumps = layout
    near, one, zero = np.empty(len(jumps), np.float32), np.float32(1), np.float32(0)
    for k in range(len(cells)):
        rest, home, total, most = cells[k], 0, zero, zero
        for tap in range(len(jumps)):
            near[tap] = one
        for axis in range(len(shape) - 1, -1, -1):
            rest, at = divmod(rest, shape[axis])
            home += homes[axis, at]
            for tap in range(len(jumps)):
                near[tap] -= squares[axis, at, tap]
        for tap in range(len(jumps)):
            cell, unlike = np.uint64(home + jumps[tap]), one
            for channel in range(shades.shape[1]):
                unlike += (guide[cell, channel] - shades[k, channel]) ** 2
            weight = (max(near[tap], zero) / unlike) ** 2
            votes[labels[cell]] += weight
            total += weight
        for tap in range(len(jumps)):
            label = labels[np.uint64(home + jumps[tap])]
            if votes[label] > most:
                winners[k], most = label, votes[label]
            votes[label] = 0
        shares[k] = most / total
