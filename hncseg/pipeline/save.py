"""Each kind of output, encoded from the pages of a file and their masks or labels."""

from collections.abc import Sequence

import numpy as np

from hncseg.arrays import Array
from hncseg.io.png import encode_png
from hncseg.io.raster import Raster
from hncseg.pipeline.job import Encoded
from hncseg.render.overlay import overlay_pages

# A picture or volume with a mask, or with a label a pixel.
type Labelled = tuple[Raster, Array]


def encode(kind: str, pages: Sequence[Labelled], name: str, suffix: str | None = None) -> Encoded:
    """Encode one kind of output of the image file `name`. `suffix` asks for PNG or TIFF."""
    first = pages[0][0]
    if kind == "overlay":
        drawn = overlay_pages([(raster.picture, labels) for raster, labels in pages])
        return Encoded(".png", encode_png(drawn, profile=first.profile))
    if kind == "cutout" and len(pages) == 1 and suffix != ".png" and _is_partition(*pages[0]):
        return _encode_layers(*pages[0])
    if kind == "cutout":
        return _encode_images([_cutout(*page) for page in pages], first, suffix, is_cutout=True)
    if kind == "mask":
        masks = [(labels != 0)[..., None] * np.uint8(255) for _, labels in pages]
        return _encode_images(masks, first, suffix)
    if kind == "labels":
        dtype = np.uint16 if max(labels.max() for _, labels in pages) < 2**16 else np.uint32
        numbers = [labels.astype(dtype)[..., None] for _, labels in pages]
        return _encode_images(numbers, first, suffix or ".tif")
    from hncseg.io import regions  # loads scikit-image

    if kind == "csv":
        return Encoded(".csv", regions.encode_measurements(pages, name))
    planes = [plane for _, labels in pages for plane in labels.reshape(-1, *labels.shape[-2:])]
    if kind == "geojson":
        return Encoded(".geojson", regions.encode_geojson(planes))
    return Encoded(".json", regions.encode_coco(planes, name))


def _encode_images(
    images: list[Array], like: Raster, suffix: str | None, is_cutout: bool = False
) -> Encoded:
    """Encode as PNG what fits in one, and the rest as TIFF."""
    image, profile = images[0], like.profile if is_cutout else None
    flat = len(images) == 1 and image.ndim == 3
    if suffix != ".tif" and flat and image.dtype.char in "BH" and image.shape[-1] in (1, 2, 4):
        return Encoded(".png", encode_png(image, like.pixel_size, profile=profile))
    from hncseg.io.tiff_writing import encode_tiff

    return Encoded(".tif", encode_tiff(images, like.pixel_size, profile=profile, alpha=is_cutout))


def _is_partition(raster: Raster, labels: Array) -> bool:
    """Tell whether several regions fill a flat picture, so that one cut-out would be all of it."""
    if labels.ndim > 2 or labels.max() < 2:
        return False
    valid = raster.picture.valid
    return bool((labels if valid is None else labels[valid]).all())


def _encode_layers(raster: Raster, labels: Array) -> Encoded:
    from hncseg.io.tiff_writing import encode_tiff

    layers = (_cutout(raster, labels == label) for label in np.unique(labels) if label)
    content = encode_tiff(layers, raster.pixel_size, profile=raster.profile, alpha=True)
    return Encoded(".tif", content)


def _cutout(raster: Raster, labels: Array) -> Array:
    """Return the pixels with alpha. What is cut away is erased, not just hidden."""
    pixels = raster.pixels
    # Grey becomes RGB, unless its profile, which is for grey only, would be lost.
    channels = 3 if pixels.shape[-1] == 1 and not raster.profile else pixels.shape[-1]
    opaque = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
    cutout, inside = np.zeros((*raster.shape, channels + 1), pixels.dtype), labels != 0
    for channel in range(channels):
        np.copyto(cutout[..., channel], pixels[..., channel % pixels.shape[-1]], where=inside)
    np.copyto(cutout[..., -1], opaque if raster.alpha is None else raster.alpha, where=inside)
    return cutout
