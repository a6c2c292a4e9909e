"""From the samples that a TIFF stores to the picture that its tags describe."""

from copy import replace

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffPage

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.colours import cmyk_to_rgb, lab_to_rgb
from hncseg.io.photos import upright
from hncseg.io.raster import Raster, full_scale

LABS = (PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB)
ALPHA_KEY = "hncseg_alpha"  # says in ImageJ's description that the last channel is opacity


def as_shown(samples: Array, page: TiffPage) -> Raster:
    """Apply orientation, depth, alpha, colour space and the value that stands for no data."""
    if samples.dtype.kind not in "biuf":
        raise InputError(f"its pixels are {samples.dtype}, not real numbers")
    samples = upright(samples, page.tags.valueof("Orientation", 1))
    stored = samples.view(np.uint8) if samples.dtype == bool else samples
    shown, alpha = _at_full_scale(stored, page), None
    if (at := _alpha_channel(stored, page)) is not None:
        colours = np.delete(stored, at, axis=-1)
        alpha = shown[..., at].copy()
        shown, stored = colours if shown is stored else np.delete(shown, at, axis=-1), colours
        if EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
            shown = _unmultiplied(shown, alpha)
    raster = _in_colour(Raster(shown, alpha, page.iccprofile, stored=stored), page)
    missing = _missing(stored, page)
    raster = raster if missing is None else _without(raster, missing)
    return replace(raster, stored=None) if raster.stored is raster.pixels else raster


def _at_full_scale(stored: Array, page: TiffPage) -> Array:
    """Spread samples of few bits over their type. Grey of 10 to 14 bits is shown by its range."""
    bits, stretched = page.bitspersample, range(1, 8 if stored.shape[-1] < 3 else 16)
    is_level = stored.dtype.kind == "u" and page.photometric != PHOTOMETRIC.PALETTE
    if not is_level or bits not in stretched or bits == 8:
        return stored
    return np.linspace(0, full_scale(stored), 2**bits).round().astype(stored.dtype)[stored]


def _alpha_channel(samples: Array, page: TiffPage) -> int | None:
    if samples.shape[-1] > 1 and ALPHA_KEY in (page.parent.imagej_metadata or {}):
        return -1
    if not samples.shape[-1] == page.samplesperpixel > 1:
        return None
    # OpenCV does not say what its fourth sample is, and viewers take it for alpha.
    if page.photometric == PHOTOMETRIC.RGB and page.samplesperpixel == 4 and not page.extrasamples:
        return -1
    extras = enumerate(page.extrasamples, -len(page.extrasamples))
    return next((at for at, kind in extras if kind != EXTRASAMPLE.UNSPECIFIED), None)


def _unmultiplied(colours: Array, alpha: Array) -> Array:
    white, colours = full_scale(colours), colours.copy()
    partly = (alpha > 0) & (alpha < white)
    straight = colours[partly] * (white / alpha[partly, None])
    colours[partly] = straight.round().clip(0, white) if colours.dtype.kind == "u" else straight
    return colours


def _in_colour(raster: Raster, page: TiffPage) -> Raster:
    """Turn pixels into grey with black at zero, or RGB."""
    pixels, channels = raster.pixels, raster.pixels.shape[-1]
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None and channels == 1:
        indices, colours = pixels[..., 0], np.asarray(page.colormap).T
        palette = (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
        return replace(raster, pixels=palette[indices], indices=indices)
    if page.photometric == PHOTOMETRIC.MINISWHITE and "PhotometricInterpretation" in page.tags:
        # An inverted grey scale is a palette of sorts, and masks are often saved with one.
        return replace(
            raster,
            pixels=1 - pixels if pixels.dtype.kind == "f" else ~pixels,
            indices=raster.values[..., 0] if pixels.dtype.kind == "u" else None,
        )
    if page.photometric == PHOTOMETRIC.SEPARATED and channels >= 4:
        return replace(raster, pixels=cmyk_to_rgb(pixels[..., :4], raster.profile), profile=None)
    if page.photometric in LABS and channels >= 3:
        lab = _lab(pixels[..., :3], signed=page.photometric == PHOTOMETRIC.CIELAB)
        return replace(raster, pixels=lab_to_rgb(lab, pixels.dtype), profile=None, stored=lab)
    return raster


def _lab(samples: Array, signed: bool) -> Array:
    """Return L* from 0 to 100, and a* and b* about 0. ICC's form offsets them; CIE's has a sign."""
    lab = samples.astype(np.float32)
    if samples.dtype.kind == "f":
        return lab
    unsigned, step = samples.view(f"u{samples.itemsize}"), 256 ** (samples.itemsize - 1)
    lab[..., 0] = unsigned[..., 0] / (full_scale(unsigned) if signed else 255 * step) * 100
    chroma = samples.view(f"i{samples.itemsize}") / step if signed else unsigned / step - 128
    lab[..., 1:] = chroma[..., 1:]
    return lab


def _missing(stored: Array, page: TiffPage) -> Array | None:
    """Find GDAL's pixels without data. tifffile's `nodata` is 0 also where the tag says none."""
    try:
        value = float(page.tags.valueof("GDAL_NODATA", "").replace(",", "."))
    except ValueError:
        return None
    with np.errstate(over="ignore"):
        matches = stored == value
    # A colour may well have one band at 0 or 255, but one band at −9999 spoils its pixel.
    return np.asarray(matches.all(-1) if stored.dtype.kind == "u" else matches.any(-1))


def _without(raster: Raster, missing: Array) -> Raster:
    pixels = raster.pixels
    if pixels.dtype.kind == "f":  # the usual −3.4e38 would overflow even where it is not used
        pixels[missing] = np.nan
        return raster
    opacity = pixels.dtype.type(full_scale(pixels)) if raster.alpha is None else raster.alpha
    return replace(raster, alpha=opacity * ~missing)
