import imagecodecs
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from hncseg.errors import InputError
from hncseg.io.images import read_image
from hncseg.io.scribbles import read_scribbles
from tests.pictures import disc, encoded, photo

PHOTO = photo(disc(80, 120, (40, 50), 25))
MARKS = np.zeros((80, 120), np.uint8)
MARKS[36:43, 35:65], MARKS[10:70, 100:107] = 1, 2
GREEN, RED, BLUE, WHITE, BLACK = (0, 200, 0), (255, 0, 0), (0, 0, 255), (255,) * 3, (0,) * 3
SHEETS = {
    "black": Image.new("RGBA", (120, 80), "black"),
    "white": Image.new("RGBA", (120, 80), "white"),
    "transparent": Image.new("RGBA", (120, 80)),
    "picture": Image.fromarray(PHOTO).convert("RGBA"),
}


def paint(sheet, colours=(GREEN, RED), softness=0.0):
    image = SHEETS[sheet]
    for label, colour in enumerate(colours, 1):
        cover = ndimage.gaussian_filter(np.equal(MARKS, label) * 255.0, softness)
        layer = Image.new("RGBA", image.size, colour)
        layer.putalpha(Image.fromarray(cover.round().astype(np.uint8)))
        image = Image.alpha_composite(image, layer)
    return image if sheet == "transparent" else image.convert("RGB")


def read(content, **colours):
    return read_scribbles(read_image(content), read_image(encoded(PHOTO)), **colours)


def assert_same_but_for_edges(found):
    for label in (1, 2):
        stroke = np.equal(MARKS, label)
        assert (found[ndimage.binary_erosion(stroke)] == label).all()
        assert not (found[~ndimage.binary_dilation(stroke)] == label).any()


@pytest.mark.parametrize("form", ["PNG", "TIFF", "BMP", "GIF"])
def test_label_images(form):
    palette = Image.fromarray(MARKS)
    palette.putpalette([0, 0, 0, 255, 255, 207, 219, 0, 0])
    for image in (MARKS, np.dstack([MARKS] * 3), palette):
        assert np.array_equal(read(encoded(image, form)), MARKS)


def test_labels_under_an_inverted_grey_scale():
    content = imagecodecs.tiff_encode(MARKS, photometric="miniswhite")
    assert np.array_equal(read(bytes(content)), MARKS)


def test_many_labels_are_kept():
    labels = (np.arange(MARKS.size).reshape(MARKS.shape) % 300).astype(np.uint16)
    assert np.array_equal(read(encoded(labels % 9)), labels % 9)


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("colours", [(GREEN, RED), (GREEN, BLUE), ((255, 255, 0), RED)])
def test_strokes_on_any_sheet(sheet, colours):
    assert np.array_equal(read(encoded(paint(sheet, colours))), MARKS)
    assert_same_but_for_edges(read(encoded(paint(sheet, colours, softness=1))))


@pytest.mark.parametrize("sheet", ["black", "white", "picture"])
@pytest.mark.parametrize(("form", "options"), [("JPEG", {"quality": 85}), ("GIF", {})])
def test_strokes_survive_lossy_saving(sheet, form, options):
    assert_same_but_for_edges(read(encoded(paint(sheet, softness=0.7), form, **options)))


def test_strokes_on_a_deep_grey_picture_shown_with_more_contrast():
    deep = PHOTO[..., 0].astype(np.uint16) * 4 + 3000
    shown = PHOTO[..., :1].repeat(3, axis=-1)
    shown[MARKS == 1], shown[MARKS == 2] = GREEN, RED
    found = read_scribbles(read_image(encoded(shown)), read_image(encoded(deep)))
    assert np.array_equal(found, MARKS)


def test_white_and_black_strokes():
    assert np.array_equal(read(encoded(paint("picture", (WHITE, BLACK)))), MARKS)
    assert np.array_equal(read(encoded(paint("black", (WHITE,)))), np.equal(MARKS, 1))


def test_ambiguous_colours_are_listed_and_can_be_named():
    drawn = encoded(paint("black", (RED, BLUE)))
    with pytest.raises(InputError, match=r"blue \(#0000ff\), red \(#ff0000\).*--fg-color"):
        read(drawn)
    assert np.array_equal(read(drawn, fg_color="red"), MARKS)
    assert np.array_equal(read(drawn, bg_color="#0000f0"), MARKS)


def test_named_colours_overrule_the_convention():
    assert np.array_equal(read(encoded(paint("picture", (RED, GREEN))), fg_color="red"), MARKS)


def test_another_size_or_another_picture_is_refused():
    with pytest.raises(InputError, match="120×40, but the image is 120×80"):
        read(encoded(MARKS[:40]))
    with pytest.raises(InputError, match="not strokes"):
        read(encoded(np.random.default_rng(0).integers(0, 256, PHOTO.shape, np.uint8)))
