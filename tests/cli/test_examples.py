import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from hncseg.io.png import encode_palette_png
from tests.pictures import disc, hncseg, load, photo, save, tree

PALETTE = bytes.fromhex("000000 ff0000 00ff00 f00010")


def mark(name, palette=PALETTE, row=18):
    strokes = np.zeros((40, 60), np.uint8)
    strokes[row : row + 3, 20:32], strokes[2:5, 5:55], strokes[10:35, 50:53] = 1, 2, 2
    Path(name).write_bytes(encode_palette_png(strokes, palette, transparency=0))


@pytest.fixture(autouse=True)
def plate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("marked/a.png")
    mark("marked/a_scribbles.png")
    save("plate/one.png", photo(disc(centre=(22, 40)), 1))
    save("plate/empty.png", photo(disc(radius=0), 2))


def segment(*options, inputs="plate"):
    return hncseg("segment", inputs, "--examples", "marked", *options)


def test_labels_keep_the_strokes_numbers_and_colours_and_the_table_has_every_class():
    assert segment("-o", "out", "--save", "labels,mask,csv,overlay").code == 0
    truth = disc(centre=(22, 40))
    with tifffile.TiffFile("out/one_labels.tif") as tiff:
        assert (tiff.asarray() == 2 - truth).mean() > 0.97
        assert (tiff.pages[0].colormap[:, 1:3].T >> 8).tolist() == [[255, 0, 0], [0, 255, 0]]
    assert ((load("out/one_mask.png") > 0) == truth).mean() > 0.97
    assert {(255, 0, 0), (0, 255, 0)} <= set(map(tuple, load("out/one_overlay.png").reshape(-1, 3)))
    rows = csv.DictReader(Path("out/empty_csv.csv").read_text().splitlines())
    assert [(row["label"], row["area"]) for row in rows] == [("1", "0"), ("2", "2400")]
    segment("-o", "one.png", inputs="plate/one.png")
    assert Image.open("one.png").getpalette()[3:9] == [255, 0, 0, 0, 255, 0]
    scored = hncseg("evaluate", "one.png", "out/one_labels.tif", "--json")
    assert scored.code == 0


def test_classes_of_like_colours_keep_their_numbers():
    strokes = load("marked/a_scribbles.png").copy()
    strokes[10:35, 50:53] = 3
    Path("marked/a_scribbles.png").write_bytes(encode_palette_png(strokes, PALETTE))
    assert segment("-o", "out", "--save", "csv").code == 0
    assert len(Path("out/one_csv.csv").read_text().splitlines()) == 4


def test_a_pool_learns_once_and_writes_the_same_bytes(monkeypatch):
    from hncseg.batch import examples

    calls, learn = [], examples.learn
    monkeypatch.setattr(examples, "learn", lambda *given: calls.append(1) or learn(*given))
    segment("-o", "pool", "-j", 2)
    assert len(calls) == 1
    segment("-o", "alone", inputs="plate/one.png")
    assert tree("alone").items() <= tree("pool").items()


def test_changed_examples_redo_the_work_and_moved_ones_do_not():
    def statuses():
        return set(segment("-o", "out", "--skip-existing", "--json").statuses.values())

    assert statuses() == {"ok"}
    shutil.move("marked", "away")
    shutil.copytree("away", "marked")
    assert statuses() == {"skipped"}
    mark("marked/a_scribbles.png", row=15)
    assert statuses() == {"ok"}


def test_the_examples_strokes_are_no_input_and_cannot_be_replaced():
    save("marked/a_scribbles.png", load("marked/a_scribbles.png"))  # unsigned
    run = segment("-o", "out", "--json", inputs="marked")
    assert run.statuses == {"marked/a.png": "ok", "marked/a_scribbles.png": "skipped"}
    before = tree("marked")
    assert segment("-o", "marked/a_scribbles.png", "--overwrite", inputs="plate/one.png").code == 1
    assert tree("marked") == before


def test_a_pictures_own_strokes_are_obeyed():
    segment("-o", "own.png", "--fg", "5,35", inputs="plate/one.png")
    assert load("own.png")[35, 5] == 1 and load("own.png")[5, 5] == 2


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda: Path("marked/a_scribbles.png").unlink(), "has no STEM_scribbles.png"),
        (lambda: mark("marked/b_scribbles.png"), "b_scribbles.png has no picture"),
        (lambda: save("marked/a.jpg"), "fits a.jpg and a.png"),
        (lambda: Path("marked/a.png").write_bytes(b"x"), "a.png"),
        (lambda: save("marked/a.png", photo()[1:]), "the scribbles are 60×40"),
    ],
)
def test_a_fault_in_the_examples_stops_the_run_in_one_line(spoil, cause):
    spoil()
    run = segment("-o", "out")
    assert run.code and cause in run.stderr and run.stderr.count("\n") == 1
    assert not Path("out").exists()
