"""What a TIFF's tags say about its channels, colours and pixel size."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from hncseg.io.images import read_image, read_images
from hncseg.io.units import PixelSize
from hncseg.pipeline.save import encode
from tests.io.files import measured, tiff, whole_pages
from tests.pictures import disc, encoded, photo

PHOTO, STACK = photo(), np.zeros((5, 8, 9), np.uint8)
OPACITY = disc() * np.uint8(200)


def no_data(value):
    return [("GDAL_NODATA", "s", 0, value)]


@pytest.mark.parametrize("options", [{}, {"metadata": None}, {"imagej": True}])
@pytest.mark.parametrize("channels", [2, 5])
def test_channels_may_be_last(options, channels):
    pixels = np.random.default_rng(0).integers(1, 999, (40, 60, channels), np.uint16)
    raster = read_image(tiff(pixels, **options))
    assert np.array_equal(raster.pixels, pixels)
    assert raster.alpha is None


def test_a_volumes_channels_may_be_last():
    assert read_image(tiff(np.zeros((6, 40, 60, 2), np.uint8))).pixels.shape == (6, 40, 60, 2)


def test_a_narrow_volume_is_one_if_its_axes_say_so():
    content = tiff(np.zeros((40, 60, 2), np.uint8), metadata={"axes": "ZYX"})
    assert read_image(content).shape == (40, 60, 2)


def test_a_fourth_sample_is_alpha_unless_the_file_says_otherwise():
    samples = np.dstack([PHOTO, OPACITY])
    bands = tiff(samples, photometric="rgb", extrasamples=["unspecified"])
    assert np.array_equal(read_image(bands).pixels, samples)
    # OpenCV writes no ExtraSamples tag, so here it is renumbered to one that means nothing.
    untagged = read_image(bands.replace(b"\x52\x01\x03\x00", b"\x51\x01\x03\x00", 1))
    assert np.array_equal(untagged.pixels, PHOTO)
    assert np.array_equal(untagged.alpha, OPACITY)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_cmyk_with_alpha(scale):
    inks = np.dstack([PHOTO, np.full_like(OPACITY, 60)])
    shown = np.asarray(Image.fromarray(inks, "CMYK").convert("RGB"))
    samples = np.dstack([inks, OPACITY]) * scale
    options = {"photometric": "separated", "planarconfig": "contig", "extrasamples": ["unassalpha"]}
    raster = read_image(tiff(samples, **options))
    assert np.abs(raster.pixels / scale - shown).max() <= 1
    assert np.array_equal(raster.alpha, OPACITY * scale)


def press_profile():
    """A CMYK profile in which each ink only darkens, as a table from its 16 corners to Lab."""
    ramp = bytes(range(256))
    corners = b"".join(bytes([255 - 60 * inks.bit_count(), 128, 128]) for inks in range(16))
    identity = (np.eye(3) * 2**16).astype(">u4").tobytes()
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity + ramp * 4 + corners + ramp * 3
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    return header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table


@pytest.mark.parametrize("form", ["TIFF", "JPEG"])
def test_cmyk_is_shown_by_its_profile(form):
    cyan = Image.new("CMYK", (8, 8), (255, 0, 0, 0))
    raster = read_image(encoded(cyan, form, icc_profile=press_profile()))
    assert np.abs(raster.pixels.astype(int) - 189).max() <= 2  # the grey whose L* is 76.5
    assert raster.profile is None


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("photometric", ["cielab", "icclab"])
def test_lab(photometric, bits):
    srgb, lab = imagecodecs.cms_profile("srgb"), imagecodecs.cms_profile("lab4")
    colours = imagecodecs.cms_transform(PHOTO, srgb, lab, outcolorspace="lab", outdtype="f8")
    step, white = 2 ** (bits - 8), 2**bits - 1
    if photometric == "cielab":
        coded = colours * (white / 100, step, step)
    else:
        coded = np.add(colours, (0, 128, 128)) * (2.55 * step, step, step)
    samples = coded.round().astype(int).astype(f"u{bits // 8}")
    raster = read_image(tiff(samples, photometric=photometric))
    assert raster.pixels.dtype == samples.dtype
    assert np.abs(raster.pixels / white * 255 - PHOTO).mean() < 1.5


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("u1", "0"),
        ("u2", "65535"),
        ("i2", "-9999"),
        ("f4", "-3.4028234663852886e+38"),
        ("f4", "nan"),
    ],
)
def test_pixels_without_data_are_left_out(dtype, value):
    pixels = np.where(disc(), PHOTO[..., 0], float(value)).astype(dtype)
    picture = read_image(tiff(pixels, extratags=no_data(value))).picture
    assert np.array_equal(picture.valid, disc())
    assert picture.extremes == (214, 226)


def test_a_colour_with_one_band_at_the_no_data_value_is_kept():
    red = disc()[..., None] * np.uint8([255, 0, 0])
    assert np.array_equal(read_image(tiff(red, extratags=no_data("0"))).picture.valid, disc())


@pytest.mark.parametrize("value", ["-9999", "none"])
def test_a_no_data_value_that_no_pixel_can_have_leaves_none_out(value):
    assert read_image(tiff(OPACITY, extratags=no_data(value))).picture.valid is None


@pytest.mark.parametrize(
    ("notes", "size"),
    [
        ({"unit": "micron"}, PixelSize(0.25, 0.5, 1, "um")),
        ({"unit": "µm", "zunit": "nm", "spacing": 300}, PixelSize(0.25, 0.5, 0.3, "um")),
        ({"unit": "um", "yunit": "mm", "spacing": 2}, PixelSize(0.25, 500, 2, "um")),
        ({"unit": "um", "zunit": "sec", "spacing": 2}, PixelSize(0.25, 0.5, None, "um")),
        ({"unit": "\u00c5", "spacing": 2}, PixelSize(0.25, 0.5, 2, "Å")),
        ({"unit": "\u212b", "zunit": "nm", "spacing": 2}, PixelSize(0.25, 0.5, 20, "Å")),
        ({"unit": "pixel", "spacing": 2}, PixelSize(0.25, 0.5, 2)),
        ({}, PixelSize(0.25, 0.5)),
    ],
)
def test_imagejs_voxel_size_is_read_and_written(notes, size):
    content = tiff(STACK, imagej=True, resolution=(4, 2), metadata={"axes": "ZYX"} | notes)
    assert read_image(content).pixel_size == size
    assert read_image(encode("mask", whole_pages(content), "x").content).pixel_size == size


def test_a_volume_is_measured_in_angstroms():
    notes = {"axes": "ZYX", "unit": "Å"}
    (row,) = measured(tiff(STACK, imagej=True, resolution=(2, 2), metadata=notes))
    assert (float(row["physical_area"]), row["unit"]) == (STACK.size / 4, "Å^3")


def test_each_ome_series_has_its_own_size():
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer, ome=True) as writer:
        for step, unit in ((0.5, "µm"), (2, "µm"), (30, "Å")):
            notes = {"axes": "YX"}
            for axis in "XY":
                notes |= {f"PhysicalSize{axis}": step, f"PhysicalSize{axis}Unit": unit}
            writer.write(STACK[0], metadata=notes)
    sizes = [PixelSize(step, step, unit="um") for step in (0.5, 2, 0.003)]
    pages = whole_pages(buffer.getvalue())
    assert [raster.pixel_size for raster, _ in pages] == sizes
    masks = read_images(encode("mask", pages, "x").content)
    assert [mask.pixel_size.x for mask in masks] == pytest.approx([0.5, 2, 0.003])
