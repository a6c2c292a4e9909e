import json
from pathlib import Path

import numpy as np
import pytest
import tifffile

from tests.movies import PAIR, film, same_cells
from tests.pictures import hncseg, load, save, tree

MOVIE = (20 * film(PAIR)[0]).astype(np.uint16)


@pytest.fixture(autouse=True)
def _with_a_movie(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    microns = {"resolution": (2, 2), "metadata": {"axes": "TYX", "unit": "um"}}
    tifffile.imwrite("m.tif", MOVIE, imagej=True, **microns)


def masks_in(text):
    regions = json.loads(text)
    masks = np.zeros((len(regions), *MOVIE.shape[1:]), bool)
    for mask, region in zip(masks, regions, strict=True):
        mask[*np.transpose(region["coordinates"])] = True
    return masks


def test_the_four_outputs_agree():
    (record,) = hncseg("cells", "m.tif", "--json").records
    assert (record["cells"], record["frames"], record["size"]) == (2, 300, [48, 40])
    outputs = record["outputs"]
    masks = masks_in(Path(outputs["neurofinder"]).read_text())
    assert same_cells(masks, PAIR)
    with tifffile.TiffFile(outputs["labels"]) as tiff:
        labels = tiff.asarray()
        assert tiff.pages.first.resolution == (2, 2)
    traces = np.genfromtxt(outputs["traces"], delimiter=",", names=True)
    assert np.array_equal(traces["frame"], range(300))
    for label, own in enumerate(masks & ~masks.all(axis=0), 1):
        assert (labels[own] == label).all()
        assert np.allclose(traces[f"cell_{label}"], MOVIE[:, own].mean(axis=1))
    overlay = load(outputs["overlay"])
    zoom = len(overlay) // 40
    coloured = np.ptp(overlay, axis=-1).reshape(40, zoom, 48, zoom).any(axis=(1, 3))
    assert coloured[PAIR.all(axis=0)].any()
    assert not coloured[~PAIR.any(axis=0)].any()


def test_from_a_pipe_to_a_pipe():
    run = hncseg("cells", "-", "-o", "-", "--save", "neurofinder", stdin=Path("m.tif").read_bytes())
    assert same_cells(masks_in(run.stdout), PAIR)


def test_a_folder_of_frames_joins_into_the_same_results_twice():
    Path("m").mkdir()
    for number, frame in enumerate(MOVIE):
        tifffile.imwrite(f"m/frame{number}.tif", frame)
    hncseg("cells", "m.tif")
    for _ in range(2):  # the first run's results are no frames
        assert hncseg("cells", "m", "--join", "-o", "m").code == 0
        for name in ("m_neurofinder.json", "m_traces.csv"):
            assert tree("m")[name] == tree("hncseg-out")[name]


def test_joining_never_replaces_a_part():
    tifffile.imwrite("n.tif", MOVIE)
    before = tree(".")
    run = hncseg("cells", "m.tif", "n.tif", "--join", "-o", "n.tif")
    assert "would replace" in run.stderr
    assert tree(".") == before


def test_a_batch_goes_on_past_what_is_no_movie():
    save("photo.png", MOVIE[0]), Path("empty.tif").touch()
    np.save("dark.npy", np.zeros((40, 16, 16)))
    run = hncseg("cells", ".", "--json", "--jobs", 2)
    records = {record["input"]: record for record in run.records}
    assert run.code == 1
    assert (records["m.tif"]["cells"], records["dark.npy"]["cells"]) == (2, 0)
    assert "No active cell" in records["dark.npy"]["notes"][0]
    assert "--join" in records["photo.png"]["error"]
    assert "empty" in records["empty.tif"]["error"].removeprefix("empty.tif")


def test_time_on_the_last_axis_is_pointed_out():
    np.save("last.npy", np.moveaxis(MOVIE, 0, -1))
    assert "40 frames of 300×48; time must come first" in hncseg("cells", "last.npy").stderr


@pytest.mark.parametrize("options", [("--diameter", 1), ("--join", "-"), ("--save", "mask")])
def test_wrong_usage(options):
    assert hncseg("cells", "m.tif", *options).code == 2
    assert not Path("hncseg-out").exists()
