"""Building files in memory, and reading back what is measured in them."""

import csv
import io

import numpy as np
import tifffile

from hncseg.io.images import read_images
from hncseg.pipeline.save import encode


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
