"""The scribbles file, which holds all that is needed to resume.

It is a palette PNG that `hncseg segment` reads as labels and a viewer shows as strokes. The rest
is JSON in its comment, so that one atomic write keeps strokes, box and β together.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple, Self

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.image.hints import BACKGROUND, UNMARKED
from hncseg.io.images import read_fields, read_image
from hncseg.io.png import encode_palette_png
from hncseg.io.scribbles import read_scribbles
from hncseg.pipeline.job import Job
from hncseg.pipeline.provenance import digest
from hncseg.web.document import Document
from hncseg.web.sketch import checked_box, checked_number

KIND = "scribbles"
PALETTE = bytes.fromhex("000000 4ef0a0 ff4d4d")  # none, then --object and --background of the page


@dataclass(frozen=True)
class Record:
    """What the comment holds.

    Attributes
    ----------
    picture
        The fingerprint of the picture drawn on; None if the editor did not write the file.
    """

    picture: str | None = None
    box: tuple[int, ...] | None = None
    beta: float = 0.0

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a file's record, which is empty if it has none or another program's comment."""
        try:
            stored = json.loads(read_fields(path)["Comment"])
            box, beta = checked_box(stored["box"]), checked_number(stored["beta"])
            return cls(stored["picture"], box, beta)
        except KeyError, TypeError, ValueError:
            return cls()


class Earlier(NamedTuple):
    """Saved work. `revision` is given only to a file that a save may replace without asking."""

    base: bytes | None
    record: Record
    revision: str | None


def scribbles_path(job: Job) -> Path:
    """Return where a picture's scribbles are kept."""
    return job.outputs.home / job.outputs.name(KIND, ".png")


def encode_scribbles(labels: Array, record: Record) -> bytes:
    """Return labels as a PNG of coloured strokes on transparency."""
    comment = json.dumps(asdict(record))
    return encode_palette_png(labels, PALETTE, comment=comment, transparency=UNMARKED)


def read_earlier(document: Document) -> Earlier | None:
    """Read the picture's scribbles file, whichever program made it; None if there is none."""
    path = scribbles_path(document.job)
    if not path.is_file():
        return None
    drawn = read_image(path, max_megapixels=document.job.reading.max_megapixels)
    labels, record = read_scribbles(drawn, document.raster), Record.read(path)
    if labels.max() > BACKGROUND:
        raise InputError("they have more labels than object and background")
    revision = digest(path.read_bytes()) if record.picture == document.fingerprint else None
    return Earlier(encode_scribbles(labels, record) if labels.max() else None, record, revision)
