"""The bytes of a graph's file, unpacked and within the limits."""

import gzip
import io
import zlib
from pathlib import Path

from hncseg.errors import InputError
from hncseg.io.tables import GZIP_MAGIC

MAX_BYTES = 2**31
MAX_NODES, MAX_ARCS = 20_000_000, 100_000_000


def read_content(source: Path | bytes) -> bytes:
    """Return what a file holds, without its gzip if it has one."""
    try:
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            content = file.read(MAX_BYTES + 1)
        if content.startswith(GZIP_MAGIC):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from error
    check_size(n_bytes=len(content))
    return content


def check_size(*, n_bytes: int = 0, n_nodes: int = 0, n_arcs: int = 0) -> None:
    """Refuse a graph that is over a limit, or says that it is."""
    for count, limit, unit in (
        (n_bytes, MAX_BYTES, "bytes"),
        (n_nodes, MAX_NODES, "nodes"),
        (n_arcs, MAX_ARCS, "edges"),
    ):
        if count > limit:
            raise InputError(f"it is over the limit of {limit:,} {unit}")
