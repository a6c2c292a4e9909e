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
    names = []
    for part, ome in zip(
        parts, of_each(tiff, parts, channel_names(tiff.ome_metadata) or [()]), strict=True
    ):
        count = length(part, "CE")
        # ImageJ labels pages, with the channel changing fastest, and may add lines of metadata.
        pages = [
            label.partition("\n")[0] for label in ([labels] if isinstance(labels, str) else labels)
        ]
        imagej = tuple(pages[:count]) if pages[count:] == pages[:-count] else ()
        names.append(
            next(
                (n for n in (ome, imagej) if len(n) == count and any(n)),
                ("",) * count * (count > 1),
            )
        )
    return names
