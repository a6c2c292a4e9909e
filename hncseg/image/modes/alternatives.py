"""The masks of a chain that are worth offering beside the chosen one."""

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Floats

# The values of β that are looked at, short enough to type.
BETAS = np.round(np.arange(-3.9, 3.95, 0.05), 2)
# A set this far from β = 0 is worth 1/e of an equally distinct one beside it.
PLAUSIBLE = 3.0
# A set that shares more than this IoU with one already chosen is the same mask to the eye.
SAME = 0.98


def distinct_betas(levels: Floats, chosen: float, count: int) -> list[float]:
    """Return the β of up to `count` sets, each the most unlike `chosen` and those before it."""
    ordered = np.sort(levels, axis=None)
    sizes, last = np.searchsorted(ordered, BETAS), np.searchsorted(ordered, chosen)
    # A set that stays put while β moves has a firm outline.
    drift = 1 - _iou(np.searchsorted(ordered, BETAS - 0.1), np.searchsorted(ordered, BETAS + 0.1))
    worth = np.exp(-((BETAS / PLAUSIBLE) ** 2)) * (1 - drift) ** 2
    worth *= (sizes > 0) & (sizes < ordered.size)
    overlap, betas = np.zeros(len(BETAS)), []
    for _ in range(count):
        overlap = np.maximum(overlap, _iou(sizes, last))
        merits = worth * np.sqrt(np.maximum(SAME - overlap, 0))
        if not merits.any():
            break
        betas.append(float(BETAS[merits.argmax()]) + 0.0)
        last = sizes[merits.argmax()]
    return betas


def _iou(sizes: ArrayLike, others: ArrayLike) -> Floats:
    """Of nested sets, the IoU is the smaller size over the larger."""
    return np.minimum(sizes, others) / np.maximum(np.maximum(sizes, others), 1)
