"""Text files that steer a batch: a list of inputs, and a table of boxes."""

import codecs
import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from hncseg.errors import InputError
from hncseg.io.boxes import Box, BoxList, boxes_in_coco
from hncseg.io.delimited import Rows, decoded, read_content
from hncseg.io.words import word_key

BOX_COLUMNS = ("x0", "y0", "x1", "y1")
BOX_ALIASES = {"xmin": "x0", "ymin": "y0", "xmax": "x1", "ymax": "y1"}
NAME_COLUMNS = ("image", "filename", "file", "path", "name")
CLASS_COLUMNS = ("class", "classname", "category", "label")
MAX_LIST_BYTES = 2**28  # a few million lines


def read_file_list(file: IO[bytes]) -> list[str]:
    """Return the names in a list, one a line or, as `find -print0` gives them, between NULs."""
    content = read_content(file, MAX_LIST_BYTES)
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = decoded(content, "utf-16" if wide else "utf-8-sig")  # a NUL is no sign of UTF-16 here
    if "\0" in text:
        return [name for name in text.split("\0") if name]
    lines = re.split("[\r\n]+", text)
    # Spaces and the quotes of Windows' "Copy as path" go, unless the file's name really has them.
    names = [line if line and Path(line).exists() else line.strip().strip('"') for line in lines]
    return [name for name in names if name]


def read_boxes(path: Path) -> BoxList:
    """Read a table headed image, x0, y0, x1, y1 and perhaps class, or a COCO detection file."""
    try:
        rows = Rows.of(read_content(path, MAX_LIST_BYTES))
        if rows.content.lstrip().startswith((b"{", b"[")):
            return boxes_in_coco("".join(rows.lines()))
        body, columns = _below_header(rows.delimited())
        records = body.before_totals()
        boxes = [_box_in(cells, columns, body.delimiter, line) for line, _, cells in records]
        kinds = Counter(kind for *_, kind in boxes).most_common()
        commonest = {word_key(kind): kind for kind, _ in reversed(kinds)}
        spelled = {kind: commonest[word_key(kind)] for kind, _ in kinds}
        return BoxList.of_rows([(name, box, spelled[kind]) for name, box, kind in boxes])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _below_header(rows: Rows) -> tuple[Rows, list[int]]:
    """Return the rows of boxes, and their columns of name, corners and any class."""
    for _, line, cells in rows.opening():
        titles = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
        titles = [BOX_ALIASES.get(title, title) for title in titles]
        names = [title for title in NAME_COLUMNS if title in titles]
        if names and all(titles.count(corner) == 1 for corner in BOX_COLUMNS):
            kinds = [title for title in CLASS_COLUMNS if title in titles]
            wanted = names[0], *BOX_COLUMNS, *kinds[:1]
            return rows.after(line, cells), [titles.index(title) for title in wanted]
    raise InputError("no line is a header with the columns image, x0, y0, x1, y1, each once")


def _box_in(row: list[str], columns: list[int], delimiter: str, line: int) -> tuple[str, Box, str]:
    name, *cells = (row[column].strip() if column < len(row) else "" for column in columns)
    kind = cells.pop() if len(cells) > len(BOX_COLUMNS) else ""
    try:
        if re.search("[\udc80-\udcff]", name + kind):
            raise InputError("the name is not UTF-8; save the table as CSV UTF-8")
        titled = zip(BOX_COLUMNS, cells, strict=True)
        return name, whole_pixels([_number(title, cell, delimiter) for title, cell in titled]), kind
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None


def _number(title: str, cell: str, delimiter: str) -> float:
    # Those who write 1.234 for a thousand and more do not part their columns with commas.
    if re.fullmatch(rf"[1-9]\d{{0,2}}[,{'' if delimiter == ',' else '.'}]\d{{3}}", cell):
        raise InputError(f"{title} is {cell!r}, thousands or decimals; write it as a plain integer")
    with suppress(ValueError):
        if math.isfinite(number := float(cell.replace(",", "."))):
            return number
    raise InputError(f"{title} is {cell!r}, not a number")


def whole_pixels(coordinates: Sequence[float]) -> Box:
    """Round coordinates, unless they look like the shares of a picture that some tools write."""
    if all(0 <= at <= 1 for at in coordinates) and any(at % 1 for at in coordinates):
        raise InputError("coordinates are in pixels, not in shares of the picture")
    return tuple(math.floor(at + 0.5) for at in coordinates)
