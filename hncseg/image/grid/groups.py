"""Whole-array steps on labels and numbered groups, which regions and instances share."""

import numpy as np

from hncseg.arrays import Floats, Integers, Mask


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


def kept_only(labels: Integers, is_kept: Mask) -> Integers:
    """Number from 1 the labels at which `is_kept` is true, and make the others 0."""
    return (np.cumsum(is_kept, dtype=np.int32) * is_kept)[labels]
