"""The one reader of delimited text: tables to classify, lists of boxes, and graph files.

Python's `csv` splits the cells. Rows keep their lines' numbers, for messages and for writing a
table back as it was typed. NumPy is not loaded here.
"""

import csv
import gzip
import io
import json
import re
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import replace
from dataclasses import dataclass
from itertools import batched, chain, filterfalse, islice, pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

from hncseg.errors import InputError
from hncseg.options import DELIMITERS

GZIP_MAGIC = b"\x1f\x8b"
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A file's layout is read from this many rows.
OPENING_ROWS = 500
# Rows converted at once: enough to hide Python's overhead, few enough to stay in the cache.
BATCH_ROWS = 256
# As a delimiter, this stands for any run of spaces and tabs.
SPACES = " "
TOTALS = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)

# A row's first and last line, counted from 1, and its cells.
type Record = tuple[int, int, list[str]]


class Field(NamedTuple):
    """What a column's cells must be, in words, and how they become items of an `array` type."""

    expected: str
    convert: Callable[[str], Any]
    typecode: str


def read_content(source: Path | bytes | IO[bytes], limit: int) -> bytes:
    """Return what a file holds, unpacked if it is gzipped."""
    try:
        if isinstance(source, Path):
            with source.open("rb") as file:
                return read_content(file, limit)
        content = source if isinstance(source, bytes) else source.read(limit + 1)
        if content.startswith(GZIP_MAGIC):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from error
    if len(content) > limit:
        raise InputError(f"it is over the limit of {limit:,} bytes")
    return content


def decoded(content: bytes, encoding: str) -> str:
    """Return a file's text. Stray bytes are kept, to be written back or to name a file."""
    try:
        return content.decode(encoding, "surrogateescape")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"this is not {encoding} text") from error


@dataclass(frozen=True)
class Rows:
    """The rows of UTF-8 `content` after `skipped` lines. `encoding` is that of its file.

    Lines that match `comment`, rows of only blanks and dashes, and repeats of `header` are none.
    """

    content: bytes
    encoding: str
    delimiter: str = SPACES
    skipped: int = 0
    comment: str | None = None
    header: list[str] | None = None

    @classmethod
    def of(cls, content: bytes, encoding: str | None = None) -> Self:
        """Decode a file, by default as UTF-8, 16 or 32."""
        if content.startswith(WORKBOOK_MAGIC):
            raise InputError("this is a workbook or an archive; save the table as CSV")
        encoding = encoding or json.detect_encoding(content)
        content = decoded(content, encoding).encode(errors="surrogateescape")
        if b"\0" in content:
            raise InputError("this is not a text file: it holds binary data")
        return cls(content, encoding)

    def __iter__(self) -> Iterator[Record]:
        reader, last = self._reader(self.lines()), self.skipped
        try:
            for cells in reader:
                first, last = last + 1, self.skipped + reader.line_num
                if self._is_row(cells):
                    yield first, last, cells
        except csv.Error as error:
            raise InputError(f"line {last + 1}: check its quotation marks ({error})") from error

    def columns(self, fields: Sequence[Field], most: int, advice: str = "") -> list[array[Any]]:
        """Convert up to `most` rows, or name the line that does not fit the `fields`."""
        # Lines are counted only after a fault.
        lines = replace(self, comment=None).lines()
        reader = self._reader(filterfalse(re.compile(self.comment or "(?!)").match, lines))
        columns = [array(field.typecode) for field in fields]
        try:
            fill_columns(columns, fields, islice(filter(self._is_row, reader), most))
        except (ValueError, OverflowError, csv.Error) as error:
            misfits = _misfits(islice(self, max(len(columns[0]) - BATCH_ROWS, 0), None), fields)
            raise InputError(next(misfits) + advice) from error
        return columns

    def lines(self) -> Iterator[str]:
        """Yield the lines as they are typed, with comments made empty."""
        text = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", "surrogateescape", newline="")
        lines = islice(text, self.skipped, None)
        if self.comment is None:
            return lines
        is_comment = re.compile(self.comment).match
        return ("" if is_comment(line) else line for line in lines)

    def delimited(self, delimiter: str | None = None) -> Rows:
        """Return the rows with this delimiter, or with the one that parts them most regularly."""
        lines = list(islice(filter(str.strip, self.lines()), OPENING_ROWS))
        return replace(self, delimiter=delimiter or _most_regular(lines))

    def after(self, line: int, header: list[str] | None = None) -> Rows:
        """Return the rows below a line. Files that were joined repeat their `header`."""
        return replace(self, skipped=line, header=header)

    def without(self, comment: str) -> Rows:
        """Return the rows but for lines whose start matches a regular expression."""
        return replace(self, comment=comment)

    def before_totals(self) -> Iterator[Record]:
        """Yield the rows but for a last one of totals."""
        for record, following in pairwise(chain(self, [None])):
            if record and (following or not TOTALS.fullmatch(record[2][0].strip())):
                yield record

    def opening(self) -> list[Record]:
        """Return the first rows."""
        return list(islice(self, OPENING_ROWS))

    def place(self, row: int) -> str:
        """Say where a row stands. It is searched for, as only faults need it."""
        return f"line {next(islice(self, row, None))[0]}"

    def _reader(self, lines: Iterator[str]) -> Any:
        if self.delimiter == SPACES:
            lines = map(str.strip, lines)
            lines = map(str.expandtabs, lines) if b"\t" in self.content else lines
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)

    def _is_row(self, cells: list[str]) -> bool:
        if cells and (cells[0].isalnum() or "".join(cells).strip(" \t\r\n\xa0-")):
            return cells != self.header
        return False


def fill_columns(
    columns: Sequence[array[Any]], fields: Sequence[Field], rows: Iterable[list[str]]
) -> None:
    """Convert the cells of `rows`, and append them to the `columns`."""
    for batch in batched(rows, BATCH_ROWS, strict=False):
        for column, field, cells in zip(columns, fields, zip(*batch, strict=True), strict=True):
            hash(cells)  # with their hashes known, look-ups of names overlap their cache misses
            column.fromlist(list(map(field.convert, cells)))


def _misfits(records: Iterable[Record], fields: Sequence[Field]) -> Iterator[str]:
    for line, _, cells in records:
        if len(cells) != len(fields):
            yield f"line {line}: {len(fields)} cells are expected, not {len(cells)}"
        for cell, field in zip(cells, fields, strict=False):
            try:
                array(field.typecode, [field.convert(cell)])
            except ValueError, OverflowError:
                yield f"line {line}: {cell!r:.60} is not {field.expected}"


def _most_regular(lines: list[str]) -> str:
    """Return the delimiter that splits the most lines into the same number of cells.

    `csv.Sniffer` gives up at a title, and CleverCSV splits a cell such as 1,5 kg at its comma.
    """

    def agreement(delimiter: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):  # a cell that runs on is named when the rows are read
            widths.update(map(len, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)))
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(DELIMITERS, key=agreement)
    return best if agreement(best) else ","
