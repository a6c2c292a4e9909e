"""How a TIFF's pages make pictures, volumes and time points. A part is a series or a lone page."""

import math
import struct
from typing import Any

import tifffile

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.image.axes import has_channels

CHANNEL_AXES = "CES"  # tifffile's letters for channel, wavelength and sample
DEPTH_AXES = "ZIQ"  # depth, and the two kinds of unnamed sequence
MOST_COLOURS = 7  # the channels that ImageJ can show as one picture


def tiff_parts(tiff: tifffile.TiffFile) -> list[Any]:
    """Return the file's series or, if it describes none, its pages; never its thumbnails."""
    described = tiff.series and tiff.series[0].kind != "generic"
    parts: list[Any] = list(tiff.series) if described else [page.aspage() for page in tiff.pages]
    return [p for p in parts if not (p.keyframe.is_reduced or p.keyframe.is_mask)] or parts[:1]


def length(part: Any, axes: str) -> int:
    """Return how many elements a part has along these axes together."""
    return math.prod(n for axis, n in zip(_axes(part), part.shape, strict=True) if axis in axes)


def arrange(part: Any) -> Array:
    """Decode a part as (time points, [depth,] height, width, channels)."""
    axes = _axes(part)
    depth = next((a for a in DEPTH_AXES if length(part, a) > 1), None)
    space = [axes.rindex(axis) for axis in (depth, "Y", "X") if axis]
    channels = [i for i, axis in enumerate(axes) if axis in CHANNEL_AXES]
    others = [i for i in range(len(axes)) if i not in space + channels]
    samples = part.asarray(maxworkers=1).reshape(part.shape).transpose(others + space + channels)
    return samples.reshape(-1, *(part.shape[i] for i in space), length(part, CHANNEL_AXES))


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


def _axes(part: Any) -> str:
    """Return a part's axes, putting right what tifffile writes for an array that has none named."""
    axes, page = part.axes, part.keyframe
    # For ImageJ it calls the third axis from the end channels, however long that is.
    guessed = page.is_imagej and page.software.startswith("tifffile") and axes.endswith("CYX")
    guessed = guessed and part.shape[-3] > MOST_COLOURS
    # It writes a page for each row of a picture whose channels are last and are not RGB.
    if (guessed or axes.endswith(("QYX", "IYX"))) and has_channels(part.shape[-3:]):
        return axes[:-3] + "YXS"
    return "ZYX" if guessed and axes == "CYX" else axes
