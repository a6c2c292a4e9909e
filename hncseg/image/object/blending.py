"""Read a coarse image at finer places, from the blocks nearby that have the place's colour."""

import itertools

import numpy as np

from hncseg.arrays import Array, Floats
from hncseg.jit import kernel


def blended(values: Floats, guide: Floats, places: Floats, shades: Floats, reach: int) -> Floats:
    """Return a mean of `values` around each place: a joint bilateral filter.

    Parameters
    ----------
    values, guide
        A number and a colour for each block of a grid, the colour on a last axis.
    places, shades
        Where to read, with a row for each axis of the grid, and the colour there. Colours that
        are 1 apart count a quarter.
    reach
        How many blocks away are asked.
    """
    known = np.concatenate([guide, values[..., None]], axis=-1, dtype=np.float32)
    known = np.pad(known, [(reach, reach)] * values.ndim + [(0, 0)], "edge")
    offsets = np.array(list(itertools.product(range(-reach, reach + 1), repeat=values.ndim)))
    offsets = offsets[(offsets**2).sum(axis=1) <= reach**2 + 1]
    nearest = np.rint(places)
    jumps = np.array(known.strides[:-1]) // known.strides[-2]
    homes = np.einsum("a,ak", jumps, nearest.astype(np.int64) + reach)
    means = np.empty(len(homes))
    _blend(
        known.reshape(-1, known.shape[-1]),
        homes,
        offsets @ jumps,
        np.ascontiguousarray((places - nearest).T / (reach + 1), np.float32),
        (offsets / (reach + 1)).astype(np.float32),
        np.ascontiguousarray(shades, np.float32),
        means,
    )
    return means


@kernel
def _blend(
    known: Floats,
    homes: Array,
    jumps: Array,
    shifts: Floats,
    offsets: Floats,
    shades: Floats,
    means: Floats,
) -> None:
    one, n_channels = np.float32(1), shades.shape[1]
    for k in range(len(homes)):
        total = weights = np.float32(0)
        for tap in range(len(jumps)):
            block, near, unlike = np.uint64(homes[k] + jumps[tap]), one, one
            for axis in range(offsets.shape[1]):
                near -= (offsets[tap, axis] - shifts[k, axis]) ** 2
            for channel in range(n_channels):
                unlike += (known[block, channel] - shades[k, channel]) ** 2
            weight = (max(near, np.float32(0)) / unlike) ** 2
            total += weight * known[block, n_channels]
            weights += weight
        means[k] = total / weights
