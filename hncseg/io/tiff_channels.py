"""The names of a TIFF's channels, from OME's XML or from ImageJ's labels."""

from collections.abc import Sequence
from typing import Any

import tifffile

from hncseg.io.ome import channel_names
from hncseg.io.tiff_calibration import of_each
from hncseg.io.tiff_layout import length


def stated_names(tiff: tifffile.TiffFile, parts: Sequence[Any]) -> list[tuple[str, ...]]:
    """Return each part's: "" for a channel without one, and none if its samples are colours."""
    labels = (tiff.imagej_metadata or {}).get("Labels") or []
    labels = [labels] if isinstance(labels, str) else labels
    # ImageJ labels pages, with the channel changing fastest, and may add lines of metadata.
    pages = tuple(label.partition("\n")[0] for label in labels)
    in_ome = of_each(tiff, parts, channel_names(tiff.ome_metadata) or [()])
    return [_names(length(part, "CE"), ome, pages) for part, ome in zip(parts, in_ome, strict=True)]


def _names(count: int, ome: tuple[str, ...], pages: tuple[str, ...]) -> tuple[str, ...]:
    if len(ome) == count and any(ome):
        return ome
    if len(pages) >= count > 1 and pages[count:] == pages[:-count]:
        return pages[:count]
    return ("",) * count if count > 1 else ()
