"""Writing a file so that its name never shows half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Hidden, so that what a killed run leaves is never taken for an input.
PARTIAL = ".hncseg-{}.part"


@contextmanager
def staged(folder: Path, content: bytes) -> Iterator[Path]:
    """Give a whole file under a passing name. It is deleted unless it has been renamed."""
    partial = folder / PARTIAL.format(os.urandom(8).hex())
    try:
        with partial.open("xb") as file:
            file.write(content)
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Write or replace a file that is hncseg's own business, and make its folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with staged(path.parent, content) as partial:
        partial.replace(path)


def remove_partials(folder: Path, older_than: float) -> None:
    """Delete what killed runs left in a folder; newer partial files may be another run's."""
    for partial in folder.glob(PARTIAL.format("*")):
        with suppress(OSError):
            if partial.stat().st_mtime < older_than:
                partial.unlink()
