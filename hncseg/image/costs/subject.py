"""What a photo is of, from DINOv2's tokens: log odds for each of its patches."""

import math

import numpy as np

from hncseg.arrays import Floats
from hncseg.image.costs.meanfield import belief
from hncseg.image.features.combining import log_odds
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.weights import fitted


def patch_grid(grid: WorkingGrid, tokens: Floats) -> WorkingGrid:
    """Return the grid of the tokens of a window."""
    return grid.resized((math.isqrt(len(tokens)),) * 2)


def subject_odds(tokens: Floats, prior: Floats) -> Floats:
    """Read each token alone, then beside the others and the `prior` odds from colour."""
    alone = token_rows(tokens) @ np.array(fitted("subject tokens"), np.float32)
    return log_odds(fitted("subject"), subject_cues(tokens, alone, prior)).reshape(prior.shape)


def token_rows(tokens: Floats) -> Floats:
    """Return each patch's token, and how it agrees with the class token in each dimension."""
    units = _units(tokens) * np.float32(math.sqrt(tokens.shape[1]))
    return np.column_stack([units[1:], units[1:] * units[0], np.ones(len(units) - 1, np.float32)])


def subject_cues(tokens: Floats, alone: Floats, prior: Floats) -> dict[str, Floats]:
    """Return the cues by name, from the log odds of each token `alone`."""
    units, side = _units(tokens), len(prior)
    reach = abs(np.indices(prior.shape).reshape(2, -1) * 2 / (side - 1) - 1)
    likeness = units[1:] @ units[1:].T
    alike = np.exp(10 * likeness)
    alike /= alike.sum(axis=1, keepdims=True)
    return {
        "alone": alone,
        "below the best": alone - alone.max(),
        "alike": alike @ belief(alone),
        "whole": units[1:] @ units[0],
        "border": likeness[:, reach.max(axis=0) > 0.99].mean(axis=1),
        "off centre": alike @ np.hypot(*reach),
        "prior": prior.ravel().clip(-6, 6),
        "prior of alike": alike @ belief(prior.ravel()),
    }


def _units(tokens: Floats) -> Floats:
    return tokens / np.linalg.norm(tokens, axis=1, keepdims=True)
