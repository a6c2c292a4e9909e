"""Small movies whose cells are known exactly."""

import numpy as np

from tests.pictures import disc

PAIR = np.array([disc(40, 48, (20, 18), 5.5), disc(40, 48, (22, 25), 5.5)])


def film(masks, frames=300, noise=1.0):
    """Return a movie in which each mask flashes by itself, and the masks' traces."""
    rng = np.random.default_rng(0)
    traces = 3 * rng.exponential(size=(len(masks), frames // 5)).repeat(5, axis=1)
    light = np.tensordot(traces.T, np.asarray(masks, float), 1)
    return 10 + light + noise * rng.normal(size=light.shape), traces


def same_cells(found, masks):
    return sorted(mask.tobytes() for mask in found) == sorted(mask.tobytes() for mask in masks)
