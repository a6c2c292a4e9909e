"""Reading TIFF, with ImageJ's and OME's axes and pixel sizes, through tifffile."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from copy import replace
from pathlib import Path
from typing import Any, BinaryIO

import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC

from hncseg.errors import InputError
from hncseg.io.faults import naming_faults
from hncseg.io.ome import data_set
from hncseg.io.photos import allow_megapixels
from hncseg.io.raster import Position, Raster, check_size
from hncseg.io.tiff_calibration import pixel_sizes
from hncseg.io.tiff_channels import stated_names
from hncseg.io.tiff_layout import CHANNEL_AXES, arrange, check_whole, length, tiff_parts
from hncseg.io.tiff_samples import as_shown


def read_tiff(file: BinaryIO, path: Path | None, max_megapixels: float) -> list[Raster]:
    """Return a raster for each time point or unlike page; like pages make one volume.

    `path` is where the file lies, if anywhere: the other files of an OME data set are beside it.
    """
    with _open_whole(file, path) as tiff:
        _check_developed(tiff)
        parts = tiff_parts(tiff)
        channels = [length(part, CHANNEL_AXES) for part in parts]
        pixels = sum(math.prod(part.shape) // n for part, n in zip(parts, channels, strict=True))
        check_size(pixels, max(channels, default=0), max_megapixels)
        check_whole(tiff)
        rasters = [
            replace(raster, pixel_size=size, position=Position(t=t), stated_names=names)
            for part, size, names in zip(
                parts, pixel_sizes(tiff, parts), stated_names(tiff, parts), strict=True
            )
            for t, raster in enumerate(_read_part(part, max_megapixels))
        ]
        # Pages that were appended one by one are a stack, unless the file says what they are.
        unnamed = not tiff.is_ome and all(set(part.axes) <= set("IQYXS") for part in parts)
        alike = len({raster.pixel_size for raster in rasters} - {None}) < 2
        volume = Raster.stack(rasters) if unnamed and alike and len(rasters) > 1 else None
        return [volume] if volume else rasters


@contextmanager
def _open_whole(file: BinaryIO, path: Path | None) -> Iterator[tifffile.TiffFile]:
    """Open a TIFF or its data set, in which tifffile would put zeros for a file that is missing."""
    with tifffile.TiffFile(file) as tiff:
        files, entry, companion = data_set(tiff, path or Path())
        if len(files) == 1:
            yield tiff
            return
    if path is None:
        raise InputError("it is one file of an OME data set; give it by name, beside the others")
    for member in files:
        if not member.is_file():
            raise InputError(f"{member.name}, a file of its OME data set, is missing")
        if member != companion:
            with naming_faults(f"{member.name}, of its OME data set"):
                _check_member(member)
    xml = companion.read_text("utf-8") if companion else None
    with tifffile.TiffFile(entry, omexml=xml) as tiff:
        if any(page is None for series in tiff.series for page in series):
            raise InputError("its OME data set lists pages that its files do not hold")
        yield tiff


def _check_member(path: Path) -> None:
    with tifffile.TiffFile(path, is_ome=False) as tiff:
        check_whole(tiff)


def _check_developed(tiff: tifffile.TiffFile) -> None:
    """Refuse a camera's raw file, which is a TIFF whose first page is only a preview."""
    first = tiff.pages.first
    tiff.filehandle.seek(8)
    canon = tiff.filehandle.read(3) == b"CR\2"
    if canon or first.is_dng or (first.is_reduced and first.subifds):
        raise InputError("this is a camera's raw file; export it as TIFF or JPEG first")


def _read_part(part: Any, max_megapixels: float) -> list[Raster]:
    page = part.keyframe
    if page.photometric != PHOTOMETRIC.YCBCR or page.compression == COMPRESSION.JPEG:
        return [as_shown(samples, page) for samples in arrange(part)]
    # tifffile decodes YCbCr only inside JPEG, whereas Pillow has libtiff convert it.
    import imageio.v3 as iio

    allow_megapixels(max_megapixels)
    page.parent.filehandle.seek(0)
    content, pages = page.parent.filehandle.read(), getattr(part, "pages", None) or [part]
    frames = (iio.imread(content, plugin="pillow", index=each.index, mode="RGB") for each in pages)
    return [Raster(frame, profile=page.iccprofile) for frame in frames]
