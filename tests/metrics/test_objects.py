import numpy as np
import pytest
from sklearn import metrics

from hncseg.metrics.objects import boundary_f, iou, object_scores


def square(top, left, side=40):
    mask = np.zeros((100, 100), bool)
    mask[top : top + side, left : left + side] = True
    return mask


@pytest.mark.parametrize("shape", [(20, 30), (5, 6, 7)])
def test_area_scores_agree_with_scikit_learn(shape):
    found, truth, ignored = np.random.default_rng(0).random((3, *shape)) < 0.4
    scores = object_scores(found, truth, ignored)
    oracles = {
        "iou": metrics.jaccard_score,
        "dice": metrics.f1_score,
        "precision": metrics.precision_score,
        "recall": metrics.recall_score,
    }
    for name, oracle in oracles.items():
        assert scores[name] == pytest.approx(oracle(truth[~ignored], found[~ignored]))
    assert iou(found, truth, ignored) == scores["iou"]


def test_outlines_match_within_the_tolerance():
    assert boundary_f(square(10, 12), square(10, 10)) == 1
    assert 0.4 < boundary_f(square(10, 15), square(10, 10)) < 0.6
    assert boundary_f(square(55, 55), square(10, 10)) == 0


def test_any_outline_within_an_ignored_band_is_right():
    truth = square(20, 20, 20)
    assert boundary_f(square(12, 12, 36), truth, square(10, 10) & ~truth) == 1


def test_empty_masks():
    empty = np.zeros((100, 100), bool)
    assert set(object_scores(empty, empty).values()) == {1}
    scores = object_scores(empty, square(10, 10))
    assert scores["iou"] == scores["recall"] == scores["boundary_f"] == 0
