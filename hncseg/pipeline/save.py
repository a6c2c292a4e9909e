"""Masks, labels, overlays and tables, encoded from the pages of a file."""

from collections.abc import Sequence

import numpy as np

from hncseg.arrays import Array
from hncseg.io.colours import profile_of
from hncseg.io.png import encode_palette_png, encode_png
from hncseg.io.raster import Raster
from hncseg.io.spreadsheet import encode_rows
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
        drawn = overlay_pages([(raster.shown, labels) for raster, labels in pages], legend)
        content = encode_png(drawn, profile=first.profile, colour_tags=first.colour_tags)
        return Encoded(".png", content)
    if kind in ("mask", "labels"):
        usual = ".nii.gz" if first.scan is not None else ".tif" if kind == "labels" else ".png"
        suffix = suffix or usual
        if kind == "labels" and legend and suffix not in NIFTI_SUFFIXES:
            return _encode_classes(pages, suffix, legend)
        images = _masks(pages, suffix) if kind == "mask" else _numbers(pages)
        return encode_images(images, suffix)
    if kind == "csv":
        from hncseg.io.measurements import rows_of

        rows = rows_of(pages, name, legend or ())
        return Encoded(".csv", encode_rows(rows, ("image", "label", "area")))
    from hncseg.io.regions import encode_geojson  # loads scikit-image

    positions = [plane.position for raster, _ in pages for plane in raster.planes()]
    return Encoded(".geojson", encode_geojson(planes_of(pages), positions))


def planes_of(pages: Sequence[Labelled]) -> list[Array]:
    """Return the labels of each picture, and of each slice of a volume."""
    return [plane for _, labels in pages for plane in labels.reshape(-1, *labels.shape[-2:])]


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


def encode_images(
    layers: list[Layer], suffix: str, *, is_cutout: bool = False, has_alpha: bool = False
) -> Encoded:
    """Encode in the format of `suffix`, or as TIFF what does not fit in a PNG."""
    if suffix in NIFTI_SUFFIXES:
        from hncseg.io.nifti.writing import encode_nifti

        return Encoded(suffix, encode_nifti(layers, zipped=suffix == ".nii.gz"))
    like, image = layers[0]
    flat = len(layers) == 1 and image.ndim == 3
    if (
        suffix != ".tif"
        and flat
        and image.dtype.char in "BH"
        and image.shape[-1] <= 4
        and image.shape[-1] - has_alpha in (1, 3)
    ):
        profile, tags = (like.profile, like.colour_tags) if is_cutout else (None, ())
        content = encode_png(image, like.pixel_size, profile=profile, colour_tags=tags)
        return Encoded(".png", content)
    from hncseg.io.tiff_writing import encode_tiff, encode_tiff_pages

    profile = tiff_profile(like) if is_cutout else None
    if any(raster.pixel_size != like.pixel_size for raster, _ in layers):
        sized = ((image, raster.pixel_size) for raster, image in layers)
        return Encoded(".tif", encode_tiff_pages(sized, profile=profile, alpha=has_alpha))
    images = [image for _, image in layers]
    return Encoded(".tif", encode_tiff(images, like.pixel_size, profile=profile, alpha=has_alpha))


def tiff_profile(raster: Raster) -> bytes | None:
    """TIFF has no place for a PNG's colour tags but a profile."""
    return raster.profile or profile_of(raster.colour_tags)
