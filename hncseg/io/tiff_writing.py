"""Writing TIFF that keeps its pixel size and colour profile, through tifffile."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, RESUNIT

from hncseg.arrays import Array
from hncseg.io.raster import PixelSize
from hncseg.io.signature import RESULTS_VERSION, SIGNATURE, VERSION_KEY
from hncseg.io.tiff import UNITS

SETTINGS: dict[str, Any] = {
    "software": SIGNATURE,
    "compression": "zlib",
    "compressionargs": {"level": 1},
}


def encode_tiff(
    images: Iterable[Array],
    size: PixelSize | None = None,
    *,
    profile: bytes | None = None,
    alpha: bool = False,
) -> bytes:
    """Return a TIFF of pictures (height, width, channels) or volumes (depth, height, ...).

    With `alpha`, the last channel is opacity. A sequence of like images becomes a time series;
    an iterator's images stay apart, and are never in memory all at once.
    """
    tags, scale = _scale(size)
    imagej, time = False, ""
    if isinstance(images, Sequence) and len({(each.shape, each.dtype) for each in images}) == 1:
        # ImageJ's form is the one in which viewers find microns and the distance between slices.
        imagej = bool(scale) and not alpha and images[0].dtype.char in "BH"
        if len(images) > 1:
            images, time = [np.stack(images)], "T"
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer, imagej=imagej) as writer:
        for samples in images:
            axes = time + "ZYXS"[len(time) - samples.ndim :]
            options = SETTINGS | tags | _channels(samples.shape[-1], alpha)
            if samples.shape[-1] == 1:
                samples, axes = samples[..., 0], axes[:-1]
            notes = {"axes": axes, **scale, VERSION_KEY: RESULTS_VERSION}
            writer.write(samples, metadata=notes, iccprofile=profile, maxworkers=1, **options)
    return buffer.getvalue()


def _scale(size: PixelSize | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a pixel size as TIFF's own tags, and as notes for what those cannot say."""
    if size is None:
        return {}, {}
    unit = next((code for code, name in UNITS.items() if name == size.unit), RESUNIT.NONE)
    notes = {key: value for key, value in (("unit", size.unit), ("spacing", size.z)) if value}
    return {"resolution": (1 / size.x, 1 / size.y), "resolutionunit": unit}, notes


def _channels(count: int, alpha: bool) -> dict[str, Any]:
    colours = count - alpha
    extra = [EXTRASAMPLE.UNSPECIFIED] * (0 if colours == 3 else colours - 1)
    return {
        "photometric": "rgb" if colours == 3 else "minisblack",
        "planarconfig": "contig" if count > 1 else None,
        "extrasamples": extra + [EXTRASAMPLE.UNASSALPHA] * alpha or None,
    }
