"""The one way in for image files. The format is told by content, never by name."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.image.axes import has_channels
from hncseg.io.formats import Format, format_of
from hncseg.io.raster import Raster, check_size
from hncseg.options import MAX_MEGAPIXELS

TEXT_FIELDS = ("Software", "Description", "Comment")


def read_images(
    source: Path | bytes, *, max_megapixels: float = MAX_MEGAPIXELS, name: str | None = None
) -> list[Raster]:
    """Read everything in a file: a raster for each time point, frame or unlike page.

    A stack of like pages is one raster, a volume. Any fault is an `InputError` that starts with
    `name`, by default the path.
    """
    name = name or (str(source) if isinstance(source, Path) else "the input")
    with (
        naming_faults(name),
        source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file,
    ):
        return _decode(file if file.seekable() else io.BytesIO(file.read()), max_megapixels)


@contextmanager
def naming_faults(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading a file into one line that starts with its name."""
    try:
        yield
    except MemoryError:
        raise InputError(f"{name}: there is not enough memory to read it") from None
    except InputError as error:
        raise InputError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from error
    except Exception as error:  # decoders raise anything at all on a damaged file
        cause = getattr(error, "strerror", None) or f"damaged, cut short or unsupported ({error})"
        raise InputError(f"{name}: {' '.join(cause.split())}") from error


def read_image(source: Path | bytes, *, max_megapixels: float = MAX_MEGAPIXELS) -> Raster:
    """Read a file as one picture or one stack, whether of slices, time points or frames."""
    rasters = read_images(source, max_megapixels=max_megapixels)
    whole = rasters[0] if len(rasters) == 1 else Raster.stack(rasters)
    if whole is None:
        name = source if isinstance(source, Path) else "the input"
        raise InputError(f"{name}: its {len(rasters)} images do not make one stack")
    return whole


def read_labels(path: Path, *, max_megapixels: float = MAX_MEGAPIXELS) -> Array:
    """Read a mask or a label image as stored: one number a pixel, and 0 where transparent or NaN.

    A palette image gives its indices. Colours are numbered in order, with black as 0.
    """
    raster = read_image(path, max_megapixels=max_megapixels)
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


def read_array(path: Path, *, max_megapixels: float = MAX_MEGAPIXELS) -> Array:
    """Read a .npy file with the shape that it has, or an image's values."""
    if path.suffix.lower() != ".npy":
        pixels = read_image(path, max_megapixels=max_megapixels).pixels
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

                tags = iio.immeta(file, plugin="tifffile", index=..., page=0)
                return {"Software": tags["software"], "Description": tags["description"]}
    return {}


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


def _open_regular(path: Path) -> BinaryIO:
    """Open a file for a look at its header. A pipe would wait, and then lose what was read."""
    return path.open("rb") if path.is_file() else io.BytesIO()


def _decode(file: BinaryIO, max_megapixels: float) -> list[Raster]:
    if not file.read(1):
        raise InputError("the file is empty")
    # Each library is loaded by the first file that needs it.
    match format_of(file):
        case Format.NPY:
            return [_read_npy(file, max_megapixels)]
        case Format.TIFF:
            from hncseg.io.tiff import read_tiff

            return read_tiff(file, max_megapixels)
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
