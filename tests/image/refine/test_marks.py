import numpy as np
import pytest
from scipy import ndimage

from hncseg.image.refine.marks import filled_parts, marked_parts


@pytest.mark.parametrize(("shape", "share"), [((40, 50), 0.4), ((1, 60), 0.7), ((9, 12, 10), 0.1)])
def test_the_marked_parts_are_scipys(shape, share):
    rng = np.random.default_rng(0)
    mask, marked = np.asfortranarray(rng.random(shape) < share), rng.random(shape) < 0.1
    parts = ndimage.label(mask, np.ones((3,) * len(shape)))[0]
    expected = np.isin(parts, parts[marked & mask])
    assert np.array_equal(marked_parts(mask, marked), expected)
    assert filled_parts(mask, marked)[1] == np.bincount(parts[expected]).max()
