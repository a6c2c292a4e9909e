from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import hncseg
from hncseg.image.hints import Hints
from hncseg.image.picture import Picture
from hncseg.image.result import NOTHING_TO_SPLIT
from hncseg.image.segment import segment_picture
from hncseg.metrics.objects import iou
from hncseg.options import GraphOptions, ObjectGoal, Settings
from tests.scenes import balls

PHOTOS = Path(__file__).parents[3] / "sample_images" / "photos"


def photo(name, size=None):
    image = Image.open(PHOTOS / name)
    return np.array(image.resize(size) if size else image)


def disc(shape, centre, radius):
    return sum((at - c) ** 2 for at, c in zip(np.indices(shape), centre, strict=True)) < radius**2


def painted(mask, inside=(200, 90, 40), outside=(70, 120, 110), noise=12):
    image = np.where(mask[..., None], inside, outside)
    return (
        (image + np.random.default_rng(0).normal(0, noise, image.shape)).clip(0, 255).astype("u1")
    )


def strokes(shape, inside, outside):
    marks = np.zeros(shape, np.uint8)
    marks[inside], marks[outside] = 1, 2
    return marks


SHAPE = (240, 320)
BALL = disc(SHAPE, (120, 150), 60)
HINTS = {
    "none": {},
    "click": {"fg": [(150, 120)]},
    "background": {"bg": [(20, 20)]},
    "box": {"box": (80, 50, 220, 190)},
    "tight box": {"box": (91, 61, 210, 180)},
    "whole box": {"box": (0, 0, 320, 240)},
    "strokes": {"scribbles": strokes(SHAPE, np.s_[118:122, 120:180], np.s_[10:14, 30:290])},
    "all": {"fg": [(150, 120)], "bg": [(85, 55)], "box": (80, 50, 220, 190)},
}


@pytest.mark.parametrize("hints", HINTS.values(), ids=HINTS)
@pytest.mark.parametrize("colors", [{}, {"inside": (60,), "outside": (130,)}], ids=["rgb", "grey"])
def test_every_kind_of_hint_finds_a_ball(hints, colors):
    result = hncseg.segment(painted(BALL, **colors), **hints)
    assert iou(result.mask, BALL) > 0.98
    assert result.beta == 0 and 0 <= result.nc < 0.01 and not result.notes


@pytest.mark.parametrize("seed", range(8))
def test_any_hints_are_obeyed(seed):
    rng = np.random.default_rng(seed)
    image = photo("astronaut.jpg", tuple(rng.integers(20, 400, 2).tolist()))
    height, width = shape = image.shape[:2]
    marks = rng.choice(3, shape, p=[0.99, 0.005, 0.005]) * (rng.random((height, 1)) < 0.3)
    box = (width // 5, height // 4, width - 2, height - 1) if seed % 2 else None
    mask = hncseg.segment(image, scribbles=marks, box=box, beta=rng.uniform(-5, 5)).mask
    marks = Hints(box=box, scribbles=marks).marks(shape)
    assert mask[marks == 1].all() and not mask[marks == 2].any()


def test_a_click_gives_only_the_object_clicked():
    other = disc(SHAPE, (60, 270), 35)
    assert iou(hncseg.segment(painted(BALL | other), fg=[(270, 60)]).mask, other) > 0.97


def test_a_click_finds_an_object_smaller_than_a_superpixel():
    speck = disc((1200, 1600), (700, 300), 9)
    assert iou(hncseg.segment(painted(speck), fg=[(300, 700)]).mask, speck) > 0.95


def test_texture_tells_an_object_of_the_backgrounds_mean_tone():
    image = np.random.default_rng(0).normal(0, np.where(BALL, 30, 4))
    assert iou(hncseg.segment(image, **HINTS["strokes"]).mask, BALL) > 0.9


@pytest.mark.parametrize("hints", [{}, {"fg": [(900, 700)]}])
def test_a_large_picture_has_an_outline_true_to_the_pixel(hints):
    y, x = np.indices((1500, 2000)) - np.array([700, 900])[:, None, None]
    flower = np.hypot(y, x) < 450 + 60 * np.sin(9 * np.arctan2(y, x))
    result = hncseg.segment(painted(flower, noise=25), **hints)
    assert np.prod(result.working_shape) < flower.size / 50
    assert np.count_nonzero(result.mask != flower) < 400  # of an outline of 4,000 pixels


@pytest.mark.parametrize("invert", [False, True])
def test_without_hints_a_tray_of_coins_gives_them_all(invert):
    coins = photo("coins.png")
    mask = hncseg.segment(255 - coins if invert else coins).mask
    areas = np.bincount(ndimage.label(mask)[0].ravel())[1:]
    assert np.count_nonzero(areas > 700) == 24 and areas.max() < 3600
    assert np.array_equal(ndimage.binary_fill_holes(mask), mask)


def test_without_hints_a_lone_cell_comes_without_its_dark_halo():
    cell = photo("cell.png")
    mask = hncseg.segment(cell).mask
    assert iou(mask, cell > 110) > 0.85  # the ground is at about 70 and the cell at 180


def test_without_hints_small_objects_of_unlike_colours_are_all_found():
    image, truth = painted(np.zeros((600, 800), bool), outside=(128,) * 3, noise=5), False
    for k, centre in enumerate(np.mgrid[40:600:75, 40:800:80].reshape(2, -1).T):
        pill = disc((600, 800), centre, 7)
        image[pill], truth = [(220, 40, 40), (40, 220, 40), (40, 40, 220)][k % 3], truth | pill
    assert iou(hncseg.segment(image).mask, truth) > 0.95


def test_a_background_click_takes_one_object_out_of_a_field():
    coins = photo("coins.png")
    parts, _ = ndimage.label(hncseg.segment(coins).mask)
    mask = hncseg.segment(coins, bg=[(155, 125)]).mask
    assert parts[125, 155] and iou(mask, (parts > 0) & (parts != parts[125, 155])) > 0.995


def with_hot_pixel(image):
    hot = image.astype(np.uint16)
    hot[5, 7] = 65535
    return hot


ENCODINGS = {
    "12 bits": lambda image: image.astype(np.uint16) * 16,
    "offset": lambda image: image.astype(np.uint16) + 30000,
    "signed": lambda image: image.astype(np.int16) - 128,
    "tiny": lambda image: image * np.float32(1e-8),
    "hot": with_hot_pixel,
    "rgb": lambda image: np.dstack([image] * 3),
    "column-major": np.asfortranarray,
}


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
@pytest.mark.parametrize("name", ["camera.jpg", "coins.png"])
def test_the_mask_does_not_depend_on_the_encoding(encode, name):
    image = photo(name, (260, 220)).reshape(220, 260, -1)[..., 0]
    assert np.array_equal(hncseg.segment(encode(image)).mask, hncseg.segment(image).mask)


@pytest.mark.parametrize("image", [np.zeros((1, 1)), np.full((30, 40, 3), 7), [[np.nan] * 3] * 2])
def test_a_flat_picture_gives_an_empty_mask_and_says_so(image):
    result = hncseg.segment(image)
    assert not result.mask.any() and result.nc is None and result.notes == (NOTHING_TO_SPLIT,)


def test_on_a_flat_picture_the_marks_stand():
    mask = hncseg.segment(np.ones((500, 500)), fg=[(3, 4)]).mask
    assert np.argwhere(mask).tolist() == [[4, 3]]


@pytest.mark.parametrize("shape", [(1, 50), (2, 2), (40, 60), (3, 40000), (500, 700)])
def test_halves_are_parted(shape):
    right = np.indices(shape)[1] >= shape[1] // 2
    assert np.array_equal(hncseg.segment(right * np.uint8(255)).mask, right)
    assert np.array_equal(hncseg.segment(right * np.uint8(255), fg=[(0, 0)]).mask, ~right)


def test_a_ring_keeps_its_hole():
    ring = BALL & ~disc(SHAPE, (120, 150), 35)
    for hints in ({}, {"fg": [(100, 120)]}, HINTS["box"]):
        assert np.array_equal(hncseg.segment(ring, **hints).mask, ring)


def test_when_every_pixel_is_marked_the_marks_stand():
    marks = np.random.default_rng(0).integers(1, 3, SHAPE)
    assert np.array_equal(hncseg.segment(painted(BALL), scribbles=marks).mask, marks == 1)


@pytest.mark.parametrize("hints", HINTS.values(), ids=HINTS)
def test_what_lies_under_transparency_is_background_and_has_no_say(hints):
    hidden = disc(SHAPE, (90, 190), 25) | (np.indices(SHAPE)[1] > 300)
    image = np.dstack([painted(BALL), np.uint8(255) * ~hidden])
    mask = hncseg.segment(image, **hints).mask
    image[hidden, :3] = 255
    assert np.array_equal(hncseg.segment(image, **hints).mask, mask)
    assert not mask[hidden].any() and iou(mask, BALL & ~hidden) > 0.98


def test_a_seed_ringed_by_transparency_stays_alone():
    image = painted(BALL).astype(float)
    image[119:122, 149:152], image[120, 150] = np.nan, image[100, 150]
    assert np.argwhere(hncseg.segment(image, fg=[(150, 120)]).mask).tolist() == [[120, 150]]


@pytest.mark.parametrize("step", [1, 8])
def test_features_replace_colour(step):
    rng = np.random.default_rng(0)
    features = np.where(BALL[..., None], *rng.normal(size=(2, 40))) + rng.normal(size=(*SHAPE, 40))
    features = features[step // 2 :: step, step // 2 :: step]
    mask = hncseg.segment(np.zeros(SHAPE), fg=[(150, 120)], features=features).mask
    assert iou(mask, BALL) > 0.92


@pytest.mark.parametrize(
    "options",
    [
        {"neighbors": 4},
        {"similarity": "exponential"},
        {"alpha": 30},
        {"node_weights": "degree"},
        {"node_weights": "entropy"},
        {"node_weights": np.tile(np.arange(200), (150, 1))},
    ],
    ids=lambda options: next(iter(options)),
)
def test_graph_options_apply(options):
    image, box = photo("coffee.jpg", (200, 150)), (20, 5, 170, 148)
    usual, changed = (hncseg.segment(image, box=box, **each).mask for each in ({}, options))
    assert 0.7 < iou(changed, usual) < 1


@pytest.mark.parametrize("neighbors", [6, 26])
@pytest.mark.parametrize(
    "hints", [Hints(), Hints(fg=[(40, 36, 12)]), Hints(box=(8, 4, 1, 72, 68, 23))]
)
def test_volumes_with_spacing(neighbors, hints):
    ball = disc((72, 72, 80), (36, 36, 40), 28)[::3]
    volume = Picture(painted(ball, (150,), (90,)), spacing=(3, 1, 1))
    result = segment_picture(volume, hints, Settings(GraphOptions(neighbors)))
    assert iou(result.mask, ball) > 0.95


@pytest.mark.parametrize("hints", HINTS.values(), ids=HINTS)
def test_exact_cuts_every_pixel(hints):
    result = hncseg.segment(painted(BALL), exact=True, **hints)
    assert result.working_shape == SHAPE and iou(result.mask, BALL) > 0.98


def test_exact_refuses_what_cannot_fit():
    huge = Picture(np.broadcast_to(np.uint8(0), (60_000, 60_000, 1)))
    with pytest.raises(hncseg.InputError, match="GiB"):
        segment_picture(huge, Hints(), Settings(goal=ObjectGoal(exact=True)))


def test_beta_grows_the_mask_and_picks_each_alternative():
    image, hints = photo("astronaut.jpg", (256, 256)), {"fg": [(110, 60)]}
    result = hncseg.segment(image, alternatives=3, **hints)
    offered = sorted([(0, result.mask), *result.alternatives], key=lambda pair: pair[0])
    assert len(offered) == 4
    for (_, smaller), (beta, larger) in pairwise(offered):
        assert smaller.sum() < 0.98 * larger.sum() and larger[smaller].all()
        assert np.array_equal(hncseg.segment(image, beta=beta, **hints).mask, larger)


def test_a_shortfall_of_alternatives_is_stated():
    result = hncseg.segment(BALL, alternatives=5)
    assert len(result.alternatives) < 5 and "alternatives" in result.notes[0]


def test_objects_smaller_than_a_cell_are_found_close_up():
    dots = np.tile(disc((14, 14), (7, 7), 3.5), (92, 92))
    assert iou(hncseg.segment(painted(dots, (200,), (40,), noise=9)).mask, dots) > 0.97


def test_a_band_cut_in_strips_gives_the_same_mask(monkeypatch):
    image = photo("coffee.jpg")
    at_once = hncseg.segment(image).mask
    monkeypatch.setattr("hncseg.image.refine.band.STRIP_CELLS", 60_000)
    assert iou(hncseg.segment(image).mask, at_once) > 0.998


@pytest.mark.parametrize(
    "colours", [{"outside": (200, 90, 40), "noise": 0}, {}], ids=["one", "two"]
)
def test_a_logo_is_its_opaque_pixels(colours):
    opaque = BALL | disc(SHAPE, (40, 280), 20)
    logo = np.dstack([painted(np.indices(SHAPE)[0] < 100, **colours), np.uint8(255) * opaque])
    result = hncseg.segment(logo)
    assert np.array_equal(result.mask, opaque) and not result.notes


def test_a_round_field_of_view_is_no_logo():
    spot = disc(SHAPE, (110, 140), 20)
    assert iou(hncseg.segment(np.dstack([painted(spot), np.uint8(255) * BALL])).mask, spot) > 0.95


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fault", ["zero margin", "hot pair", "few and faint"])
def test_nuclei_are_found_despite_the_camera(fault, seed):
    rng = np.random.default_rng(seed)
    truth = balls((300, 300), 2 if fault == "few and faint" else 15, (8, 10), seed=seed) > 0
    image = rng.poisson(1000 + 130 * ndimage.gaussian_filter(1.0 * truth, 1)).astype(np.uint16)
    if fault == "zero margin":
        image, truth = np.pad(image, 30), np.pad(truth, 30)
    if fault == "hot pair":
        image[4, 4:6] = 65535
    assert iou(hncseg.segment(image).mask, truth) > 0.85


def test_an_empty_field_gives_an_empty_mask_and_a_note():
    result = hncseg.segment(np.random.default_rng(0).poisson(0.05, SHAPE))
    assert not result.mask.any() and "Nothing stands out" in result.notes[0]


def test_hints_that_point_at_a_frame_bring_it_back():
    cover = np.pad(
        photo("coffee.jpg", (200, 150)), ((20, 20), (20, 20), (0, 0)), constant_values=255
    )
    book = np.pad(np.ones((150, 200), bool), 20)
    assert iou(hncseg.segment(cover, box=(12, 12, 228, 178)).mask, book) > 0.9
    assert hncseg.segment(cover, fg=[(5, 5)]).mask[:20, :20].mean() > 0.5
    assert not hncseg.segment(cover, box=(2, 2, 100, 15)).mask[15:].any()
