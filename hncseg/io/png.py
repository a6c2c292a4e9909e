"""Writing PNG, fast and at 8 or 16 bits.

Pillow cannot write 16-bit colour and libpng's binding writes no metadata. Putting the chunks
together here also lets libdeflate compress, in half their time.
"""

import struct
import zlib
from typing import Any

import imagecodecs
import numpy as np

from hncseg.arrays import Array
from hncseg.io.raster import METRES, PixelSize
from hncseg.io.signature import SIGNATURE

# The fastest level, with one filter for all rows: somewhat more bytes in a fraction of the time.
LEVEL, FILTER_UP = 1, 2
MAGIC = b"\x89PNG\r\n\x1a\n"
COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by the number of channels
DATA_CHUNK_BYTES = 2**22  # libpng's readers refuse much larger chunks
HEADER_BYTES = 33  # the magic number and the IHDR chunk, which other chunks must follow


def encode_png(
    samples: Array, size: PixelSize | None = None, *, profile: bytes | None = None
) -> bytes:
    """Return a PNG of uint8 or uint16 samples: grey or RGB, with or without alpha."""
    height, width, channels = np.atleast_3d(samples).shape
    header = struct.pack(">IIBB3x", width, height, 8 * samples.itemsize, COLOUR_TYPES[channels])
    chunks = [_chunk(b"IHDR", header), _text("Software", SIGNATURE)]
    if profile and profile[16:20] == (b"RGB " if channels > 2 else b"GRAY"):
        chunks.append(_chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(profile)))
    if size and size.unit in METRES:
        per_metre = [round(1 / (step * METRES[size.unit])) for step in (size.x, size.y)]
        if all(0 < count < 2**31 for count in per_metre):
            chunks.append(_chunk(b"pHYs", struct.pack(">IIB", *per_metre, 1)))
    lines: Any = _filtered(samples)
    data = memoryview(imagecodecs.deflate_encode(lines, level=LEVEL))
    starts = range(0, len(data), DATA_CHUNK_BYTES)
    chunks += [_chunk(b"IDAT", data[start : start + DATA_CHUNK_BYTES]) for start in starts]
    return b"".join([MAGIC, *chunks, _chunk(b"IEND", b"")])


def sign_png(png: bytes, *, comment: str = "") -> bytes:
    """Mark another library's PNG as written by hncseg, and add a comment to it."""
    fields = _text("Software", SIGNATURE) + (_text("Comment", comment) if comment else b"")
    return png[:HEADER_BYTES] + fields + png[HEADER_BYTES:]


def _filtered(samples: Array) -> Array:
    """Return each row's bytes less those of the row above, after the filter's number."""
    big_endian = np.ascontiguousarray(samples, samples.dtype.newbyteorder(">"))
    rows = big_endian.reshape(len(samples), -1).view(np.uint8)
    lines = np.empty((len(rows), 1 + rows.shape[1]), np.uint8)
    lines[:, 0], lines[0, 1:] = FILTER_UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=lines[1:, 1:])
    return lines


def _text(key: str, text: str) -> bytes:
    return _chunk(b"tEXt", f"{key}\0{text}".encode("latin-1"))


def _chunk(kind: bytes, content: bytes | memoryview) -> bytes:
    body = kind + content
    return struct.pack(">I", len(content)) + body + struct.pack(">I", zlib.crc32(body))
