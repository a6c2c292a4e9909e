"""From boxes to a data set, which is read back by pycocotools and by shapely."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely
import tifffile
from pycocotools.coco import COCO

import hncseg as library
from hncseg.errors import InputError
from hncseg.metrics.objects import iou
from tests.pictures import disc, hncseg, save, tree

# The second disc hides part of the first, so their boxes overlap.
TRUTH = np.select([disc(90, 120, (52, 62), 20), disc(90, 120, (35, 35), 22)], [2, 1])
COLOURS = np.array([(40, 70, 110), (220, 150, 90), (60, 200, 80)])
IMAGE = np.uint8(COLOURS[TRUTH] + np.random.default_rng(0).integers(-6, 7, (90, 120, 3)))
BOXES = [(10, 10, 60, 60), (39, 29, 85, 75)]
ROWS = "a,10,10,60,60,dog\nsub/b.png,39,29,85,75,cat\na,39,29,85,75,cat\n"


@pytest.fixture(autouse=True)
def images(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("images/a.png", IMAGE)
    save("images/sub/b.png", IMAGE)
    Path("boxes.csv").write_text("image,x0,y0,x1,y1,class\n" + ROWS)


def build(*options, boxes="boxes.csv"):
    return hncseg(
        "segment", "images", "--boxes", boxes, "-o", "out", "--save", "dataset,yolo", *options
    )


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_each_box_gives_its_object_and_evidence_decides_the_overlap(order):
    result = library.segment(IMAGE, boxes=[BOXES[k] for k in order])
    for label, k in enumerate(order, 1):
        assert iou(result.labels == label, k + 1 == TRUTH) > 0.95
    assert len(result.confidences) == 2 and result.confidence == min(result.confidences)


def test_a_small_object_is_not_lost_to_the_one_that_it_lies_on():
    truth = np.select([disc(90, 120, (45, 60), 10), disc(90, 120, (45, 60), 35)], [2, 1])
    labels = library.segment(
        np.uint8(COLOURS[truth]), boxes=[(20, 5, 100, 85), (47, 32, 73, 58)]
    ).labels
    assert (labels == truth).mean() > 0.99


def test_marks_go_with_the_boxes():
    labels = library.segment(IMAGE, fg=[(12, 12)], bg=[(62, 52)], boxes=BOXES).labels
    assert (labels[12, 12], labels[52, 62]) == (1, 0)
    with pytest.raises(InputError, match="110,5 is in none of the boxes"):
        library.segment(IMAGE, fg=[(110, 5)], boxes=BOXES)


def test_a_repeated_box_gives_labels():
    typed = [word for box in BOXES for word in ("--box", ",".join(map(str, box)))]
    assert hncseg("segment", "images/a.png", *typed, "-o", "out").code == 0
    assert np.array_equal(
        tifffile.imread("out/a_labels.tif"), library.segment(IMAGE, boxes=BOXES).labels
    )
    assert hncseg("compare", "images/a.png", *typed).code == 2


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_both_formats_hold_exactly_the_masks_and_their_classes():
    assert build("--save", "labels").code == 0
    coco, labels = COCO("out/annotations.json"), tifffile.imread("out/a_labels.tif")
    assert [image["file_name"] for image in coco.imgs.values()] == ["a.png", "sub/b.png"]
    names = Path("out/classes.txt").read_text().split()
    lines = [line.split() for line in Path("out/labels/a.txt").read_text().splitlines()]
    rows, columns = np.indices(TRUTH.shape) + 0.5
    for label, (annotation, line) in enumerate(zip(coco.imgToAnns[1], lines, strict=True), 1):
        assert coco.cats[annotation["category_id"]]["name"] == names[int(line[0])]
        assert (
            names[int(line[0])] == ("dog", "cat")[label - 1] and 0 < annotation["confidence"] <= 1
        )
        polygon = shapely.Polygon(np.array(line[1:], float).reshape(-1, 2) * (120, 90))
        assert np.array_equal(coco.annToMask(annotation), labels == label)
        assert np.array_equal(shapely.contains_xy(polygon, columns, rows), labels == label)
    assert Path("out/labels/sub/b.txt").read_text().startswith("0 ")


def test_the_files_are_the_same_after_a_resume_and_a_users_labels_stay():
    build("-j", 2)
    whole = tree("out")
    Path("out/annotations.json").unlink()
    Path("out/labels/sub/b.txt").unlink()
    assert list(build("--skip-existing", "--json").statuses.values()) == ["skipped", "ok"]
    assert tree("out") == whole
    Path("out/labels/sub/b.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    assert "out/labels/sub/b.txt is not a file that hncseg wrote" in build().stderr
    assert Path("out/labels/sub/b.txt").read_text() == "0 0.5 0.5 0.1 0.1\n"


def test_a_row_without_a_picture_and_a_box_without_an_object_are_reported():
    Path("boxes.csv").write_text(
        "image,x0,y0,x1,y1,class\nlost,1,1,9,9,cat\na,200,0,230,30,cat\n" + ROWS
    )
    run = build("--json")
    assert "not among the inputs: lost" in run.stderr
    assert "Box 1, 200,0,230,30, gives no object" in run.stderr
    assert run.records[0]["empty_boxes"] == [1]
    assert "Boxes that gave no object: 1" in build("--skip-existing").stderr


def detections(**changes):
    return {
        "images": [
            {"id": 42, "file_name": "a.png", "width": 120, "height": 90},
            {"id": 7, "file_name": "sub/b.png", "width": 120, "height": 90},
        ],
        "categories": [{"id": 18, "name": "dog: 'x'"}, {"id": 3, "name": "car"}],
        "annotations": [
            {"id": 900, "image_id": 42, "category_id": 18, "bbox": [39.2, 28.9, 46, 46]}
        ],
    } | changes


def test_a_coco_file_keeps_its_ids_and_its_pictures_without_objects():
    Path("found.json").write_text(json.dumps(detections()), "utf-8-sig")
    assert build(boxes="found.json").code == 0
    coco = COCO("out/annotations.json")
    assert (list(coco.imgs), list(coco.cats), list(coco.anns)) == ([42, 7], [3, 18], [900])
    assert coco.anns[900]["bbox"] == [43, 33, 39, 39]
    assert Path("out/labels/a.txt").read_text().startswith("1 ")
    assert Path("out/labels/sub/b.txt").read_text() == ""
    assert """  1: "dog: 'x'"\n""" in Path("out/data.yaml").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(detections(categories=[])), "category_id 18, which is not listed"),
        (
            json.dumps(detections(annotations=[{"image_id": 7, "category_id": 3}])),
            "'bbox' is missing",
        ),
        (json.dumps(detections()["annotations"]), "not a COCO detection file"),
        (json.dumps(detections())[:-9], "not JSON"),
        (json.dumps(detections()).replace("120", "240"), "is 120×90, but 240×90 in --boxes"),
    ],
    ids=["category", "bbox", "results", "cut short", "size"],
)
def test_a_faulty_coco_file_names_the_cause(text, cause):
    Path("found.json").write_text(text)
    run = build(boxes="found.json")
    assert run.code and cause in run.stderr and not Path("out/annotations.json").exists()


def test_instances_and_examples_are_saved_in_the_same_way():
    save("marked/a.png", IMAGE)
    save("marked/a_scribbles.png", np.uint8((TRUTH + 1) * (np.arange(90)[:, None] % 9 == 0)))
    hncseg("segment", "images", "--examples", "marked", "--save", "dataset,yolo", "-o", "classes")
    assert [a["category_id"] for a in COCO("classes/annotations.json").imgToAnns[2]] == [1, 2, 3]
    hncseg("segment", "images/a.png", "--instances", "--save", "dataset", "-o", "objects")
    assert [a["confidence"] > 0.5 for a in COCO("objects/annotations.json").anns.values()] == [
        True
    ] * 2
