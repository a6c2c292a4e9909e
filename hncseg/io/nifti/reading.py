"""Reading `.nii` and `.nii.gz`, in either version of the format."""

import logging
import math
import warnings
from typing import Any, BinaryIO

import nibabel
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.formats import unzipped
from hncseg.io.nifti.space import laid_onto, voxel_size
from hncseg.io.raster import Position, Raster, ScanHeader, check_size

AXES = 5  # x, y, z, time and channels

# nibabel mends small faults in a header, and would print a line about each.
logging.getLogger("nibabel.global").disabled = True
warnings.filterwarnings("ignore", module=r"nibabel\.")


def read_nifti(file: BinaryIO, max_megapixels: float, onto: ScanHeader | None) -> list[Raster]:
    """Return a raster for each time point. With `onto`, voxels come in that scan's order."""
    stream = unzipped(file)
    image = _open(stream)
    shape, dtype = (*image.shape, *[1] * AXES)[:AXES], image.get_data_dtype()
    if math.prod(image.shape[AXES:]) > 1 or min(shape) < 0 or dtype.kind == "c":
        raise InputError(
            f"an array of {dtype} with shape {image.shape} is neither picture nor scan"
        )
    check_size(math.prod(shape[:-1]), shape[-1], max_megapixels)
    voxels = _values(image.dataobj).reshape(*shape[:-1], -1)
    stream.read(1)  # gzip compares its checksum on reaching the end
    if onto is not None:
        voxels = laid_onto(voxels, image.header, onto)
    header = image.header if onto is None else onto
    volumes = np.ascontiguousarray(voxels.transpose(3, 2, 1, 0, 4), voxels.dtype.newbyteorder("="))
    size, has_alpha = voxel_size(header), "A" in (dtype.names or ())
    return [
        Raster(
            pixels[..., :-1] if has_alpha else pixels,
            pixels[..., -1] if has_alpha else None,
            pixel_size=size,
            position=Position(t=t),
            scan=header,
        )
        for t, pixels in enumerate(volumes[:, 0] if volumes.shape[1] == 1 else volumes)
    ]


def read_header(file: BinaryIO) -> ScanHeader:
    """Read the header alone."""
    return _open(unzipped(file)).header


def _open(stream: Any) -> Any:
    start = stream.read(nibabel.Nifti2Header.sizeof_hdr)
    stream.seek(0)
    is_second = nibabel.Nifti2Header.may_contain_header(start)
    kind = nibabel.Nifti2Image if is_second else nibabel.Nifti1Image
    return kind.from_file_map(kind.make_file_map({"image": stream}), mmap=False)


def _values(stored: Any) -> Array:
    """Decode the voxels, with the header's slope and intercept applied."""
    if stored.dtype.names:
        return structured_to_unstructured(stored.get_unscaled())
    if (stored.slope, stored.inter) == (1, 0):
        return stored.get_unscaled()
    values = np.asarray(stored, np.result_type(stored.dtype, np.float32))
    # Labels that were saved as floats under a scan's integer header come back as 0.99998 and so on.
    if stored.dtype.kind in "iu" and abs(stored.slope) < 0.1:
        whole = values.round()
        if np.ptp(whole) and np.abs(values - whole).max() <= abs(stored.slope):
            return whole
    return values
