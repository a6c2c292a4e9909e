import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from hncseg import segment as segment_array
from tests.pictures import disc, encoded, hncseg, load, photo, save, tree

LEFT, RIGHT = disc(centre=(20, 15), radius=9), disc(centre=(20, 44), radius=9)
PAIR = photo(LEFT | RIGHT)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def segment(*arguments, **options):
    return hncseg("segment", *arguments, **options)


def outputs(*arguments):
    run = segment(*arguments, "--json")
    assert run.code == 0, run.stderr
    return run.records[0]["outputs"]


def mask_of(*arguments):
    path = outputs(*arguments)["mask"]
    return (tifffile.imread(path) if path.endswith(".tif") else load(path)) == 255


def strokes(on=LEFT, off=RIGHT):
    marks = np.zeros(on.shape, np.uint8)
    marks[20][on[20]], marks[20][off[20]], marks[2] = 1, 2, 2
    return marks


def test_the_defaults_are_a_mask_and_an_overlay():
    run = segment(save("cat.png"), "--json")
    (record,) = run.records
    assert (run.code, run.stderr, record["input"], record["status"]) == (0, "", "cat.png", "ok")
    assert record["outputs"] == {kind: f"hncseg-out/cat_{kind}.png" for kind in ("mask", "overlay")}
    assert record["nc"] >= 0 < record["seconds"]
    assert np.array_equal(load("hncseg-out/cat_mask.png"), disc() * 255)
    assert segment("cat.png", "--quiet") == (0, b"", "")


def test_every_kind_is_saved():
    found = outputs(save("cat.png"), "--save", "labels,cutout,geojson", "--save", "coco,csv")
    assert list(found) == ["labels", "cutout", "geojson", "coco", "csv"]
    assert np.array_equal(tifffile.imread(found["labels"]), disc())
    assert np.array_equal(load(found["cutout"])[..., 3] > 127, disc())
    assert len(json.loads(Path(found["geojson"]).read_text())["features"]) == 1
    assert json.loads(Path(found["coco"]).read_text())["annotations"][0]["area"] == disc().sum()
    assert f"cat.png,1,{disc().sum()}," in Path(found["csv"]).read_text()


def test_labels_replace_the_mask_and_each_is_described():
    found = outputs(save("two.png", PAIR), "--instances", "--save", "mask,overlay,csv,coco")
    assert set(found) == {"labels", "overlay", "csv", "coco"}
    labels = tifffile.imread(found["labels"])
    assert {labels[0, 0], labels[20, 15], labels[20, 44]} == {0, 1, 2}
    rows = csv.DictReader(io.StringIO(Path(found["csv"]).read_text()))
    assert [int(row["area"]) for row in rows] == np.bincount(labels.flat)[1:].tolist()
    assert segment("two.png", "--instances", "--skip-existing", "--json").records[0]["outputs"] == {
        kind: found[kind] for kind in ("labels", "overlay")
    }


def test_scribbles_with_three_labels_give_regions():
    marks = strokes()
    marks[2] = 3
    arguments = save("two.png", PAIR), "--scribbles", save("marks.png", marks)
    labels = tifffile.imread(outputs(*arguments)["labels"])
    assert [labels[15, 15], labels[15, 44], labels[38, 30]] == [1, 2, 3]
    assert segment(*arguments, "--skip-existing", "--json").statuses == {"two.png": "skipped"}


@pytest.mark.parametrize(
    "hints",
    [
        ("--fg", "15,20", "--bg", "44,20"),
        ("--box", "3,8,28,33"),
        ("--boxes", "boxes.csv"),
        ("--scribbles", "strokes"),
        ("--scribbles", "strokes/two.png"),
    ],
)
def test_each_kind_of_hint_picks_the_left_disc(hints):
    save("strokes/two.png", strokes())
    Path("boxes.csv").write_text("image,x0,y0,x1,y1\nother,32,8,57,33\ntwo,3,8,28,33\n")
    assert np.array_equal(mask_of(save("two.png", PAIR), *hints), LEFT)


def test_hints_and_masks_are_in_displayed_coordinates():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    save("turned.jpg", np.rot90(PAIR), exif=exif, quality=95, subsampling=0)
    mask = mask_of("turned.jpg", "--fg", "44,20", "--bg", "15,20")
    assert mask.shape == RIGHT.shape
    assert (mask != RIGHT).sum() < 20


@pytest.mark.parametrize(
    ("hints", "cause"),
    [
        (("--fg", "60,0"), "outside the 60×40 image"),
        (("--fg", "1,1", "--bg", "1,1"), "both"),
        (("--scribbles", "blank.png"), "blank.png: the scribbles are blank"),
        (("--scribbles", "small.png"), "small.png: the scribbles are 5×4"),
        (("--scribbles", "."), "no scribbles named cat"),
        (("--spacing", "1,1,2"), "flat picture"),
        (("--page", "1"), "no page 1"),
        (("--max-megapixels", "0.002"), "the limit is 0.002"),
    ],
)
def test_what_does_not_suit_an_image_is_one_line(hints, cause):
    save("blank.png", np.zeros((40, 60), np.uint8))
    save("small.png", np.ones((4, 5), np.uint8))
    run = segment(save("cat.png"), *hints)
    assert (run.code, run.stderr.count("\n")) == (1, 1)
    assert run.stderr.startswith("Error: cat.png: ")
    assert cause in run.stderr
    assert not Path("hncseg-out").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        "--fg 3",
        "--fg 0.5,0.5",
        "--box 1,2,3,nan",
        "--box 9,9,3,3",
        "--box 1,2,3,4 --boxes cat.png",
        "--scribbles missing.png",
        "--fg-color red",
        "--scribbles cat.png --fg-color blurple",
        "--alpha -1",
        "--regions many",
        "--node-weights entropic",
        "--save masks",
        "--jobs 0",
        "--spacing 1,1,0",
        "-o - --json",
        "-o - --save mask,overlay",
        "-o mask.jpg",
        "-o mask.png other.png",
    ],
)
def test_wrong_usage_exits_with_2(arguments):
    run = segment(save("cat.png"), *arguments.split())
    assert (run.code, run.stdout) == (2, b"")
    assert set(tree(".")) == {"cat.png"}


GREY = photo()[..., 0]
HOT = GREY.astype(np.uint16)
HOT[18, 26] = 65_535


@pytest.mark.parametrize(
    "pixels",
    [
        GREY * np.uint16(16),
        GREY + np.uint16(30_000),
        GREY.astype(np.int16) - 128,
        GREY * np.float32(1e-8),
        np.dstack([GREY] * 3),
        HOT,
    ],
    ids=["12 bits", "offset", "signed", "tiny", "grey as RGB", "hot pixel"],
)
def test_the_mask_does_not_depend_on_the_depth(pixels):
    tifffile.imwrite("deep.tif", pixels)
    assert np.array_equal(mask_of("deep.tif"), mask_of(save("plain.png", GREY)))


@pytest.mark.parametrize(
    "array",
    [
        GREY.astype(">u2"),
        GREY.astype(np.float16),
        GREY.astype(np.int64),
        GREY / 255,
        GREY[..., None],
        np.asfortranarray(GREY),
        GREY.repeat(2, axis=1)[::-1].copy()[::-1, ::2],
        np.broadcast_to(GREY[..., None], (*GREY.shape, 3)),
        np.dstack([GREY, np.full_like(GREY, 255)]),
        np.dstack([GREY, GREY, GREY, np.full_like(GREY, 255)]),
        np.dstack([GREY] * 8),
        GREY > 128,
    ],
    ids=lambda array: f"{array.dtype}{array.strides}",
)
def test_an_array_in_python_gives_the_files_mask(array):
    assert np.array_equal(segment_array(array).mask, mask_of(save("plain.png", GREY)))


def test_halves_that_only_sixteen_bits_tell_apart():
    left = np.indices((20, 30))[1] < 15
    pixels = np.dstack([np.where(left, 1000, 1020).astype(np.uint16)] * 3)
    Path("deep.png").write_bytes(imagecodecs.png_encode(pixels))
    assert np.array_equal(mask_of("deep.png", "--fg", "3,3"), left)
    run = segment("-", "-o", "-", "--fg", "3,3", stdin=bytes(imagecodecs.tiff_encode(pixels)))
    assert np.array_equal(load(io.BytesIO(run.stdout)), left * 255)


def test_transparent_and_nan_pixels_are_background():
    tifffile.imwrite("nan.tif", np.where(RIGHT, np.nan, PAIR[..., 0]).astype(np.float32))
    save("alpha.png", np.dstack([PAIR, ~RIGHT * np.uint8(255)]))
    assert np.array_equal(mask_of("nan.tif"), LEFT)
    assert np.array_equal(mask_of("alpha.png"), LEFT)
    y, x = np.argwhere(RIGHT)[0]
    assert f"--fg {x},{y} is on a transparent" in segment("alpha.png", "--fg", f"{x},{y}").stderr


@pytest.mark.parametrize("shape", [(1, 1), (9, 14)])
def test_a_flat_picture_has_an_empty_mask_and_a_note(shape):
    flat = save("flat.png", np.full(shape, 7, np.uint8))
    run = segment(flat, "--json", "--save", "mask,overlay,labels,cutout,geojson,coco,csv")
    assert run.statuses == {"flat.png": "ok"}
    assert "nothing to split" in run.stderr
    assert not load("hncseg-out/flat_mask.png").any()


@pytest.mark.parametrize("options", [(), ("--criterion", "nc", "--alpha", "1000")])
def test_halves_whose_weights_underflow(options):
    left = np.indices((20, 30))[1] < 15
    (record,) = segment(save("halves.png", left * np.uint8(255)), *options, "--json").records
    mask = load(record["outputs"]["mask"])
    assert np.array_equal(mask == mask[0, 0], left)
    assert record["nc"] == pytest.approx(0, abs=1e-3)


def test_marks_that_leave_no_choice_come_back_unchanged():
    marks = save("marks.png", np.where(LEFT, 1, 2).astype(np.uint8))
    assert np.array_equal(mask_of(save("cat.png"), "--scribbles", marks), LEFT)
    seed = disc(radius=1)
    save("ringed.png", np.dstack([photo(), (seed | ~disc(radius=3)) * np.uint8(255)]))
    assert np.array_equal(mask_of("ringed.png", "--fg", "26,18"), seed)


@pytest.mark.parametrize("hint", [("--fg", "26,18"), ("--box", "0,0,60,40")])
def test_the_least_of_hints_gives_the_object(hint):
    assert np.array_equal(mask_of(save("cat.png"), *hint), disc())


def test_stacks_as_volumes_slices_and_pages():
    ball = np.stack([disc(radius=radius) for radius in (0, 0, 6, 9, 10, 9, 6, 0, 0)])
    tifffile.imwrite("ball.tif", np.stack([photo(plane)[..., 0] for plane in ball]))
    assert np.array_equal(mask_of("ball.tif", "--fg", "26,18,4", "--spacing", "1,1,3"), ball)
    assert np.array_equal(mask_of("ball.tif", "--slices")[2:7], ball[2:7])
    assert np.array_equal(mask_of("ball.tif", "--page", 3), ball[3])
    assert "X,Y,Z" in segment("ball.tif", "--fg", "26,18").stderr
    assert "name that ends in .tif" in segment("ball.tif", "-o", "ball.png").stderr


def test_every_frame_of_an_animation_is_segmented():
    frames = [Image.fromarray(photo(mask)) for mask in (LEFT, RIGHT)]
    Path("moving.gif").write_bytes(
        encoded(frames[0], "GIF", save_all=True, append_images=frames[1:])
    )
    assert np.array_equal(mask_of("moving.gif"), [LEFT, RIGHT])


def test_features_replace_colour():
    np.save("features.npy", np.dstack([RIGHT] * 4).astype(float))
    assert np.array_equal(mask_of(save("cat.png"), "--features", "features.npy"), RIGHT)


def test_each_alternative_is_the_mask_at_its_beta():
    rings = disc(radius=6) * 60 + disc(radius=11) * 60 + disc(radius=16) * 60
    arguments = save("rings.png", rings.astype(np.uint8)), "--fg", "26,18"
    (record,) = segment(*arguments, "--alternatives", 2, "--json").records
    assert record["alternatives"]
    for other in record["alternatives"]:
        saved = load(record["outputs"][other["output"]]) == 255
        assert np.array_equal(mask_of(*arguments, "--beta", other["beta"]), saved)


def test_a_file_name_is_for_the_mask_and_other_kinds_go_beside_it():
    assert outputs(save("cat.png"), "-o", "new/m.TIFF") == {"mask": "new/m.TIFF"}
    assert np.array_equal(tifffile.imread("new/m.TIFF"), disc() * 255)
    found = outputs("cat.png", "-o", "x_mask.png", "--save", "overlay,mask")
    assert found == {"mask": "x_mask.png", "overlay": "x_overlay.png"}


@pytest.mark.parametrize("name", ["cat.png", "new/../cat.png", "here/cat.png", "marks.png"])
def test_no_name_for_the_output_replaces_an_input(name):
    save("cat.png"), save("marks.png", strokes())
    Path("link.png").symlink_to("cat.png")
    before = tree(".")
    Path("here").symlink_to(".")
    run = segment("link.png", "--scribbles", "marks.png", "-o", name)
    Path("here").unlink()
    assert (run.code, tree(".")) == (1, before)
    assert "would replace" in run.stderr


def test_output_into_the_input_folder_twice():
    save("in/cat.png"), save("in/brain_mask.png")
    assert set(segment("in", "-o", "in", "--json").statuses.values()) == {"ok"}
    first, again = tree("in"), segment("in", "-o", "in", "--json")
    done = {name for name, status in again.statuses.items() if status == "ok"}
    assert (done, tree("in"), len(first)) == ({"in/cat.png", "in/brain_mask.png"}, first, 6)
    assert again.stderr.count("passed over") == 4


def test_the_default_folder_inside_the_input_is_not_segmented_in_turn():
    segment(save("cat.png"))
    statuses = segment(".", "--save", "cutout", "--json").statuses
    assert [name for name, status in statuses.items() if status != "skipped"] == ["cat.png"]


@pytest.mark.parametrize("named", ["in", "in/brain.png"])
def test_the_users_own_mask_beside_a_picture_is_kept(named):
    save("in/brain.png")
    own = save("in/brain_mask.png", LEFT).read_bytes()
    assert segment(named, "-o", "in", "--json").statuses["in/brain.png"] == "error"
    assert tree("in")["brain_mask.png"] == own


def test_scribbles_beside_the_pictures_are_not_inputs():
    save("in/two.png", PAIR), save("in/two_scribbles.png", strokes())
    statuses = segment("in", "--scribbles", "in", "--json").statuses
    assert statuses == {"in/two.png": "ok", "in/two_scribbles.png": "skipped"}


def test_two_images_that_could_be_each_others_scribbles_both_fail():
    save("in/two.jpg", PAIR), save("in/two.png", strokes())
    run = segment("in", "--scribbles", "in", "--json")
    assert list(run.statuses.values()) == ["error", "error"]
    assert "STEM_scribbles" in run.stderr


def test_each_input_has_one_line_in_order():
    save("a.png"), save("blank.png", np.zeros((8, 8), np.uint8)), Path("empty.png").touch()
    names = ["a.png", "empty.png", "blank.png", "missing.png", shutil.copy("a.png", "-z 写真.jpg")]
    run = segment("--files-from", "-", "--json", stdin="\n".join(names))
    assert list(run.statuses.items()) == list(zip(names, ["ok", "error"] * 2 + ["ok"], strict=True))
    assert run.code == 1
    assert "3 done, 0 skipped, 2 failed" in run.stderr


def test_odd_names_are_printed_harmlessly():
    run = segment(save("a\n\x1b[2J\udcff.png"))
    assert run.stdout.startswith(rb"a\n\x1b[2J\udcff.png -> ")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [("--help", {"numpy"}), ("cat.png", {"matplotlib", "sklearn", "dask", "tifffile", "tqdm"})],
)
def test_only_what_is_needed_is_imported(arguments, unwanted):
    save("cat.png")
    command = [sys.executable, "-X", "importtime", "-m", "hncseg", "segment", arguments]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "click" in imported
    assert not imported & unwanted
