from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import hncseg
from hncseg.errors import OptionError
from hncseg.metrics.partitions import instance_scores
from tests.pictures import load
from tests.scenes import balls

COINS = Path(__file__).parents[3] / "sample_images/photos/coins.png"
Y, X = np.indices((200, 200)) / 200
POOL = np.exp(-8 * ((X - 0.4) ** 2 + (Y - 0.5) ** 2))
LIGHTING = {
    "bright": lambda objects: objects,
    "dark": lambda objects: -objects,
    "ramp": lambda objects: objects + 3 * X,
    "shade": lambda objects: (0.3 + objects) * (0.4 + X),
    "pool": lambda objects: objects + POOL,
    "vignette": lambda objects: (2 - objects) * (0.5 + POOL),
}


def instances(image, **options):
    return hncseg.segment(image, instances=True, **options)


def f1(result, truth):
    return instance_scores(result.labels, truth)["f1"]


def noisy(image, noise=0.03):
    return np.random.default_rng(1).normal(image, noise)


@pytest.mark.parametrize("lighting", LIGHTING)
def test_touching_discs_under_any_lighting(lighting):
    truth = balls((200, 200), 30, (7, 10))
    assert f1(instances(noisy(LIGHTING[lighting](1.0 * (truth > 0)))), truth) == 1


@pytest.mark.parametrize(
    ("count", "radii"), [(60, (3, 4)), (1, (9, 10)), (15, (6, 20)), (3, (33, 40)), (1, (70, 71))]
)
def test_no_size_is_needed(count, radii):
    truth = balls((200, 200), count, radii, closest=1)
    assert f1(instances(noisy(truth > 0)), truth) > 0.98


def test_crowded_objects_are_not_taken_for_the_background():
    truth = balls((200, 200), 200, (8, 12))
    assert np.mean(truth > 0) > 0.6 and f1(instances(truth > 0), truth) > 0.9


@pytest.mark.parametrize("count", [1, 20])
def test_heavy_noise_makes_no_objects(count):
    truth = balls((200, 200), count, (8, 11), closest=1)
    assert f1(instances(noisy(truth > 0, 0.4)), truth) == 1


@pytest.mark.parametrize("radius", [18, 90])
def test_two_overlapping_discs_part_at_the_neck(radius):
    y, x = np.indices((4 * radius, 6 * radius)) - np.array([2, 3])[:, None, None] * radius + 0.5
    truth = (np.hypot(y, abs(x) - 0.75 * radius) < radius) * (1 + (x > 0))
    labels = instances(truth > 0).labels
    assert max(np.mean(labels == truth), np.mean(labels[:, ::-1] == truth)) > 0.99


def test_a_long_object_stays_whole():
    assert instances(np.hypot(3 * (Y - 0.5), X - 0.5) < 0.3).labels.max() == 1


@pytest.mark.parametrize("change", [np.copy, np.invert, np.rot90, lambda x: x + np.uint16(30000)])
def test_the_coins(change):
    assert instances(change(load(COINS))).labels.max() == 24


def test_the_diameter_chooses_between_two_kinds():
    truth = balls((200, 200), 5, (17, 19), closest=1.2)
    specks = balls((200, 200), 40, (2, 3), seed=3) > 0
    image = noisy((truth > 0) + 3.0 * specks)
    assert instance_scores(instances(image, diameter=5).labels, truth)["recall"] == 0
    assert instance_scores(instances(image, diameter=36).labels, truth)["recall"] == 1


@pytest.mark.parametrize(("shape", "depth"), [((40, 40, 40), 1), ((14, 60, 60), 3)])
def test_a_volume(shape, depth):
    truth = balls(shape, 10, (6, 8), steps=(depth, 1, 1))
    assert f1(instances(noisy(truth > 0, 0.15), spacing=(1, 1, depth)), truth) == 1


def test_missing_pixels_are_background_and_part_nothing():
    truth = balls((200, 200), 12, (10, 12), closest=1.1)
    image = noisy(truth > 0)
    image[::7, ::5] = np.nan
    result = instances(image)
    assert f1(result, truth) == 1 and not result.labels[::7, ::5].any()


@pytest.mark.parametrize("image", [np.ones((1, 1)), np.ones((9, 9)), noisy(0 * X), X, X * np.nan])
def test_an_empty_field_has_no_objects_and_a_note(image):
    result = instances(image)
    assert not result.labels.any() and result.notes


@pytest.mark.parametrize(
    "options",
    [
        {"regions": 3},
        {"method": "spectral"},
        {"criterion": "nc"},
        {"alpha": 1},
        {"box": (1, 1, 9, 9)},
    ],
    ids=str,
)
def test_senseless_combinations_are_refused_by_name(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        instances(X, **options)


def test_a_diameter_needs_instances_and_must_fit():
    with pytest.raises(OptionError, match="diameter is for instances"):
        hncseg.segment(X, diameter=9)
    with pytest.raises(hncseg.InputError, match="exceeds"):
        instances(X, diameter=900)


def test_a_crease_parts_what_has_no_neck():
    body = np.hypot((X - 0.5) / 2, Y - 0.5) < 0.1
    crease = 0.6 * np.exp(-(((X - 0.5) / 0.015) ** 2))
    assert instances(noisy(body, 0.01)).labels.max() == 1
    assert instances(noisy(body * (1 - crease), 0.01)).labels.max() == 2


def test_dim_objects_count_beside_a_few_bright_ones():
    truth = balls((200, 200), 20, (8, 10), closest=1.2)
    assert f1(instances(noisy((truth > 0) * np.where(truth > 3, 1, 6))), truth) == 1


def test_specks_are_left_out_and_counted():
    truth = balls((200, 200), 8, (14, 16), closest=1.2)
    specks = (np.hypot(X % 0.1 - 0.05, Y - 0.015) < 0.008) & (truth == 0)
    result = instances(noisy((truth > 0) + 0.5 * specks, 0.01))
    assert f1(result, truth) == 1 and "left out" in result.notes[0]


def test_confidence_is_lower_for_a_faint_crowd_than_for_plain_discs():
    plain = instances(noisy(balls((200, 200), 15, (8, 10), closest=1.2) > 0))
    crowd = instances(noisy(balls((200, 200), 150, (3, 10), closest=0.5) > 0, 0.15))
    assert 0 < crowd.confidence < plain.confidence <= 1


def photographed(light, ground=500):
    return np.uint16(
        np.random.default_rng(0).poisson(ground + ndimage.gaussian_filter(light * 1.0, 1.2))
    )


@pytest.mark.parametrize("polarity", [-1, 1])
def test_cells_that_show_as_rims_are_whole(polarity):
    truth = balls((300, 300), 20, (11, 15), closest=1.4)
    depth = ndimage.distance_transform_edt(truth > 0) - ndimage.distance_transform_edt(truth == 0)
    light = np.select([depth > 3, depth > 0, depth > -3], [-100, 700, -250])
    result = instances(photographed(polarity * light, 2000))
    assert f1(result, truth) == 1 and np.mean(result.mask != (truth > 0)) < 0.02


@pytest.mark.parametrize(("thickness", "tone"), [(8, 1100), (4, 4000), (11, 2000)])
def test_a_scale_bar_is_no_object_and_sets_no_size(thickness, tone):
    truth = np.pad(balls((250, 300), 20, (8, 10), closest=1.2), ((0, 50), (0, 0)))
    image = photographed(400 * (truth > 0))
    image[275 : 275 + thickness, 170:285] = tone
    assert f1(instances(image), truth) == 1


def test_more_objects_than_16_bits_can_number():
    tile = np.hypot(*np.indices((10, 10)) - 4.5) < 3
    assert instances(np.tile(np.uint8(200 * tile), (257, 257))).labels.max() == 257**2


@pytest.mark.parametrize("count", [6, 30])
def test_a_speck_of_glare_hides_no_object(count):
    truth = np.pad(balls((250, 300), count, (8, 10), closest=1.2), ((0, 50), (0, 0)))
    image = photographed(300 * (truth > 0))
    image[270:276, 100:106] = 65535
    assert instance_scores(instances(image).labels, truth)["recall"] == 1


@pytest.mark.parametrize("blank", ["two sides", "a missing tile", "a round well"])
def test_the_zeros_of_a_stitched_field_are_no_background(blank):
    y, x = np.indices((300, 300))
    seen = {
        "two sides": (y < 220) & (x > 60),
        "a missing tile": (y < 150) | (x < 150),
        "a round well": np.hypot(y - 150, x - 150) < 145,
    }[blank]
    truth = balls((300, 300), 40, (8, 10), closest=1.2)
    truth *= ~np.isin(truth, truth[~seen])
    assert f1(instances(photographed(200 * (truth > 0), 2000) * seen), truth) == 1


def test_marks_remove_part_join_and_add_whole_objects():
    rows, columns = np.ogrid[:100, :200]
    centres = [(25, x) for x in (25, 65, 105, 145)] + [(70, 25)]
    discs = [np.hypot(rows - y, columns - x) < 12 for y, x in centres]
    image = 150 * sum(discs) + np.random.default_rng(0).normal(40, 3, (100, 200))
    strokes = np.zeros(image.shape, np.uint8)
    strokes[25, 25] = strokes[5:45, 65] = 2
    strokes[25, 105:146] = strokes[60:80, 150:170] = 1
    before = hncseg.segment(image, instances=True).labels
    result = hncseg.segment(image, instances=True, scribbles=strokes)
    labels = result.labels
    assert not labels[discs[0]].any()
    assert 0 != labels[25, 60] != labels[25, 70] != 0
    assert labels[20, 105] == labels[20, 145] != 0
    assert np.array_equal(labels == labels[70, 160], (strokes == 1) & (rows > 50))
    assert np.array_equal(labels == labels[70, 25], before == before[70, 25])
    assert labels.max() == len(result.confidences) == len(np.unique(labels)) - 1 == 5
