import numpy as np
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from hncseg.web.brush import paint
from hncseg.web.sketch import Stroke

HEIGHT, WIDTH = 20, 30
coordinates = st.integers(-1000, 4000).map(lambda hundredths: hundredths / 100)


def painted(*strokes):
    labels = np.zeros((HEIGHT, WIDTH), np.uint8)
    paint(labels, strokes)
    return labels


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=5), st.floats(1, 25))
def test_a_stroke_covers_the_centres_within_half_its_width(points, width):
    rows, columns = np.indices((HEIGHT, WIDTH)) + 0.5
    path = shapely.LineString([points[0], *points])
    distance = shapely.distance(path, shapely.points(columns, rows))
    labels = painted(Stroke(2, width, tuple(np.ravel(points))))
    assert (labels[distance < width / 2 - 1e-6] == 2).all()
    assert not labels[distance > width / 2 + 1e-6].any()


def test_later_strokes_cover_and_erase_earlier_ones():
    across = Stroke(1, 1, (0, 5.5, 30, 5.5))
    labels = painted(across, Stroke(2, 1, (3.5, 5.5)), Stroke(0, 1, (4.5, 0, 4.5, 9)))
    assert labels[5, :6].tolist() == [1, 1, 1, 2, 0, 1]


def test_a_stroke_far_larger_than_the_picture_is_clipped():
    assert painted(Stroke(1, 1e9, (-1e9, -1e9, 1e9, 1e9))).all()


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.floats(-1.4, 1.4), st.floats(-1.4, 1.4), st.floats(0, 3.14))
def test_an_eraser_that_is_a_little_off_a_stroke_leaves_nothing(across, down, angle):
    ends = np.array([15, 10]) + 6 * np.outer([-1, 1], [np.cos(angle), np.sin(angle)])
    eraser = Stroke(0, 5, tuple((ends + np.array([across, down])).ravel()), rim=2)
    assert not painted(Stroke(1, 5, tuple(ends.ravel())), eraser).any()


def test_an_eraser_takes_no_more_than_its_width_from_a_solid_mark():
    flood, eraser = Stroke(1, 99, (0, 0)), Stroke(0, 5, (8, 8, 20, 12))
    assert np.array_equal(painted(flood, eraser._replace(rim=2)), painted(flood, eraser))
