from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from hncseg.image.axes import as_picture
from hncseg.image.costs.field import Field
from hncseg.image.hints import Hints, Marks
from hncseg.image.scene import Scene
from hncseg.metrics.objects import iou
from hncseg.options import GraphOptions
from tests.pictures import load
from tests.scenes import balls

PHOTOS = Path(__file__).parents[3] / "sample_images/photos"
Y, X = np.indices((170, 180))
DISCS = balls(X.shape, 12, (9, 12), closest=1.3)


def field_of(image, spacing=None):
    scene = Scene.of(as_picture(image, spacing), GraphOptions())
    return Field(scene, scene.grid(32_000))


def mask_of(image, spacing=None, **hints):
    """The cells of positive odds, as pixels."""
    field = field_of(image, spacing)
    scene = field.scene
    marks = Marks.of(Hints(**hints), scene.original.shape).cropped(scene.area)
    odds = field.odds(marks, field.grid, np.full(field.grid.shape, np.inf))
    return scene.placed(field.grid.enlarge(odds > 0, scene.grid(np.inf)), field.grid.window)


def noisy(image, noise=0.03, seed=0):
    return np.random.default_rng(seed).normal(image, noise)


def disc(y, x, radius):
    return np.hypot(Y - y, X - x) < radius


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("grain", ["white", "correlated", "counts", "rare counts", "lit"])
def test_an_empty_field_is_a_field_with_nothing_in_it(grain, seed):
    rng = np.random.default_rng(seed)
    white = rng.normal(size=X.shape)
    image = {
        "white": white,
        "correlated": ndimage.gaussian_filter(white, 1.5),
        "counts": rng.poisson(0.05, X.shape),
        "rare counts": rng.poisson(0.015, X.shape),
        "lit": white + 30 * np.exp(-((X - 60) ** 2 + Y**2) / 30_000),
    }[grain]
    assert field_of(image).belief > 0.9 and not mask_of(image).any()


@pytest.mark.parametrize("sign", [1, -1])
def test_discs_are_found_under_light_that_varies_more_than_they_differ(sign):
    image = noisy(sign * (DISCS > 0) + X / 60 + np.exp(-((X - 70) ** 2 + (Y - 90) ** 2) / 9000))
    assert field_of(image).belief > 0.9 and iou(mask_of(image), DISCS > 0) > 0.95


def test_a_pale_thing_is_found_beside_dark_ones():
    labels = sum((k + 1) * disc(85, 32 + 58 * k, 25) for k in range(3))
    colours = np.array([(250, 250, 250), (20, 30, 30), (90, 20, 20), (222, 215, 200)])
    assert iou(mask_of(noisy(colours[labels], 2)), labels > 0) > 0.97


def test_things_of_unlike_hues_are_all_found():
    colours = np.array([(128,) * 3, *[(200, 90, 90)] * 9, *[(128, 190, 66)] * 3])
    assert iou(mask_of(noisy(colours[DISCS], 4)), DISCS > 0) > 0.95


def test_the_other_polarity_counts_unless_it_is_a_halo():
    bright, dark, halo = disc(50, 50, 25), disc(125, 125, 18), disc(50, 50, 31)
    assert iou(mask_of(noisy(1.0 * bright - dark)), bright | dark) > 0.93
    assert iou(mask_of(noisy(1.3 * bright - 0.3 * halo)), bright) > 0.93


def test_things_that_are_fainter_than_the_noise_are_found_by_blurring():
    truth = disc(50, 60, 20) | disc(120, 110, 20)
    assert iou(mask_of(noisy(truth, 1.0)), truth) > 0.8


def test_a_thing_may_cover_most_of_the_picture():
    assert iou(mask_of(noisy(disc(85, 90, 80))), disc(85, 90, 80)) > 0.98


def test_shading_is_filled_but_a_hole_is_not():
    body, middle = disc(85, 90, 50), disc(85, 90, 12)
    assert mask_of(noisy(body - 0.65 * middle, 0.01))[middle].all()
    assert not mask_of(noisy(body - 1.0 * middle, 0.01))[disc(85, 90, 10)].any()


def test_a_faint_smudge_is_debris():
    smudge = np.exp(-((X - 140) ** 2 + (Y - 130) ** 2) / 40)
    image = noisy(disc(60, 60, 20) + 0.1 * smudge, 0.005)
    assert field_of(image).foreground.parts[130, 140] and not mask_of(image)[130, 140]


def test_the_grid_is_as_fine_as_the_objects_need():
    dots = np.tile(np.hypot(*np.indices((14, 14)) - 7) < 3.5, (50, 50))
    assert iou(mask_of(noisy(dots)), dots) > 0.9
    assert field_of(noisy(np.kron(disc(85, 90, 50), np.ones((4, 4))))).grid.count <= 32_000


def test_a_volume_with_slices_far_apart():
    truth = balls((14, 46, 46), 4, (7, 9), closest=1.2, steps=(3, 1, 1)) > 0
    assert iou(mask_of(noisy(truth, 0.05), (1, 1, 3)), truth) > 0.9


def test_a_background_mark_takes_out_one_of_many_but_not_the_only_one():
    y, x = np.argwhere(DISCS == 1).mean(axis=0).astype(int)
    assert iou(mask_of(noisy(DISCS > 0), bg=[(x, y)]), DISCS > 1) > 0.95
    assert iou(mask_of(noisy(DISCS > 0), bg=[(x, y)], fg=[(x + 3, y)]), DISCS > 0) > 0.95
    assert iou(mask_of(noisy(DISCS == 1), bg=[(x, y)]), DISCS == 1) > 0.9


@pytest.mark.parametrize(
    ("name", "is_field"),
    [("coins.png", True), ("cell.png", True), ("astronaut.jpg", False), ("coffee.jpg", False)],
)
def test_belief_tells_fields_from_photos_however_they_are_turned(name, is_field):
    image = load(PHOTOS / name)
    beliefs = [field_of(each).belief for each in (image, image[::-1], np.rot90(image))]
    assert abs(beliefs[0] - is_field) < 0.25 and np.ptp(beliefs) < 0.01
