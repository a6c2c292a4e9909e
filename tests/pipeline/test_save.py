import io
import json
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageSequence
from PIL.PngImagePlugin import PngInfo

from hncseg.io.images import read_image, read_images
from hncseg.io.png import encode_png
from hncseg.io.raster import Raster
from hncseg.io.units import PixelSize
from hncseg.pipeline.save import encode
from tests.io.files import encoded_as, tiff
from tests.pictures import disc, encoded, photo

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def saved(kind, raster, labels=None, suffix=None):
    return encoded_as(kind, [(raster, disc() if labels is None else labels)], suffix)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int16, np.float32])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_cutout_keeps_the_depth_and_erases_the_rest(dtype, channels):
    pixels = photo()[..., :channels].astype(dtype) * dtype(1 if dtype == np.uint8 else 101)
    suffix, content = saved("cutout", Raster(pixels))
    assert suffix == (".png" if dtype in (np.uint8, np.uint16) else ".tif")
    cutout = (imagecodecs.png_decode if suffix == ".png" else imagecodecs.tiff_decode)(content)
    assert (cutout.dtype, cutout.shape[-1]) == (dtype, 4)
    assert (cutout[..., :3] == pixels * disc()[..., None]).all()
    assert np.array_equal(cutout[..., 3] > 0, disc())


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_cutout_keeps_the_profile_and_the_opacity(suffix):
    raster = Raster(photo(), np.full((40, 60), 99, np.uint8), PROFILE)
    image = Image.open(io.BytesIO(saved("cutout", raster, suffix=suffix).content))
    assert image.info["icc_profile"] == PROFILE
    assert np.array_equal(image.getchannel("A"), disc() * 99)


@pytest.mark.parametrize("kind", ["mask", "labels", "cutout"])
@pytest.mark.parametrize(
    "size", [PixelSize(0.25, 0.5, unit="um"), PixelSize(0.01, 0.02, unit="cm")]
)
def test_a_tiff_keeps_its_pixel_size(kind, size):
    content = saved(kind, Raster(photo(), pixel_size=size), suffix=".tif").content
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        assert file.pages.first.resolution == pytest.approx((1 / size.x, 1 / size.y))
    assert read_image(content).pixel_size == size


@pytest.mark.parametrize("depth", [2, 3, 4, 5])
@pytest.mark.parametrize("size", [None, PixelSize(0.5, 0.5, 3.0, "um")])
def test_a_volume_is_a_stack_with_its_spacing(depth, size):
    mask = np.stack([disc(radius=3 + z) for z in range(depth)])
    raster = Raster(mask[..., None].astype(np.uint16), pixel_size=size)
    suffix, content = saved("mask", raster, mask)
    assert suffix == ".tif"
    assert np.array_equal(tifffile.imread(io.BytesIO(content)), mask * 255)
    assert read_image(content).pixel_size == size


def test_regions_are_cut_out_a_page_each():
    labels = 1 + disc() + disc(radius=4)
    suffix, content = saved("cutout", Raster(photo()), labels)
    with Image.open(io.BytesIO(content)) as layers:
        opaque = [np.asarray(page)[..., 3] > 0 for page in ImageSequence.Iterator(layers)]
    assert suffix == ".tif"
    assert np.array_equal(opaque, [labels == label for label in (1, 2, 3)])


def test_labels_hold_any_number():
    labels = disc() * 70_000
    raster = Raster(photo(), pixel_size=PixelSize(2, 2, unit="um"))
    assert np.array_equal(tifffile.imread(io.BytesIO(saved("labels", raster, labels)[1])), labels)


def test_unlike_pages_keep_their_sizes():
    pages = [(Raster(photo()[:rows]), disc()[:rows]) for rows in (40, 25)]
    masks = read_images(encode("mask", pages, "x").content)
    assert [mask.shape for mask in masks] == [(40, 60), (25, 60)]


def tagged_png(*tags):
    chunks = PngInfo()
    for tag in tags:
        chunks.add(*tag)
    return encoded(photo(), pnginfo=chunks)


LINEAR = b"gAMA", struct.pack(">I", 100_000)
WIDE = b"cHRM", struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
P3 = b"cICP", bytes([12, 13, 0, 1])


@pytest.mark.parametrize("kind", ["cutout", "overlay"])
@pytest.mark.parametrize("depth", [np.uint8(1), np.uint16(257)])
def test_a_png_keeps_its_colour_tags(kind, depth):
    original = encode_png(photo() * depth, colour_tags=[LINEAR, WIDE, P3])
    content = saved(kind, read_image(original)).content
    info = Image.open(io.BytesIO(content)).info
    assert (info["gamma"], info["chromaticity"][2]) == (1, 0.68)
    assert imagecodecs.png_info(content)["primaries"] == 12


def test_a_mask_has_no_colour_tags():
    assert b"gAMA" not in saved("mask", read_image(tagged_png(LINEAR))).content


@pytest.mark.parametrize(
    ("tags", "space"), [([LINEAR], "linearrgb"), ([WIDE], "displayp3"), ([LINEAR, P3], "displayp3")]
)
def test_a_tiff_cutout_has_the_colour_tags_as_a_profile(tags, space):
    cutout = read_image(saved("cutout", read_image(tagged_png(*tags)), suffix=".tif").content)
    srgb = imagecodecs.cms_profile("srgb")
    shown, meant = (
        imagecodecs.cms_transform(photo(), profile, srgb).astype(int)
        for profile in (cutout.profile, imagecodecs.cms_profile(space))
    )
    assert np.abs(shown - meant).max() <= 1
    assert cutout.profile[24:26] == (2000).to_bytes(2)  # not the time of writing


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [1, 2, 3])
@pytest.mark.parametrize("times", [1, 2])
def test_a_stacks_cutout_is_calibrated_for_imagej(dtype, channels, times):
    mask, size = np.stack([disc()] * 5), PixelSize(0.5, 0.5, 3.0, "um")
    raster = Raster(np.full((*mask.shape, channels), 7, dtype), pixel_size=size)
    content = encoded_as("cutout", [(raster, mask)] * times).content
    with tifffile.TiffFile(io.BytesIO(content)) as file:
        notes, samples = file.imagej_metadata, file.pages.first.samplesperpixel
    # ImageJ opens stacks of 8-bit RGBA, and others only if each page has one sample.
    assert samples == (4 if dtype == np.uint8 and channels != 2 else 1)
    assert (notes["unit"], notes["spacing"], notes["slices"]) == ("um", 3, 5)
    cutouts = read_images(content)
    assert [cutout.pixel_size for cutout in cutouts] == [size] * times
    assert np.array_equal(cutouts[-1].picture.valid, mask)
    assert (cutouts[-1].pixels == 7 * mask[..., None]).all()


def planes_in_geojson(rasters):
    pages = [(raster, np.ones(raster.shape, bool)) for raster in rasters]
    features = json.loads(encode("geojson", pages, "x").content)["features"]
    return [feature["geometry"].get("plane") for feature in features]


def test_geojson_puts_each_slice_on_its_plane():
    stack = np.zeros((2, 3, 8, 9), np.uint8)
    volumes = read_images(tiff(stack, imagej=True, metadata={"axes": "TZYX"}))
    slices = [plane for volume in volumes for plane in volume.planes()]
    planes = [{"c": -1, "z": z, "t": t} for t in range(2) for z in range(3)]
    assert planes_in_geojson(volumes) == planes_in_geojson(slices) == planes
    assert planes_in_geojson(slices[4:5]) == planes[4:5]
    assert planes_in_geojson([Raster(photo())]) == [None]
