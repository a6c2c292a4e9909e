"""Log odds from a few named cues, by a logistic model whose weights were fitted."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hncseg.arrays import Floats


def log_odds(model: Mapping[str, Any], cues: Mapping[str, Floats | float]) -> Floats:
    """Weigh the cues, which are numbers or arrays of one shape, through any hidden layer."""
    values = np.stack([cues[name] for name in model["cues"]], axis=-1)
    for layer in map(np.array, model["layers"]):
        odds: Floats = values @ layer[:-1] + layer[-1]
        values = np.tanh(odds)
    return odds[..., 0]
