import numpy as np
from scipy.optimize import approx_fprime

from hncseg.learn.links import Labelled
from hncseg.learn.metric import _error, refined
from hncseg.learn.neighbors import nearest_others


def test_the_gradient_is_that_of_the_error():
    random = np.random.default_rng(0)
    gaps, alike = random.random((50, 6, 3), np.float32), random.random((50, 6)) < 0.5
    given = gaps, alike, random.random((50, 6)), random.random((50, 1)), 4.0
    logs = random.normal(size=3) / 4
    expected = approx_fprime(logs, lambda logs: _error(logs, *given)[0], 1e-3)
    assert np.allclose(_error(logs, *given)[1], expected, atol=0.02)


def test_the_column_that_holds_the_classes_grows():
    points = np.random.default_rng(0).random((2000, 3))
    labelled = Labelled(points, (points[:, 1] * 12).astype(int) % 2, 2, np.ones(2000))
    scales = refined(labelled, np.ones(3), nearest_others(points, 30).rows, 4.0)
    assert scales[1] > 2 * scales[[0, 2]].max()
