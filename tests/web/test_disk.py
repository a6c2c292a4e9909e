"""What the editor says of the disk, and what it does when the disk refuses."""

import ctypes
import json
import resource
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import tifffile

from hncseg.pipeline.job import Reading
from tests.pictures import disc, hncseg, load, photo, save, tree
from tests.web.sketches import DAB, EDGE, thing

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def page(edit):
    page = edit(str(save("cat.png")))
    page.open()
    return page


@contextmanager
def full_disk(room):
    """The kernel refuses to let any file grow past `room` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder):
    """Root gives up, in this thread, its right to pass over permissions."""
    header, rights = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    libc = ctypes.CDLL(None)
    folders = [path for path in (Path(folder), *Path(folder).rglob("*")) if path.is_dir()]
    assert libc.capget(header, rights) == 0
    effective, rights[0] = rights[0], 0
    for path in folders:
        path.chmod(0o555)
    assert libc.capset(header, rights) == 0
    try:
        yield
    finally:
        rights[0] = effective
        libc.capset(header, rights)
        for path in folders:
            path.chmod(0o755)


def keep(page, name="a" * 32, replaces=(), **sketch):
    return page.ask("draft", sent={"name": name, "replaces": replaces}, **sketch).json


def drafts(page):
    return [[s["points"] for s in draft["sketch"]["strokes"]] for draft in page.open()["drafts"]]


@pytest.mark.parametrize("room", [0, 1000], ids=["for nothing", "for some of the files"])
def test_a_full_disk_changes_no_file_and_the_save_can_be_repeated(page, room):
    page.save(strokes=[DAB])
    before = tree(".")
    with full_disk(room):
        refused = page.save(strokes=[DAB, EDGE])
    assert refused.json["error"].startswith("cannot write out/cat_scribbles.png")
    assert tree(".") == before and page.is_saved()
    assert page.save(strokes=[DAB, EDGE]).status_code == 200


def test_a_full_disk_leaves_the_earlier_draft_and_says_so(page):
    keep(page, strokes=[DAB])
    with full_disk(0):
        refused = keep(page, strokes=[DAB, EDGE])
    assert "the draft cannot be written" in refused["error"]
    assert drafts(page) == [[DAB["points"]]]


@pytest.mark.skipif(sys.platform != "linux", reason="sets Linux's capabilities")
def test_work_for_a_read_only_folder_is_refused_early_and_kept_for_another(edit, page):
    Path("out").mkdir()
    page.ask("cutout", strokes=[DAB])  # so that all is compiled and imported
    with read_only("out"):
        assert page.open()["warning"] == "nothing can be saved in out: Permission denied"
        assert keep(page, strokes=[DAB]) == {}
        assert "Permission denied" in page.save(strokes=[DAB]).json["error"]
    assert not tree("out")
    assert drafts(edit("cat.png", output="elsewhere")) == [[DAB["points"]]]


def test_two_tabs_keep_a_draft_each(page):
    keep(page, strokes=[DAB])
    for name, stroke in ("b" * 32, DAB), ("c" * 32, EDGE):
        keep(page, name, replaces=["a" * 32], strokes=[DAB, stroke])
    assert sorted(map(len, drafts(page))) == [2, 2]


def test_a_drafts_name_is_no_path(page):
    for wrong in {"name": "/../x"}, {"name": None, "replaces": ["/../x"]}, {"replaces": 7}:
        assert "name" in keep(page, **wrong)["error"]
    assert list(tree(".")) == ["cat.png"]


def test_a_damaged_draft_is_passed_over(page):
    for text in ("{", "[]", '{"sketch": 7}'):
        keep(page, strokes=[DAB])
        next(Path("out").rglob("*aaa.json")).write_text(text)
        assert drafts(page) == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda: Path("out/cat_mask.png").unlink(),
        lambda: Path("out/cat_cutout.png").unlink(),
        lambda: Path("out/cat_scribbles.png").unlink(),
        lambda: save("out/cat_mask.png", disc(radius=5)),
        lambda: hncseg("segment", "cat.png", "-o", "out", "--overwrite"),
        lambda: save("cat.png", photo(seed=1)),
    ],
)
def test_work_is_saved_only_while_the_disk_has_all_of_it(page, spoil):
    assert not page.is_saved()
    page.save(strokes=[DAB])
    assert page.is_saved()
    spoil()
    assert not page.is_saved()


def test_a_named_object_is_saved_only_while_the_data_set_has_it(page):
    page.save(objects=[thing(name="cat")])
    Path("out/annotations.json").unlink()
    assert not page.is_saved()


NAMES = ["ph/a.jpg", "ph/a.png", "ph/sub/c.jpg"]


@pytest.mark.parametrize("number", range(3))
def test_work_is_found_however_its_picture_is_named(edit, number):
    for seed, name in enumerate(NAMES):
        save(name, photo(seed=seed))
    ways = [(["ph"], number), ([NAMES[number]], 0), (["."], number)]
    for out, (first, at) in enumerate(ways):
        files = edit(*first, output=f".out{out}").save(at, strokes=[DAB]).json["files"]
        for names, place in ways:
            page = edit(*names, output=f".out{out}")
            assert page.open(place)["earlier"]["revision"] and page.is_saved(place)
            assert page.save(place, strokes=[DAB, EDGE]).json["files"] == files


def test_a_copy_under_the_same_name_does_not_take_anothers_work(edit):
    save("ph/c.png"), save("ph/sub/c.png")
    page = edit("ph")
    page.save(0, strokes=[DAB])
    assert page.open(1)["earlier"] is None and not page.is_saved(1)


def test_a_namesakes_results_do_not_hide_a_pictures_own_work(edit):
    save("ph/c.png", photo(seed=1)), save("ph/sub/c.png")
    for number in range(2):
        edit("ph").save(number, strokes=[DAB])
    assert edit("ph/sub/c.png").open()["earlier"]["revision"]


def test_the_first_releases_work_is_found_in_a_subfolder(edit):
    shutil.copytree(RELEASED / "edit", "out/sub")
    Path("ph/sub").mkdir(parents=True)
    shutil.copy(RELEASED / "cat.png", "ph/sub")
    assert edit("ph/sub/cat.png").open()["earlier"]["sketch"]["objects"][0]["beta"] == 0.5


def test_the_first_releases_command_still_takes_box_and_beta_as_options(edit):
    scribbles = [
        "segment",
        RELEASED / "cat.png",
        "--scribbles",
        RELEASED / "edit/cat_scribbles.png",
    ]
    plain = hncseg(*scribbles, "--json", "-o", "plain").records[0]
    given = hncseg(*scribbles, "--box", "4,1,24,18", "--beta", "0.5", "--json").records[0]
    assert (plain["beta"], given["beta"]) == (0, 0.5)


def test_a_review_renews_every_file_that_tells_of_the_picture(edit, assert_reproduced):
    two = disc() | disc(centre=(20, 50), radius=7)
    save("in/a.png", photo(two)), save("in/b.png", photo(two))
    kinds = "labels,overlay,csv,coco,measurements,dataset"
    hncseg("segment", "in", "--instances", "--save", kinds, "-o", "out")
    before, page = tree("out"), edit("in", instances=True, review=True)
    assert page.get("standings").json["0"]["confidence"] > 0
    assert page.ask("outline").data == page.ask("stored").data
    saved = page.save(strokes=[{"label": 2, "width": 18, "points": [50, 20]}]).json
    changed = {name for name, content in tree("out").items() if before.get(name) != content}
    assert changed == {Path(file).name for file in saved["files"]} and len(changed) == 8
    counts = [line.split(",")[:2] for line in Path("out/counts.csv").read_text().splitlines()]
    assert counts == [["image", "count"], ["a.png", "1"], ["b.png", "2"]]
    rows = Path("out/measurements.csv").read_bytes().splitlines()
    assert len(rows) == 4 and rows[2:] == before["measurements.csv"].splitlines()[3:]
    assert len(json.loads(Path("out/annotations.json").read_bytes())["annotations"]) == 3
    assert_reproduced(saved)
    reviewed = tree("out")
    hncseg("segment", "in", "--instances", "--save", kinds, "-o", "out", "--skip-existing")
    assert all(tree("out")[name] == reviewed[name] for name in changed - {"annotations.json"})


def stack():
    """Three pages of two channels, each with a disc of its own."""
    centres = [[(14 + 5 * z, 18 + 22 * c) for c in range(2)] for z in range(3)]
    discs = np.array([[disc(centre=centre, radius=9) for centre in page] for page in centres])
    noise = np.random.default_rng(0).integers(0, 40, discs.shape)
    pixels = (100 + 500 * discs + noise).astype(np.uint16)
    tifffile.imwrite("stack.tif", pixels, imagej=True, metadata={"axes": "ZCYX"})
    return discs


def test_each_page_of_a_stack_has_its_own_work_in_its_channel(edit, assert_reproduced):
    discs, page = stack(), edit("stack.tif")
    for z, channel in (2, 1), (1, 2):
        assert page.open(page=z)["earlier"] is None
        saved = page.save(channels=[str(channel)]).json
        assert ((load(saved["files"][0]) > 0) == discs[z, channel - 1]).mean() > 0.99
        assert_reproduced(saved)
    about = page.open()
    assert (about["page"], about["pagesWithWork"]) == (1, [1, 2])
    assert about["earlier"]["sketch"]["channels"] == ["2"]
    assert edit("stack.tif", reading=Reading(page=2)).open()["earlier"]["revision"]


def test_work_saved_with_the_page_option_is_found_without_it(edit):
    stack()
    edit("stack.tif", reading=Reading(page=1)).save(strokes=[DAB])
    page = edit("stack.tif")
    assert [bool(page.open(page=z)["earlier"]) for z in range(3)] == [False, True, False]
