"""Writing NIfTI that lies on its input in a viewer."""

import gzip
from collections.abc import Sequence

import nibabel
import numpy as np

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.raster import Raster, ScanHeader
from hncseg.io.signature import VERSION_MARK
from hncseg.io.units import PixelSize, convert

# Copied as they are, since viewers differ in which of the two forms they prefer. The other fields
# describe the scan's values, or its subject.
GEOMETRY = (
    *("dim_info", "pixdim", "xyzt_units", "toffset", "sform_code", "srow_x", "srow_y", "srow_z"),
    *("qform_code", "quatern_b", "quatern_c", "quatern_d", "qoffset_x", "qoffset_y", "qoffset_z"),
)
LONGEST_SIDE = 2**15 - 1  # in the format's first version


def encode_nifti(pages: Sequence[tuple[Raster, Array]], *, zipped: bool) -> bytes:
    """Return a NIfTI of the images, each (..., channels) and given with the raster that it is of.

    Of a scan, the file has the whole grid, with zeros wherever no image is given.
    """
    first, scan = pages[0][0], pages[0][0].scan
    volumes = _stacked(pages) if scan is None else _placed(pages, scan)
    voxels = volumes.transpose(3, 2, 1, 0, 4)
    if voxels.shape[-1] == 1:
        # Other tools compare shapes, so a scan's own number of axes is kept, but for its channels.
        rank = 4 if len(volumes) > 1 else 3
        if scan is not None and scan["dim"][0] < voxels.ndim:
            rank = scan["dim"][0]
        voxels = voxels.reshape(voxels.shape[:rank])
    is_second = isinstance(scan, nibabel.Nifti2Header) or max(voxels.shape) > LONGEST_SIDE
    kind = nibabel.Nifti2Image if is_second else nibabel.Nifti1Image
    image = kind(voxels, None, dtype=np.float32 if voxels.dtype == np.float16 else voxels.dtype)
    if scan is None:
        _calibrate(image.header, first.pixel_size)
    else:
        for field in GEOMETRY:
            image.header[field] = scan[field]
    if volumes.shape[-1] > 1:
        image.header.set_intent("vector")
    image.header["descrip"] = VERSION_MARK
    return gzip.compress(image.to_bytes(), compresslevel=1) if zipped else image.to_bytes()


def _placed(pages: Sequence[tuple[Raster, Array]], scan: ScanHeader) -> Array:
    """Return (time points, depth, height, width, channels) for a scan's whole grid."""
    shape, first = (*scan.get_data_shape(), 1, 1, 1)[3::-1], pages[0][1]
    volumes = np.zeros((*shape, first.shape[-1]), first.dtype)
    for raster, image in pages:
        z, t = raster.position
        volumes[t, z if image.ndim == 3 else slice(None)] = image
    return volumes


def _stacked(pages: Sequence[tuple[Raster, Array]]) -> Array:
    """Return (time points, depth, height, width, channels) for the pages of another format."""
    if len({(image.shape, raster.pixel_size) for raster, image in pages}) > 1:
        raise InputError("its pages are not of one size, as NIfTI needs; use .tif, or --page")
    times = len({raster.position.t for raster, _ in pages})
    return np.stack([image for _, image in pages]).reshape(times, -1, *pages[0][1].shape[-3:])


def _calibrate(header: ScanHeader, size: PixelSize | None) -> None:
    """Place voxels as ITK places those of a TIFF: x towards the left, and y towards the back."""
    size = size if size and (size.is_measured or size.z) else PixelSize(1, 1)
    steps = [size.x, size.y, size.z or size.x]
    if millimetres := convert(1, size.unit, "mm"):
        steps = [step * millimetres for step in steps]
        header.set_xyzt_units("mm")
    affine = np.diag([-steps[0], -steps[1], steps[2], 1])
    header.set_qform(affine, "scanner")
    header.set_sform(affine, "scanner")
