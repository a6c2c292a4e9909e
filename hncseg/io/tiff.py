"""Reading TIFF, with ImageJ's and OME's axes and pixel sizes, through tifffile."""

import math
import struct
from typing import Any, BinaryIO

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, RESUNIT

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.photos import open_with_pillow, swaps, to_raster, upright
from hncseg.io.raster import METRES, PixelSize, Raster, check_size

CHANNEL_AXES = "CES"  # tifffile's letters for channel, wavelength and sample
DEPTH_AXES = "ZIQ"  # depth, and the two kinds of unnamed sequence
MOST_COLOURS = 7  # the channels that ImageJ can show as one picture
UNITS: dict[int, str] = {RESUNIT.INCH: "inch", RESUNIT.CENTIMETER: "cm"}
MICRONS = ("micron", "microns", "µm", "μm", "\\u00B5m")
LEFT_TO_PILLOW = (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CIELAB, PHOTOMETRIC.YCBCR)


def read_tiff(file: BinaryIO, max_megapixels: float) -> list[Raster]:
    """Return a raster for each time point or unlike page; like pages make one volume."""
    with tifffile.TiffFile(file) as tiff:
        _check_developed(tiff)
        parts = tiff_parts(tiff)
        channels = [_length(part, CHANNEL_AXES) for part in parts]
        pixels = sum(math.prod(part.shape) // n for part, n in zip(parts, channels, strict=True))
        check_size(pixels, max(channels, default=0), max_megapixels)
        check_whole(tiff)
        rasters = []
        for part in parts:
            page = part.keyframe
            decoded = page.photometric == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG
            if page.photometric in LEFT_TO_PILLOW and not decoded:
                rasters += _convert_colours(file, part, max_megapixels)
            else:
                size = pixel_size(tiff, page)
                rasters += [_as_shown(samples, page, size) for samples in _arrange(part)]
        # Pages that were appended one by one are a stack, unless the file says what they are.
        unnamed = not tiff.is_ome and all(set(part.axes) <= set("IQYXS") for part in parts)
        volume = Raster.stack(rasters) if unnamed and len(rasters) > 1 else None
        return [volume] if volume else rasters


def tiff_parts(tiff: tifffile.TiffFile) -> list[Any]:
    """Return the file's series or, if it describes none, its pages; never its thumbnails."""
    described = tiff.series and tiff.series[0].kind != "generic"
    parts: list[Any] = list(tiff.series) if described else [page.aspage() for page in tiff.pages]
    return [p for p in parts if not (p.keyframe.is_reduced or p.keyframe.is_mask)] or parts[:1]


def _axes(part: Any) -> str:
    """Return a series' axes. Given none for ImageJ, tifffile calls a stack's slices channels."""
    guessed = part.keyframe.is_imagej and part.keyframe.software.startswith("tifffile")
    return "ZYX" if guessed and part.axes == "CYX" and part.shape[0] > MOST_COLOURS else part.axes


def _length(part: Any, axes: str) -> int:
    return math.prod(n for axis, n in zip(_axes(part), part.shape, strict=True) if axis in axes)


def _check_developed(tiff: tifffile.TiffFile) -> None:
    """Refuse a camera's raw file, which is a TIFF whose first page is only a preview."""
    first = tiff.pages.first
    tiff.filehandle.seek(8)
    canon = tiff.filehandle.read(3) == b"CR\2"
    if canon or first.is_dng or (first.is_reduced and first.subifds):
        raise InputError("this is a camera's raw file; export it as TIFF or JPEG first")


def check_whole(tiff: tifffile.TiffFile) -> None:
    """Refuse a stack that is cut short, of which tifffile would return the first pages."""
    handle, layout = tiff.filehandle, tiff.tiff
    handle.seek(tiff.pages.next_page_offset or 0)
    link = handle.read(layout.offsetsize).ljust(layout.offsetsize, b"\xff")
    last = tiff.pages[-1]
    ends = map(sum, zip(last.dataoffsets, last.databytecounts, strict=False))
    dangling = struct.unpack(layout.offsetformat, link)[0] or max(ends, default=0) > handle.size
    # ImageJ lists only the first page of a large stack, and says how many follow.
    promised = (tiff.imagej_metadata or {}).get("images", 1)
    if dangling or (promised > len(tiff.pages) and tiff.series[0].kind != "imagej"):
        raise InputError("the file is cut short")


def _arrange(part: Any) -> Array:
    """Decode a series as (time points, [depth,] height, width, channels)."""
    axes = _axes(part)
    depth = next((a for a in DEPTH_AXES if _length(part, a) > 1), None)
    space = [axes.rindex(axis) for axis in (depth, "Y", "X") if axis]
    channels = [i for i, axis in enumerate(axes) if axis in CHANNEL_AXES]
    others = [i for i in range(len(axes)) if i not in space + channels]
    samples = part.asarray(maxworkers=1).reshape(part.shape).transpose(others + space + channels)
    return samples.reshape(-1, *(part.shape[i] for i in space), _length(part, CHANNEL_AXES))


def _as_shown(samples: Array, page: tifffile.TiffPage, size: PixelSize | None) -> Raster:
    """Apply what the tags say about stored samples: orientation, alpha, palette and polarity."""
    if samples.dtype.kind not in "biuf":
        raise InputError(f"its pixels are {samples.dtype}, not real numbers")
    samples = upright(samples, page.tags.valueof("Orientation", 1))
    samples = samples.view(np.uint8) if samples.dtype == bool else samples
    stored, unsigned = samples, samples.dtype.kind == "u"
    white = np.iinfo(samples.dtype).max if samples.dtype.kind in "iu" else 1
    palette = page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None
    bits = page.bitspersample
    # Grey levels of 10 to 14 bits are measurements and stay as they are.
    if unsigned and not palette and bits in range(1, 8 if samples.shape[-1] < 3 else 16):
        levels = np.linspace(0, white, 2**bits).round().astype(samples.dtype)
        samples = samples if bits == 8 else levels[samples]
    alpha = indices = None
    extras = [kind for kind in page.extrasamples if kind != EXTRASAMPLE.UNSPECIFIED]
    if extras and samples.shape[-1] == page.samplesperpixel > 1:
        at = page.extrasamples.index(extras[0]) - len(page.extrasamples)
        samples, alpha = np.delete(samples, at, axis=-1), samples[..., at].copy()
        if extras[0] == EXTRASAMPLE.ASSOCALPHA:
            partly = (alpha > 0) & (alpha < white)
            straight = samples[partly] * (white / alpha[partly, None])
            samples[partly] = straight.round().clip(0, white) if unsigned else straight
    if palette and samples.shape[-1] == 1:
        indices, colours = samples[..., 0], np.asarray(page.colormap).T
        samples = (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)[indices]
    elif page.photometric == PHOTOMETRIC.MINISWHITE and "PhotometricInterpretation" in page.tags:
        # An inverted grey scale is a palette of sorts, and masks are often saved with one.
        indices = stored[..., 0] if unsigned else None
        samples = 1 - samples if samples.dtype.kind == "f" else ~samples
    return Raster(samples, alpha, page.iccprofile, size, indices)


def _convert_colours(file: BinaryIO, part: Any, max_megapixels: float) -> list[Raster]:
    """Read pages in CMYK, Lab or YCbCr, which Pillow turns into RGB."""
    image = open_with_pillow(file, ("TIFF",), max_megapixels)
    rasters = []
    for page in getattr(part, "pages", None) or [part]:
        image.seek(page.index)
        rasters.append(to_raster(image))
    return rasters


def pixel_size(tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> PixelSize | None:
    """Return the size of a page's pixels as displayed, from OME, ImageJ or the plain tags."""
    notes = tiff.imagej_metadata or (tiff.shaped_metadata or [{}])[0]
    x, y = (1 / dots if dots > 0 else 0 for dots in page.resolution)
    z, unit = notes.get("spacing"), str(notes.get("unit", UNITS.get(page.resolutionunit, "")))
    if tiff.is_ome and (ome := _ome_microns(tiff.ome_metadata or "")):
        x, y, z, unit = ome.get("X", 0), ome.get("Y", ome.get("X", 0)), ome.get("Z"), "um"
    elif "XResolution" not in page.tags:
        return None
    z = abs(z) if isinstance(z, int | float) and 0 < abs(z) < math.inf else None
    if not (x > 0 and y > 0) or (x == y == 1 and not unit and not z):
        return None
    if swaps(page.tags.valueof("Orientation", 1)):
        x, y = y, x
    return PixelSize(x, y, z, _unit_name(unit))


def _ome_microns(xml: str) -> dict[str, float]:
    from xml.etree import ElementTree

    pixels = ElementTree.fromstring(xml).find(".//{*}Pixels")
    fields = {} if pixels is None else pixels.attrib
    return {
        axis: float(fields[f"PhysicalSize{axis}"]) * (METRES[unit] / METRES["um"])
        for axis in "XYZ"
        if f"PhysicalSize{axis}" in fields
        and (unit := _unit_name(fields.get(f"PhysicalSize{axis}Unit", "um"))) in METRES
    }


def _unit_name(unit: str) -> str:
    return "um" if unit in MICRONS else unit.encode("ascii", "ignore").decode()
