import io

import numpy as np
import pytest
from PIL import Image

from hncseg.image.grid.area import valid_area
from hncseg.image.grid.window import whole
from hncseg.image.picture import Picture
from tests.pictures import disc, encoded, load, sample_photo

COFFEE = sample_photo("coffee.jpg", (300, 200))


def area_of(image):
    return valid_area(Picture.from_array(image))


def framed(image, rows, columns, tone):
    return np.pad(image, (rows, columns, (0, 0)), constant_values=tone)


@pytest.mark.parametrize("tone", [0, 128, 255])
@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ((1, 1), (1, 1)),
        ((25, 25), (25, 25)),
        ((0, 0), (200, 200)),
        ((8, 40), (8, 8)),
        ((0, 12), (0, 0)),
    ],
    ids=["line", "mount", "pillars", "instant print", "one side"],
)
def test_a_frame_is_left_out_also_after_jpeg(rows, columns, tone):
    image, expected = (
        framed(COFFEE, rows, columns, tone),
        np.add([rows[:1], columns[:1]], [(0, 200), (0, 300)]),
    )
    for each, slack in (image, 0), (load(io.BytesIO(encoded(image, "JPEG", quality=90))), 3):
        found = [(side.start, side.stop) for side in area_of(each)]
        assert abs(found - expected).max() <= slack


def test_a_frame_in_a_frame_in_a_transparent_margin():
    image = framed(framed(COFFEE, (2, 2), (2, 2), 0), (20, 20), (20, 20), 255)
    image = np.array(Image.fromarray(image).convert("RGBA"))
    assert area_of(framed(image, (5, 0), (0, 70), 0)) == np.s_[27:227, 22:322]


@pytest.mark.parametrize("noise", [0, 2])
@pytest.mark.parametrize("thing", ["plate", "card", "bottle", "horizon"])
def test_a_backdrop_is_no_frame(thing, noise):
    y, x = np.indices((200, 300))
    where = {
        "plate": disc(200, 300, (100, 150), 97),
        "card": (abs(y - 100) < 50) & (abs(x - 150) < 80),
        "bottle": (abs(x - 150) < np.where(y > 35, 80, 15)) & (abs(y - 100) < 95),
        "horizon": y > 70,
    }[thing]
    backdrop = np.random.default_rng(0).normal(245, noise, COFFEE.shape).clip(0, 255)
    assert area_of(np.where(where[..., None], COFFEE, backdrop)) == whole(where.shape)


def test_flat_stripes_are_no_frame():
    assert area_of(np.tile(np.arange(10).repeat(9), (40, 1))) == whole((40, 90))
