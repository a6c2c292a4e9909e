"""Building files in memory, and reading back what is measured in them."""

import csv
import io
from pathlib import Path

import numpy as np
import tifffile

from hncseg.image.result import Segmentation
from hncseg.io.images import read_images
from hncseg.pipeline.job import Job, Outputs
from hncseg.pipeline.job_extras import CutoutOptions, SegmentExtras
from hncseg.pipeline.save import encode
from hncseg.pipeline.segment import encode_found


def tiff(*images, **options):
    buffer = io.BytesIO()
    with tifffile.TiffWriter(
        buffer, imagej=options.pop("imagej", False), ome=options.pop("ome", False)
    ) as writer:
        for image in images:
            writer.write(image, **options)
    return buffer.getvalue()


def whole_pages(source):
    """Each page of a file, with a mask that holds all of it."""
    return [(raster, np.ones(raster.shape, bool)) for raster in read_images(source)]


def measured(source):
    """The CSV's rows for masks that hold all of each page."""
    return list(
        csv.DictReader(encode("csv", whole_pages(source), "x").content.decode().splitlines())
    )


def encoded_as(kind, pages, suffix=None, **cutout):
    """One kind of output for rasters with their masks or labels, with a hard edge by default."""
    outputs = Outputs(Path(), "x", (kind,), suffix and f"x{suffix}")
    extras = SegmentExtras(CutoutOptions(**{"edge": "hard"} | cutout))
    found = [
        (
            raster,
            Segmentation(parts != 0, parts.shape, labels=None if parts.dtype == bool else parts),
        )
        for raster, parts in pages
    ]
    return encode_found(kind, Job("", outputs, extras=extras, name="x"), found)
