from pathlib import Path

import pytest

from hncseg.batch.hints import BatchHints
from hncseg.batch.inputs import find_inputs
from hncseg.batch.pairing import Pairing, files_in
from hncseg.batch.plan import plan
from hncseg.errors import InputError
from hncseg.pipeline.job import Job, Outputs


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for name in map(Path, names):
        name.parent.mkdir(parents=True, exist_ok=True)
        name.touch()


def stems(*names):
    jobs = plan(find_inputs(names).images, BatchHints(Job("", Outputs(Path(), "", ("mask",)))))
    return [(job.outputs.folder / job.outputs.stem).as_posix() for job in jobs]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["in"], ["a/x.jpg", "a/x.png", "b/x", "b/Y"]),
        (["in/a", "in/b"], ["a/x.jpg", "a/x.png", "b/x", "b/Y"]),
        (["in/a/x.jpg", "in/b/x.jpg", "in/a/x.png"], ["a/x.jpg", "b/x", "a/x.png"]),
        (["in/a/x.jpg", "in/b/Y.PNG"], ["x", "Y"]),
        (["in/b", "in/b/x.jpg", "./in/b/x.jpg"], ["x", "Y"]),
    ],
)
def test_each_input_gets_its_own_name(names, expected):
    touch("in/a/x.jpg", "in/a/x.png", "in/b/x.jpg", "in/b/Y.PNG")
    assert sorted(stems(*names)) == sorted(expected)


def test_stems_that_collide_by_case_or_once_lengthened():
    touch("x.jpg", "X.png", "x.jpg.tif")
    assert stems(".") == ["X.png", "x.jpg", "x.jpg.tif"]


def test_a_folder_gives_its_visible_images_and_links_do_not_loop():
    touch("in/a.png", "in/._a.png", "in/.cache/b.png", "in/notes.txt", "elsewhere/c.png")
    Path("in/up").symlink_to("..")
    Path("in/linked").symlink_to("../elsewhere")
    listing = find_inputs(["in"])
    assert [image.name for image in listing.images] == ["in/a.png", "in/linked/c.png"]
    assert listing.other_files == 1


def test_a_folder_without_images_is_a_fault():
    touch("in/notes.txt")
    assert [f.error for f in find_inputs(["in"]).faults] == ["in: there is no image in this folder"]


def test_accents_pair_in_either_form():
    assert Pairing([("caf\u00e9", 1)], "row", Path("t.csv")).find(Path("/cafe\u0301.jpg")) == 1


def test_files_pair_by_stem_and_by_folder():
    touch("s/a/x.png", "s/x.png", "s/y_scribbles.png", "s/a/z.png", "s/w.png", "s/w.tif")
    find = files_in(Path("s"), "scribbles", "_scribbles").find
    assert find(Path("/in/a/x.jpg")) == Path("s/a/x.png").absolute()
    assert find(Path("/in/b/x.jpg")) == Path("s/x.png").absolute()
    assert find(Path("/in/y.jpg")).name == "y_scribbles.png"
    with pytest.raises(InputError, match="s has no scribbles named z"):
        find(Path("/in/b/z.jpg"))
    with pytest.raises(InputError, match=r"w\.png and w\.tif"):
        find(Path("/in/w.jpg"))


@pytest.mark.parametrize(
    "name", ["x.1", "x.1.jpg", "x.1.JPG", "a\\x.1.jpg", "./a/x.1", "/in/a/x.1"]
)
def test_rows_pair_however_the_name_is_written(name):
    rows = [(name, "mine"), ("b/x.1", "other"), ("x", "other")]
    assert Pairing(rows, "row", Path("t.csv")).find(Path("/in/a/x.1.jpg")) == "mine"
