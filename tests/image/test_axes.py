import numpy as np
import pytest
from PIL import Image

from hncseg.image.axes import as_picture
from tests.pictures import photo


@pytest.mark.parametrize("mode", ["P", "PA", "CMYK", "YCbCr", "HSV"])
def test_a_pillow_image_is_taken_as_a_viewer_shows_it(mode):
    image = Image.fromarray(photo()).quantize().convert("PA" if mode == "PA" else "RGB")
    picture = as_picture(image.convert(mode, palette=Image.Palette.ADAPTIVE))
    assert picture.valid is None
    assert np.allclose(picture.pixels, photo(), atol=12)
