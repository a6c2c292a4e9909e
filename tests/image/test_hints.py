import numpy as np
import pytest

from hncseg.errors import InputError
from hncseg.image.hints import Hints


def test_hints_combine_and_object_marks_outrank_the_box():
    strokes = np.array([[0, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 0]])
    marks = Hints(fg=[(0, 0), (1, 1)], box=(1, 1, 9, 9), scribbles=strokes).marks((3, 4))
    assert marks.tolist() == [[1, 2, 2, 2], [2, 1, 2, 0], [2, 0, 0, 0]]
    assert strokes.sum() == 2


@pytest.mark.parametrize(
    ("hints", "cause"),
    [
        (Hints(fg=[(4, 0)]), "outside the 4×3 image"),
        (Hints(bg=[(0, -1)]), "outside"),
        (Hints(fg=[(1, 1, 1)]), "2 coordinates"),
        (Hints(fg=[(1, 1)], bg=[(1, 1)]), "both"),
        (Hints(box=(2, 1, 2, 3)), "empty"),
        (Hints(box=(5, 0, 9, 3)), "outside"),
        (Hints(box=(0, 0, 1)), "4 numbers"),
        (Hints(scribbles=np.ones((4, 3))), "3×4, but the image is 4×3"),
        (Hints(scribbles=np.zeros((3, 4))), "blank"),
        (Hints(scribbles=np.full((3, 4), 255)), "must be 0"),
    ],
)
def test_faulty_hints_name_the_cause(hints, cause):
    with pytest.raises(InputError, match=cause):
        hints.marks((3, 4))
