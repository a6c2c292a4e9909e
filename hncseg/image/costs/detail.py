"""What each cell's own colour and place add, for the parts that are finer than superpixels."""

import numpy as np

from hncseg.arrays import Floats
from hncseg.image.costs.meanfield import Cues, belief, infer, weights_of
from hncseg.image.features.appearance import Appearance

BINS = 24  # of a histogram, along each of at most three axes of colour


def detailed_odds(appearance: Appearance, odds: Floats, efforts: Floats) -> Floats:
    """Return the log odds of each cell, from those of the superpixels. They rise with every cue."""
    cues = detail_cues(appearance, odds, efforts)
    return infer(weights_of("detail"), cues)[-1].reshape(appearance.grid.shape)


def detail_cues(appearance: Appearance, odds: Floats, efforts: Floats) -> Cues:
    """Return the cues by name. `efforts` lead to each cell from the object's and other marks."""
    spread = appearance.superpixels.spread
    coarse, beliefs = spread(odds.clip(-8, 8) / 3).ravel(), spread(belief(odds)).ravel()
    return {
        "superpixels": np.stack([coarse, 2 * beliefs]).T,
        "colour": _colour_odds(appearance.shades[:3], beliefs)[:, None] / 2,
        "paths": efforts.reshape(2, -1).T * np.array([-1, 1], np.float32),
    }


def _colour_odds(shades: Floats, beliefs: Floats) -> Floats:
    """Return the log odds among the cells of each one's colour.

    The two histograms are not normalised: then a lower belief anywhere lowers every result.
    """
    rows = shades.reshape(len(shades), -1)
    lows, highs = rows.min(axis=1, keepdims=True), rows.max(axis=1, keepdims=True)
    places = (rows - (lows + highs) / 2) / np.maximum((highs - lows) / (BINS - 1), 0.7)
    bins = np.ravel_multi_index(tuple((places + BINS / 2).astype(np.intp)), (BINS,) * len(rows))
    counts = np.array(
        [np.bincount(bins, side, BINS ** len(rows)) for side in (beliefs, 1 - beliefs)]
    )
    blur = np.exp(-np.square(np.arange(BINS)[:, None] - np.arange(BINS), dtype=np.float32))
    for _ in rows:  # each product blurs one axis and turns it to the back
        counts = counts.reshape(2, BINS, -1).swapaxes(1, 2).astype(np.float32) @ blur
    inside, outside = counts.reshape(2, -1) + np.float32(0.1)
    return np.log(inside / outside).clip(-5, 5).take(bins)
