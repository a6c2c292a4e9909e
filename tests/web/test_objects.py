"""Several named objects: their labels, the data set, and the command that makes them again."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pycocotools.coco import COCO
from pycocotools.mask import area

from hncseg.image.segment import Posed
from tests.pictures import disc, hncseg, load, photo, save, tree
from tests.web.sketches import dab, labels_of, thing

SHAPE = (80, 150)
DISCS = [disc(*SHAPE, (40, x), 18) for x in (28, 75, 122)]
TRUTH = sum(k * each for k, each in enumerate(DISCS, 1))
THREE = {
    "objects": [thing(1, "cat"), thing(3, "=dog"), thing(4, "cat", box=[100, 18, 144, 62], beta=1)],
    "strokes": [dab(1, 22, 40, 34, 40), dab(3, 69, 40, 81, 40), dab(2, 5, 75, 145, 75)],
}


@pytest.fixture
def page(edit):
    for name in ("in/a.png", "in/sub/b.png"):
        save(name, photo(TRUTH > 0))
    return edit("in")


def dataset(folder="out"):
    """Each picture's objects as pycocotools reads them: a name and an area."""
    coco = COCO(f"{folder}/annotations.json")
    return {
        image["file_name"]: [
            (coco.cats[each["category_id"]]["name"], int(area(each["segmentation"])))
            for each in coco.imgToAnns[number]
        ]
        for number, image in coco.imgs.items()
    }


def test_objects_are_saved_as_shown_and_the_command_makes_them_again(page, assert_reproduced):
    shown = labels_of(page.ask("outline", **THREE), SHAPE)
    saved = page.save(**THREE).json
    assert np.array_equal(tifffile.imread("out/a_labels.tif"), shown)
    assert (shown != TRUTH).mean() < 0.01
    areas = np.bincount(shown.ravel())[1:].tolist()
    assert dataset() == {"a.png": [*zip(["cat", "=dog", "cat"], areas, strict=True)]}
    assert_reproduced(saved)


def test_objects_open_again_as_they_were(edit, page):
    page.save(**THREE)
    before, later = tree("out"), edit("in")
    sketch = later.open()["earlier"]["sketch"]
    assert sketch["objects"] == THREE["objects"]
    later.save(**sketch)
    assert tree("out") == before
    later.save(**sketch | {"objects": sketch["objects"][1:], "dropped": [1]})
    assert set(load("out/a_scribbles.png").flat) == {0, 2, 3}
    assert [name for name, _ in dataset()["a.png"]] == ["=dog", "cat"]


def test_segment_makes_the_same_data_set_from_the_scribbles(page):
    page.save(0, **THREE)
    page.save(1, objects=[thing(3, "bird", box=[52, 18, 98, 62])])
    run = hncseg("segment", "in", "--scribbles", "out", "--save", "dataset,yolo", "-o", "again")
    assert run.code == 0, run.stderr
    assert dataset("again") == dataset() and len(dataset()) == 2
    assert Path("again/classes.txt").read_text().split() == ["=dog", "bird", "cat"]
    assert Path("again/labels/sub/b.txt").read_text().startswith("1 ")


def test_a_picture_saved_alone_leaves_the_others_in_the_data_set(edit, page):
    page.save(0, **THREE)
    page.save(1, objects=[thing(name="brid")])
    alone = edit("in/sub/b.png")
    alone.open()
    alone.save(objects=[thing(name="bird")])
    assert {key: len(own) for key, own in dataset().items()} == {"a.png": 3, "sub/b.png": 1}
    categories = json.loads(Path("out/annotations.json").read_bytes())["categories"]
    assert [each["name"] for each in categories] == ["cat", "=dog", "bird"]


def test_a_picture_without_objects_is_in_the_data_set_too(page, assert_reproduced):
    assert_reproduced(page.save(objects=[]).json)
    assert dataset() == {"a.png": []}


def test_somebody_elses_annotations_are_left_alone(page):
    Path("out").mkdir()
    Path("out/annotations.json").write_text("mine")
    assert "annotations.json" in page.save(**THREE).json["notes"][0]
    assert Path("out/annotations.json").read_text() == "mine" and page.is_saved()


def test_touching_objects_of_one_colour_are_parted_by_their_strokes(edit):
    halves = [disc(*SHAPE, (40, x), 26) for x in (52, 98)]
    page = edit(str(save("pair.png", photo(halves[0] | halves[1]))))
    strokes = [dab(1, 50, 22, 50, 58), dab(3, 100, 22, 100, 58)]
    labels = labels_of(page.ask("outline", objects=[thing(1), thing(3)], strokes=strokes), SHAPE)
    assert min((labels[half] == k).mean() for k, half in enumerate(halves, 1)) > 0.85


def test_a_stroke_on_one_object_cuts_no_other_again(page, monkeypatch):
    page.ask("outline", **THREE)
    posed, start = [], Posed.__init__
    monkeypatch.setattr(Posed, "__init__", lambda *given: posed.append(1) or start(*given))
    more = THREE | {"strokes": [*THREE["strokes"], dab(3, 75, 32)]}
    page.ask("levels", sent={"object": 1}, **more)
    page.ask("outline", **more)
    assert len(posed) == 1


def test_boxes_of_a_run_open_as_objects_with_its_result(edit, page):
    rows = "image,x0,y0,x1,y1,class\na,6,18,50,62,cat\na,52,18,98,62,dog\nb,6,18,50,62,dog\n"
    Path("boxes.csv").write_text(rows)
    hncseg("segment", "in", "--boxes", "boxes.csv", "--save", "labels,dataset", "-o", "out")
    before, page = dataset(), edit("in", box_file=Path("boxes.csv"))
    blank = page.open()["blank"]
    assert page.ask("outline", **blank).data == page.ask("stored").data
    page.save(**blank | {"objects": [blank["objects"][0] | {"name": "lion"}]})
    reviewed = dataset()
    assert reviewed == before | {"a.png": [("lion", before["a.png"][0][1])]}
    hncseg("segment", "in", "--boxes", "boxes.csv", "--save", "labels,dataset", "-o", "out")
    assert dataset() == reviewed


def test_hints_that_several_objects_have_no_place_for_are_refused(page):
    page.save(**THREE)
    for command, *more in (["segment", "--fg", "5,5"], ["segment", "--instances"], ["compare"]):
        run = hncseg(command, "in/a.png", "--scribbles", "out/a_scribbles.png", "-o", "x", *more)
        assert run.code and "object" in run.stderr and not Path("x").exists()
