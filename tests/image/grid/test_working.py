"""The working grid and its neighbourhoods, against SciPy and plain arithmetic."""

import numpy as np
import pytest
from scipy import ndimage

from hncseg.image.grid.neighborhood import grown
from hncseg.image.grid.window import bounds, whole
from hncseg.image.grid.working import WorkingGrid

SHAPES = [(23, 31), (1, 40), (7, 9, 11)]


def by_repeating(values, shape):
    """Cut each pixel into as many parts as there are cells, so that each cell has whole parts."""
    for axis, count in enumerate(shape):
        parts = np.moveaxis(values, axis, 0).repeat(count, axis=0)
        values = np.moveaxis(parts.reshape(count, -1, *parts.shape[1:]).mean(axis=1), 0, axis)
    return values


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, float])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_cell_has_the_mean_of_what_it_covers(shape, dtype):
    rng = np.random.default_rng(0)
    pixels = rng.integers(0, 256, (*shape, 3)).astype(dtype)
    window = tuple(slice(size // 5, size) for size in shape)
    coarse = WorkingGrid.about(25, window, None)
    for grid in coarse, coarse.resized(tuple(size + 3 for size in shape)):
        expected = by_repeating(pixels[window], grid.shape)
        assert np.allclose(grid.down(pixels), expected, atol=1e-3)
        which = np.flatnonzero(rng.random(grid.count) < 0.6)
        assert np.allclose(grid.down(pixels, which), expected.reshape(-1, 3)[which], atol=1e-3)


@pytest.mark.parametrize(
    ("count", "sizes", "spacing", "shape"),
    [
        (8000, (40, 400, 400), (10, 1, 1), (20, 20, 20)),
        (8000, (5, 400, 400), (80, 1, 1), (5, 40, 40)),
        (100, (3, 40000), None, (1, 100)),
        (1000, (20, 30), None, (20, 30)),
    ],
)
def test_cells_are_cubes_as_far_as_the_pixels_allow(count, sizes, spacing, shape):
    assert WorkingGrid.about(count, whole(sizes), spacing).shape == shape


def test_a_slope_stays_a_slope_on_another_grid():
    grid = WorkingGrid.about(600, whole((200, 300)), None)
    other = WorkingGrid.about(5000, np.s_[20:150, 40:280], None)
    slope, expected = (2 * each.centres()[0] - each.centres()[1] for each in (grid, other))
    assert np.allclose(grid.resampled(slope, other), expected, atol=1e-3)


@pytest.mark.parametrize("shape", SHAPES)
def test_grown_and_bounds(shape):
    values = np.random.default_rng(0).random(shape)
    assert np.array_equal(grown(values, 2), ndimage.maximum_filter(values, 5))
    for steps in np.random.default_rng(0).integers(14, size=(20, values.ndim)):
        expected = ndimage.maximum_filter(values, 2 * steps + 1, mode="nearest")
        assert np.array_equal(grown(values, tuple(steps)), expected)
    assert bounds(values > 0.9) == ndimage.find_objects((values > 0.9).astype(int))[0]
