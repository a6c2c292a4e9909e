"""Finding, by name, the scribbles, box or truth that belongs to an image or a result."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from hncseg.batch.inputs import IMAGE_SUFFIXES, Input, Listing
from hncseg.errors import InputError, OptionError
from hncseg.pipeline.job import NIFTI_SUFFIXES, stem_of

# What may follow the picture's stem in a file's name. A result is named as a truth is.
SCRIBBLES_ENDING = "_scribbles"
TRUTH_ENDINGS = ("_mask", "_labels", "_truth", "_gt")
LABEL_SUFFIXES = {
    *(".png", ".tif", ".tiff", ".bmp", ".gif", ".jpg", ".jpeg", ".pgm", ".webp", ".npy", ".mat"),
    *NIFTI_SUFFIXES,
}


class Pairing[Item]:
    """Items named as images are: `cat`, `cat.jpg` or `pets/cat`.

    An item fits an image whose path ends in its name. The one that names most folders wins.
    """

    def __init__(self, named: Iterable[tuple[str, Item]], what: str, where: Path) -> None:
        self._what, self._where = what, where
        self._items: dict[tuple[str, ...], list[Item]] = defaultdict(list)
        self._unused: dict[tuple[str, ...], str] = {}
        for name, item in named:
            key = _key(name)
            self._items[key].append(item)
            self._unused[key] = name

    def find(self, image: Path) -> Item:
        """Return the one item that fits an image, which is never the image itself."""
        *folders, own = image.parts
        for depth in range(len(folders) + 1):
            for name in (own, stem_of(own)):
                key = _key("/".join((*folders[depth:], name)))
                fits = self._items.get(key, ())
                self._unused.pop(key, None)
                found = list(dict.fromkeys(item for item in fits if item != image))
                if len(found) > 1:
                    listed = " and ".join(str(getattr(item, "name", item)) for item in found[:2])
                    raise InputError(f"{self._where} has more than one match for it: {listed}")
                if found:
                    return found[0]
        raise InputError(f"{self._where} has no {self._what} named {stem_of(image.name)}")

    def unused(self) -> list[str]:
        """Return the names that fitted none of the images asked about."""
        return list(self._unused.values())


class Pair(NamedTuple):
    """A truth, and the results that bear its name: one, if all is well."""

    name: str
    found: list[Path]
    truth: Path

    def result(self) -> Path:
        """Return the one result."""
        if len(self.found) == 1:
            return self.found[0]
        names = " and ".join(map(str, self.found))
        raise InputError(f"{self.truth}: {f'{names} both match' if names else 'it has no result'}")


def files_in(folder: Path, what: str, *endings: str) -> Pairing[Path]:
    """Pair the images in a folder by stem. A stem may have one of `endings` added to it."""
    named = [
        (name, file.path)
        for file in files_under(folder, IMAGE_SUFFIXES)
        for name in _names(file, endings)
    ]
    return Pairing(named, what, folder)


def pair_with_truth(found: Path, truth: Path) -> list[Pair]:
    """Pair two files; or, in folders, each truth with the result of the same relative name."""
    if not found.is_dir() and not truth.is_dir():
        return [Pair(stem_of(truth.name), [found], truth)]
    results, truths = _labels_by_name(found), _labels_by_name(truth)
    if not found.is_dir():
        truths = {name: paths for name, paths in truths.items() if name in results}
    if not truths.keys() & results.keys():
        raise OptionError(f"no mask in {found} has the name of one in {truth}")
    return [
        Pair(name, results.get(name, []), path) for name, paths in truths.items() for path in paths
    ]


def _labels_by_name(root: Path) -> dict[str, list[Path]]:
    """Group label files by name. One with an ending wins, since the other may be the picture."""
    with_ending: dict[str, list[Path]] = defaultdict(list)
    bare: dict[str, list[Path]] = defaultdict(list)
    for file in files_under(root, LABEL_SUFFIXES):
        names = _names(file, TRUTH_ENDINGS)
        (with_ending if len(names) > 1 else bare)[names[-1]].append(Path(file.name))
    return dict(sorted((bare | with_ending).items()))


def files_under(root: Path, suffixes: Set[str]) -> list[Input]:
    """Return a folder's files with these suffixes, or the one file that `root` is."""
    if not root.is_dir():
        return [Input(str(root))]
    listing = Listing()
    listing.add_folder(str(root), suffixes)
    return listing.images


def _names(file: Input, endings: Sequence[str]) -> list[str]:
    """Return a file's relative name without its suffix, and then without any ending that it has."""
    name = str(_path((file.place / stem_of(file.name)).as_posix()))
    return [name, *(name.removesuffix(ending) for ending in endings if name.endswith(ending))]


def _key(name: str) -> tuple[str, ...]:
    """Return a name's parts, whatever its slashes and the case of an image's suffix."""
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    stem, dot, suffix = name.rpartition(".")
    name = stem + dot + suffix.lower() if f".{suffix.lower()}" in IMAGE_SUFFIXES else name
    return tuple(part for part in name.split("/") if part not in ("", ".", ".."))


def _path(name: str) -> PurePosixPath:
    """Spell accents one way: macOS names files with another form than people type."""
    return PurePosixPath(unicodedata.normalize("NFC", name))
