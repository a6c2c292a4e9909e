"""Reading the formats of cameras, phones and the web, through Pillow."""

import logging
import math
import re
import struct
import warnings
from copy import replace
from typing import BinaryIO

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.extras import require_extra
from hncseg.io.colours import cmyk_to_rgb
from hncseg.io.formats import Format, format_of
from hncseg.io.png import read_colour_tags
from hncseg.io.raster import Position, Raster, check_size, full_scale, too_large
from hncseg.io.units import PixelSize

# Pillow loads its rarer plug-ins on reaching their names, so the common ones come first.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "AVIF", "JPEG2000", "QOI", "TGA")
PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "I;16L", "F", "CMYK")
PNG_ENDS = {"1": (0, 1), "L;2": (0, 3), "L;4": (0, 15)}  # by Pillow's name for the stored form

# A file is either read or refused in one line; the libraries' asides about it help nobody.
warnings.filterwarnings("ignore", module=r"PIL\.")
for library in ("PIL", "imagecodecs", "tifffile"):
    logging.getLogger(library).addHandler(logging.NullHandler())


def read_photo(file: BinaryIO, max_megapixels: float) -> list[Raster]:
    """Return the picture in a file, or each frame of an animation."""
    with _open(file, max_megapixels) as image:
        check_size(image.width * image.height, 1, max_megapixels)  # counting frames reads them
        # The further frames of a camera's JPEG are previews and gain maps.
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        check_size(image.width * image.height * count, 1, max_megapixels)
        if count == 1:
            rasters = [_read_still(image, file)]
        else:
            # Frames are drawn over one another, so they share no palette.
            mode = "RGBA" if image.has_transparency_data else "RGB"
            rasters = [_to_raster(frame.convert(mode)) for frame in ImageSequence.Iterator(image)]
        tags = read_colour_tags(file) if image.format == "PNG" else ()
    return [
        replace(raster, colour_tags=tags, position=Position(t=t))
        for t, raster in enumerate(rasters)
    ]


def allow_megapixels(limit: float) -> None:
    """Make Pillow's own, lower, limit on pixels give way to ours."""
    # Pillow refuses twice this, also in a later frame that outgrows the header. The setting
    # outlives this call and also governs drawing, so it must not be tiny.
    Image.MAX_IMAGE_PIXELS = int(max(limit, 1) * 1e6)


def upright(samples: Array, orientation: int) -> Array:
    """Apply an EXIF or TIFF orientation to an array of (..., height, width, channels)."""
    if swaps(orientation):
        samples = samples.swapaxes(-3, -2)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(samples[..., ::down, ::across, :])


def swaps(orientation: int) -> bool:
    """Tell whether an orientation exchanges width and height."""
    return orientation in (5, 6, 7, 8)


def _open(file: BinaryIO, max_megapixels: float) -> Image.Image:
    formats: tuple[str, ...] = FORMATS
    if format_of(file) is Format.HEIC:
        require_extra("heic", "pillow_heif")
        import pillow_heif

        pillow_heif.register_heif_opener(thumbnails=False)
        formats = ("HEIF",)
    allow_megapixels(max_megapixels)
    try:
        return Image.open(file, formats=formats)
    except UnidentifiedImageError:
        raise InputError("not an image in a known format, or its header is damaged") from None
    except Image.DecompressionBombError:
        raise too_large(f"more than {2 * max_megapixels:g}", max_megapixels) from None


def _read_still(image: Image.Image, file: BinaryIO) -> Raster:
    ends, samples = _stored_ends(image), _deep_samples(image, file)
    raster = _to_raster(image, samples)
    if ends is None or samples is not None:
        return raster
    # Pillow stretches the values to fill their type, which keeps them apart and so can be undone.
    levels = np.linspace(*ends, full_scale(raster.pixels) + 1).round().astype(raster.pixels.dtype)
    return replace(raster, stored=levels[raster.pixels])


def _to_raster(image: Image.Image, samples: Array | None = None) -> Raster:
    """Turn Pillow's current frame upright and into grey or RGB. `samples` replace its pixels."""
    profile, indices = image.info.get("icc_profile") or None, None
    if samples is None:
        indices = np.asarray(image) if image.mode == "P" else None
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        mode += "A" if image.has_transparency_data else ""
        plain = image.mode in PLAIN_MODES and "transparency" not in image.info
        samples = np.asarray(image if plain else image.convert(mode))
    turn = _orientation(image)
    samples = upright(np.atleast_3d(samples), turn)
    # Pillow holds a 16-bit PGM in 32 bits.
    dtype = np.uint16 if image.mode == "I" else samples.dtype.newbyteorder("=")
    samples = samples.astype(dtype, copy=False)
    dpi = [float(dots) for dots in image.info.get("dpi", (0, 0))][:: -1 if swaps(turn) else 1]
    size = PixelSize(1 / dpi[0], 1 / dpi[1], unit="inch") if dpi[0] > 0 and dpi[1] > 0 else None
    if image.mode == "CMYK":
        return Raster(cmyk_to_rgb(samples, profile), pixel_size=size, stored=samples)
    if indices is not None:
        indices = upright(indices[..., None], turn)[..., 0]
    pixels, alpha = samples, None
    if samples.shape[-1] in (2, 4):
        pixels, alpha = np.ascontiguousarray(samples[..., :-1]), samples[..., -1].copy()
    return Raster(pixels, alpha, profile, size, indices)


def _orientation(image: Image.Image) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except SyntaxError, struct.error:  # viewers show a picture whose EXIF is damaged
        return 1


def _stored_ends(image: Image.Image) -> tuple[int, int] | None:
    """Return the values of black and white in a PNM or a grey PNG, if Pillow changes them."""
    if image.format not in ("PNG", "PPM"):
        return None
    codec, _, _, arguments = image.tile[0]  # type: ignore[attr-defined]
    if image.format == "PNG":
        return PNG_ENDS.get(arguments)
    if image.mode == "1":
        return 1, 0
    return (0, arguments[-1]) if codec.startswith("ppm") else None


def _deep_samples(image: Image.Image, file: BinaryIO) -> Array | None:
    """Decode the samples that Pillow would cut to 8 bits or shift; None if it keeps them all."""
    if image.format not in ("PNG", "PPM", "JPEG2000"):
        return None
    codec, _, offset, arguments = image.tile[0]  # type: ignore[attr-defined]
    if codec.startswith("ppm") and image.mode == "RGB" and arguments[-1] > 255:
        file.seek(offset)
        data, shape = file.read(), (image.height, image.width, 3)
        if codec == "ppm":
            return np.frombuffer(data, ">u2", math.prod(shape)).reshape(shape)
        numbers = re.sub(rb"#.*", b"", data).split()[: math.prod(shape)]
        return np.array(numbers).astype(np.uint16).reshape(shape)
    deep_png = codec == "zip" and ";16" in str(arguments)
    if deep_png or (codec == "jpeg2k" and image.mode in ("I;16", "LA", "RGB", "RGBA")):
        file.seek(0)
        return (imagecodecs.png_decode if deep_png else imagecodecs.jpeg2k_decode)(file.read())
    return None
