"""The one way in for image files. The format is told by content, never by name."""

import io
import math
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.image.axes import has_channels
from hncseg.io.faults import naming_faults
from hncseg.io.formats import Format, format_of
from hncseg.io.raster import Raster, ScanHeader, check_size
from hncseg.io.signature import SIGNATURE, VERSION_KEY
from hncseg.options import MAX_MEGAPIXELS

TEXT_FIELDS = ("Software", "Description", "Comment")


def read_images(
    source: Path | bytes,
    *,
    max_megapixels: float = MAX_MEGAPIXELS,
    name: str | None = None,
    onto: ScanHeader | None = None,
) -> list[Raster]:
    """Read everything in a file: a raster for each time point, frame or unlike page.

    A stack of like pages is one raster, a volume. A NIfTI file is turned to lie on the scan `onto`,
    or refused. Any fault is an `InputError` that starts with `name`, by default the path.
    """
    path = source if isinstance(source, Path) else None
    with (
        naming_faults(name or _name(source)),
        source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as opened,
    ):
        file = opened if opened.seekable() else io.BytesIO(opened.read())
        return _decode(file, path, max_megapixels, onto)


def read_image(
    source: Path | bytes, *, max_megapixels: float = MAX_MEGAPIXELS, onto: ScanHeader | None = None
) -> Raster:
    """Read a file as one picture or one stack, whether of slices, time points or frames."""
    return _as_one(read_images(source, max_megapixels=max_megapixels, onto=onto), source)


def read_sheets(path: Path, page: Raster, *, max_megapixels: float) -> list[Raster]:
    """Read what was drawn over pages like this one, as flat pictures or as volumes to match."""
    drawn = read_images(path, max_megapixels=max_megapixels, onto=page.scan)
    if len(page.shape) == 2:
        return [plane for raster in drawn for plane in raster.planes()]
    return drawn if len(drawn[0].shape) == 3 else [_as_one(drawn, path)]


def read_labels(
    path: Path, *, max_megapixels: float = MAX_MEGAPIXELS, onto: ScanHeader | None = None
) -> Array:
    """Read a mask or a label image as stored: one number a pixel, and 0 where transparent or NaN.

    A palette image gives its indices. Colours are numbered in order, with black as 0. Volumes at
    several time points give four axes.
    """
    rasters = read_images(path, max_megapixels=max_megapixels, onto=onto)
    if len(rasters) == 1 or len({raster.shape for raster in rasters}) > 1:
        return _labels(_as_one(rasters, path))
    planes = [plane for raster in rasters for plane in raster.planes()]
    return _labels(_as_one(planes, path)).reshape(len(rasters), *rasters[0].shape)


def read_array(
    path: Path, *, max_megapixels: float = MAX_MEGAPIXELS, onto: ScanHeader | None = None
) -> Array:
    """Read a .npy file with the shape that it has, or an image's values."""
    if path.suffix.lower() != ".npy":
        pixels = read_image(path, max_megapixels=max_megapixels, onto=onto).pixels
        return pixels[..., 0] if pixels.shape[-1] == 1 else pixels
    try:
        mapped = np.lib.format.open_memmap(path, "r")
        check_size(mapped.size, 1, 4 * max_megapixels)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path}: not a usable .npy file ({error})") from error
    return np.array(mapped)


def read_fields(path: Path) -> dict[str, str]:
    """Return the Software, Description and Comment in an image's header; nothing if it has none."""
    with suppress(Exception), _open_regular(path) as file:  # as in naming_faults
        match format_of(file):
            case Format.PNG:
                from PIL.PngImagePlugin import PngImageFile

                fields = PngImageFile(file).info
                return {key: fields[key] for key in TEXT_FIELDS if key in fields}
            case Format.TIFF:
                import imageio.v3 as iio

                tags = iio.immeta(file, plugin="tifffile", index=..., page=0)  # type: ignore[arg-type]
                return {"Software": tags["software"], "Description": tags["description"]}
            case Format.JPEG:
                from PIL.ExifTags import Base
                from PIL.JpegImagePlugin import JpegImageFile

                exif = JpegImageFile(file).getexif()
                return {"Software": exif[Base.Software], "Description": exif[Base.ImageDescription]}
            case Format.NIFTI:
                from hncseg.io.nifti.reading import read_header

                # The format has no field for the program, so the version stands for both.
                description = read_header(file)["descrip"].item().decode()
                software = {"Software": SIGNATURE} if description.startswith(VERSION_KEY) else {}
                return software | {"Description": description}
    return {}


def read_scan_header(source: Path | bytes) -> ScanHeader | None:
    """Return a NIfTI file's header, to read other files onto it; None for another format."""
    with naming_faults(_name(source)), _open_regular(source) as file:
        if format_of(file) is not Format.NIFTI:
            return None
        from hncseg.io.nifti.reading import read_header

        return read_header(file)


def files_of_set(path: Path) -> list[Path]:
    """Return the files that exist of the OME data set that `path` is part of, or else it alone.

    Each of them gives the same list, and reading any TIFF among them gives the whole set.
    """
    with suppress(Exception), _open_regular(path) as file:  # reading it will name the fault
        if format_of(file) is Format.TIFF:
            import tifffile

            from hncseg.io.ome import data_set

            with tifffile.TiffFile(file) as tiff:
                return [each for each in data_set(tiff, path).files if each.is_file()]
    return [path]


def _name(source: Path | bytes) -> str:
    return str(source) if isinstance(source, Path) else "the input"


def _open_regular(source: Path | bytes) -> BinaryIO:
    """Open a file for a look at its header. A pipe would wait, and then lose what was read."""
    if isinstance(source, bytes):
        return io.BytesIO(source)
    return source.open("rb") if source.is_file() else io.BytesIO()


def _labels(raster: Raster) -> Array:
    pixels = np.nan_to_num(raster.pixels)
    if raster.indices is not None:
        labels = raster.indices
    elif (pixels == pixels[..., :1]).all():
        labels = pixels[..., 0]
    else:
        codes = np.zeros(raster.shape, np.int64)
        for channel in np.moveaxis(pixels, -1, 0):
            levels, level = np.unique(channel, return_inverse=True)
            codes = np.unique(codes * len(levels) + level, return_inverse=True)[1]
        labels = codes + pixels.any(axis=-1).all()
    return labels if raster.alpha is None else labels * (raster.alpha > 0)


def _as_one(rasters: list[Raster], source: Path | bytes) -> Raster:
    whole = rasters[0] if len(rasters) == 1 else Raster.stack(rasters)
    if whole is None:
        raise InputError(f"{_name(source)}: its {len(rasters)} images do not make one stack")
    return whole


def _decode(
    file: BinaryIO, path: Path | None, max_megapixels: float, onto: ScanHeader | None
) -> list[Raster]:
    if not file.read(1):
        raise InputError("the file is empty")
    # Each library is loaded by the first file that needs it.
    match format_of(file):
        case Format.NPY:
            return [_read_npy(file, max_megapixels)]
        case Format.TIFF:
            from hncseg.io.tiff import read_tiff

            return read_tiff(file, path, max_megapixels)
        case Format.NIFTI:
            from hncseg.io.nifti.reading import read_nifti

            return read_nifti(file, max_megapixels, onto)
        case _:
            from hncseg.io.photos import read_photo

            return read_photo(file, max_megapixels)


def _read_npy(file: BinaryIO, max_megapixels: float) -> Raster:
    """Read an array as `hncseg.segment` takes it."""
    npy = np.lib.format
    first = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
    if dtype.kind not in "biuf" or len(shape) not in (2, 3, 4):
        raise InputError(f"an array of {dtype} with shape {shape} is neither picture nor volume")
    if not has_channels(shape):
        shape = (*shape, 1)
    check_size(math.prod(shape[:-1]), shape[-1], max_megapixels)
    file.seek(0)
    native = np.dtype(np.uint8) if dtype.kind == "b" else dtype.newbyteorder("=")
    pixels = np.ascontiguousarray(np.load(file), native).reshape(shape)
    if len(shape) == 3 and shape[-1] in (2, 4):
        return Raster(pixels[..., :-1], pixels[..., -1])
    return Raster(pixels)
