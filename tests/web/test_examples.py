"""`edit --examples`."""

from pathlib import Path

import numpy as np
import pytest
import tifffile

from tests.pictures import disc, hncseg, photo, save
from tests.web.sketches import dab, labels_of, thing

SHAPE = (64, 96)
CLASSES = [thing(1, "orange"), thing(2, "blue", colour="#ff4d4d")]
GREEN = thing(3, "green", colour="#4db8ff")


def truth(x):
    labels = np.where(disc(*SHAPE, (30, x), 16), 1, 2)
    labels[:, 82:] = 3 if x > 30 else 2
    return labels


@pytest.fixture
def page(edit):
    for name, x in ("a", 25), ("b", 45), ("c", 55):
        pixels = photo(truth(x) == 1, seed=x)
        pixels[truth(x) == 3] = (60, 200, 60)
        save(f"in/{name}.png", pixels)
    return edit("in", examples=[""])


def teach(page):
    return page.save(0, objects=CLASSES, strokes=[dab(1, 16, 30, 34, 30), dab(2, 5, 58, 90, 58)])


def guess(page, number, **sketch):
    sketch = page.open(number)["blank"] | sketch
    return labels_of(page.ask("outline", number, **sketch), SHAPE)


def test_one_class_is_nothing_to_learn_from(page):
    assert not guess(page, 0, strokes=[dab(1, 25, 30)]).any()
    assert "two classes" in page.save(objects=CLASSES, strokes=[dab(1, 25, 30)]).json["error"]


def test_strokes_give_a_guess_on_the_next_picture_and_corrections_improve_it(
    page, assert_reproduced
):
    assert_reproduced(teach(page).json)
    assert page.open(1)["blank"]["objects"] == CLASSES
    first = guess(page, 2)
    assert (first == truth(55))[:, :80].mean() > 0.97 and 3 not in first

    corrected = {"objects": [*CLASSES, GREEN], "strokes": [dab(3, 89, 8, 89, 56)]}
    shown = guess(page, 1, **corrected)
    assert_reproduced(page.save(1, **corrected).json)
    assert np.array_equal(tifffile.imread("out/b_labels.tif"), shown)
    assert (guess(page, 2) == truth(55)).mean() > 0.95
    assert_reproduced(page.save(2, **page.open(2)["blank"]).json)


def test_segment_learns_from_the_output_folder_with_the_latest_names(page):
    teach(page)
    page.open(1)
    page.save(1, objects=[CLASSES[0] | {"name": "fruit"}, CLASSES[1]])
    assert [each["name"] for each in page.open(0)["earlier"]["sketch"]["objects"]] == [
        "fruit",
        "blue",
    ]
    run = hncseg("segment", "in/c.png", "--examples", "out", "--save", "yolo", "-o", "more")
    assert run.code == 0, run.stderr
    assert Path("more/classes.txt").read_text().split() == ["fruit", "blue"]


def test_a_given_folder_of_examples_is_used_and_left_alone(edit, page, assert_reproduced):
    save("marked/a.png", photo(truth(25) == 1))
    save("marked/a_scribbles.png", (truth(25) * (np.arange(64) == 30)[:, None]).astype(np.uint8))
    page = edit("in", examples=["marked"])
    assert (guess(page, 0) == truth(25)).mean() > 0.95
    assert_reproduced(page.save(0, objects=CLASSES, strokes=[dab(1, 25, 30)]).json)
    assert len([*Path("marked").iterdir()]) == 2


def test_an_example_whose_picture_has_changed_is_passed_over(page):
    teach(page)
    save("in/a.png", photo())
    assert page.open(1)["taught"] == []


def test_objects_of_one_name_are_one_class(edit, page):
    objects = edit("in", output="in")
    ground = dab(2, 5, 58, 75, 58)
    objects.save(
        1,
        objects=[thing(1, "orange"), thing(3, "green")],
        strokes=[dab(1, 38, 30, 52, 30), dab(3, 89, 8, 89, 56), ground],
    )
    objects.revision = None
    objects.save(
        2,
        objects=[thing(1, "green"), thing(3, "orange")],
        strokes=[dab(3, 48, 30, 62, 30), dab(1, 89, 8, 89, 56), ground],
    )
    assert hncseg("segment", "in/c.png", "--examples", "in", "-o", "x").code == 0
    assert (tifffile.imread("x/c_labels.tif") == truth(55)).mean() > 0.95
