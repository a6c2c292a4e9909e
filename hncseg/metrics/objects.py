"""How well a mask matches the true one."""

import math

import numpy as np

from hncseg.arrays import Array, Mask

# Outlines this close, as a share of the picture's diagonal, match. The DAVIS benchmark's value.
OUTLINE_TOLERANCE = 0.008


def object_scores(found: Mask, truth: Mask, ignored: Mask | None = None) -> dict[str, float]:
    """Return IoU, Dice, precision, recall and boundary F. A share of nothing counts as 1.

    Examples
    --------
    >>> object_scores(np.array([[True, True, False]]), np.array([[True, False, False]]))["iou"]
    0.5
    """
    both, n_found, n_true = _areas(found, truth, ignored)
    return {
        "iou": _share(both, n_found + n_true - both),
        "dice": _share(2 * both, n_found + n_true),
        "precision": _share(both, n_found),
        "recall": _share(both, n_true),
        "boundary_f": boundary_f(found, truth, ignored),
    }


def iou(found: Mask, truth: Mask, ignored: Mask | None = None) -> float:
    """Return the area of the intersection over the area of the union."""
    both, n_found, n_true = _areas(found, truth, ignored)
    return _share(both, n_found + n_true - both)


def boundary_f(found: Mask, truth: Mask, ignored: Mask | None = None) -> float:
    """Return the harmonic mean of the share of each outline that lies near the other."""
    if ignored is not None:
        # Truth often ignores a band along its outline; any course within that band is right.
        truth = np.where(ignored, found, truth)
    tolerance = math.ceil(OUTLINE_TOLERANCE * math.hypot(*truth.shape))
    ours, theirs = _outline(found), _outline(truth)
    precision, recall = _share_near(ours, theirs, tolerance), _share_near(theirs, ours, tolerance)
    return 2 * precision * recall / (precision + recall or 1)


def _areas(found: Mask, truth: Mask, ignored: Mask | None) -> tuple[int, int, int]:
    if ignored is not None:
        found, truth = found & ~ignored, truth & ~ignored
    both, n_found, n_true = (int(np.count_nonzero(mask)) for mask in (found & truth, found, truth))
    return both, n_found, n_true


def _outline(mask: Mask) -> Array:
    """Return the places of the mask's pixels that share a side with one outside it."""
    exposed = np.zeros_like(mask)
    for axis in range(mask.ndim):
        inside, marked = mask.swapaxes(0, axis), exposed.swapaxes(0, axis)
        marked[1:] |= ~inside[:-1]
        marked[:-1] |= ~inside[1:]
    return np.column_stack(np.unravel_index(np.flatnonzero(mask & exposed), mask.shape))


def _share_near(points: Array, others: Array, tolerance: float) -> float:
    from scipy.spatial import KDTree

    tree = KDTree(others, balanced_tree=False, compact_nodes=False)  # quicker to build
    distances = tree.query(points, distance_upper_bound=tolerance + 1)[0]
    return _share(int(np.count_nonzero(distances <= tolerance)), len(points))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0
