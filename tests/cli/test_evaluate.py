import json

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy.io import savemat

from hncseg.cli.main import main
from tests.pictures import hncseg, load


def save(path, *columns):
    """Write a picture of equal upright bands with these values."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.tile(np.repeat(np.uint8(columns), 10), (20, 1))).save(path)
    return path


def evaluate(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)])


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_two_files(tmp_path):
    found, truth = save(tmp_path / "a.png", 255, 255, 0), save(tmp_path / "b.png", 1, 0, 0)
    [record] = records(evaluate(found, truth, "--json"))
    assert (record["iou"], record["precision"], record["recall"]) == (0.5, 0.5, 1)


@pytest.mark.parametrize(
    ("truth", "options"), [((255, 128, 0), ()), ((3, 255, 0), ("--ignore", 255))]
)
def test_ignored_pixels_do_not_count(tmp_path, truth, options):
    found, truth = save(tmp_path / "a.png", 255, 0, 0), save(tmp_path / "b.png", *truth)
    assert records(evaluate(found, truth, "--json", *options))[0]["iou"] == 1


@pytest.mark.parametrize(
    ("values", "named"),
    [((1, 2, 2), "1 and 2"), ((1, 3, 2), "1, 2 and 3"), ((9, 255), "9 and 255")],
)
def test_a_mask_without_a_zero_is_refused_with_its_values(tmp_path, values, named):
    unclear = save(tmp_path / "unclear.png", *values)
    clear = save(tmp_path / "clear.png", 255, *[0] * (len(values) - 1))
    for result in evaluate(clear, unclear), evaluate(unclear, clear):
        assert result.exit_code == 1 and not result.stdout
        assert f"unclear.png has the values {named} but no 0" in result.stderr


@pytest.mark.parametrize(
    ("truth", "options", "iou"),
    [
        ((2, 1, 1), ("--object", 2), 1),
        ((2, 1, 1), ("--object", 1), 0),
        ((1, 3, 2), ("--object", 1, "--ignore", 3), 1),
        ((0, 255, 255), ("--object", 0), 1),
        ((128, 255, 0), ("--object", 128), 1),
        ((255, 255, 255), (), 1 / 3),
    ],
)
def test_the_true_object_can_be_any_value(tmp_path, truth, options, iou):
    found, truth = save(tmp_path / "a.png", 255, 0, 0), save(tmp_path / "b.png", *truth)
    assert records(evaluate(found, truth, "--json", *options))[0]["iou"] == pytest.approx(iou)


def test_compare_refuses_a_truth_without_a_zero(tmp_path):
    picture, truth = save(tmp_path / "a.png", 200, 30), save(tmp_path / "b.png", 2, 1)
    run = hncseg("compare", picture, "--truth", truth, "-o", tmp_path / "out")
    assert run.code == 1 and "values 1 and 2" in run.stderr


def test_a_mask_saved_as_jpeg_scores_as_the_png(tmp_path):
    rows, columns = np.indices((64, 64))
    disc = Image.fromarray(np.hypot(rows - 30, columns - 30) < 20).convert("L")
    for name in ("disc.png", "disc.jpg"):
        disc.save(tmp_path / name)
    assert records(evaluate(tmp_path / "disc.png", tmp_path / "disc.jpg", "--json"))[0]["iou"] == 1


def test_folders_pair_by_relative_name(tmp_path):
    for name, columns in {"a/x": (255, 0), "b/x": (255, 255)}.items():
        save(tmp_path / f"out/{name}_mask.png", *columns)
        save(tmp_path / f"out/{name}_overlay.png", 9, 9)
        save(tmp_path / f"truth/{name}.tif", 255, 0)
    result = evaluate(tmp_path / "out", tmp_path / "truth")
    table = [line.split()[:2] for line in result.stdout.splitlines()]
    assert table == [["Image", "IoU"], ["a/x", "1.000"], ["b/x", "0.500"], ["mean", "0.750"]]
    assert result.exit_code == 0


def test_folders_are_searched_and_named_as_for_a_batch(tmp_path):
    save(tmp_path / "out/caf\u00e9_mask.png", 255, 0)
    save(tmp_path / "truth/cafe\u0301_gt.png", 255, 0)
    save(tmp_path / "truth/.checkpoints/x.png", 255, 0)
    [record] = records(evaluate(tmp_path / "out", tmp_path / "truth", "--json"))
    assert record["iou"] == 1


def test_a_name_with_an_ending_wins_and_two_such_are_refused(tmp_path):
    truth = save(tmp_path / "truth/x.png", 255, 0)
    save(tmp_path / "out/x.jpg", 0, 255)
    save(tmp_path / "out/x_mask.png", 255, 0)
    assert records(evaluate(tmp_path / "out", truth, "--json"))[0]["iou"] == 1
    save(tmp_path / "out/x_labels.tif", 1, 0)
    assert "both match" in evaluate(tmp_path / "out", truth).stderr


def test_a_missing_or_misfit_result_fails_and_the_rest_are_scored(tmp_path):
    for name in "abc":
        save(tmp_path / f"truth/{name}.png", 255, 0)
    save(tmp_path / "out/a.png", 255, 0, 0)
    save(tmp_path / "out/c.png", 255, 0)
    result = evaluate(tmp_path / "out", tmp_path / "truth", "--json")
    misfit, missing, scored = records(result)
    assert "30×20" in misfit["error"] and "no result" in missing["error"] and scored["iou"] == 1
    assert result.exit_code == 1


def test_folders_without_a_common_name_are_refused(tmp_path):
    found, truth = save(tmp_path / "out/a.png", 0), save(tmp_path / "truth/b.png", 0)
    assert evaluate(found.parent, truth.parent).exit_code == 2


def test_labels_on_a_background_are_scored_as_objects(tmp_path):
    found, truth = save(tmp_path / "a.png", 7, 0, 2, 0, 0), save(tmp_path / "b.png", 1, 0, 2, 0, 3)
    [record] = records(evaluate(found, truth, "--json"))
    assert (record["f1"], record["precision"]) == (0.8, 1)
    assert records(evaluate(found, truth, "--json", "--ignore", 3))[0]["f1"] == 1
    assert "f1" not in records(evaluate(found, truth, "--json", "--as", "mask"))[0]


def test_exactly_255_objects_are_no_soft_mask(tmp_path):
    labels = save(tmp_path / "a.png", *range(256))
    assert records(evaluate(labels, labels, "--json"))[0]["f1"] == 1


def test_regions_against_each_person_of_a_berkeley_file(tmp_path):
    halves = load(save(tmp_path / "out/x_labels.tif", 1, 2))
    people = np.array([[{"Segmentation": halves}, {"Segmentation": np.ones_like(halves)}]])
    (tmp_path / "truth").mkdir()
    savemat(tmp_path / "truth/x.mat", {"groundTruth": people})
    [record] = records(evaluate(tmp_path / "out", tmp_path / "truth", "--json"))
    assert (record["covering"], record["vi"]) == (0.75, 0.5) and "f1" not in record


@pytest.mark.parametrize("cut", [0, 60, 150, None])
def test_another_matlab_file_is_named(tmp_path, cut):
    truth = tmp_path / "x.mat"
    savemat(truth, {"groundTruth": np.eye(9)})
    truth.write_bytes(truth.read_bytes()[:cut])
    result = evaluate(save(tmp_path / "x.png", 1, 2), truth)
    assert result.exit_code == 1 and "x.mat: not a BSDS file" in result.stderr


def test_a_table_of_mixed_kinds_leaves_gaps(tmp_path):
    for name, columns in {"a": (255, 0), "b": (1, 2)}.items():
        save(tmp_path / f"out/{name}.png", *columns)
    lines = evaluate(tmp_path / "out", tmp_path / "out").stdout.splitlines()
    assert [line.split()[-1] for line in lines] == ["VI", "-", "0.000", "0.000"]
