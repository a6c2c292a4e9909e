import numpy as np
import pytest
from scipy import ndimage

from hncseg.image.grid.filters import depths_in, gaussian

SHAPES = [(1, 7), (40, 3000), (5, 17, 12)]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_blur_is_scipys(shape):
    values, widths = np.random.default_rng(0).random(shape), np.array([2.5, 0.6])
    expected = ndimage.gaussian_filter(values, widths, truncate=3, axes=(0, 1))
    np.testing.assert_allclose(gaussian(values, widths), expected, atol=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0.3, 0.99])
def test_depths_are_scipys(shape, share):
    mask, steps = (
        np.random.default_rng(0).random(shape) < share,
        np.array([3, 0.5, 1])[-len(shape) :],
    )
    mask.flat[3] = False
    expected = ndimage.distance_transform_edt(mask, steps)
    np.testing.assert_allclose(depths_in(mask, steps), expected, rtol=1e-6)
