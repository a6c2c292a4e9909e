"""Reading the formats of cameras, phones and the web, through Pillow."""

import io
import logging
import struct
import warnings
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.raster import PixelSize, Raster, check_size, too_large

# Pillow loads its rarer plug-ins on reaching their names, so the common ones come first.
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "AVIF", "JPEG2000", "QOI", "TGA")
PLAIN_MODES = ("L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "I;16L", "F")

# A file is either read or refused in one line; the libraries' asides about it help nobody.
warnings.filterwarnings("ignore", module=r"PIL\.")
for library in ("PIL", "imagecodecs", "tifffile"):
    logging.getLogger(library).addHandler(logging.NullHandler())


def read_photo(file: BinaryIO, max_megapixels: float) -> list[Raster]:
    """Return the picture in a file, or each frame of an animation."""
    with open_with_pillow(file, FORMATS, max_megapixels) as image:
        check_size(image.width * image.height, 1, max_megapixels)  # counting frames reads them
        # The further frames of a camera's JPEG are previews and gain maps.
        count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        check_size(image.width * image.height * count, 1, max_megapixels)
        if count == 1:
            return [to_raster(image, _deep_samples(image, file))]
        # Frames are drawn over one another, so they share no palette.
        mode = "RGBA" if image.has_transparency_data else "RGB"
        return [to_raster(frame.convert(mode)) for frame in ImageSequence.Iterator(image)]


def open_with_pillow(
    file: BinaryIO, formats: tuple[str, ...], max_megapixels: float
) -> Image.Image:
    """Read a header. Pillow's own, lower, limit on pixels gives way to ours."""
    file.seek(4)
    if file.read(4) == b"ftyp":
        import pi_heif

        pi_heif.register_heif_opener(thumbnails=False)
        formats = ("AVIF", "HEIF")
    # Pillow refuses twice this, also in a later frame that outgrows the header. The setting
    # outlives this call and also governs drawing, so it must not be tiny.
    Image.MAX_IMAGE_PIXELS = int(max(max_megapixels, 1) * 1e6)
    try:
        return Image.open(file, formats=formats)
    except UnidentifiedImageError:
        raise InputError("not an image in a known format, or its header is damaged") from None
    except Image.DecompressionBombError:
        raise too_large(f"more than {2 * max_megapixels:g}", max_megapixels) from None


def to_raster(image: Image.Image, samples: Array | None = None) -> Raster:
    """Turn Pillow's current frame upright and into grey or RGB. `samples` replace its pixels."""
    profile, indices = image.info.get("icc_profile") or None, None
    if image.mode in ("CMYK", "LAB"):
        samples, profile = np.asarray(_to_srgb(image, profile)), None
    elif samples is None:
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
    if indices is not None:
        indices = upright(indices[..., None], turn)[..., 0]
    pixels, alpha = samples, None
    if samples.shape[-1] in (2, 4):
        pixels, alpha = np.ascontiguousarray(samples[..., :-1]), samples[..., -1].copy()
    dpi = [float(dots) for dots in image.info.get("dpi", (0, 0))][:: -1 if swaps(turn) else 1]
    size = PixelSize(1 / dpi[0], 1 / dpi[1], unit="inch") if dpi[0] > 0 and dpi[1] > 0 else None
    return Raster(pixels, alpha, profile, size, indices)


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


def _orientation(image: Image.Image) -> int:
    try:
        return image.getexif().get(ExifTags.Base.Orientation, 1)
    except SyntaxError, struct.error:  # viewers show a picture whose EXIF is damaged
        return 1


def _deep_samples(image: Image.Image, file: BinaryIO) -> Array | None:
    """Decode the samples that Pillow would cut to 8 bits; None if it keeps them all."""
    if image.format not in ("PNG", "PPM", "JPEG2000"):
        return None
    codec, _, offset, arguments = image.tile[0]  # type: ignore[attr-defined]
    if codec == "ppm" and image.mode == "RGB" and arguments[-1] > 255:
        file.seek(offset)
        shape = (image.height, image.width, 3)
        return np.frombuffer(file.read(), ">u2", shape[0] * shape[1] * 3).reshape(shape)
    deep_png = codec == "zip" and ";16" in str(arguments)
    if deep_png or (codec == "jpeg2k" and image.mode in ("RGB", "RGBA")):
        import imagecodecs

        file.seek(0)
        return (imagecodecs.png_decode if deep_png else imagecodecs.jpeg2k_decode)(file.read())
    return None


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode == "CMYK" and profile and profile[16:20] == b"CMYK":
        from PIL import ImageCms

        inks, screen = io.BytesIO(profile), ImageCms.createProfile("sRGB")
        return ImageCms.profileToProfile(image, inks, screen, outputMode="RGB") or image
    return image.convert("RGB")
