import numpy as np
import pytest

import hncseg
from tests.scenes import painted, quarters

NAMES = np.array([0, 9, 2, 5, 1])


def strokes(truth):
    marks, (height, width) = np.zeros_like(truth), truth.shape
    for y in (height // 5, 4 * height // 5):
        for x in (width // 10, 8 * width // 10):
            marks[y, x : x + width // 10] = truth[y, x]
    return marks


@pytest.mark.parametrize("shape", [(90, 120), (601, 803)])
def test_each_label_names_its_region(shape):
    truth = NAMES[quarters(*shape)]
    result = hncseg.segment(painted(quarters(*shape)), scribbles=strokes(truth))
    assert np.mean(result.labels == truth) > 0.995


def test_marks_hold_in_a_flat_picture_and_every_pixel_gets_a_label():
    marks = strokes(quarters())
    labels = hncseg.segment(np.zeros(marks.shape), scribbles=marks).labels
    assert labels.all() and np.array_equal(labels[marks > 0], marks[marks > 0])


def test_two_labels_are_regions_only_if_asked():
    halves = 1 + quarters() % 2
    image, marks = painted(halves), strokes(halves)
    assert hncseg.segment(image, scribbles=marks).labels is None
    assert np.mean(hncseg.segment(image, scribbles=marks, regions=2).labels == halves) > 0.99


def test_a_volume():
    truth = np.repeat(quarters(30, 40)[None], 6, axis=0)
    marks = np.zeros_like(truth)
    marks[3] = strokes(truth[3])
    assert np.mean(hncseg.segment(painted(truth), scribbles=marks).labels == truth) > 0.98


@pytest.mark.parametrize(
    ("change", "options", "named"),
    [
        (np.copy, {"regions": 3}, "4 labels"),
        (np.copy, {"box": (0, 0, 9, 9)}, "box"),
        (np.copy, {"method": "spectral"}, "method"),
        (np.transpose, {}, "90×120"),
        (lambda marks: marks * 1.5, {}, "labels from 1"),
        (np.sign, {"regions": "auto"}, "two labels"),
    ],
)
def test_faults_are_named(change, options, named):
    with pytest.raises(hncseg.InputError, match=named):
        hncseg.segment(painted(quarters()), scribbles=change(strokes(quarters())), **options)
