"""Refining the columns' scales, so that each labelled row's neighbours predict its label.

This is neighbourhood components analysis with a scale a column. scikit-learn's learns a full
matrix from all pairs, in quadratic time and memory.
"""

import numpy as np
from scipy.optimize import minimize

from hncseg.arrays import Floats, Integers, Mask
from hncseg.learn.links import Labelled

# The rows' worth of error that it takes to change a column's squared scale by a factor of e.
INERTIA = 4.0
# Neighbours were found with the first scales, so many steps would only fit a stale list.
STEPS = 12
# The most differences, rows × neighbours × columns, that are kept in memory.
MOST_GAPS = 30_000_000
# Squared distances below this are rounding noise between duplicate rows.
NOISE = 1e-12


def refined(labelled: Labelled, scales: Floats, rows: Integers, sharpness: float) -> Floats:
    """Return better `scales`, given the neighbouring `rows` of the first so many labelled rows."""
    rows = rows[: max(MOST_GAPS // (rows.shape[1] * len(scales)), 1)]
    own = np.arange(len(rows))[:, None]
    alike = labelled.codes[rows] == labelled.codes[own]
    mixed = alike.any(axis=1) & ~alike.all(axis=1)  # no scales change the other rows' votes
    if not mixed.any():
        return scales
    rows, own = rows[mixed], own[mixed]
    gaps = np.square((labelled.points[rows] - labelled.points[own]) * scales, dtype=np.float32)
    given = gaps, alike[mixed], labelled.weights[rows], labelled.weights[own], sharpness
    start, options = np.zeros(len(scales)), {"maxiter": STEPS}
    logs = minimize(_error, start, given, "L-BFGS-B", jac=True, options=options).x
    return scales * np.exp(logs / 2)


def _error(
    logs: Floats, gaps: Floats, alike: Mask, theirs: Floats, own: Floats, sharpness: float
) -> tuple[float, Floats]:
    """Return the votes' squared error and its gradient, with squared scales times exp(`logs`)."""
    factors, flat = np.exp(logs), gaps.reshape(-1, len(logs))
    squared = (flat @ factors.astype(np.float32)).reshape(alike.shape).astype(float)
    usual = squared.mean(axis=1, keepdims=True) + NOISE
    votes = theirs * np.exp(-sharpness * squared / usual)
    votes /= votes.sum(axis=1, keepdims=True)
    right = (votes * alike).sum(axis=1, keepdims=True)
    by_ratio = 2 * own * (1 - right) * sharpness * votes * (alike - right)
    by_squared = (by_ratio - (by_ratio * squared).mean(axis=1, keepdims=True) / usual) / usual
    gradient = factors * (by_squared.astype(np.float32).ravel() @ flat)
    return np.sum(own * (1 - right) ** 2) + INERTIA * logs @ logs, gradient + 2 * INERTIA * logs
