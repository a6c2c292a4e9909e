import csv

import numpy as np
import pytest
import tifffile

import hncseg as library
from tests.pictures import disc, hncseg, load, photo, save


def test_the_table_and_the_level_image_describe_one_chain(tmp_path):
    image = save(tmp_path / "a.png")
    options = ["--fg", "26,18", "--box", "5,1,55,38", "--alpha", 40, "--b", 2, "--json"]
    run = hncseg("breakpoints", image, *options, "-o", tmp_path / "out")
    [record] = run.records
    with open(record["outputs"]["breakpoints"]) as file:  # noqa: PTH123
        rows = [
            {key: float(cell or "nan") for key, cell in row.items()} for row in csv.DictReader(file)
        ]
    levels, graph = (
        tifffile.imread(record["outputs"]["levels"]),
        library.pixel_graph(photo(), alpha=40),
    )
    assert [row["beta"] for row in rows] == np.unique(levels[levels < np.inf]).tolist()
    assert record["breakpoints"] == len(rows) - 1 > 1
    for row in rows:
        mask = (levels <= row["beta"]).ravel()
        volume, rest, cut = graph.degrees[mask].sum(), graph.degrees[~mask].sum(), graph.cut(mask)
        expected = [
            mask.sum(),
            volume,
            cut,
            cut / volume + cut / rest,
            9 * cut / (volume + 4 * rest),
        ]
        found = [row[key] for key in ("size", "volume", "cut", "nc", "rayleigh")]
        assert found == pytest.approx(expected)
    [at_b] = [row for row in rows if row["b_min"] <= 2 < row["b_max"]]
    assert at_b["rayleigh"] == min(row["rayleigh"] for row in rows)
    assert np.array_equal(levels < record["beta"], disc())
    assert all(load(record["outputs"][kind]).std() > 0 for kind in ("plot", "sheet"))


@pytest.mark.parametrize(
    "pixels", [photo(), np.zeros((5, 5), np.uint8), np.zeros((1, 1), np.uint8)]
)
def test_without_hints(tmp_path, pixels):
    run = hncseg("breakpoints", save(tmp_path / "a.png", pixels), "-o", tmp_path / "out", "--json")
    [record] = run.records
    assert (run.code, len(record["outputs"])) == (0, 4)
    assert (record["nc"] is None) == (not pixels.any())


def test_the_levels_line_up_with_a_framed_picture(tmp_path):
    image = save(tmp_path / "a.png", np.pad(photo(), ((3, 3), (5, 5), (0, 0)), constant_values=255))
    [record] = hncseg("breakpoints", image, "-o", tmp_path / "out", "--json").records
    levels = tifffile.imread(record["outputs"]["levels"])
    assert np.array_equal(levels < record["beta"], np.pad(disc(), ((3, 3), (5, 5))))
    assert np.isnan(levels).sum() == levels.size - disc().size


@pytest.mark.parametrize("shape", [(2, 3000), (3000, 2), (1, 2000)])
def test_a_very_thin_picture_is_cut_and_drawn(tmp_path, shape):
    mask = np.indices(shape)[np.argmax(shape)] < 700
    image = save(tmp_path / "a.png", photo(mask))
    [chain] = hncseg("breakpoints", image, "-o", tmp_path, "--json").records
    assert np.array_equal(tifffile.imread(chain["outputs"]["levels"]) < chain["beta"], mask)
    [compared] = hncseg("compare", image, "-o", tmp_path, "--json").records
    assert np.array_equal(load(compared["outputs"]["combinatorial_mask"]) > 0, mask)
