"""Writing a file so that its name never shows half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hncseg.errors import HncsegError

PARTIAL = ".hncseg-{}.part"  # hidden, so that what a killed run leaves is never taken for an input


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Open a binary file that takes the name `path` only once it is whole. Folders are made."""
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/null: not ours to replace
            with path.open("wb") as device:
                yield device
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(PARTIAL.format(os.urandom(8).hex()))
        try:
            with partial.open("xb") as file:
                yield file
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise HncsegError(f"cannot write {path}: {error.strerror or error}") from error


def write_bytes(path: Path, content: bytes) -> None:
    """Write a whole file atomically."""
    with atomic_write(path) as file:
        file.write(content)


def remove_partials(folder: Path, older_than: float) -> None:
    """Delete what killed runs left in a folder; newer partial files may be another run's."""
    for partial in folder.glob(PARTIAL.format("*")):
        with suppress(OSError):
            if partial.stat().st_mtime < older_than:
                partial.unlink()
