"""What each block's own colour says, which finds the details that patches are too large for."""

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.image.object.patches import Patches

# The histograms have at most this many axes, and bins an axis, of this width in typical steps.
MOST_AXES, MOST_BINS, BIN_WIDTH = 3, 32, 0.7
# Patches away from the outline count this much, since it is along it that colours must differ.
AWAY = 0.05
# The count of a colour that was never seen, and the most that colour alone can prove.
UNSEEN, SURE = 0.05, 3.0


def color_odds(patches: Patches, chosen: Mask) -> Floats:
    """Return the log of how much commoner each block's colour is in the `chosen` patches."""
    borders = patches.borders
    crossed = chosen.take(borders.u) != chosen.take(borders.v)
    weights = np.full(len(chosen), AWAY)
    weights[borders.u[crossed]] = weights[borders.v[crossed]] = 1

    places = [_bins(channel) for channel in patches.survey.shades.T[-MOST_AXES:]]
    shape = tuple(int(place.max()) + 1 for place in places)
    bins = np.ravel_multi_index(places, shape)
    inside, outside = (
        _blurred(np.bincount(bins, side.take(patches.member), np.prod(shape)).reshape(shape))
        for side in (weights * chosen, weights * ~chosen)
    )
    return np.log(((inside + UNSEEN) / (outside + UNSEEN)).take(bins)).clip(-SURE, SURE)


def _bins(values: Floats) -> Integers:
    width = max(BIN_WIDTH, float(np.ptp(values) / (MOST_BINS - 1)))
    return ((values - values.min()) / width).astype(np.intp)


def _blurred(counts: Array) -> Floats:
    """Blur by one bin. Each product turns the axes once, so that they end as they began."""
    for size in counts.shape:
        gaps = np.subtract.outer(np.arange(size), np.arange(size))
        counts = np.tensordot(counts, np.exp(-(gaps**2) / 2) / np.sqrt(2 * np.pi), (0, 0))
    return counts
