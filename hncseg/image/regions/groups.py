"""Whole-array steps on labels and numbered groups, which regions and instances share."""

import numpy as np
from scipy import ndimage

from hncseg.arrays import Array, Floats, Integers, Mask


def largest(groups: Integers, values: Floats) -> Floats:
    """Return the largest of the values, none negative, in each group."""
    found = np.zeros(int(groups.max(initial=0)) + 1, values.dtype)
    np.maximum.at(found, groups, values)
    return found


def joined(n_nodes: int, low: Integers, high: Integers, strengths: Floats) -> Integers:
    """Join each node along its strongest link from low to high, and number the groups in order.

    The links must form no cycle.
    """
    strongest = strengths == largest(low, strengths)[low]
    top = np.arange(n_nodes)
    top[low[strongest]] = high[strongest]
    while (top != (higher := top[top])).any():
        top = higher
    return (np.cumsum(top == np.arange(n_nodes)) - 1)[top]


def renumbered(labels: Integers) -> Integers:
    """Close the gaps among labels from 1, and keep 0."""
    used = np.bincount(labels.ravel()) > 0
    used[0] = False
    return labels if used[1:].all() else np.cumsum(used, dtype=np.int32)[labels]


def filled(values: Array, known: Mask) -> Array:
    """Give each place that is not known the value of the nearest that is, if there is one."""
    if known.all() or not known.any():
        return values
    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    return values[tuple(nearest)]
