"""Finding, by name, the scribbles, box or truth that belongs to an image."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Generic, TypeVar

from hncseg.batch.inputs import IMAGE_SUFFIXES, Listing
from hncseg.errors import InputError

Item = TypeVar("Item")


class Pairing(Generic[Item]):
    """Items named as images are: `cat`, `cat.jpg` or `pets/cat`.

    An item fits an image whose path ends in its name. The one that names most folders wins.
    """

    def __init__(self, named: Iterable[tuple[str, Item]], what: str, where: Path) -> None:
        self._what, self._where = what, where
        self._items: dict[tuple[str, ...], list[Item]] = defaultdict(list)
        for name, item in named:
            parts = _path(name.replace("\\", "/")).parts
            self._items[tuple(part for part in parts if part != "..")].append(item)

    def find(self, image: Path) -> Item:
        """Return the one item that fits an image, which is never the image itself."""
        path = _path(image.as_posix())
        folders = path.parent.parts
        for depth in range(len(folders) + 1):
            for name in (path.name, path.stem):
                fits = self._items.get((*folders[depth:], name), ())
                found = list(dict.fromkeys(item for item in fits if item != image))
                if len(found) > 1:
                    listed = " and ".join(str(getattr(item, "name", item)) for item in found[:2])
                    raise InputError(f"{self._where} has more than one match for it: {listed}")
                if found:
                    return found[0]
        raise InputError(f"{self._where} has no {self._what} named {image.stem}")


def _path(name: str) -> PurePosixPath:
    """Spell accents one way: macOS names files with another form than people type."""
    return PurePosixPath(unicodedata.normalize("NFC", name))


def files_in(folder: Path, what: str, *endings: str) -> Pairing[Path]:
    """Pair the images in a folder by stem. A stem may have one of `endings` added to it."""
    listing = Listing()
    listing.add_folder(str(folder))
    named = [
        ((file.place / file.path.stem.removesuffix(ending)).as_posix(), file.path)
        for file in listing.images
        for ending in ("", *endings)
    ]
    return Pairing(named, what, folder)


def rows_in(table: Path, what: str, rows: Iterable[tuple[str, Item]]) -> Pairing[Item]:
    """Pair the rows of a table, whatever the case of the suffixes in it."""
    named = []
    for name, item in rows:
        stem, dot, suffix = name.rpartition(".")
        spellings = (
            (suffix.lower(), suffix.upper()) if f".{suffix.lower()}" in IMAGE_SUFFIXES else ()
        )
        named += [(stem + dot + spelling, item) for spelling in (suffix, *spellings)]
    return Pairing(named, what, table)
