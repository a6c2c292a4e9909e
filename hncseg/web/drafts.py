"""Unsaved work, kept on disk after each change.

Each opening of a picture writes a draft under a name of its own. So two tabs on one picture never
undo each other's.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from hncseg.batch.plan import names_in
from hncseg.errors import HncsegError, InputError
from hncseg.io.atomic import write_whole
from hncseg.pipeline.job import RECORDS
from hncseg.pipeline.provenance import place_of

NAME = re.compile(r"(\w{32})-(\w+)-(\w{32})\.json")  # the picture, its page, the draft's name


class Drafts:
    """Those in an output folder, or in the user's own if that one could not be written."""

    def __init__(self, home: Path, mode: str) -> None:
        spare = platformdirs.user_state_path("hncseg").resolve()
        self._folders = [place / "drafts" / mode for place in (home / RECORDS, spare)]

    def keep(self, picture: Path, page: int | None, name: str, draft: dict[str, Any]) -> None:
        """Write a draft in the first place that takes it."""
        content, paths, faults = json.dumps(draft).encode(), self._paths(picture, page, name), []
        for path in paths:
            try:
                write_whole(path, content)
            except OSError as error:
                faults.append(error.strerror)
            else:
                return _delete([other for other in paths if other != path])
        raise HncsegError(f"the draft cannot be written: {faults[0]}")

    def drop(self, picture: Path, page: int | None, name: str) -> None:
        """Delete a draft, if it is still there."""
        _delete(self._paths(picture, page, name))

    def _paths(self, picture: Path, page: int | None, name: str) -> list[Path]:
        names = [f"{place_of(picture, folder)}-{page}-{name}.json" for folder in self._folders]
        if not NAME.fullmatch(names[0]):
            raise InputError("a draft's name has 32 letters or digits")
        return [folder / each for folder, each in zip(self._folders, names, strict=True)]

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
                draft = json.loads(path.read_bytes()) | {"name": name_of(path)}
                drafts.append((path.stat().st_mtime_ns, draft))
        return (draft for _, draft in sorted(drafts, key=lambda each: -each[0]))


def name_of(draft: Path) -> str:
    """Return the name that the page gave a draft."""
    return draft.stem.rpartition("-")[2]


def _delete(paths: Sequence[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
