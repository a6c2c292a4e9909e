"""A plate: channels, the objects that are left out, and the run's two tables."""

import csv
from pathlib import Path

import numpy as np
import pytest
import tifffile
from skimage.color import rgb_from_hed

import hncseg as library
from tests.pictures import disc, hncseg, load, save, tree

CENTRES = {(20, 20): 8, (20, 60): 8, (55, 35): 12, (76, 80): 8}  # the last is cut by the edge
NUCLEI = sum(k * disc(80, 100, at, r) for k, (at, r) in enumerate(CENTRES.items(), 1))


def well(name, nuclei=NUCLEI, names=("Actin", "DAPI", "=GFP"), ome=False):
    planes = [3000 * (np.indices(nuclei.shape)[1] > 50), 400 * (nuclei > 0), 800 * (nuclei % 2)]
    image = np.uint16(np.random.default_rng(0).poisson(500 + np.array(planes)))
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if ome:
        notes = {"Channel": {"Name": list(names)}, "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
        tifffile.imwrite(
            name, image, ome=True, photometric="minisblack", metadata={"axes": "CYX"} | notes
        )
    else:
        tifffile.imwrite(name, image, imagej=True, metadata={"axes": "CYX", "Labels": list(names)})
    return image


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def count(*options, inputs="plate"):
    return hncseg("segment", inputs, "--instances", "-o", "out", *options)


def table(name):
    return list(csv.DictReader(Path(name).read_text().splitlines()))


@pytest.mark.parametrize("ome", [False, True])
def test_a_channel_is_chosen_by_name_or_number_and_a_wrong_one_lists_them(ome):
    well("plate/a.tif", ome=ome)
    for channel in "DAPI", "dapi", "2":
        (record,) = count("--channel", channel, "--json").records
        assert record["regions"] == 4 and "channels" not in " ".join(record["notes"])
    for channel in "Hoechst", "0", "4":
        run = count("--channel", channel)
        assert run.code == 1 and "1 Actin, 2 DAPI, 3 =GFP" in run.stderr
    assert "All of its channels were used: 1 Actin, 2 DAPI, 3 =GFP" in count().stderr


def test_names_that_are_missing_or_alike_give_way_to_numbers():
    well("plate/a.tif", names=("x", "x", "488"))
    assert "are 1, 2, 3 488" in count("--channel", "x").stderr
    assert count("--channel", "488", "--json").records[0]["regions"] == 2


def test_in_python_a_chosen_channel_is_never_alpha():
    image = np.dstack(well("a.tif")[:2])
    assert library.segment(image, instances=True, channel=2).labels.max() == 4


def test_the_overlay_shows_the_chosen_channel_despite_glare():
    image = well("a.tif")
    image[1, 40:46, 85:91] = 60000
    tifffile.imwrite("a.tif", image, imagej=True, metadata={"axes": "CYX"})
    count("--channel", 2, inputs="a.tif")
    shown = load("out/a_overlay.png").astype(int)
    assert abs(shown[2, 5] - shown[2, 95]).max() < 60  # no sign of the first channel's step
    assert shown[20, 20].sum() > shown[2, 5].sum() + 200


@pytest.mark.parametrize(
    ("options", "kept"),
    [("--drop-edge", [1, 2, 3]), ("--min-area 300", [3]), ("--max-area 300 --drop-edge", [1, 2])],
)
def test_objects_are_left_out_and_the_rest_renumbered(options, kept):
    well("plate/a.tif")
    assert "Left out: " in count("--channel", 2, *options.split()).stderr
    labels = tifffile.imread("out/a_labels.tif")
    assert [k for k, at in enumerate(CENTRES, 1) if labels[at]] == kept
    assert np.unique(labels).tolist() == list(range(len(kept) + 1))


def test_a_zero_margin_is_an_edge_too():
    image = np.pad(well("a.tif")[1], 15)
    assert library.segment(image, instances=True, drop_edge=True).labels.max() == 3


@pytest.mark.parametrize("options", ["--drop-edge", "--instances --min-area 9 --max-area 3"])
def test_limits_that_make_no_sense_are_refused(options):
    assert hncseg("segment", save("a.png"), *options.split()).code == 2


@pytest.mark.parametrize(("stain", "expected"), [("hematoxylin", 4), ("dab", 2)])
def test_a_stain_is_unmixed(stain, expected):
    amounts = np.dstack([0.7 * (NUCLEI > 0), np.indices(NUCLEI.shape)[0] > 40, 0.8 * (NUCLEI % 2)])
    light = 240 * np.exp(-amounts * (1, 0.3, 1) @ rgb_from_hed)
    save("slide.png", np.uint8(np.random.default_rng(0).normal(light, 1.5)))
    assert count("--stain", stain, "--json", inputs="slide.png").records[0]["regions"] == expected


def test_a_stain_that_is_absent_gives_no_objects():
    light = 240 * np.exp(-0.7 * (NUCLEI > 0)[..., None] * (rgb_from_hed[0] + (0, 0.03, 0.03)))
    slide = np.uint8(np.random.default_rng(0).normal(light, 1.5))
    assert not library.segment(slide, instances=True, stain="dab").mask.any()


def plate():
    image = well("plate/A/1.tif", ome=True)
    well("plate/B/1.tif", NUCLEI * (NUCLEI < 3), ome=True)
    well("plate/=empty.tif", 0 * NUCLEI, ome=True)
    Path("plate/broken.tif").write_bytes(b"II*\0")
    return image


MEASURE = "--channel", "DAPI", "--save", "labels,measurements"


def test_the_tables_have_every_object_and_every_well():
    image = plate()
    assert count(*MEASURE).code == 1
    assert [(row["image"], row["count"], row["status"]) for row in table("out/counts.csv")] == [
        ("'=empty.tif", "0", "ok"),
        ("A/1.tif", "4", "ok"),
        ("B/1.tif", "2", "ok"),
        ("broken.tif", "", "error"),
    ]
    rows, labels = table("out/measurements.csv"), tifffile.imread("out/A/1_labels.tif")
    assert [row["image"] for row in rows] == ["A/1.tif"] * 4 + ["B/1.tif"] * 2
    for row in rows[:4]:
        inside = labels == int(row["label"])
        assert int(row["sum_=GFP"]) == image[2][inside].sum()
        assert float(row["mean_Actin"]) == pytest.approx(image[0][inside].mean())
        assert float(row["physical_area"]) == inside.sum() / 4
        assert float(row["physical_x"]) == pytest.approx(np.nonzero(inside)[1].mean() / 2)


def test_the_tables_are_the_same_after_a_resume_and_in_a_pool():
    plate()
    count(*MEASURE, "-j", 2)
    whole = tree("out")
    for name in "measurements.csv", "counts.csv", "B/1_labels.tif":
        Path("out", name).unlink()
    statuses = count(*MEASURE, "-j", 1, "--skip-existing", "--json").statuses
    assert (statuses["plate/A/1.tif"], statuses["plate/B/1.tif"]) == ("skipped", "ok")
    assert tree("out") == whole


def test_a_table_of_other_wells_or_of_the_user_stays():
    plate()
    count(*MEASURE)
    whole = Path("out/measurements.csv").read_bytes()
    run = count(*MEASURE, inputs="plate/=empty.tif")
    assert run.code and "--overwrite" in run.stderr
    assert Path("out/measurements.csv").read_bytes() == whole
    well("plate/C/1.tif")
    count(*MEASURE)
    assert len(table("out/counts.csv")) == 5
    Path("out/counts.csv").write_text("mine")
    assert "--overwrite" in count(*MEASURE).stderr
    assert Path("out/counts.csv").read_text() == "mine"


def test_a_mistyped_name_does_not_hold_up_the_corrected_run():
    well("a.tif")
    well("b.tif")
    assert count(*MEASURE, "bb.tif", inputs="a.tif").code == 1
    assert count(*MEASURE, "b.tif", inputs="a.tif").code == 0
    assert [row["image"] for row in table("out/counts.csv")] == ["a.tif", "b.tif"]
