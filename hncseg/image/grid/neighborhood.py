"""What a place's neighbourhood says of it, in any dimension."""

import numpy as np

from hncseg.arrays import Array, Mask


def grown(values: Array, steps: int | tuple[int, ...] = 1) -> Array:
    """Return the largest value within `steps` along each axis: of a mask, all that touches it.

    Strides double, so a wide window takes few passes, and far less time than SciPy's filter.
    """
    values = values.copy()
    for axis, most in enumerate(np.broadcast_to(steps, values.ndim).tolist()):
        along, reach = values.swapaxes(0, axis), 0
        while reach < most:
            stride = min(reach + 1, most - reach)
            pairs = np.maximum(along[stride:], along[:-stride])
            along[stride:] = pairs
            np.maximum(along[:-stride], pairs, out=along[:-stride])
            reach += stride
    return values


def outline_of(labels: Array, width: int = 1) -> Mask:
    """Mark the places that have another label `width` away along some axis."""
    outline = np.zeros(labels.shape, bool)
    for axis in range(labels.ndim):
        along, marked = labels.swapaxes(0, axis), outline.swapaxes(0, axis)
        differs = along[width:] != along[:-width]
        marked[width:] |= differs
        marked[:-width] |= differs
    return outline


def border_share(mask: Mask) -> float:
    """Return how much of the picture's border the mask holds, with each side counting alike."""
    return float(np.mean([mask.take([0, -1], axis).mean() for axis in range(mask.ndim)]))


def nearest_known(values: Array, known: Mask) -> Array:
    """Give each place that is not known the value of the nearest that is, if there is one."""
    if known.all() or not known.any():
        return values
    from scipy.ndimage import distance_transform_edt

    nearest = distance_transform_edt(~known, return_distances=False, return_indices=True)
    return values[tuple(nearest)]
