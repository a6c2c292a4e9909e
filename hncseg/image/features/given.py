"""Per-pixel features that stand in for colour, such as filter responses or a network's tokens."""

import math

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Array, Floats
from hncseg.errors import InputError
from hncseg.image.grid.window import whole
from hncseg.image.grid.working import WorkingGrid

# Principal axes are fitted to about this many pixels; more would cost time and change little.
AXIS_SAMPLE = 50_000
LEAST_GRID = 5  # cells a side; a shorter axis is more likely to be colours


def features_on(features: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Return float32 features of shape (*shape, channels), from a grid that covers the picture.

    A coarser grid is interpolated linearly between its cells' centres, a finer one is averaged.

    Examples
    --------
    >>> features_on([[0, 4]], (1, 4))[..., 0]
    array([[0., 1., 3., 4.]], dtype=float32)
    """
    values = checked_features(features, shape)
    given = values.shape[:-1]
    if (smaller := tuple(map(min, given, shape, strict=True))) != given:
        values = WorkingGrid(whole(given), smaller, (1.0,) * len(shape)).down(values)
    if smaller == shape:
        return values
    from scipy.ndimage import zoom

    # A channel at a time, or each value would be interpolated along that axis too.
    factors, channels = np.divide(shape, smaller), np.moveaxis(values, -1, 0)
    zoomed = [zoom(each, factors, order=1, mode="nearest", grid_mode=True) for each in channels]
    return np.stack(zoomed, axis=-1)


def checked_features(features: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Return the features as float32 with channels last, or say why they cannot be used."""
    given, ndim = np.asarray(features), len(shape)
    if given.dtype.kind not in "biuf" or given.ndim not in (ndim, ndim + 1) or not given.size:
        axes = "height, width" if ndim == 2 else "depth, height, width"
        raise InputError(
            f"features must be numbers of shape ({axes}) or ({axes}, channels), "
            f"not {given.dtype} of shape {given.shape}"
        )
    if _channels_first(given.shape, shape):
        raise InputError(
            f"the features have shape {given.shape}, with channels first; put them last"
        )
    if given.shape[:ndim] == shape[::-1] != shape:
        raise InputError(
            f"the features have shape {given.shape}, but the image has {shape}; transpose them"
        )
    with np.errstate(over="ignore"):
        values = given.reshape(*given.shape[:ndim], -1).astype(np.float32, copy=False)
    if not np.isfinite(values).all():
        raise InputError("features must be finite, without NaN or infinity")
    return values


def principal_channels(values: Array, count: int) -> Array:
    """Return at most `count` channels that keep the distances between pixels best."""
    if values.shape[-1] <= count:
        return values
    rows = values.reshape(-1, values.shape[-1])
    sample = rows[:: math.ceil(len(rows) / AXIS_SAMPLE)].astype(np.float64)
    sample = sample[np.isfinite(sample).all(axis=1)]
    centre = sample.sum(axis=0) / max(len(sample), 1)
    sample -= centre
    axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, : -count - 1 : -1]
    return (values - centre.astype(np.float32)) @ axes.astype(np.float32)


def _channels_first(given: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    """Whether the last axes, and not the first, look like a grid over the picture."""
    if len(given) == len(shape) or given[:-1] == shape:
        return False
    return given[1:] == shape or (_is_grid(given[1:], shape) and not _is_grid(given[:-1], shape))


def _is_grid(grid: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    """Whether a grid is in proportion to the picture or, as a network's often is, square."""
    scales = np.divide(grid, shape)
    return min(grid) >= LEAST_GRID and (
        len(set(grid)) == 1 or np.allclose(scales, scales[0], rtol=0.1, atol=0)
    )
