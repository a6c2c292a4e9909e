"""Measurements are of the values in the file, whatever a viewer makes of them."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import putchunk

from hncseg.io.images import read_image
from tests.io.files import measured, tiff
from tests.pictures import encoded

FIRE = np.array([np.arange(256), np.arange(256) // 2, np.zeros(256)], np.uint16) * 257


def flat(value, dtype=np.uint8):
    return np.full((6, 8, *np.shape(value)), value, dtype)


def grey_png(bits, row):
    file = io.BytesIO()
    file.write(b"\x89PNG\r\n\x1a\n")
    putchunk(file, b"IHDR", struct.pack(">IIB4x", 8 // bits, 1, bits))
    putchunk(file, b"IDAT", zlib.compress(bytes([0, row])))
    putchunk(file, b"IEND")
    return file.getvalue()


FILES = {
    "lut": (tiff(flat(100), colormap=FIRE), [100]),
    "imagej lut": (tiff(flat(100), imagej=True, colormap=FIRE), [100]),
    "lut stack": (tiff(flat(90), flat(110), colormap=FIRE, metadata=None), [100]),
    "white is zero": (tiff(flat(3000, np.uint16), photometric="miniswhite"), [3000]),
    "float white is zero": (tiff(flat(0.25, np.float32), photometric="miniswhite"), [0.25]),
    "4-bit tiff": (tiff(flat(9), bitspersample=4), [9]),
    "12-bit rgb": (tiff(flat((3000, 5, 70), np.uint16), bitspersample=12), [3000, 5, 70]),
    "premultiplied": (tiff(flat((50, 20, 10, 128)), extrasamples=["assocalpha"]), [50, 20, 10]),
    "cmyk tiff": (tiff(flat((9, 50, 99, 20)), photometric="separated"), [9, 50, 99, 20]),
    "cmyk jpeg": (
        encoded(Image.new("CMYK", (8, 8), (9, 50, 99, 20)), "JPEG", quality=100),
        [9, 50, 99, 20],
    ),
    "lab": (tiff(flat((51, 246, 30)), photometric="cielab"), [20, -10, 30]),
    "pgm": (b"P5 8 6 4095\n" + flat(3000, ">u2").tobytes(), [3000]),
    "shallow pgm": (b"P5 8 6 100\n" + flat(37).tobytes(), [37]),
    "plain pgm": (b"P2 2 1 1023\n700 702\n", [701]),
    "ppm": (b"P6 8 6 4095\n" + flat((3000, 5, 70), ">u2").tobytes(), [3000, 5, 70]),
    "shallow ppm": (b"P6 8 6 15\n" + flat((3, 5, 7)).tobytes(), [3, 5, 7]),
    "plain ppm": (b"P3 1 1 4095\n3000 # red\n5 70\n", [3000, 5, 70]),
    "pbm": (b"P1 4 1\n1 0 0 0\n", [0.25]),
    "4-bit png": (grey_png(4, 0x99), [9]),
    "2-bit png": (grey_png(2, 0b10101010), [2]),
    "12-bit jpeg 2000": (
        bytes(imagecodecs.jpeg2k_encode(flat(3000, np.uint16), bitspersample=12)),
        [3000],
    ),
    "palette png": (encoded(Image.fromarray(flat((9, 50, 99))).quantize()), [9, 50, 99]),
}


@pytest.mark.parametrize("form", FILES)
def test_the_means_are_of_stored_values(form):
    content, means = FILES[form]
    (row,) = measured(content)
    assert [float(row[title]) for title in row if title.startswith("mean")] == means


@pytest.mark.parametrize("maximum", [1, 7, 254, 256, 4095, 65534])
def test_every_level_of_a_pgm_comes_back(maximum):
    levels = np.arange(maximum + 1).astype(">u2" if maximum > 255 else np.uint8)
    content = b"P5 %d 1 %d\n" % (len(levels), maximum) + levels.tobytes()
    assert np.array_equal(read_image(content).values.ravel(), levels)


def test_a_lut_is_still_what_is_shown():
    assert read_image(FILES["lut"][0]).pixels[0, 0].tolist() == [100, 50, 0]
