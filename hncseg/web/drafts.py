"""Unsaved work, kept on disk after each change.

A draft is named by its content and replaces only the draft that it grew from. So two tabs on one
picture never undo each other's.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from hncseg.batch.plan import names_in
from hncseg.errors import HncsegError
from hncseg.io.atomic import write_whole
from hncseg.pipeline.job import RECORDS
from hncseg.pipeline.provenance import digest, place_of

NAME = re.compile(r"(\w{32})-(\w+)-\w{32}\.json")  # of the picture, its page, and the content


class Drafts:
    """Those in an output folder, or in the user's own if that one could not be written."""

    def __init__(self, home: Path, mode: str) -> None:
        spare = platformdirs.user_state_path("hncseg").resolve()
        self._folders = [place / "drafts" / mode for place in (home / RECORDS, spare)]

    def keep(self, picture: Path, page: int | None, draft: dict[str, Any]) -> str:
        """Write a draft, and return its name."""
        content, faults = json.dumps(draft).encode(), []
        for folder in self._folders:
            name = f"{place_of(picture, folder)}-{page}-{digest(content)}.json"
            try:
                write_whole(folder / name, content)
            except OSError as error:
                faults.append(error.strerror)
            else:
                return name
        raise HncsegError(f"the draft cannot be written: {faults[0]}")

    def drop(self, name: object) -> None:
        """Delete a draft, if it is still there."""
        for folder in self._folders if NAME.fullmatch(str(name)) else ():
            with suppress(OSError):
                (folder / str(name)).unlink()

    def listing(self) -> Listing:
        """Take one look at them all."""
        return Listing(self._folders)


class Listing:
    """The drafts that there are now."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._found: dict[Path, dict[str, list[tuple[int | None, Path]]]] = {}
        for folder in folders:
            for match in filter(None, map(NAME.fullmatch, names_in(folder))):
                page = int(match[2]) if match[2].isdecimal() else None
                own = self._found.setdefault(folder, {}).setdefault(match[1], [])
                own.append((page, folder / match[0]))

    def __bool__(self) -> bool:
        return bool(self._found)

    def of(self, picture: Path) -> list[tuple[int | None, Path]]:
        """Return a picture's, each with its page."""
        found = self._found.items()
        return [each for folder, own in found for each in own.get(place_of(picture, folder), ())]

    def read(self, picture: Path, page: int | None) -> Iterator[dict[str, Any]]:
        """Give those of one page with their names, the newest first."""
        drafts = []
        for path in (path for own, path in self.of(picture) if own == page):
            with suppress(OSError, ValueError, TypeError):
                draft = json.loads(path.read_bytes()) | {"name": path.name}
                drafts.append((path.stat().st_mtime_ns, draft))
        return (draft for _, draft in sorted(drafts, key=lambda each: -each[0]))
