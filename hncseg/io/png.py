"""Writing PNG at 8 or 16 bits, and the chunks that say what its colours mean.

Pillow cannot write 16-bit colour and libpng's binding writes no text, so libpng encodes the pixels
and Pillow adds the other chunks.
"""

import io
import struct
import zlib
from collections.abc import Iterable
from typing import BinaryIO

import imagecodecs
import numpy as np
from imagecodecs import PNG
from PIL import Image
from PIL.PngImagePlugin import ChunkStream, putchunk

from hncseg.arrays import Array
from hncseg.io.raster import Chunk
from hncseg.io.signature import SIGNATURE, VERSION_MARK
from hncseg.io.units import METRES, PixelSize

MAGIC_BYTES, CRC_BYTES = 8, 4
HEADER_BYTES = 33  # the magic number and the IHDR chunk, which other chunks must follow
COLOUR_CHUNK_BYTES = {b"gAMA": 4, b"cHRM": 32, b"sRGB": 1, b"cICP": 4, b"mDCV": 24, b"cLLI": 8}


def encode_png(
    samples: Array,
    size: PixelSize | None = None,
    *,
    profile: bytes | None = None,
    colour_tags: Iterable[Chunk] = (),
) -> bytes:
    """Return a PNG of uint8 or uint16 samples: grey or RGB, with or without alpha."""
    samples = np.ascontiguousarray(np.atleast_3d(samples))
    chunks = list(colour_tags)
    if profile and profile[16:20] == (b"RGB " if samples.shape[-1] > 2 else b"GRAY"):
        # libpng would refuse the whole picture for a flaw in the profile that viewers overlook.
        chunks.append((b"iCCP", b"ICC profile\0\0" + zlib.compress(profile)))
    if size and size.unit in METRES:
        per_metre = [round(1 / (step * METRES[size.unit])) for step in (size.x, size.y)]
        if all(0 < count < 2**31 for count in per_metre):
            chunks.append((b"pHYs", struct.pack(">IIB", *per_metre, 1)))
    # The fastest settings: somewhat more bytes in a fraction of the time.
    png = imagecodecs.png_encode(
        samples, PNG.COMPRESSION.SPEED, strategy=PNG.STRATEGY.RLE, filter=PNG.FILTER.UP
    )
    return _with_chunks(bytes(png), [*_signature(), *chunks])


def encode_palette_png(
    indices: Array, palette: Array | bytes, *, comment: str = "", **options: int
) -> bytes:
    """Return a PNG of uint8 indices into rows of red, green and blue. `options` are Pillow's."""
    image, file = Image.fromarray(indices), io.BytesIO()
    image.putpalette(bytes(palette))
    image.save(file, "png", **options)
    return sign_png(file.getvalue(), comment=comment)


def sign_png(png: bytes, *, comment: str = "") -> bytes:
    """Mark another library's PNG as written by hncseg, and add a comment to it."""
    return _with_chunks(png, _signature() + ([_text("Comment", comment)] if comment else []))


def read_colour_tags(file: BinaryIO) -> tuple[Chunk, ...]:
    """Return a PNG's chunks about colour, other than its profile, as they are stored."""
    file.seek(MAGIC_BYTES)
    stream = ChunkStream(file)
    tags: dict[bytes, bytes] = {}
    while True:
        kind, start, length = stream.read()
        if kind == b"IDAT":
            return tuple(tags.items())
        if COLOUR_CHUNK_BYTES.get(kind) == length:
            tags[kind] = file.read(length)
        file.seek(start + length + CRC_BYTES)


def _signature() -> list[Chunk]:
    return [_text("Software", SIGNATURE), _text("Description", VERSION_MARK)]


def _text(key: str, text: str) -> Chunk:
    return b"tEXt", f"{key}\0{text}".encode("latin-1")


def _with_chunks(png: bytes, chunks: Iterable[Chunk]) -> bytes:
    added = io.BytesIO()
    for chunk in chunks:
        putchunk(added, *chunk)
    return b"".join([png[:HEADER_BYTES], added.getvalue(), memoryview(png)[HEADER_BYTES:]])
