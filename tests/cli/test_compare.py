import csv
import io
from pathlib import Path

import numpy as np
import pytest
import tifffile

from hncseg import pixel_graph
from tests.pictures import disc, hncseg, load, photo, save, tree


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_both_masks_a_figure_and_the_scores():
    (record,) = hncseg("compare", save("cat.png"), "--json").records
    assert set(tree("hncseg-out")) == {
        f"cat_{name}.png" for name in ("compare", "spectral_mask", "combinatorial_mask")
    }
    for method in ("spectral", "combinatorial"):
        assert record["lower_bound"] - 1e-9 <= record[method]["nc"]
        assert record[method]["seconds"] > 0
        mask = load(record["outputs"][f"{method}_mask"]) == 255
        assert np.array_equal(mask == mask[18, 26], disc())
    assert record["spectral"]["nc_sign"] >= 0


def test_the_table_scores_against_the_truth_at_full_size():
    large = disc(200, 300, (100, 140), 60)
    arguments = "--truth", save("truth.png", large), "--working-size", 60, "-o", "m.png"
    run = hncseg("compare", save("cat.png", photo(large)), *arguments, "--save", "spectral_mask")
    title, header, *rows = run.stdout.decode().splitlines()
    assert title.startswith("cat.png, compared at ")
    assert header.split() == ["NC", "ratio", "seconds", "IoU"]
    mask = load("m.png") == 255
    iou = (mask & large).sum() / (mask | large).sum()
    assert float(rows[1].split()[-1]) == pytest.approx(iou, abs=1e-3)


def test_regions_give_labels():
    run = hncseg("compare", save("cat.png"), "--regions", 3, "--json")
    for method in ("spectral", "combinatorial"):
        assert len(np.unique(tifffile.imread(run.records[0]["outputs"][f"{method}_labels"]))) == 3


def test_a_batch_is_summed_up_alike_when_resumed_in_its_own_folder():
    save("=a $^$.png"), save("b.png", photo(seed=1)), Path("empty.png").touch()
    save("flat.png", np.zeros((8, 8), np.uint8))
    first = hncseg("compare", ".", "-o", ".", "--json", "--jobs", 2)
    written = tree(".")
    rows = list(csv.DictReader(io.StringIO(written["compare-summary.csv"].decode())))
    assert [row["input"] for row in rows] == ["'=a $^$.png", "b.png", "empty.png", "flat.png"]
    assert float(rows[1]["ratio"]) == first.records[1]["ratio"]
    assert [bool(row["error"]) for row in rows] == [False, False, True, False]
    assert "compare-ratios.png" in written
    Path("b_compare.png").unlink()
    again = hncseg("compare", ".", "-o", ".", "--json", "--skip-existing")
    assert (again.statuses["=a $^$.png"], again.statuses["b.png"]) == ("skipped", "ok")
    assert tree(".") == written


@pytest.mark.parametrize("criterion", ["cheeger", "expander", "s-normalized", "hnc1", "rayleigh"])
def test_another_criterion_is_what_both_are_scored_by(criterion):
    picture = np.random.default_rng(1).normal(100 + 60 * disc(), 12).astype(np.uint8)
    arguments = "--criterion", criterion, "--alpha", 30, "--json"
    (record,) = hncseg("compare", save("cat.png", picture), *arguments).records
    graph, values = pixel_graph(picture, alpha=30), {}
    for method in ("spectral", "combinatorial"):
        mask = load(record["outputs"][f"{method}_mask"]).ravel() == 255
        cut, sizes = graph.cut(mask), (mask.sum(), (~mask).sum())
        inner, outer = graph.degrees[mask].sum(), graph.degrees[~mask].sum()
        values[method] = {
            "cheeger": cut / min(inner, outer),
            "expander": cut / min(sizes),
            "s-normalized": cut / sizes[0] + cut / sizes[1],
            "hnc1": 2 * cut / (inner - cut),
            "rayleigh": 2.25 * cut / (inner + outer / 4),
        }[criterion]
        assert record[method]["value"] == pytest.approx(values[method])
    assert record["ratio"] == pytest.approx(values["spectral"] / values["combinatorial"])
    assert (record["criterion"], record["seeding"]) == (criterion, "automatic")
    assert 0 < record["residual"] < 1e-4
    if criterion in ("hnc1", "rayleigh"):
        assert record["lower_bound"] is None
    else:
        assert 0 < record["lower_bound"] <= min(values.values())


@pytest.mark.parametrize(
    "command", [["compare"], ["breakpoints", "--save", "plot"], ["breakpoints", "--save", "sheet"]]
)
@pytest.mark.parametrize(("name", "start"), [("a.pdf", b"%PDF"), ("a.svg", b"<?xml")])
def test_a_figure_has_the_format_of_its_name(command, name, start):
    assert hncseg(*command, save("cat.png"), "-o", name).code == 0
    assert Path(name).read_bytes().startswith(start)


def test_the_spectral_method_tells_its_residual():
    (record,) = hncseg("segment", save("cat.png"), "--method", "spectral", "--json").records
    assert 0 < record["residual"] < 1e-4
