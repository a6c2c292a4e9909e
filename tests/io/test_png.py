import io

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from hncseg.io import png
from hncseg.io.units import PixelSize


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(1, 1), (9, 7), (9, 7, 2), (1, 7, 3), (9, 1, 4)])
def test_libpng_reads_back_every_layout(dtype, shape):
    samples = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype)[::-1]
    decoded = imagecodecs.png_decode(png.encode_png(samples))
    assert decoded.dtype == dtype
    assert np.array_equal(decoded, samples)


def test_pillow_finds_the_resolution_and_the_comment():
    content = png.encode_png(np.zeros((2, 2), np.uint8), PixelSize(1 / 300, 1 / 150, unit="inch"))
    info = Image.open(io.BytesIO(png.sign_png(content, comment="hello"))).info
    assert info["dpi"] == pytest.approx((300, 150), abs=0.02)
    assert (info["Software"], info["Comment"]) == ("hncseg", "hello")
