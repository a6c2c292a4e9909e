"""Writing PNG, fast and at 8 or 16 bits."""

import struct
import zlib

import imagecodecs
import numpy as np

from hncseg.arrays import Array
from hncseg.io.raster import METRES, PixelSize
from hncseg.io.signature import SIGNATURE

# The fastest level, with one filter for all rows: a tenth more bytes in a fifth of the time.
LEVEL = 1
HEADER_BYTES = 33  # the magic number and the IHDR chunk, which other chunks must follow


def encode_png(
    samples: Array, size: PixelSize | None = None, *, profile: bytes | None = None
) -> bytes:
    """Return a PNG of uint8 or uint16 samples: grey or RGB, with or without alpha."""
    samples = np.ascontiguousarray(np.atleast_3d(samples))
    png = imagecodecs.png_encode(samples, level=LEVEL, filter=imagecodecs.PNG.FILTER.UP)
    # Pillow cannot write 16-bit colour and imagecodecs writes no metadata, so that is added here.
    chunks = []
    if profile and profile[16:20] == (b"RGB " if samples.shape[-1] > 2 else b"GRAY"):
        chunks.append(_chunk(b"iCCP", b"ICC profile\0\0" + zlib.compress(profile)))
    if size and size.unit in METRES:
        per_metre = [round(1 / (step * METRES[size.unit])) for step in (size.x, size.y)]
        if all(0 < count < 2**31 for count in per_metre):
            chunks.append(_chunk(b"pHYs", struct.pack(">IIB", *per_metre, 1)))
    return sign_png(png, *chunks)


def sign_png(png: bytes | bytearray, *chunks: bytes, comment: str = "") -> bytes:
    """Mark a PNG as written by hncseg, and add `chunks` and a comment to it."""
    texts = {"Software": SIGNATURE} | ({"Comment": comment} if comment else {})
    fields = [_chunk(b"tEXt", f"{key}\0{text}".encode("latin-1")) for key, text in texts.items()]
    return b"".join([png[:HEADER_BYTES], *fields, *chunks, memoryview(png)[HEADER_BYTES:]])


def _chunk(kind: bytes, content: bytes) -> bytes:
    body = kind + content
    return struct.pack(">I", len(content)) + body + struct.pack(">I", zlib.crc32(body))
