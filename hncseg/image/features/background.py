"""A plain background under uneven light, as a polynomial that the objects on it do not bend."""

import math
from functools import reduce
from statistics import NormalDist

import numpy as np
from numpy.polynomial.legendre import legvander

from hncseg.arrays import Floats, Integers, Mask
from hncseg.image.grid.lattice import Lattice

DEGREE = 4  # enough for a pool of light
FITTED_CELLS = 1024
OUTLIER = 2.5  # standard deviations, beyond which a cell has no say
ROUNDING = 0.5 / 255  # of tones to bytes


def without_background(tones: Floats, present: Mask) -> tuple[Floats, float]:
    """Return the tones less the background, with channels first, and its standard deviation.

    The light is first fitted to the steps between cells, where only outlines are outliers. Its
    level then comes from the border, where background shows even if objects cover the rest.
    """
    shape, channels = present.shape, np.moveaxis(tones, -1, 0)
    sampled = np.ix_(*(_spread(size, FITTED_CELLS ** (1 / len(shape))) for size in shape))
    known = present[sampled]
    pairs = Lattice.build(known.shape, 2 * len(shape), keep=known)
    if not pairs.u.size:
        return np.zeros_like(channels), ROUNDING
    bases = [legvander(np.linspace(-1, 1, size, dtype=np.float32), DEGREE).T for size in shape]
    powers = np.indices([DEGREE + 1] * len(shape)).reshape(len(shape), -1)
    powers = powers[:, (powers.sum(axis=0) <= DEGREE) & (shape > powers.T * DEGREE).all(axis=1)]
    factors = (basis[power][:, at] for basis, power, at in zip(bases, powers, sampled, strict=True))
    terms, values = (
        rows.reshape(-1, known.size).compress(known.ravel(), 1)
        for rows in (reduce(np.multiply, factors), np.moveaxis(tones[sampled], -1, 0))
    )

    term_steps, steps = (rows.take(pairs.u, 1) - rows.take(pairs.v, 1) for rows in (terms, values))
    flat, ridge = np.zeros((len(values), len(terms)), np.float32), np.full(len(terms), ROUNDING)
    lit, variance = _biweight_fit(term_steps, steps, flat, ridge, np.s_[:], 3 / 4)
    # A term that was small is held small, so the surface stays level where no background shows.
    ridge[1:] = variance / (np.square(lit[:, 1:]).sum(axis=0) + variance / FITTED_CELLS)
    border = _border(known)[known]
    # In a crowd nearly every step is an outline, and even light is the better start.
    starts = [(*_mode((values - start @ terms)[:, border]), start) for start in (flat, lit)]
    _, level, weights = min(starts, key=lambda start: start[0])
    weights[:, 0] = level
    weights, variance = _biweight_fit(terms, values, weights, ridge, border, 1 / 4)

    surface: Floats = np.zeros((len(values), *[DEGREE + 1] * len(shape)), np.float32)
    surface[:, *powers] = weights
    for basis in bases:
        surface = np.tensordot(surface, basis, (1, 0))
    return np.subtract(channels, surface, out=surface), math.sqrt(variance)


def principal_contrast(residuals: Floats) -> Floats:
    """Return the residuals along the direction of colour in which objects differ."""
    rows = residuals.reshape(len(residuals), -1)
    scatter = [[float(row @ other) for other in rows] for row in rows]
    along = np.einsum("c,ck", np.linalg.eigh(scatter).eigenvectors[:, -1].astype(np.float32), rows)
    are_positive = (along * along) @ along >= 0  # objects are the longer tail
    return (along if are_positive else -along).reshape(residuals.shape[1:])


def _biweight_fit(
    terms: Floats,
    values: Floats,
    weights: Floats,
    ridge: Floats,
    trusted: Mask | slice,
    share: float,
) -> tuple[Floats, float]:
    """Return Tukey's robust regression, and its variance.

    That comes from the best `share` of the `trusted` columns, so the rest may be outliers.
    """
    normal = NormalDist().inv_cdf((1 + share) / 2)
    rank = int(share * len(values[0, trusted]))
    for _ in range(DEGREE):
        misfits = np.square(values - weights @ terms)
        variances = np.partition(misfits[:, trusted], rank)[:, rank] / normal**2 + ROUNDING**2
        unlike = (1 / variances) @ misfits / (OUTLIER**2 * len(variances))
        weighted = terms * np.maximum(1 - unlike, 0) ** 2
        gram = weighted @ terms.T + np.diag(ridge)
        weights = np.linalg.solve(gram, weighted @ values.T).T.astype(np.float32)
    return weights, float(variances.sum())


def _mode(values: Floats) -> tuple[float, Floats]:
    """Return the least mean log distance to the columns, and the darkest column that has it."""
    order = np.argsort(values.sum(axis=0))
    tried = values[:, order[_spread(len(order), math.sqrt(FITTED_CELLS))]]
    squares = np.square(tried[:, :, None] - values[:, None]).sum(axis=0)
    distances = np.log(squares + ROUNDING**2).mean(axis=1).round(1)
    return distances.min(), tried[:, distances.argmin()]


def _spread(size: int, count: float) -> Integers:
    """Return about `count` places along an axis, the same from either end."""
    half = np.linspace(0, (size - 1) / 2, int(count + 1) // 2).astype(int)
    return np.flatnonzero(np.bincount(np.append(half, size - 1 - half)))


def _border(known: Mask) -> Mask:
    """Mark the first and the last known cell of each line."""
    border = np.zeros_like(known)
    for axis in np.flatnonzero(np.array(known.shape) > 1).tolist():
        rank = known.cumsum(axis)
        border |= (rank == 1) | (rank == rank.take([-1], axis))
    return border
