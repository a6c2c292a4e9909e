"""The last word at full size, which the marks and the valid pixels have."""

import numpy as np

from hncseg.arrays import Array, Mask
from hncseg.image.grid.window import bounds
from hncseg.image.hints import UNMARKED, Marks
from hncseg.jit import kernel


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
    window, kept = bounds(mask), np.zeros_like(mask)
    kept[window] = filled_parts(mask[window], marked[window])[0]
    return kept


def filled_parts(mask: Mask, marked: Mask) -> tuple[Mask, int]:
    """Return those parts and the size of the largest. Importing SciPy's would take longer."""
    left = np.ascontiguousarray(np.pad(mask, 1))
    jumps = (np.indices((3,) * mask.ndim).reshape(mask.ndim, -1).T - 1) @ left.strides
    starts, queue = np.flatnonzero(np.pad(marked, 1)), np.empty(mask.size, np.uint32)
    largest = _empty_parts(left.ravel(), jumps, starts, queue)
    return mask & ~left[(slice(1, -1),) * mask.ndim], largest


@kernel
def _empty_parts(left: Mask, jumps: Array, starts: Array, queue: Array) -> int:
    largest = 0
    for start in starts:
        queue[0], done, size = start, 0, int(left[start])
        left[start] = False
        while done < size:
            for jump in jumps:
                place = queue[done] + jump
                if left[place]:
                    left[place], queue[size] = False, place
                    size += 1
            done += 1
        largest = max(largest, size)
    return largest
