import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linear_sum_assignment
from skimage.metrics import variation_of_information

from hncseg.metrics.partitions import distinct_labels, instance_scores, region_scores

LABELS = arrays(int, 12, elements=st.sampled_from([0, 1, 2, 7, 40]))
QUICK = settings(derandomize=True, deadline=None, max_examples=150)


def ious(found, truth, ours, theirs):
    def iou(a, b):
        return (a & b).sum() / (a | b).sum()

    table = [iou(found == i, truth == j) for i in ours for j in theirs]
    return np.reshape(table, (len(ours), len(theirs)))


@QUICK
@given(LABELS, LABELS)
def test_region_scores_follow_their_definitions(found, truth):
    names, areas = np.unique(truth, return_counts=True)
    covering = ious(found, truth, np.unique(found), names).max(axis=0) @ areas / 12
    pairs = itertools.combinations(range(12), 2)
    rand = np.mean([(found[i] == found[j]) == (truth[i] == truth[j]) for i, j in pairs])
    expected = {
        "covering": covering,
        "pri": rand,
        "vi": variation_of_information(truth, found).sum(),
    }
    assert region_scores(found, [truth]) == pytest.approx(expected)


@QUICK
@given(LABELS, LABELS)
def test_f1_counts_the_best_one_to_one_matching(found, truth):
    ours, theirs = np.setdiff1d(found, 0), np.setdiff1d(truth, 0)
    close = ious(found, truth, ours, theirs) >= 0.5
    matches, total = close[linear_sum_assignment(close, True)].sum(), len(ours) + len(theirs)
    assert instance_scores(found, truth)["f1"] == pytest.approx(2 * matches / total if total else 1)


def test_an_object_cut_in_exact_halves_matches_once():
    scores = instance_scores(np.array([1, 2, 0]), np.array([-5, -5, 0]))
    assert (scores["precision"], scores["recall"]) == (0.5, 1)


def test_people_count_equally():
    found = np.array([1, 1, 2, 2])
    assert region_scores(found, [found, np.ones(4)])["covering"] == 0.75


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, float])
@pytest.mark.parametrize("shape", [(0,), (1,), (7, 9), (3, 4, 5)])
def test_distinct_labels_are_numpys(dtype, shape):
    labels = np.random.default_rng(0).integers(6, size=shape).repeat(3, axis=0).astype(dtype).T
    assert np.array_equal(distinct_labels(labels), np.unique(labels))
