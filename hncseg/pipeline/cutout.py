"""Cut-outs: the object's pixels with their opacity, perhaps cropped or laid on a colour."""

from collections.abc import Sequence
from copy import replace
from functools import reduce

import numpy as np

from hncseg.arrays import Array, Floats
from hncseg.errors import InputError
from hncseg.image.grid.window import bounds
from hncseg.image.result import Segmentation
from hncseg.io.colour_names import parse_colour
from hncseg.io.raster import Raster, full_scale
from hncseg.pipeline.job import NIFTI_SUFFIXES, Encoded
from hncseg.pipeline.job_extras import CutoutOptions
from hncseg.pipeline.save import encode_images, tiff_profile

type Found = tuple[Raster, Segmentation]


def encode_alpha(pages: Sequence[Found], options: CutoutOptions, suffix: str | None) -> Encoded:
    """Return the coverage as a grey image, of 16 bits unless the picture has 8."""
    dtype = np.dtype(np.uint8 if pages[0][0].pixels.dtype == np.uint8 else np.uint16)
    white = np.float32(256**dtype.itemsize - 1)
    layers = [
        (r, _stored(_cover(result, options) * white, dtype)[..., None]) for r, result in pages
    ]
    return encode_images(layers, suffix or ".png")


def encode_cutout(pages: Sequence[Found], options: CutoutOptions, suffix: str | None) -> Encoded:
    """Return the cut-out of all pages."""
    first, found = pages[0]
    is_stack, is_plain = (
        len(pages) > 1 or len(first.shape) == 3,
        options == CutoutOptions(options.edge),
    )
    if suffix in NIFTI_SUFFIXES:  # which has no alpha
        if not is_plain:
            raise InputError("a NIfTI cut-out stays on its scan, without --background or --crop")
        return encode_images(
            [(r, np.where(s.mask[..., None], r.pixels, 0)) for r, s in pages], suffix
        )
    if len(pages) == 1 and suffix != ".png" and _is_partition(first, found.parts):
        return _encode_regions(first, found.parts, options)
    # In ImageJ a deep, calibrated stack has channels and no colours, so grey is needed only once.
    keep_grey = is_stack and first.pixel_size is not None and first.pixels.dtype != np.uint8
    covers = [_cover(result, options) for _, result in pages]
    # Pages of one size are cropped alike, so that what moves is seen to move.
    are_alike = len({cover.shape for cover in covers}) == 1
    layers = [
        _finished(
            raster, _cutout(raster, cover, keep_grey), covers if are_alike else [cover], options
        )
        for (raster, _), cover in zip(pages, covers, strict=True)
    ]
    if suffix == ".jpg" and not is_stack and layers[0][1].shape[-1] in (1, 3):
        from hncseg.io.jpeg import encode_jpeg

        return Encoded(suffix, encode_jpeg(layers[0][1], tiff_profile(layers[0][0])))
    return encode_images(layers, suffix or ".png", is_cutout=True, has_alpha=not options.background)


def _cover(result: Segmentation, options: CutoutOptions) -> Array:
    if options.edge == "soft" and result.mask.ndim > 2:
        raise InputError("it is a volume, and --edge soft is for flat pictures: use --slices")
    return result.mask if options.edge == "hard" or result.mask.ndim > 2 else result.alpha


def _is_partition(raster: Raster, labels: Array) -> bool:
    """Tell whether several regions fill a flat picture, so that one cut-out would be all of it."""
    if labels.ndim > 2 or labels.max() < 2:
        return False
    valid = raster.picture.valid
    return bool((labels if valid is None else labels[valid]).all())


def _encode_regions(raster: Raster, labels: Array, options: CutoutOptions) -> Encoded:
    from hncseg.io.tiff_writing import encode_tiff_pages

    regions = (labels == label for label in np.unique(labels) if label)
    pages = (_finished(raster, _cutout(raster, each), [each], options) for each in regions)
    sized, profile = ((image, raster.pixel_size) for _, image in pages), tiff_profile(raster)
    return Encoded(".tif", encode_tiff_pages(sized, profile=profile, alpha=not options.background))


def _cutout(raster: Raster, cover: Array, keep_grey: bool = False) -> Array:
    """Return the pixels with alpha. What is cut away is erased, not just hidden."""
    pixels = raster.pixels
    # Grey becomes RGB, unless its profile, which is for grey only, would be lost.
    as_rgb = pixels.shape[-1] == 1 and not (keep_grey or raster.profile)
    channels = 3 if as_rgb else pixels.shape[-1]
    opacity = full_scale(pixels) if raster.alpha is None else raster.alpha
    cutout, inside = np.zeros((*raster.shape, channels + 1), pixels.dtype), cover == 1
    for channel in range(channels):
        np.copyto(cutout[..., channel], pixels[..., channel % pixels.shape[-1]], where=inside)
    np.copyto(cutout[..., -1], opacity, where=inside)
    if cover.dtype != bool:
        from hncseg.image.refine.foreground import unmixed

        partly, colours = unmixed(pixels, cover)
        own = cover.take(partly) * (opacity if raster.alpha is None else raster.alpha.take(partly))
        rows, own = cutout.reshape(-1, channels + 1), _stored(own, pixels.dtype)
        rows[partly, :-1], rows[partly, -1] = (
            _stored(colours, pixels.dtype) * (own > 0)[:, None],
            own,
        )
    return cutout


def _finished(
    raster: Raster, cutout: Array, covers: list[Array], options: CutoutOptions
) -> tuple[Raster, Array]:
    """Crop to all `covers` and a margin, which may reach past the picture, and fill the rest."""
    if options.crop is not None:
        margins = [(0, 0)] * (cutout.ndim - 3) + [(options.crop,) * 2] * 2 + [(0, 0)]
        cutout = np.pad(cutout[bounds(reduce(np.maximum, covers) > 0)], margins)
    if not options.background:
        return raster, cutout
    colour, white = np.array(parse_colour(options.background)), full_scale(cutout)
    image, opacity = cutout[..., :-1], cutout[..., -1]
    if image.shape[-1] != 3 and np.ptp(colour):
        if image.shape[-1] > 1:
            raise InputError(f"it has {image.shape[-1]} channels, so --background must be a grey")
        raster, image = replace(raster, profile=None), image.repeat(3, axis=-1)
    ground = np.resize(colour, image.shape[-1]) * (white / 255)
    image = np.where((opacity > 0)[..., None], image, _stored(ground, image.dtype))
    partly = (opacity > 0) & (opacity < white)
    shares = opacity[partly][:, None] / white
    image[partly] = _stored(ground + shares * (image[partly] - ground), image.dtype)
    return raster, image


def _stored(values: Floats, dtype: np.dtype) -> Array:
    if dtype.kind != "f":
        values = np.rint(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)
