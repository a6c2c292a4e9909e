import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from hncseg.pipeline.job import Reading
from tests.pictures import disc, hncseg, load, photo, save, tree
from tests.web.sketches import DAB, EDGE

FLOOD = {"width": 500, "points": [0, 0]}
SKETCHES = {
    "nothing": {},
    "strokes": {"strokes": [DAB, EDGE]},
    "object only": {"strokes": [DAB], "beta": 3.25},
    "background only": {"strokes": [EDGE]},
    "box only": {"box": [10, 3, 45, 34]},
    "everything": {"strokes": [DAB, EDGE], "box": [10, 3, 45, 34], "beta": -3.0625},
    "all erased": {"strokes": [DAB, FLOOD | {"label": 0}]},
    "all object": {"strokes": [FLOOD | {"label": 1}]},
    "all marked": {"strokes": [FLOOD | {"label": 2}, DAB]},
}
FILES = ["out/cat_mask.png", "out/cat_cutout.png", "out/cat_scribbles.png"]


@pytest.fixture
def page(edit):
    return edit(str(save("cat.png")))


@pytest.mark.parametrize("sketch", SKETCHES.values(), ids=SKETCHES)
def test_the_command_writes_the_same_bytes(page, assert_reproduced, sketch):
    saved = page.save(**sketch).json
    assert saved["files"] == FILES
    assert_reproduced(saved)


@pytest.mark.parametrize("sketch", SKETCHES.values(), ids=SKETCHES)
def test_resuming_and_saving_again_changes_nothing(edit, page, sketch):
    page.save(**sketch)
    before, later = tree("."), edit("cat.png")
    earlier = later.open()["earlier"]
    (own,) = earlier["sketch"]["objects"]
    assert (own["box"], own["beta"]) == (sketch.get("box"), sketch.get("beta", 0))
    assert later.save(**earlier["sketch"]).status_code == 200
    assert tree(".") == before


def test_the_command_carries_the_page_and_the_graph_options(edit, assert_reproduced):
    stack = np.stack([photo(seed=k)[..., 0] for k in range(5)]).astype(np.float32)
    tifffile.imwrite("stack.tif", stack, photometric="minisblack")
    page = edit("stack.tif", reading=Reading(page=0, max_megapixels=2), neighbors=4, alpha=7.5)
    saved = page.save(strokes=[DAB]).json
    assert "--neighbors 4 --alpha 7.5 --page 0 --max-megapixels 2 " in saved["command"]
    assert_reproduced(saved)


def test_a_turned_photo_is_edited_as_it_is_displayed(edit, assert_reproduced):
    exif = Image.Exif()
    exif[0x0112] = 6
    page = edit(str(save("turned.jpg", exif=exif)))
    assert (page.open()["width"], page.open()["height"]) == (40, 60)
    assert_reproduced(page.save(strokes=[DAB | {"points": [21, 26]}]).json)
    assert load("out/turned_mask.png")[26, 21] == 255


def test_like_names_in_a_folder_get_files_of_their_own(edit, assert_reproduced):
    for name in ("in/a/x.jpg", "in/a/x.png", "in/b/x.jpg"):
        save(name)
    page = edit("in")
    saves = [page.save(number, strokes=[DAB]).json for number in range(3)]
    masks = ["out/a/x.jpg_mask.png", "out/a/x.png_mask.png", "out/b/x_mask.png"]
    assert [saved["files"][0] for saved in saves] == masks
    assert_reproduced(saves[1])


def test_results_beside_their_pictures_are_not_taken_for_pictures(edit):
    save("in/cat.png")
    hncseg("segment", "in", "-o", "in")
    edit("in", output="in").save(strokes=[DAB])
    later = edit("in", output="in")
    assert later.get("pictures").json["names"] == ["cat.png"] and later.is_saved()


def test_the_command_with_another_kind_leaves_the_mask_and_resumes(page):
    command = page.save(strokes=[DAB], box=[10, 3, 45, 34], beta=0.5).json["command"]
    before = tree("out")
    hncseg(*shlex.split(command.replace("--save mask,cutout", "--save overlay"))[1:])
    assert tree("out").keys() - before.keys() == {"cat_overlay.png"}
    assert tree("out").items() > before.items()
    again = hncseg(*shlex.split(command)[1:], "--skip-existing", "--json")
    assert [*again.statuses.values()] == ["skipped"]


@pytest.mark.parametrize("other", [["--overwrite"], ["--neighbors", "4"], ["--fg", "26,18"]])
def test_a_run_keeps_a_correction_unless_it_is_told_otherwise(page, other):
    page.save(strokes=[FLOOD | {"label": 2}])
    strokes, again = Path(FILES[2]).read_bytes(), ["segment", "cat.png", "-o", "out"]
    assert "keep their strokes" in hncseg(*again).stderr
    assert not load(FILES[0]).any() and page.is_saved()
    assert f"{FILES[2]} are not used" in hncseg(*again, *other).stderr
    assert load(FILES[0]).any()
    assert Path(FILES[2]).read_bytes() == strokes


def test_work_saved_by_the_first_release_opens_whole_and_can_be_saved_again(edit):
    released = Path(__file__).parents[1] / "released"
    shutil.copytree(released / "edit", "out")
    page = edit(str(released / "cat.png"))
    earlier = page.open()["earlier"]
    (own,) = earlier["sketch"]["objects"]
    assert (own["box"], own["beta"]) == ([4, 1, 24, 18], 0.5)
    assert not earlier["otherPicture"] and page.is_saved()
    assert page.save(**earlier["sketch"]).status_code == 200
    strokes = load(FILES[2])
    assert (strokes[9, 13], strokes[10, 27]) == (1, 2)
    assert np.array_equal(strokes, load(released / "edit/cat_scribbles.png"))


@pytest.mark.parametrize("name", ["cat_mask.png", "cat_cutout.png", "cat_scribbles.png"])
def test_an_input_is_never_replaced(edit, name):
    save("in/cat.png")
    save(f"in/{name}")
    before, page = tree("."), edit("in", output="in")
    assert f"would replace your in/{name}" in page.open()["warning"]
    assert page.save(replace=[f"in/{name}"]).status_code == 400
    assert tree(".") == before


def test_a_page_replaces_its_own_save_without_asking(page):
    page.save(strokes=[DAB])
    assert page.save(strokes=[DAB, EDGE]).status_code == 200
    assert load("out/cat_scribbles.png")[20, 55] == 2


def retouch_the_mask(edit):
    save("out/cat_mask.png", disc(radius=5))
    return FILES[:1]


def segment_a_namesake(edit):
    hncseg("segment", save("other/cat.png", photo(seed=1)), "-o", "out/cat_mask.png")
    return FILES[:1]


def save_in_another_tab(edit):
    other = edit("cat.png")
    other.open()
    other.save(strokes=[EDGE])
    return FILES[2:]


@pytest.mark.parametrize("meanwhile", [retouch_the_mask, segment_a_namesake, save_in_another_tab])
def test_other_work_is_replaced_only_by_name(edit, page, meanwhile):
    page.save(strokes=[DAB])
    at_risk, before = meanwhile(edit), tree(".")
    for agreed in ([], ["out/other.png"]):
        refused = page.save(strokes=[DAB], replace=agreed)
        assert (refused.status_code, refused.json["atRisk"]) == (409, at_risk)
    assert tree(".") == before
    assert page.save(strokes=[DAB], replace=at_risk).status_code == 200


def test_strokes_of_another_picture_with_this_name_are_told_apart(edit, page):
    page.save(strokes=[DAB])
    other = edit(str(save("elsewhere/cat.png", photo(seed=1))))
    assert other.open()["earlier"]["otherPicture"]
    assert other.save().json["atRisk"] == FILES


def test_scribbles_painted_in_another_program_are_resumed(page):
    painted = np.zeros((40, 60, 3), np.uint8)
    painted[16:20, 22:30], painted[:, 54:57] = (255, 255, 0), (0, 0, 255)
    save("out/cat_scribbles.png", painted)
    sketch = page.open()["earlier"]["sketch"]
    assert page.save(**sketch).json["atRisk"] == FILES[2:]
    page.save(**sketch, replace=FILES[2:])
    assert np.array_equal(load(FILES[2]), (painted[..., 0] > 0) + 2 * (painted[..., 2] > 0))


@pytest.mark.parametrize(
    ("scribbles", "cause"),
    [(np.ones((9, 9), np.uint8), "9×9"), (photo(seed=5)[::-1], "scribbles")],
)
def test_unusable_scribbles_are_explained_and_kept(page, scribbles, cause):
    save("out/cat_scribbles.png", scribbles)
    assert cause in page.open()["warning"]
    assert page.save().status_code == 409


def test_a_save_that_fails_says_why_and_can_be_tried_again(page):
    Path("out/cat_mask.png").mkdir(parents=True)
    assert "cannot write" in page.save(strokes=[DAB]).json["error"]
    shutil.rmtree("out")
    assert page.save(strokes=[DAB]).json["files"] == FILES
