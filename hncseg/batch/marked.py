"""Finding examples: scribbles, and the picture that each was drawn on."""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from hncseg.batch.inputs import IMAGE_SUFFIXES, Listing
from hncseg.batch.pairing import SCRIBBLES_ENDING
from hncseg.errors import InputError
from hncseg.io.caption import Caption
from hncseg.pipeline.job import RECORDS, stem_of
from hncseg.pipeline.provenance import digest, way_to


class Marked(NamedTuple):
    """An example's two files. Those of the editor have a caption, and may be blank."""

    picture: Path
    scribbles: Path
    caption: Caption | None

    @property
    def is_blank(self) -> bool:
        """Whether it only names the classes."""
        return self.caption is not None and self.caption.version > 1 and not self.caption.drawn


def marked_among(folders: Sequence[Path], output: Path | None = None) -> list[Marked]:
    """Return the examples of some folders, once each. The editor's `output` may have none yet."""
    found = (each for folder in folders for each in _marked_in(folder, folder == output))
    return list({each.scribbles.resolve(): each for each in found}.values())


def _marked_in(folder: Path, is_output: bool) -> Iterator[Marked]:
    """Give each `STEM_scribbles` with its picture, which is beside it or where a pointer says.

    No strokes may be left over, except in a folder that the editor writes to.
    """
    listing = Listing()
    listing.add_folder(str(folder), IMAGE_SUFFIXES)
    paths = [image.path for image in listing.images]
    drawn = [path for path in paths if stem_of(path.name).endswith(SCRIBBLES_ENDING)]
    is_output = is_output or any(pointer_of(path).exists() for path in drawn)
    if not (drawn or is_output):
        raise InputError(f"{folder} has no STEM_scribbles.png; draw some with hncseg edit")
    by_stem = defaultdict(list)
    for path in paths:
        for stem in path.name, stem_of(path.name):
            by_stem[path.parent, normalize("NFC", stem + SCRIBBLES_ENDING)].append(path)
    for scribbles in drawn:
        found = Marked(Path(), scribbles, Caption.read(scribbles))
        beside = by_stem[scribbles.parent, normalize("NFC", stem_of(scribbles.name))]
        if found.is_blank:
            yield found
            continue
        match _pointed_to(scribbles) or beside:
            case [picture]:
                yield found._replace(picture=picture)
            case [] if is_output:
                why = "its picture has moved or changed, or it was not saved with --examples"
                logging.getLogger("hncseg").warning("%s is passed over: %s.", scribbles, why)
            case []:
                raise InputError(f"{scribbles} has no picture beside it")
            case several:
                names = " and ".join(path.name for path in several)
                raise InputError(
                    f"{scribbles} fits {names}; name it {several[0].name}_scribbles.png"
                )


def pointer_of(scribbles: Path) -> Path:
    """Return the hidden file that leads to their picture. Scribbles get shared, so hold no path."""
    return scribbles.parent / RECORDS / f"{digest(os.fsencode(scribbles.name))}.picture"


def encode_pointer(picture: Path, folder: Path) -> bytes:
    """Return such a file, for scribbles in this folder."""
    picture = picture.resolve()
    return json.dumps({"way": way_to(picture, folder), "content": digest(picture)}).encode()


def _pointed_to(scribbles: Path) -> Sequence[Path]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(pointer_of(scribbles).read_bytes())
        picture = (scribbles.parent / stored["way"]).resolve()
        if digest(picture) == stored["content"]:
            return [picture]
    return []
