"""The names that a folder's objects have, to offer on every picture."""

import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hncseg.image.hints import MarkedObject
from hncseg.io.atomic import write_whole
from hncseg.pipeline.job import RECORDS
from hncseg.pipeline.provenance import place_of


class Names:
    """Each picture's names with their colours. One that no picture has any more is forgotten."""

    def __init__(self, home: Path) -> None:
        self._home, self._path = home, home / RECORDS / "names.json"
        self._by_picture: dict[str, dict[str, str]] = {}
        self._lock = threading.Lock()
        with suppress(OSError, ValueError, TypeError, AttributeError):
            self._by_picture = {k: {**v} for k, v in json.loads(self._path.read_bytes()).items()}

    def colours(self) -> dict[str, str]:
        """Return the latest colour of each name."""
        with self._lock:
            return {k: colour for own in self._by_picture.values() for k, colour in own.items()}

    def note(self, picture: Path, page: int | None, objects: Sequence[MarkedObject]) -> None:
        """Take a picture's names as they are now. They only spare typing, so a fault is none."""
        key = f"{place_of(picture, self._home)}-{page}"
        own = {each.name: each.colour for each in objects if each.name}
        with self._lock, suppress(OSError):
            if own != self._by_picture.get(key, {}):
                self._by_picture.pop(key, None)
                self._by_picture[key] = own
                write_whole(self._path, json.dumps(self._by_picture).encode())
