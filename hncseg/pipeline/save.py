"""Each kind of output, encoded from the pages of a file and their masks or labels."""

from collections.abc import Sequence

import numpy as np

from hncseg.arrays import Array
from hncseg.io.colours import profile_of
from hncseg.io.png import encode_palette_png, encode_png
from hncseg.io.raster import Raster, full_scale
from hncseg.pipeline.job import NIFTI_SUFFIXES, Encoded
from hncseg.render.overlay import Legend, overlay_pages

# A picture or volume with a mask, or with a label a pixel.
type Labelled = tuple[Raster, Array]
# A picture or volume with an image made from it, channels last.
type Layer = tuple[Raster, Array]


def encode(
    kind: str,
    pages: Sequence[Labelled],
    name: str,
    suffix: str | None = None,
    legend: Legend | None = None,
) -> Encoded:
    """Encode one kind of output of the image file `name`. `suffix` asks for PNG, TIFF or NIfTI.

    Labels that are classes have a `legend`.
    """
    first = pages[0][0]
    if kind == "overlay":
        drawn = overlay_pages([(raster.picture, labels) for raster, labels in pages], legend)
        content = encode_png(drawn, profile=first.profile, colour_tags=first.colour_tags)
        return Encoded(".png", content)
    if kind == "cutout":
        return _encode_cutouts(pages, suffix)
    if kind in ("mask", "labels"):
        usual = ".nii.gz" if first.scan is not None else ".tif" if kind == "labels" else ".png"
        suffix = suffix or usual
        if kind == "labels" and legend and suffix not in NIFTI_SUFFIXES:
            return _encode_classes(pages, suffix, legend)
        images = _masks(pages, suffix) if kind == "mask" else _numbers(pages)
        return _encode_images(images, suffix)
    from hncseg.io import regions  # loads scikit-image

    if kind == "csv":
        return Encoded(".csv", regions.encode_measurements(pages, name, legend or ()))
    planes = [plane for _, labels in pages for plane in labels.reshape(-1, *labels.shape[-2:])]
    if kind == "geojson":
        positions = [plane.position for raster, _ in pages for plane in raster.planes()]
        return Encoded(".geojson", regions.encode_geojson(planes, positions))
    return Encoded(".json", regions.encode_coco(planes, name))


def _masks(pages: Sequence[Labelled], suffix: str) -> list[Layer]:
    """A picture's mask is white, to be seen; viewers of scans take a mask's value for a label."""
    inside = np.uint8(1 if suffix in NIFTI_SUFFIXES else 255)
    return [(raster, (labels != 0)[..., None] * inside) for raster, labels in pages]


def _numbers(pages: Sequence[Labelled]) -> list[Layer]:
    dtype = np.uint16 if max(labels.max() for _, labels in pages) < 2**16 else np.uint32
    return [(raster, labels.astype(dtype)[..., None]) for raster, labels in pages]


def _encode_classes(pages: Sequence[Labelled], suffix: str, legend: Legend) -> Encoded:
    """Store the classes' numbers, with a palette that shows them in their colours."""
    palette = np.zeros((256, 3), np.uint8)
    palette[list(legend)] = list(legend.values())
    like, labels = pages[0]
    if suffix == ".png" and len(pages) == 1 and labels.ndim == 2:
        return Encoded(suffix, encode_palette_png(labels, palette))
    from hncseg.io.tiff_writing import encode_tiff

    images = [labels[..., None] for _, labels in pages]
    return Encoded(".tif", encode_tiff(images, like.pixel_size, palette=palette))


def _encode_cutouts(pages: Sequence[Labelled], suffix: str | None) -> Encoded:
    if suffix in NIFTI_SUFFIXES:  # which has no alpha
        kept = [(r, np.where(labels[..., None] != 0, r.pixels, 0)) for r, labels in pages]
        return _encode_images(kept, suffix)
    if len(pages) == 1 and suffix != ".png" and _is_partition(*pages[0]):
        return _encode_regions(*pages[0])
    # In ImageJ a deep, calibrated stack has channels and no colours, so grey is needed only once.
    first = pages[0][0]
    is_stack = len(pages) > 1 or len(first.shape) == 3
    keep_grey = is_stack and first.pixel_size is not None and first.pixels.dtype != np.uint8
    cutouts = [(raster, _cutout(raster, labels, keep_grey)) for raster, labels in pages]
    return _encode_images(cutouts, suffix or ".png", is_cutout=True)


def _encode_images(layers: list[Layer], suffix: str, is_cutout: bool = False) -> Encoded:
    """Encode in the format of `suffix`, or as TIFF what does not fit in a PNG."""
    if suffix in NIFTI_SUFFIXES:
        from hncseg.io.nifti.writing import encode_nifti

        return Encoded(suffix, encode_nifti(layers, zipped=suffix == ".nii.gz"))
    like, image = layers[0]
    flat = len(layers) == 1 and image.ndim == 3
    if suffix != ".tif" and flat and image.dtype.char in "BH" and image.shape[-1] in (1, 2, 4):
        profile, tags = (like.profile, like.colour_tags) if is_cutout else (None, ())
        content = encode_png(image, like.pixel_size, profile=profile, colour_tags=tags)
        return Encoded(".png", content)
    from hncseg.io.tiff_writing import encode_tiff, encode_tiff_pages

    profile = _tiff_profile(like) if is_cutout else None
    if any(raster.pixel_size != like.pixel_size for raster, _ in layers):
        sized = ((image, raster.pixel_size) for raster, image in layers)
        return Encoded(".tif", encode_tiff_pages(sized, profile=profile, alpha=is_cutout))
    images = [image for _, image in layers]
    return Encoded(".tif", encode_tiff(images, like.pixel_size, profile=profile, alpha=is_cutout))


def _tiff_profile(raster: Raster) -> bytes | None:
    """TIFF has no place for a PNG's colour tags but a profile."""
    return raster.profile or profile_of(raster.colour_tags)


def _is_partition(raster: Raster, labels: Array) -> bool:
    """Tell whether several regions fill a flat picture, so that one cut-out would be all of it."""
    if labels.ndim > 2 or labels.max() < 2:
        return False
    valid = raster.picture.valid
    return bool((labels if valid is None else labels[valid]).all())


def _encode_regions(raster: Raster, labels: Array) -> Encoded:
    from hncseg.io.tiff_writing import encode_tiff_pages

    regions = (labels == label for label in np.unique(labels) if label)
    sized = ((_cutout(raster, region), raster.pixel_size) for region in regions)
    return Encoded(".tif", encode_tiff_pages(sized, profile=_tiff_profile(raster), alpha=True))


def _cutout(raster: Raster, labels: Array, keep_grey: bool = False) -> Array:
    """Return the pixels with alpha. What is cut away is erased, not just hidden."""
    pixels = raster.pixels
    # Grey becomes RGB, unless its profile, which is for grey only, would be lost.
    as_rgb = pixels.shape[-1] == 1 and not (keep_grey or raster.profile)
    channels = 3 if as_rgb else pixels.shape[-1]
    opacity = full_scale(pixels) if raster.alpha is None else raster.alpha
    cutout, inside = np.zeros((*raster.shape, channels + 1), pixels.dtype), labels != 0
    for channel in range(channels):
        np.copyto(cutout[..., channel], pixels[..., channel % pixels.shape[-1]], where=inside)
    np.copyto(cutout[..., -1], opacity, where=inside)
    return cutout
