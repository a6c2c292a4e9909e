"""The size of a TIFF's pixels, from OME's XML, ImageJ's description or the plain tags."""

import math
from collections.abc import Mapping, Sequence
from copy import replace
from typing import Any

import tifffile
from tifffile import RESUNIT

from hncseg.io.ome import voxel_sizes
from hncseg.io.photos import swaps
from hncseg.io.tiff_layout import DEPTH_AXES, length
from hncseg.io.units import PixelSize, convert, unit_name

UNITS: dict[int, str] = {RESUNIT.INCH: "inch", RESUNIT.CENTIMETER: "cm"}


def pixel_sizes(tiff: tifffile.TiffFile, parts: Sequence[Any]) -> list[PixelSize | None]:
    """Return the size of each part's pixels as displayed."""
    ome = of_each(tiff, parts, voxel_sizes(tiff.ome_metadata) or [None])
    imagej = tiff.imagej_metadata
    described: Sequence[Any] = [imagej] if imagej else tiff.shaped_metadata or [{}]
    sizes = []
    for part, stated, notes in zip(parts, ome, of_each(tiff, parts, described), strict=True):
        size = stated or _from_tags(part, notes)
        if size and swaps(part.keyframe.tags.valueof("Orientation", 1)):
            size = replace(size, x=size.y, y=size.x)
        sizes.append(size)
    return sizes


def of_each[T](tiff: tifffile.TiffFile, parts: Sequence[Any], entries: Sequence[T]) -> list[T]:
    """Pair parts with a list that has an entry for each series. A lone page takes the first."""
    by_series = dict(zip(map(id, tiff.series), entries, strict=False))
    return [by_series.get(id(part), entries[0]) for part in parts]


def _from_tags(part: Any, notes: Mapping[str, Any]) -> PixelSize | None:
    page = part.keyframe
    if "XResolution" not in page.tags or not min(page.resolution) > 0:
        return None
    unit = unit_name(str(notes.get("unit", UNITS.get(page.resolutionunit, ""))))
    y_unit, z_unit = (unit_name(str(notes.get(key, unit))) for key in ("yunit", "zunit"))
    x, y = 1 / page.resolution[0], convert(1 / page.resolution[1], y_unit, unit)
    if y is None:
        return None
    flat, spacing = PixelSize(x, y, unit=unit), notes.get("spacing")
    is_stack = length(part, DEPTH_AXES) > 1
    if spacing is None and page.is_imagej and "unit" in notes and flat.is_measured and is_stack:
        spacing = 1  # which ImageJ does not write
    if isinstance(spacing, int | float) and 0 < abs(spacing) < math.inf:
        return replace(flat, z=convert(abs(spacing), z_unit, unit))
    return None if flat == PixelSize(1, 1) else flat
