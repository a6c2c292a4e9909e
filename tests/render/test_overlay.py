import numpy as np
import pytest
from scipy import ndimage

from hncseg.image.picture import Picture
from hncseg.render import overlay as drawing
from hncseg.render.overlay import COLOURS, display, overlay
from tests.pictures import disc, photo


def test_a_mask_is_outlined_and_tinted_and_the_rest_untouched():
    pixels, mask = photo(), disc()
    drawn, core = overlay(Picture(pixels), mask), ndimage.binary_erosion(mask)
    assert np.array_equal(pixels, photo())
    assert np.array_equal(drawn[~mask], pixels[~mask])
    assert (drawn[mask & ~core] == COLOURS[0]).all()
    share = drawing.TINT / 255
    assert np.allclose(drawn[core], pixels[core] * (1 - share) + np.dot(share, COLOURS[0]), atol=1)


def test_touching_labels_get_their_own_outlines():
    labels = np.repeat([[1, 2]], 5, axis=1).repeat(6, axis=0)
    drawn = overlay(Picture(np.zeros((6, 10, 1), np.uint8)), labels)
    assert (drawn[:, 4:6] == COLOURS[:2]).all()


def test_bands_leave_no_seams(monkeypatch):
    whole = overlay(Picture(photo()), disc())
    monkeypatch.setattr(drawing, "BAND_PIXELS", 200)
    assert np.array_equal(overlay(Picture(photo()), disc()), whole)


def test_other_depths_are_stretched_past_a_hot_pixel():
    pixels = np.where(disc(), 30_020, 30_000).astype(np.uint16)
    pixels[18, 26] = 65_535
    assert np.array_equal(display(Picture.from_array(pixels))[..., 1], disc() * 255)


@pytest.mark.parametrize(
    ("depth", "first", "last", "shown"),
    [
        (6, 0, 6, 6),
        (6, 2, 3, 1),
        (300, 0, 3, 3),
        (300, 150, 153, 3),
        (300, 298, 300, 2),
        (99, 9, 90, 36),
    ],
)
def test_a_montage_shows_the_slices_that_hold_the_object(depth, first, last, shown):
    mask = np.zeros((depth, 40, 60), bool)
    mask[first:last] = disc()
    drawn = overlay(Picture(np.zeros((*mask.shape, 1), np.uint8)), mask)
    assert ndimage.label((drawn == COLOURS[0]).all(axis=-1), np.ones((3, 3)))[1] == shown
