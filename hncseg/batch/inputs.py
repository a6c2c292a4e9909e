"""From the files and folders that the user names to inputs, each with a place in the output."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from copy import replace
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hncseg.pipeline.job import NIFTI_SUFFIXES, STDIO, Report, stem_of, suffix_of

# What is taken from a folder. A file that is named is tried whatever its suffix.
IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".jp2", ".j2k", ".jpx", ".png", ".apng", ".gif"),
    *(".webp", ".avif", ".heic", ".heif", ".hif", ".bmp", ".qoi", ".tga", ".pbm", ".pgm", ".ppm"),
    *(".pnm", ".pfm", ".tif", ".tiff", ".btf", ".tf8", ".lsm", ".stk", ".npy", *NIFTI_SUFFIXES),
}


@dataclass(frozen=True)
class Input:
    """A file under the name that the user knows, and the subfolder of the output that it gets.

    It was `found` in a folder, or else the user named it.
    """

    name: str
    place: Path = Path()
    found: bool = False

    @cached_property
    def path(self) -> Path:
        """The file's absolute path, with links kept so that it keeps its name."""
        return Path(self.name).absolute()


@dataclass
class Listing:
    """The images under some folders, with what was left out of them."""

    images: list[Input] = field(default_factory=list)
    faults: list[Report] = field(default_factory=list)
    other_files: int = 0

    def add_folder(self, folder: str, suffixes: Set[str] = IMAGE_SUFFIXES) -> None:
        """Add a folder's images in order of name, passing over hidden files and folders."""
        for place, entry in self._walk(Path(folder), Path(), ()):
            if suffix_of(entry.name) in suffixes and not _is_pipe(entry):
                self.images.append(Input(entry.path.removeprefix(f".{os.sep}"), place, found=True))
            else:
                self.other_files += 1

    def _walk(
        self, folder: Path, place: Path, above: tuple[Path, ...]
    ) -> Iterator[tuple[Path, os.DirEntry[str]]]:
        real = folder.resolve()
        if any(ancestor.is_relative_to(real) for ancestor in above):  # a link that leads back up
            return
        try:
            with os.scandir(folder) as listed:
                entries = [entry for entry in listed if not entry.name.startswith(".")]
        except OSError as error:
            self.faults.append(Report.failure(str(folder), error.strerror))
            return
        for entry in sorted(entries, key=lambda entry: os.path.normcase(entry.name)):
            if Path(entry).is_dir() if entry.is_symlink() else entry.is_dir():
                yield from self._walk(Path(entry), place / entry.name, (*above, real))
            else:
                yield place, entry


def find_inputs(names: Sequence[str]) -> Listing:
    """List the inputs once each. A folder is mirrored in the output; files go straight into it.

    With several folders, or like names from different folders, the output mirrors the folder
    that holds them all.
    """
    listing, roots = Listing(), []
    for name in dict.fromkeys(names):
        if name not in (STDIO, "") and Path(name).is_dir():
            count = len(listing.images) + len(listing.faults)
            listing.add_folder(name)
            roots.append(os.path.abspath(name))  # noqa: PTH100 (resolve would follow links)
            if len(listing.images) + len(listing.faults) == count:
                listing.faults.append(Report.failure(name, "there is no image in this folder"))
        else:
            listing.images.append(Input(name))
    unique: dict[tuple[str, str], Input] = {}  # as text, which is far quicker than paths
    for image in listing.images:
        unique.setdefault(os.path.split(os.path.abspath(image.name)), image)  # noqa: PTH100
    homes = defaultdict(set)
    for (folder, name), image in unique.items():
        homes[image.place, stem_of(name).casefold()].add(folder)
    if len(roots) > 1 or any(len(folders) > 1 for folders in homes.values()):
        top = os.path.commonpath([*roots, *(folder for folder, _ in unique)])
        unique = {p: replace(each, place=Path(p[0]).relative_to(top)) for p, each in unique.items()}
    listing.images = list(unique.values())
    return listing


def output_stems(images: Sequence[Input], stems_in: Callable[[Path], Set[str]]) -> list[str]:
    """Return each input's stem, with its suffix too where two in one folder would be alike.

    An input keeps that longer stem once it is among the `stems_in` its place, also when run alone.
    """
    names = ["stdin" if image.name == STDIO else os.path.basename(image.name) for image in images]  # noqa: PTH119
    stems = [
        name if name in stems_in(image.place) else stem_of(name)
        for image, name in zip(images, names, strict=True)
    ]
    while True:  # more than once only for the likes of x.jpg, x.png and x.png.tif
        keys = [(image.place, stem.casefold()) for image, stem in zip(images, stems, strict=True)]
        count = Counter(keys)
        longer = [n if count[k] > 1 else s for n, s, k in zip(names, stems, keys, strict=True)]
        if longer == stems:
            return stems
        stems = longer


def _is_pipe(entry: os.DirEntry[str]) -> bool:
    return not entry.is_file(follow_symlinks=False) and Path(entry).is_fifo()
