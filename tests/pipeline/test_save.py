import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageSequence

from hncseg.io.images import read_image, read_images
from hncseg.io.raster import PixelSize, Raster
from hncseg.pipeline.save import encode
from tests.pictures import disc, photo

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def saved(kind, raster, labels=None, suffix=None):
    return encode(kind, [(raster, disc() if labels is None else labels)], "x", suffix)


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
    with tifffile.TiffFile(io.BytesIO(content)) as tiff:
        assert tiff.pages.first.resolution == pytest.approx((1 / size.x, 1 / size.y))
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
