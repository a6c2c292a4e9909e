"""The last word at full size, which the marks and the valid pixels have."""

import numpy as np

from hncseg.arrays import Array, Mask
from hncseg.image.grid.window import bounds
from hncseg.image.hints import UNMARKED, Marks


def obeying(found: Array, marks: Marks, valid: Mask | None, connected: bool) -> Array:
    """Return a mask or labels in which each marked pixel has its mark, and each invalid one 0.

    If `connected`, only the parts of the mask that hold an object mark are kept.
    """
    if found.dtype != bool:
        found = (
            np.where(marks.labels == UNMARKED, found, marks.labels) if marks.are_given else found
        )
        return found if valid is None else found * valid
    if marks.outside is not None:
        found = found & ~marks.outside
    if marks.inside is not None:
        found = found | marks.inside
    if valid is not None:
        found = found & valid
    return marked_parts(found, marks.inside) if connected and marks.inside is not None else found


def marked_parts(mask: Mask, marked: Mask) -> Mask:
    """Return the parts of a mask that hold a marked place. Parts that touch by a corner are one."""
    from scipy.ndimage import label

    window, kept = bounds(mask), np.zeros_like(mask)
    part, n_parts = label(mask[window], np.ones((3,) * mask.ndim))
    is_marked = np.zeros(n_parts + 1, bool)
    is_marked[part[marked[window]]] = True
    is_marked[0] = False
    if is_marked[1:].all():
        return mask
    kept[window] = is_marked[part]
    return kept
