"""Soft edges, on composites whose true opacity and colours are known."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

import hncseg as library
from hncseg.image.hints import Hints, Marks
from hncseg.image.picture import Picture
from hncseg.image.refine import matting, soft
from hncseg.image.refine.foreground import unmixed
from hncseg.io.images import read_image
from tests.pictures import disc, hncseg, load, photo, sample_photo, save

FRONT, BACK = np.array([220, 150, 90]), np.array([40, 70, 160])


def furry(side=240):
    """A ball whose edge fades out in strands."""
    y, x = np.indices((side, side)) / side - 0.5
    strands = 0.012 * np.sin(60 * np.arctan2(y, x))
    alpha = ((0.3 + strands - np.hypot(y, x)) / 0.02 + 0.5).clip(0, 1)
    return np.uint8(np.rint(BACK + alpha[..., None] * (FRONT - BACK))), alpha


def alpha_of(image, mask):
    return soft.soft_alpha(Picture(image), mask, Marks.of(Hints(), mask.shape))


def test_the_solver_gives_the_closed_form():
    rng, (height, width) = np.random.default_rng(0), (9, 11)
    colours, numbers = (
        rng.random((height * width, 3)),
        np.arange(height * width).reshape(height, -1),
    )
    laplacian = np.zeros((numbers.size,) * 2)
    for window in np.lib.stride_tricks.sliding_window_view(numbers, (3, 3)).reshape(-1, 9):
        centred = colours[window] - colours[window].mean(axis=0)
        scatter = centred.T @ centred / 9 + matting.FLATNESS * np.eye(3)
        laplacian[np.ix_(window, window)] += (
            np.eye(9) - (1 + centred @ np.linalg.solve(scatter, centred.T)) / 9
        )
    free = np.pad(np.ones((height - 4, width - 4), bool), 2).ravel()
    sides, pulls = rng.random(numbers.size), np.where(free, 0.3, np.inf)
    system = laplacian[free][:, free] + 0.3 * np.eye(free.sum())
    expected = spsolve(
        sparse.csr_array(system), 0.3 * sides[free] - laplacian[free][:, ~free] @ sides[~free]
    )
    found = matting.matted(np.ones(numbers.shape, bool), colours, sides, sides, pulls, 60)
    np.testing.assert_allclose(found[free], expected.clip(0, 1), atol=1e-4)


@pytest.mark.parametrize("side", [240, 1000])
def test_fur_gets_its_opacity_and_loses_the_old_background(side):
    image, truth = furry(side)
    alpha, edge = alpha_of(image, truth > 0.5), (truth > 0) & (truth < 1)
    assert abs(alpha - truth)[edge].mean() < 0.04 < 0.2 < abs((truth > 0.5) - truth)[edge].mean()
    partly, colours = unmixed(image, alpha)
    assert abs(colours - FRONT)[alpha.take(partly) > 0.2].mean() < 6


def test_strips_do_not_show(monkeypatch):
    image, truth = furry()
    whole = alpha_of(image, truth > 0.5)
    monkeypatch.setattr(soft, "MOST_NODES", 500)
    assert abs(alpha_of(image, truth > 0.5) - whole).max() < 0.03


@pytest.mark.parametrize("size", [(200, 150), (1200, 900)])
def test_a_crisp_edge_stays_crisp_amid_clutter(size):
    mask = disc(*size[::-1], (size[1] // 2, size[0] // 2), size[1] // 3)
    image = np.where(
        mask[..., None], *(sample_photo(name, size) for name in ("coffee.jpg", "astronaut.jpg"))
    )
    outline = (mask ^ ndimage.binary_erosion(mask)).sum()
    assert abs(alpha_of(image, mask) - mask).sum() < 0.25 * outline


def test_marked_pixels_stay_wholly_in_or_out():
    image, truth = furry()
    marks = np.zeros(truth.shape, np.uint8)
    marks[120, 120:190], marks[122:125, 193:] = 1, 2
    alpha = library.segment(image, scribbles=marks).alpha
    assert (alpha[marks == 1] == 1).all() and (alpha[marks == 2] == 0).all()
    assert alpha.dtype == np.float32 and ((alpha > 0.1) & (alpha < 0.9)).sum() > 500


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 2), (3, 50)])
def test_tiny_pictures(shape):
    mask = np.indices(shape)[1] >= shape[1] // 2
    assert np.array_equal(alpha_of(np.uint8(200 * mask[..., None]), mask) > 0.5, mask)


@pytest.fixture
def ball(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image, truth = furry()
    save("ball.png", image)
    return truth


def cut_out(*options, name="ball.png", to="out.png"):
    run = hncseg("segment", name, "--save", "cutout", "-o", to, *options)
    assert run.code == 0, run.stderr
    return load(to)


def test_the_cutout_is_soft_and_the_mask_is_not(ball):
    hncseg("segment", "ball.png", "--save", "mask,alpha,cutout", "-o", ".")
    cutout, mask = load("ball_cutout.png"), load("ball_mask.png")
    assert np.unique(mask).tolist() == [0, 255]
    assert np.array_equal(cutout[..., 3], load("ball_alpha.png"))
    assert abs(cutout[..., 3] / 255 - ball).mean() < 0.005
    assert not cutout[cutout[..., 3] == 0].any()
    hard = cut_out("--edge", "hard")
    assert np.array_equal(hard, np.dstack([load("ball.png"), mask]) * (mask > 0)[..., None])


def test_a_background_and_a_crop(ball):
    expected = 255 + ball[..., None] * (FRONT - 255)
    assert abs(cut_out("--background", "white") - expected).mean() < 1
    cropped = cut_out("--crop", 60)[..., 3]  # which reaches past the picture
    for filled in cropped.any(axis=0), cropped.any(axis=1):
        assert np.flatnonzero(filled)[[0, -1]].tolist() == [60, len(filled) - 61]


def test_a_jpeg_needs_a_background_keeps_the_profile_and_is_no_input(ball):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    save("ball.png", furry()[0], icc_profile=profile)
    refused = hncseg("segment", "ball.png", "--save", "cutout", "-o", "shop.jpg")
    assert refused.code == 2 and "--background" in refused.stderr
    assert (
        abs(cut_out("--background", "#102030", to="shop.jpg")[0, 0] - np.array([16, 32, 48])).max()
        < 3
    )
    with Image.open("shop.jpg") as jpeg:
        assert (jpeg.format, jpeg.info["icc_profile"]) == ("JPEG", profile)
    assert hncseg("segment", ".", "-o", "again", "--json").statuses["shop.jpg"] == "skipped"


def test_depth_and_transparency_are_kept(ball):
    opacity = np.full(ball.shape, 40000)
    opacity[:, :100] = 0
    tifffile.imwrite(
        "deep.tif",
        np.uint16(np.dstack([furry()[0] * np.uint16(257), opacity])),
        extrasamples=["unassalpha"],
    )
    cut_out("--fg", "130,120", name="deep.tif")
    cutout = read_image(Path("out.png"))
    assert cutout.pixels.dtype == np.uint16 and (cutout.pixels[120, 130] == FRONT * 257).all()
    assert abs(cutout.alpha - ball * opacity).mean() < 300 and cutout.alpha[120, 100] == 40000


@pytest.mark.parametrize("options", ["--crop 3", "--edge soft", "--save cutout --background nope"])
def test_options_without_a_use_are_refused(tmp_path, options):
    assert (
        hncseg("segment", save(tmp_path / "a.png", photo()), "-o", tmp_path, *options.split()).code
        == 2
    )
