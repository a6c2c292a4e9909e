"""Colour spaces: CMYK and Lab as sRGB, and a PNG's colour tags as a profile, through Little CMS."""

import struct
from collections.abc import Iterable
from typing import Any

import imagecodecs
import numpy as np

from hncseg.arrays import Array
from hncseg.io.raster import Chunk, full_scale

PNG_SCALE = 100_000  # of the numbers in gAMA and cHRM
SRGB_CHROMATICITIES = (0.3127, 0.3290, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)  # white, then R, G, B
# cICP's numbers for primaries and transfer function, from ITU-T H.273.
CICP_PROFILES: dict[tuple[int, ...], Any] = {
    (1, 8): "linearrgb",
    (1, 13): "srgb",
    (12, 13): "displayp3",
    **{(9, transfer): "rec2020" for transfer in (1, 6, 14, 15)},
}
LAB_OFFSETS, LAB_SCALES = np.array([(0, 128, 128), (655.35, 257, 257)], np.float32)
CREATION_TIME = slice(24, 36)  # in a profile's header


def cmyk_to_rgb(inks: Array, profile: bytes | None) -> Array:
    """Return what inks look like, at their own depth: by their profile, or else as ideal inks."""
    white = full_scale(inks)
    if profile and profile[16:20] == b"CMYK" and inks.dtype.char in "BH":
        return _to_srgb(inks, profile, "cmyk", inks.dtype)
    left = np.subtract(white, inks, dtype=np.float32)
    rgb = left[..., :3] * (left[..., 3:] / white)
    return (rgb if inks.dtype.kind == "f" else rgb.round()).astype(inks.dtype)


def lab_to_rgb(lab: Array, dtype: np.dtype[Any]) -> Array:
    """Return CIE L*a*b* under D50 as sRGB, in one byte a sample if `dtype` has one, or else two."""
    # Little CMS converts its own 16-bit form many times faster than floats.
    coded = ((lab + LAB_OFFSETS) * LAB_SCALES).clip(0, 65535)
    depth = np.dtype(np.uint8 if dtype.itemsize == 1 else np.uint16)
    return _to_srgb(coded.round().astype(np.uint16), imagecodecs.cms_profile("lab4"), "lab", depth)


def profile_of(colour_tags: Iterable[Chunk]) -> bytes | None:
    """Return an RGB profile that says what a PNG's tags do; None for sRGB, and for HDR."""
    tags = dict(colour_tags)
    if b"cICP" in tags:  # the order of precedence is the PNG standard's
        name = CICP_PROFILES.get(tuple(tags[b"cICP"][:2]))
        return name and _undated(imagecodecs.cms_profile(name))
    if b"sRGB" in tags or not tags.keys() & {b"gAMA", b"cHRM"}:
        return None
    points = _numbers(tags.get(b"cHRM", b"")) or SRGB_CHROMATICITIES
    (exponent,) = _numbers(tags.get(b"gAMA", b"")) or (0,)
    curve: dict[str, Any] = {"gamma": 1 / exponent} if exponent else {"transferfunction": "srgb"}
    return _undated(
        imagecodecs.cms_profile("rgb", whitepoint=points[:2], primaries=points[2:], **curve)
    )


def _to_srgb(samples: Array, profile: bytes, space: str, dtype: np.dtype[Any]) -> Array:
    rows = np.ascontiguousarray(samples).reshape(-1, *samples.shape[-2:])
    srgb = imagecodecs.cms_profile("srgb")
    rgb = imagecodecs.cms_transform(
        rows, profile, srgb, colorspace=space, planar=False, outcolorspace="rgb", outdtype=dtype
    )
    return rgb.reshape(*samples.shape[:-1], 3)


def _numbers(chunk: bytes) -> tuple[float, ...]:
    """Viewers pass over a chunk of zeros."""
    numbers = tuple(number / PNG_SCALE for (number,) in struct.iter_unpack(">I", chunk))
    return numbers if any(numbers) else ()


def _undated(profile: bytes) -> bytes:
    """Give a new profile a fixed date, so that a rerun writes the same bytes."""
    undated = bytearray(profile)
    undated[CREATION_TIME] = struct.pack(">6H", 2000, 1, 1, 0, 0, 0)
    return bytes(undated)
