"""What a pixel's surroundings say of it, in any dimension: outlines, and values for gaps."""

import numpy as np

from hncseg.arrays import Array, Mask


def outline_of(labels: Array, width: int = 1) -> Mask:
    """Mark the places that have another label `width` away along some axis."""
    outline = np.zeros(labels.shape, bool)
    for axis in range(labels.ndim):
        along, marked = labels.swapaxes(0, axis), outline.swapaxes(0, axis)
        differs = along[width:] != along[:-width]
        marked[width:] |= differs
        marked[:-width] |= differs
    return outline


def nearest_known(values: Array, known: Mask) -> Array:
    """Give each place that is not known the value of the nearest that is, if there is one."""
    if known.all() or not known.any():
        return values
    from scipy.ndimage import distance_transform_edt

    nearest = distance_transform_edt(~known, return_distances=False, return_indices=True)
    return values[tuple(nearest)]
