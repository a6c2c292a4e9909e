import base64
import gzip
import io
import struct
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageOps

from hncseg.errors import InputError
from hncseg.io.images import read_array, read_image, read_images, read_labels
from hncseg.io.units import PixelSize
from tests.io.files import tiff
from tests.pictures import disc, encoded, photo

PHOTO = photo()
GREY = PHOTO[..., 0]
pytestmark = pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


# The disc, stored on its side as a phone does. Pillow itself cannot write HEIC.
HEIC = """
AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAchtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAA
AAAAADRpbG9jAAAAAERAAAIAAQAAAAAB7AABAAAAAAAAAK4AAgAAAAACmgABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVp
bmZlAgAAAAABAABodmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAABB2lwcnAAAADmaXBjbwAAAHZo
dmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAqQgEBA3AAAAMAkAAA
AwAAAwAeoCCBBZbq5Ka5uAhoMCAAAAMDIAAAAwAhYgABAAZEAcFzwIkAAAATY29scm5jbHgAAQANAAaAAAAAFGlzcGUAAAAA
AAAAQAAAAEAAAAAoY2xhcAAAACgAAAABAAAAPAAAAAH////oAAAAAv////wAAAACAAAAEHBpeGkAAAAAAwgICAAAAAlpcm90
AwAAABlpcG1hAAAAAAAAAAEAAQaBAgMFhIYAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAANptZGF0AAAAqigBrxmAowrE
mm/+TVfRGO88ANUeqBDjYE2djhArVrGgIaJnWdTCgIl8dY2H5iM3/tpvQyrT6HT3eYr/APvHIXDU6k2fhd4YDQHpXD4bzGYc
tuNCPQIlHY6vV22kiGvQ90zgQzFBtoVMytRSmgCQNyCWD0dlqitn2QxfWCXU95TzRxT99QONk4ebvKhJelqnlNM8LABbdvtM
EbILBGyBMeg44BEUnnfVizzqAAAABkV4aWYAAE1NACoAAAAIAAEBEgADAAAAAQAGAAAAAAAA
"""
LOSSLESS = {
    "png": lambda: encoded(PHOTO),
    "bmp": lambda: encoded(PHOTO, "BMP"),
    "ppm": lambda: encoded(PHOTO, "PPM"),
    "webp": lambda: encoded(PHOTO, "WEBP", lossless=True),
    "jpeg 2000": lambda: encoded(PHOTO, "JPEG2000"),
    "lzw": lambda: tiff(PHOTO, compression="lzw"),
    "zstd": lambda: tiff(PHOTO, compression="zstd"),
    "tiled": lambda: tiff(PHOTO, tile=(16, 16)),
    "planar": lambda: tiff(PHOTO.transpose(2, 0, 1), photometric="rgb", planarconfig="separate"),
    "cmyk tiff": lambda: encoded(Image.fromarray(PHOTO).convert("CMYK"), "TIFF"),
    "npy": lambda: npy(np.asfortranarray(PHOTO)),
}
LOSSY = {
    "jpeg": lambda: encoded(PHOTO, "JPEG", quality=95),
    "cmyk jpeg": lambda: encoded(Image.fromarray(PHOTO).convert("CMYK"), "JPEG", quality=95),
    "jpeg tiff": lambda: tiff(PHOTO, compression="jpeg"),
    "avif": lambda: encoded(PHOTO, "AVIF", quality=90, speed=10),
    "heic": lambda: base64.b64decode(HEIC),
    "gif": lambda: encoded(PHOTO, "GIF"),
    "ycbcr tiff": lambda: encoded(Image.fromarray(PHOTO).convert("YCbCr"), "TIFF"),
    "palette tiff": lambda: encoded(Image.fromarray(PHOTO).quantize(), "TIFF"),
}


@pytest.mark.parametrize("form", LOSSLESS)
def test_lossless_forms_give_the_same_pixels(form):
    raster = read_image(LOSSLESS[form]())
    assert np.array_equal(raster.pixels, PHOTO)
    assert raster.alpha is None


@pytest.mark.parametrize("form", LOSSY)
def test_lossy_forms_give_the_same_colours(form):
    raster = read_image(LOSSY[form]())
    assert np.abs(raster.pixels.astype(int) - PHOTO).mean() < 6
    assert raster.alpha is None


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(form, orientation):
    image = Image.fromarray(PHOTO)
    exif = image.getexif()
    exif[ExifTags.Base.Orientation] = orientation
    shown = np.asarray(ImageOps.exif_transpose(image))
    pixels = read_image(encoded(PHOTO, form, exif=exif, speed=10)).pixels
    assert pixels.shape == shown.shape
    assert np.abs(pixels.astype(int) - shown).mean() < 8


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("write", [imagecodecs.png_encode, tiff, npy])
def test_sixteen_bits_are_kept(write, channels):
    deep = np.where(disc(), 1020, 1000).astype(np.uint16)[..., None].repeat(channels, axis=-1)
    assert np.array_equal(read_image(bytes(write(deep.squeeze()))).pixels, deep)


@pytest.mark.parametrize("form", ["PNG", "GIF"])
def test_a_transparent_index_is_left_out(form):
    image = Image.fromarray(disc().astype(np.uint8))
    image.putpalette([255, 0, 0, 0, 0, 255])
    assert np.array_equal(read_image(encoded(image, form, transparency=0)).picture.valid, disc())


@pytest.mark.parametrize("form", ["PNG", "TIFF", "WEBP"])
def test_alpha_zero_is_left_out(form):
    raster = read_image(encoded(np.dstack([PHOTO, disc() * np.uint8(200)]), form))
    assert raster.pixels.shape[-1] == 3
    assert np.array_equal(raster.picture.valid, disc())


@pytest.mark.parametrize("form", ["PNG", "WEBP", "JPEG"])
@pytest.mark.parametrize("exif", [b"Exif\0\0rubbish!!", b"Exif\0\0II*\0\x08"])
def test_damaged_exif_does_not_hide_the_picture(form, exif):
    assert read_image(encoded(PHOTO, form, exif=exif)).shape == (40, 60)


@pytest.mark.parametrize(
    ("module", "content", "extra"),
    [("pillow_heif", base64.b64decode(HEIC), "heic"), ("nibabel", bytes(344) + b"n+1\0", "nifti")],
    ids=["heic", "nifti"],
)
def test_a_format_whose_extra_is_missing_names_the_command(monkeypatch, module, content, extra):
    monkeypatch.setitem(sys.modules, module, None)
    for loaded in [name for name in sys.modules if name.startswith("hncseg.io.nifti")]:
        monkeypatch.delitem(sys.modules, loaded)
    with pytest.raises(InputError, match=rf"\Aa: this needs the '{extra}' extra .*pip install"):
        read_images(content, name="a")
    assert read_image(LOSSY["avif"]()).shape == (40, 60)


def test_nan_is_left_out():
    values = np.where(disc(), GREY, np.nan).astype(np.float32)
    assert np.array_equal(read_image(tiff(values)).picture.valid, disc())


def test_white_is_zero_and_group_4():
    assert np.array_equal(read_image(tiff(~GREY, photometric="miniswhite")).pixels[..., 0], GREY)
    fax = read_image(encoded(disc(), "TIFF", compression="group4"))
    assert np.array_equal(fax.pixels[..., 0], disc() * 255)


@pytest.mark.parametrize("metadata", [None, {}])
def test_appended_pages_are_a_volume(metadata):
    volume = read_image(tiff(GREY, GREY + 1, GREY + 2, metadata=metadata))
    assert np.array_equal(volume.pixels[..., 0], [GREY, GREY + 1, GREY + 2])


def test_a_stack_that_lists_only_its_first_page():
    content = tiff(np.stack([GREY] * 6), imagej=True, truncate=True, metadata={"axes": "ZYX"})
    assert read_image(content).shape == (6, 40, 60)


def test_unlike_pages_and_frames_are_all_read():
    assert [r.shape for r in read_images(tiff(GREY, GREY[:9]))] == [(40, 60), (9, 60)]
    frames = [Image.fromarray(disc(radius=radius) * np.uint8(255)) for radius in (5, 9, 13)]
    rasters = read_images(encoded(frames[0], "GIF", save_all=True, append_images=frames[1:]))
    assert [int((r.pixels[..., 0] > 0).sum()) for r in rasters] == [
        disc(radius=radius).sum() for radius in (5, 9, 13)
    ]


@pytest.mark.parametrize("style", ["imagej", "ome"])
def test_axes_are_taken_as_the_file_says(style):
    stack = np.random.default_rng(0).integers(0, 999, (2, 5, 2, 8, 9), np.uint16)
    rasters = read_images(tiff(stack, metadata={"axes": "TZCYX"}, **{style: True}))
    assert np.array_equal([r.pixels for r in rasters], np.moveaxis(stack, 2, -1))


def test_a_stack_saved_for_imagej_without_axes_is_a_volume():
    assert read_image(tiff(np.stack([GREY] * 16), imagej=True)).pixels.shape == (16, 40, 60, 1)
    assert read_image(tiff(np.stack([GREY] * 4), imagej=True)).pixels.shape == (40, 60, 4)


def test_an_arrays_third_axis_is_channels_only_if_short():
    assert read_image(npy(np.zeros((40, 60, 8)))).shape == (40, 60)
    assert read_image(npy(np.zeros((12, 60, 8)))).shape == (12, 60, 8)


def test_voxel_size_comes_from_the_file():
    stack = np.zeros((5, 8, 9), np.uint8)
    notes = {"axes": "ZYX", "spacing": 2.0, "unit": "micron"}
    imagej = read_image(tiff(stack, imagej=True, resolution=(4, 2), metadata=notes))
    notes = {"axes": "ZYX", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 2.0}
    ome = read_image(tiff(stack, ome=True, metadata=notes))
    assert imagej.pixel_size == ome.pixel_size == PixelSize(0.25, 0.5, 2.0, "um")
    assert ome.picture.spacing == (2.0, 0.5, 0.25)


@pytest.mark.parametrize("name", ["IMG.JPG", "größe 写真 (1).png", "no suffix"])
def test_the_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(encoded(PHOTO))
    assert np.array_equal(read_image(tmp_path / name).pixels, PHOTO)


@pytest.mark.parametrize("form", [*LOSSLESS, *LOSSY, "stack", "imagej", "ome", "frames"])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_cut_short_file_is_refused_in_one_line(form, share):
    frames = [Image.fromarray(photo(seed=seed)) for seed in range(5)]
    stack = {
        "stack": lambda: tiff(*[GREY] * 6, metadata=None),
        "imagej": lambda: tiff(np.stack([GREY] * 6), imagej=True, truncate=True),
        "ome": lambda: tiff(np.stack([GREY] * 6), ome=True),
        "frames": lambda: encoded(PHOTO, "GIF", save_all=True, append_images=frames),
    }
    whole = (LOSSLESS | LOSSY | stack)[form]()
    with pytest.raises(InputError, match=r"\Acut\.img: .+\Z"):
        read_images(whole[: int(len(whole) * share)], name="cut.img")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not an image"),
        (b"\0\0\0\x18ftypisom" + bytes(99), "not an image"),
        (gzip.compress(b"a,b"), "not an image"),
        (npy(np.array(["text"])), "neither picture nor volume"),
        (tiff(GREY, extratags=[(50706, "B", 4, (1, 4, 0, 0))]), "raw file"),
    ],
    ids=["empty", "html", "video", "gzip", "strings", "dng"],
)
def test_what_is_no_image_is_named(content, cause):
    with pytest.raises(InputError, match=cause):
        read_images(content)


@pytest.mark.parametrize("form", [*LOSSLESS, *LOSSY])
@pytest.mark.parametrize("limit", [0.002, 0.0001])
def test_every_form_obeys_the_pixel_limit(form, limit):
    with pytest.raises(InputError, match="--max-megapixels"):
        read_images((LOSSLESS | LOSSY)[form](), max_megapixels=limit)


def test_a_header_alone_is_enough_to_refuse():
    png = encoded(GREY)
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + png[24:29]
    with pytest.raises(InputError, match="400 megapixels and the limit is 250"):
        read_images(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_labels_are_read_as_stored(tmp_path):
    labels = disc().astype(np.uint8) + disc(radius=4)
    palette = Image.fromarray(labels)
    palette.putpalette([0, 0, 0, 0, 255, 0, 255, 0, 0])
    for image in (Image.fromarray(labels), palette, palette.convert("RGB")):
        image.save(tmp_path / "labels.png")
        assert np.array_equal(read_labels(tmp_path / "labels.png"), labels)


@pytest.mark.parametrize("mask", [disc(), disc() * np.uint8(255)])
def test_a_white_is_zero_mask_is_not_inverted(tmp_path, mask):
    tifffile.imwrite(tmp_path / "mask.tif", mask, photometric="miniswhite")
    assert np.array_equal(read_labels(tmp_path / "mask.tif"), mask)


def test_arrays_keep_their_shape_and_are_never_unpickled(tmp_path):
    path, features = tmp_path / "features.npy", np.arange(24.0).reshape(2, 3, 4)
    np.save(path, features)
    assert np.array_equal(read_array(path), features)
    np.save(path, np.array([{}]))
    with pytest.raises(InputError, match="not a usable"):
        read_array(path)


def test_nan_in_a_mask_is_background(tmp_path):
    tifffile.imwrite(tmp_path / "mask.tif", np.array([[np.nan, 1], [0, 1]], np.float32))
    assert read_labels(tmp_path / "mask.tif").tolist() == [[0, 1], [0, 1]]
