"""Which of our readers a file is for, told by its content. Pillow tells the rest apart itself."""

import gzip
from enum import Enum, auto
from typing import BinaryIO

import imagecodecs
import numpy as np

HEADER_BYTES = 348  # up to the end of NIfTI-1's magic number
HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


class Format(Enum):
    """A kind of image file."""

    PNG = auto()
    TIFF = auto()
    JPEG = auto()
    NPY = auto()
    NIFTI = auto()
    HEIC = auto()
    OTHER = auto()


def format_of(file: BinaryIO) -> Format:
    """Look at a file's first bytes, and rewind it."""
    start = _start(file)
    if imagecodecs.png_check(start):
        return Format.PNG
    if start.startswith(b"\xff\xd8\xff"):
        return Format.JPEG
    if imagecodecs.tiff_check(start):
        return Format.TIFF
    if start.startswith(np.lib.format.MAGIC_PREFIX):
        return Format.NPY
    # These two are told here since their libraries are extras, which a message must name.
    if start[4:8] == b"ftyp" and start[8:12] in HEIF_BRANDS and b"avi" not in start[12:32]:
        return Format.HEIC
    header = _start(unzipped(file))
    file.seek(0)
    return Format.NIFTI if header[344:] == b"n+1\0" or header[4:8] == b"n+2\0" else Format.OTHER


def unzipped(file: BinaryIO) -> BinaryIO:
    """Return a file's content, from the start, decompressed as it is read if it is gzipped."""
    if imagecodecs.gzip_check(_start(file)):
        return gzip.GzipFile(fileobj=file, mode="rb")  # type: ignore[return-value]
    return file


def _start(file: BinaryIO) -> bytes:
    file.seek(0)
    start = file.read(HEADER_BYTES)
    file.seek(0)
    return start.ljust(HEADER_BYTES)
