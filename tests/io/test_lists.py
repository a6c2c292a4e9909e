import io

import pytest

from hncseg.errors import InputError
from hncseg.io.lists import read_boxes, read_file_list

BOXES = [("größe", (1, 2, 30, 40)), ("007", (5, 6, 70, 80))]
CLEAN = "image,x0,y0,x1,y1\ngröße,1,2,30,40\n007,5,6,70,80\n"


def boxes(tmp_path, content):
    (tmp_path / "boxes.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return [
        (name, box)
        for name, own in read_boxes(tmp_path / "boxes.csv").pictures
        for box in own.boxes
    ]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("30", "30,0"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ", ").replace("\n", "\n\n"),
        CLEAN + "Total,6,8,100,120\n",
        "Boxes of May\n,,,,\n" + CLEAN + ",,,,\n",
        'Y max,X max,note,Filename,xmin,ymin\n40,30,"a, b",größe,1.2,1.8\n80,70,,"007",5,6',
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert boxes(tmp_path, content) == BOXES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,1,2,3,4\n", "no line is a header"),
        ("image,x,y,width,height\n", "no line is a header"),
        (CLEAN.replace("70", "wide"), "line 3: x1 is 'wide', not a number"),
        (CLEAN.replace("70", '"1,070"'), "line 3: x1 is '1,070'"),
        (CLEAN.replace(",", ";").replace("70", "1.070"), "line 3: x1 is '1.070'"),
        (CLEAN.replace("5,6,70,80", ".1,.2,.8,1"), "line 3: coordinates are in pixels"),
        (CLEAN.encode("cp1252"), "line 2: the name is not UTF-8"),
        (CLEAN.replace(",80", ""), "line 3: y1 is ''"),
    ],
)
def test_faults_are_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"boxes\.csv: {cause}"):
        boxes(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        "a b.png\n写真,1.jpg".encode(),
        "a b.png\r\n\r\n写真,1.jpg \r\n".encode("utf-8-sig"),
        '"a b.png"\r\n"写真,1.jpg"\r\n'.encode("utf-16"),
        "a b.png\0写真,1.jpg\0".encode(),
    ],
)
def test_lists_as_people_save_them(content):
    assert read_file_list(io.BytesIO(content)) == ["a b.png", "写真,1.jpg"]


def test_a_class_is_one_however_it_is_spelled(tmp_path):
    kinds = "Café", "café", "cafe\u0301", "café", "A", "a"
    rows = "".join(f"p,1,2,3,4,{kind}\n" for kind in kinds)
    (tmp_path / "b.csv").write_bytes(f"image,x0,y0,x1,y1,class\n{rows}".encode())
    assert read_boxes(tmp_path / "b.csv").categories == {1: "A", 2: "a", 3: "café"}


def test_a_one_letter_name_before_a_nul_is_not_utf_16():
    assert read_file_list(io.BytesIO(b".\0./a.png\0")) == [".", "./a.png"]
