import csv

import pytest
import tifffile

from hncseg.metrics.partitions import region_scores
from tests.pictures import hncseg, photo, save
from tests.scenes import balls, painted, quarters


def test_compare_gives_both_methods_as_many_regions(tmp_path):
    image = save(tmp_path / "x.png", painted(quarters()))
    [record] = hncseg("compare", image, "--regions", "auto", "-o", tmp_path, "--json").records
    for method in ("spectral", "combinatorial"):
        labels = tifffile.imread(tmp_path / f"x_{method}_labels.tif")
        assert region_scores(labels, [quarters()])["covering"] > 0.99
    assert record["spectral"]["nc"] == pytest.approx(record["combinatorial"]["nc"])
    assert (tmp_path / "x_compare.png").exists()


def test_instances_are_measured_and_scored(tmp_path):
    truth = balls((120, 160), 12, (8, 11))
    image, out = save(tmp_path / "x.png", photo(truth > 0)), tmp_path / "out"
    run = hncseg("segment", image, "--instances", "--save", "labels,csv", "-o", out, "--json")
    outputs = run.records[0]["outputs"]
    rows = list(csv.DictReader((tmp_path / outputs["csv"]).read_text("utf-8-sig").splitlines()))
    assert len(rows) == 12
    assert sum(int(row["area"]) for row in rows) == pytest.approx((truth > 0).sum(), rel=0.02)
    true_file = save(tmp_path / "truth.png", truth.astype("uint8"))
    assert hncseg("evaluate", outputs["labels"], true_file, "--json").records[0]["f1"] == 1
