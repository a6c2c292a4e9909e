"""Writing JPEG, for a cut-out that is laid on a colour."""

import io

import numpy as np
from PIL import ExifTags, Image

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.raster import full_scale
from hncseg.io.signature import SIGNATURE, VERSION_MARK

LONGEST_SIDE = 65_500


def encode_jpeg(samples: Array, profile: bytes | None) -> bytes:
    """Return grey or RGB at 8 bits, with full colour resolution, which sharp edges need."""
    if max(samples.shape) > LONGEST_SIDE:
        raise InputError(f"a JPEG's side is at most {LONGEST_SIDE:,} pixels; save a PNG")
    if samples.dtype != np.uint8:
        samples = np.rint(samples * np.float32(255 / full_scale(samples))).clip(0, 255)
    image = Image.fromarray(
        samples.astype(np.uint8)[..., 0 if samples.shape[-1] == 1 else slice(3)]
    )
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Software], exif[ExifTags.Base.ImageDescription] = SIGNATURE, VERSION_MARK
    image.save(file, "jpeg", quality=95, subsampling=0, icc_profile=profile, exif=exif)
    return file.getvalue()
