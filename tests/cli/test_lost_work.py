"""The write rule, and hints that must not be dropped, through the commands themselves."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.pictures import disc, hncseg, load, photo, save, tree

RELEASED = Path(__file__).parents[1] / "released"
TABLE = "x,y,kind\n" + "".join(f"{k % 2 * 9 + k / 9},{k % 3},{'ab '[k % 3]}\n" for k in range(30))


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("day1/x.png")
    save("day2/x.png", photo(disc(radius=7)))
    Path("t.csv").write_text(TABLE)


def status(*arguments):
    [record] = hncseg(*arguments, "--json").records
    return record["status"]


def resumed(*arguments):
    return status("segment", *arguments, "-o", "out", "--skip-existing")


COMMANDS = {
    "out/x_mask.png": "segment day1 -o out",
    "out/x_csv.csv": "segment day1 -o out --save mask,csv",
    "out/x_geojson.geojson": "segment day1 -o out --save geojson",
    "out/holiday.png": "segment day1/x.png -o out/holiday.png",
    "out/x_levels.tif": "breakpoints day1/x.png -o out --save levels",
    "out/fig.pdf": "compare day1/x.png -o out/fig.pdf",
    "out/mine.csv": "cluster t.csv -o out/mine.csv",
    "out/t_classes.csv": "classify t.csv --label kind --no-forest -o out",
}


@pytest.mark.parametrize(("name", "command"), COMMANDS.items())
def test_a_users_file_stays_until_overwrite_is_given(name, command):
    Path("out").mkdir()
    Path(name).write_bytes(b"a week's work")
    refused = hncseg(*command.split())
    assert refused.code == 1
    assert f"{name} is not a file that hncseg wrote" in refused.stderr
    assert "--overwrite" in refused.stderr
    assert [*Path("out").iterdir()] == [Path(name)]
    assert Path(name).read_bytes() == b"a week's work"

    assert hncseg(*command.split(), "--overwrite").code == 0
    written = tree("out")
    assert Path(name).read_bytes() != b"a week's work"
    assert hncseg(*command.split()).code == 0
    assert tree("out") == written


def test_the_rest_of_the_batch_goes_on_and_an_empty_file_may_go():
    for name in "yz":
        save(f"day1/{name}.png")
    save("out/x_mask.png", disc(radius=3))
    Path("out/y_mask.png").touch()
    statuses = hncseg("segment", "day1", "-o", "out", "--json").statuses
    assert list(statuses.values()) == ["error", "ok", "ok"]


@pytest.mark.parametrize(
    "command",
    [
        "segment day1/x.png -o day1/x.png",
        "segment day1/x.png --scribbles s.png -o s.png",
        "segment day1/x.png -o new/../day1/x.png",
        "segment link.png -o day1/x.png",
        "cluster t.csv -o t.csv",
        "classify t.csv --label kind --no-forest --predict new.csv -o new.csv",
        "classify t.csv --label kind --no-forest --predict new.csv -o t.csv",
    ],
)
def test_not_even_overwrite_replaces_an_input(command):
    save("s.png", disc(radius=3).astype(np.uint8))
    Path("link.png").symlink_to("day1/x.png")
    Path("new.csv").write_text(TABLE)
    before, run = tree("."), hncseg(*command.split(), "--overwrite")
    assert (run.code, tree(".")) == (1, before)
    assert "would replace your" in run.stderr


def test_a_link_stays_and_so_does_its_target():
    target = save("mine.png").read_bytes()
    Path("link.png").symlink_to("mine.png")
    assert "is a link" in hncseg("segment", "day1/x.png", "-o", "link.png").stderr
    assert hncseg("segment", "day1/x.png", "-o", "link.png", "--overwrite").code == 0
    assert Path("mine.png").read_bytes() == target


def test_another_inputs_results_stay_unless_they_are_named():
    hncseg("segment", "day1", "-o", "out")
    first = tree("out")
    for more in ([], ["--skip-existing"]):
        refused = hncseg("segment", "day2", "-o", "out", *more)
        assert "out/x_mask.png is another input's result" in refused.stderr
        assert tree("out") == first
    assert hncseg("segment", "day2", "-o", "out/x_mask.png").code == 0
    assert np.array_equal(load("out/x_mask.png") > 0, disc(radius=7))


def test_results_copied_without_their_records_stay_theirs():
    hncseg("segment", "day1", "-o", "first")
    shutil.copytree("first", "out", ignore=shutil.ignore_patterns(".*"))
    assert resumed("day2") == "error"
    assert [resumed("day1"), resumed("day1")] == ["ok", "skipped"]


def test_a_retouched_result_stays_even_if_it_keeps_our_signature():
    hncseg("segment", "day1", "-o", "out")
    with Path("out/x_mask.png").open("ab") as file:
        file.write(b"more")
    before = tree("out")
    assert (resumed("day1"), tree("out")) == ("error", before)


def test_a_summary_of_other_inputs_stays():
    save("other/y.png")
    compare = ("compare", "--save", "spectral_mask", "-o", "out")
    hncseg(*compare, "day1")
    table = Path("out/compare-summary.csv").read_text()
    assert hncseg(*compare, "day1", "--skip-existing").code == 0
    save("other/y.png", photo(seed=1))
    assert "compare-summary.csv is another input's" in hncseg(*compare, "other").stderr
    assert Path("out/compare-summary.csv").read_text() == table
    save("day1/z.png", photo(seed=2))
    assert hncseg(*compare, "day1").code == 0
    assert "day1/z.png" in Path("out/compare-summary.csv").read_text()


def change_but_keep_size_and_time(path, pixels):
    before = path.stat()
    save(path, pixels)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_only_the_same_input_hints_and_options_are_skipped():
    picture, strokes = save("y.bmp"), save("s.bmp", disc(radius=3).astype(np.uint8))
    for options in ["", "--beta 1", "--fg 26,18", "--save labels", "--scribbles s.bmp"]:
        assert [resumed("y.bmp", *options.split()) for _ in range(2)] == ["ok", "skipped"]
    assert resumed("y.bmp", "--scribbles", "s.bmp", "--max-megapixels", 9, "-j", 1) == "skipped"
    for path, pixels in (strokes, disc(radius=4).astype(np.uint8)), (picture, photo(seed=1)):
        change_but_keep_size_and_time(path, pixels)
        assert [resumed("y.bmp", "--scribbles", "s.bmp") for _ in range(2)] == ["ok", "skipped"]


def test_one_kind_under_a_name_is_not_taken_for_another():
    named = ("segment", "day1/x.png", "-o", "o.png", "--skip-existing")
    assert [status(*named, "--save", kind) for kind in ("overlay", "mask")] == ["ok", "ok"]


def test_copied_folders_resume_and_are_not_read_again(monkeypatch):
    resumed("day1")
    for name in ("day1", "out"):
        shutil.copytree(name, f"copy/{name}", copy_function=shutil.copyfile)
    monkeypatch.chdir("copy")
    assert resumed("day1") == "skipped"
    with monkeypatch.context() as patched:
        patched.delattr("hashlib.file_digest")
        assert resumed("day1") == "skipped"
    save("day1/x.png", photo(seed=1))
    assert resumed("day1") == "ok"


def test_an_input_that_moved_alone_replaces_its_own_results():
    resumed("day1")
    Path("day1").rename("archive")
    assert [resumed("archive"), resumed("archive", "--beta", 1)] == ["skipped", "ok"]


def test_a_resumed_batch_still_names_its_least_sure_inputs():
    first, again = (hncseg("segment", "day1", "--skip-existing").stderr for _ in range(2))
    assert "1 skipped" in again
    assert again.splitlines()[-1] == first.splitlines()[-1]
    assert again.endswith("day1/x.png\n")


@pytest.mark.parametrize("damage", [b"", b"{", b"[]", b'{"version": 2, "results": [1]}'])
def test_a_record_that_cannot_be_read_protects_its_result(damage):
    resumed("day1")
    for record in Path("out/.hncseg").iterdir():
        record.write_bytes(damage)
    assert [resumed("day2"), resumed("day1"), resumed("day1")] == ["error", "ok", "skipped"]


def test_no_result_or_record_holds_a_path(tmp_path):
    save("truth/x.png", disc())
    hncseg("segment", tmp_path / "day1", "-o", tmp_path / "out", "--save", "mask,csv,coco")
    hncseg("compare", tmp_path / "day1", "-o", tmp_path / "out", "--truth", tmp_path / "truth")
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    assert len(files) == 2 * 8 + 1
    assert not [f for f in files if b"day1" in f.read_bytes() or b"/tmp" in f.read_bytes()]


def test_a_folder_search_never_takes_results():
    hncseg("segment", "day1", "-o", "day1", "--save", "mask,overlay,cutout,labels")
    shutil.copy("day1/x_cutout.png", "day1/renamed.png")
    done = hncseg("segment", "day1", "-o", "out", "--json").statuses
    assert [name for name in done if done[name] == "ok"] == ["day1/x.png"]
    pattern = sorted(Path("day1").glob("x*"))
    done = hncseg("segment", *pattern, "-o", "day1", "--json").statuses
    assert [name for name in done if done[name] == "ok"] == ["day1/x.png"]
    assert status("segment", "day1/x_cutout.png") == "ok"


def test_a_rerun_over_the_first_releases_signed_results():
    shutil.copytree(RELEASED / "segment", "out")
    cat, before = RELEASED / "cat.png", tree("out")
    assert (
        hncseg("evaluate", "out/cat_mask.png", "out/cat_labels.tif", "--json").records[0]["iou"]
        == 1
    )
    options = ("--save", "mask,overlay,labels", "--box", "0,0,13,20")
    assert [resumed(cat, *options), resumed(cat, *options)] == ["ok", "skipped"]
    assert not load("out/cat_mask.png")[:, 13:].any()
    # Its tables bear no sign of who wrote them.
    assert resumed(cat, "--save", "csv", *options[2:]) == "error"
    assert tree("out")["cat_csv.csv"] == before["cat_csv.csv"]


@pytest.mark.parametrize(("name", "start"), [("f.pdf", b"%PDF"), ("f.SVG", b"<?xml")])
def test_a_figure_takes_the_format_of_its_name(name, start):
    assert hncseg("compare", "day1/x.png", "-o", name).code == 0
    assert Path(name).read_bytes().startswith(start)


@pytest.mark.parametrize("name", ["fig.docx", "fig.xyz", "fig.jpg", "fig.geojson"])
def test_a_name_that_cannot_be_written_makes_no_folder(name):
    run = hncseg("compare", "day1/x.png", "-o", name)
    assert (run.code, Path(name).exists()) == (2, False)
    assert ".png or .pdf or .svg" in run.stderr


@pytest.mark.parametrize("name", ["run.2", "masks.final", "2027.01.05", "out.v2", "fig.pdf/"])
def test_a_folders_name_may_have_a_dot(name):
    assert hncseg("segment", "day1", "-o", name).code == 0
    assert Path(name, "x_mask.png").is_file()


@pytest.mark.parametrize("hint", ["--boxes t.csv", "--scribbles t.csv", "--features t.csv"])
def test_a_repeated_hint_is_refused(hint):
    run = hncseg("segment", "day1", *hint.split() * 2)
    assert (run.code, "given 2 times" in run.stderr) == (2, True)


@pytest.mark.parametrize("hint", ["--scribbles s.png", "--features f.npy", "--node-weights s.png"])
def test_one_file_serves_several_pictures_only_on_request(hint):
    save("s.png", disc(radius=3).astype(np.uint8))
    np.save("f.npy", photo())
    refused = hncseg("segment", "day1", "day2", *hint.split())
    assert (refused.code, "--same-hints" in refused.stderr) == (2, True)
    assert hncseg("segment", "day1", "day2", *hint.split(), "--same-hints").code == 0


def test_typed_hints_for_several_pictures_and_unused_rows_are_told():
    run = hncseg("segment", "day1", "day2", "--fg", "26,18", "-o", "a")
    assert "All 2 inputs get the same --fg." in run.stderr
    Path("boxes.csv").write_text("image,x0,y0,x1,y1\nX.PNG,1,1,9,9\nx.PNG,9,1,50,39\n")
    run = hncseg("segment", "day1", "--boxes", "boxes.csv", "-o", "b")
    assert (run.code, "not among the inputs: X.PNG." in run.stderr) == (0, True)


@pytest.mark.parametrize("hint", ["--fg 10,18", "--box 1,5,20,30", "--scribbles s.png"])
def test_marks_belong_to_a_stated_page(hint):
    moving = [disc(centre=(18, 10 + 10 * k), radius=6) for k in range(5)]
    frames = [Image.fromarray(photo(mask)) for mask in moving]
    frames[0].save("moving.png", save_all=True, append_images=frames[1:])
    save("s.png", disc(centre=(18, 10), radius=2).astype(np.uint8))
    command = ("segment", "moving.png", *hint.split(), "-o", "m.tif")
    assert "it has 5 pages: say with --page" in hncseg(*command).stderr
    assert hncseg(*command, "--page", 0).code == 0
    assert np.array_equal(tifffile.imread("m.tif") > 0, moving[0])
    assert hncseg(*command, "--same-hints").code == 0
    assert len(tifffile.imread("m.tif")) == 5
