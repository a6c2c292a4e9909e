"""Writing TIFF that keeps its pixel size and colour profile, through tifffile."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import tifffile
from tifffile import EXTRASAMPLE, RESUNIT

from hncseg.arrays import Array
from hncseg.io.signature import RESULTS_VERSION, SIGNATURE, VERSION_KEY
from hncseg.io.tiff_calibration import UNITS
from hncseg.io.tiff_samples import ALPHA_KEY
from hncseg.io.units import PixelSize

SETTINGS: dict[str, Any] = {
    "software": SIGNATURE,
    "compression": "zlib",
    "compressionargs": {"level": 1},
    "maxworkers": 1,
}


def encode_tiff(
    images: Sequence[Array],
    size: PixelSize | None = None,
    *,
    profile: bytes | None = None,
    alpha: bool = False,
    palette: Array | None = None,
) -> bytes:
    """Return a TIFF of pictures (height, width, channels) or volumes (depth, height, ...).

    With `alpha`, the last channel is opacity. Like images become a time series.
    """
    if len({(each.shape, each.dtype) for each in images}) > 1:
        return encode_tiff_pages(((each, size) for each in images), profile=profile, alpha=alpha)
    samples, time = (images[0], "") if len(images) == 1 else (np.stack(images), "T")
    axes = time + "ZYX"[1 - images[0].ndim :]
    if size and (size.unit or size.z):
        options = _imagej_options(samples, axes, size, alpha)
    else:
        options = _options(samples, axes, size, alpha)
    if palette is not None:
        options |= {"photometric": "palette", "colormap": palette.T * np.uint16(257)}
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, iccprofile=profile, **options)
    return buffer.getvalue()


def encode_tiff_pages(
    pages: Iterable[tuple[Array, PixelSize | None]],
    *,
    profile: bytes | None = None,
    alpha: bool = False,
) -> bytes:
    """Return a TIFF of images that stay apart, and that are never in memory all at once."""
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as writer:
        for samples, size in pages:
            axes = "ZYX"[1 - samples.ndim :]
            writer.write(iccprofile=profile, **_options(samples, axes, size, alpha))
    return buffer.getvalue()


def _options(samples: Array, axes: str, size: PixelSize | None, alpha: bool) -> dict[str, Any]:
    """Return tifffile's arguments for an image, whose `axes` leave out the channels."""
    tags, notes = _scale(size)
    channels = samples.shape[-1]
    data, axes = (samples[..., 0], axes) if channels == 1 else (samples, axes + "S")
    metadata = {"axes": axes, **notes, VERSION_KEY: RESULTS_VERSION}
    return SETTINGS | tags | _channels(channels, alpha) | {"data": data, "metadata": metadata}


def _imagej_options(samples: Array, axes: str, size: PixelSize, alpha: bool) -> dict[str, Any]:
    """ImageJ's description is where viewers find microns and the distance between slices.

    tifffile's own ImageJ mode would refuse a 16-bit picture with alpha, and 32-bit labels.
    """
    notes: dict[str, Any] = {"mode": "grayscale"}
    if "Z" in axes and not size.z:
        notes["zunit"] = "pixel"  # or else slices would be taken to lie one `unit` apart
    is_colour = samples.dtype == np.uint8 and samples.shape[-1] - alpha == 3
    if axes != "YX" and samples.shape[-1] > 1 and not is_colour:
        # ImageJ opens any other stack only with a page for each channel.
        notes |= {ALPHA_KEY: True} if alpha else {}
        samples, axes, alpha = np.moveaxis(samples, -1, -3)[..., None], axes[:-2] + "CYX", False
    options = _options(samples, axes, size, alpha)
    notes |= options["metadata"] | {"axes": axes}
    description = tifffile.imagej_description(samples.shape[:-1], **notes)
    return options | {"description": description, "metadata": None}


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
