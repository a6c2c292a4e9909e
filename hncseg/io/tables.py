"""CSV and TSV files, read so that they can be written back with only the filled cells changed."""

import csv
import gzip
import io
import json
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from hncseg.arrays import Integers
from hncseg.errors import InputError
from hncseg.io.numbers import is_number
from hncseg.options import DELIMITERS, TableFormat

# Reading takes about fifteen times the text's size in memory.
MAX_BYTES = 2**30
# The delimiter and the header are looked for in this many lines.
OPENING_LINES = 500
GZIP_MAGIC = b"\x1f\x8b"
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
TOTALS = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


class Column(NamedTuple):
    """A column's distinct `values`, trimmed, and the one that each row holds."""

    name: str
    values: list[str]
    codes: Integers


class Record(NamedTuple):
    """The `cells` on the lines from `start` up to `stop`, counted from 0."""

    start: int
    stop: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Table:
    """A file's `lines` as typed, and the `columns` of the rows that `spans` finds in them."""

    name: str
    lines: list[str]
    encoding: str
    delimiter: str
    header: Record | None
    spans: Integers
    columns: list[Column]

    def find(self, name: str) -> int | None:
        """Return the position of the column `name`, in any case if none is spelled just so."""
        for spelled in (str, str.casefold):
            wanted = spelled(tidy(name))
            found = [i for i, column in enumerate(self.columns) if spelled(column.name) == wanted]
            if len(found) > 1:
                raise InputError(f"{self.name}: {len(found)} columns are named {name!r}")
            if found:
                return found[0]
        return None

    def position(self, name: str) -> int:
        """Return the position of a column that must be there."""
        position = self.find(name)
        if position is None:
            names = listed([column.name for column in self.columns])
            raise InputError(
                f"{self.name}: there is no column {name!r}, only {names}; if those are no names, "
                "see --skip-rows, --delimiter, --encoding and --no-header"
            )
        return position

    def unused_name(self, name: str) -> str:
        """Return `name`, numbered if a column has it already."""
        taken = {column.name.casefold() for column in self.columns}
        names = (f"{name}_{number}" if number > 1 else name for number in count(1))
        return next(name for name in names if name.casefold() not in taken)

    def locate(self, column: Column, code: int) -> str:
        """Say where a value first stands, to begin a message."""
        line = self.spans[np.argmax(column.codes == code), 0] + 1
        return f"{self.name}: line {line}: column {column.name!r} holds {column.values[code]!r:.60}"

    def encode(self, fills: Mapping[str, Mapping[int, str]]) -> bytes:
        """Return the file with cells filled by column name and row. New names add columns."""
        edits: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)
        spans, added = self.spans.tolist(), count(len(self.columns))
        for name, cells in fills.items():
            position = self.find(name)
            if position is None:
                position = next(added)
                cells = dict.fromkeys(range(len(spans)), "") | dict(cells)
                if self.header:
                    edits[self.header.start, self.header.stop][position] = name
            for row, cell in cells.items():
                edits[tuple(spans[row])][position] = cell
        lines = self.lines.copy()
        for (start, stop), cells in edits.items():
            edited = _edited("".join(lines[start:stop]), cells, self.delimiter)
            lines[start:stop] = [edited] + [""] * (stop - start - 1)
        try:
            return "".join(lines).encode(self.encoding, "surrogateescape")
        except UnicodeError as error:
            raise InputError(f"{self.name}: the labels do not fit its encoding: {error}") from error


def read_table(file: BinaryIO, name: str, form: TableFormat, label: str | None = None) -> Table:
    """Read a table, passing over titles, blank rows, repeated headers and a last row of totals.

    The column `label` marks the header, and a row may lack it if it comes last.
    """
    try:
        lines, encoding = _read_lines(file, form.encoding)
        delimiter = form.delimiter or _likeliest_delimiter(lines[form.skip_rows :][:OPENING_LINES])
        records = list(_records(lines, form.skip_rows, delimiter))
        header, rows = _split_header(records, form.header, label)
        names = _names(header, rows)
        _square(rows, names, label)
    except (OSError, EOFError, zlib.error, InputError) as error:
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from error
    spans = np.array([row[:2] for row in rows])
    by_column = zip(*(row.cells for row in rows), strict=True)
    columns = list(map(_column, names, by_column, strict=True))
    return Table(name, lines, encoding, delimiter, header, spans, columns)


def compressed_as_named(path: Path, content: bytes) -> bytes:
    """Gzip `content` if the name of `path` says so."""
    return gzip.compress(content, 6, mtime=0) if path.suffix.lower() == ".gz" else content


def tidy(cell: str) -> str:
    """Return the text that a cell stands for, without padding and with one spelling of accents."""
    return unicodedata.normalize("NFC", cell.strip())


def listed(words: Sequence[str], most: int = 8) -> str:
    """Quote the first few `words` for a message."""
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(f"{word!r:.40}" for word in words[:most]) + rest


def _read_lines(file: BinaryIO, encoding: str | None) -> tuple[list[str], str]:
    content = file.read(MAX_BYTES + 1)
    if content.startswith(GZIP_MAGIC):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"the table is over the limit of {MAX_BYTES >> 20:,} MiB of text")
    if content.startswith(WORKBOOK_MAGIC):
        raise InputError("this is a workbook or an archive; save the table as CSV")
    encoding = encoding or json.detect_encoding(content)
    try:  # bytes that are no UTF-8 are carried through unchanged
        lines = io.TextIOWrapper(io.BytesIO(content), encoding, "surrogateescape", "").readlines()
    except (UnicodeError, LookupError) as error:
        raise InputError(f"this is not {encoding} text; see --encoding") from error
    if any("\0" in line for line in lines):
        raise InputError("this is not a CSV or TSV file: it holds binary data")
    return lines, encoding


def _likeliest_delimiter(lines: list[str]) -> str:
    """Return the delimiter that splits the most lines into the same number of cells."""

    def agreement(delimiter: str) -> int:
        unquoted = re.sub(r'"[^"]*"', "", "".join(lines)).splitlines()
        counts = Counter(line.count(delimiter) for line in unquoted if delimiter in line)
        return max(counts.values(), default=0)

    best = max(DELIMITERS, key=agreement)
    return best if agreement(best) else ","


def _records(lines: list[str], first: int, delimiter: str) -> Iterator[Record]:
    """Yield the records that hold more than blanks and dashes."""
    text = islice(lines, first, None)
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = first
    try:
        for cells in reader:
            if any(cell.strip().strip("-") for cell in cells):
                yield Record(start, first + reader.line_num, cells)
            start = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {start + 1}: check its quotation marks ({error})") from error


def _split_header(
    records: list[Record], has_header: bool | None, label: str | None
) -> tuple[Record | None, list[Record]]:
    """Return the header, if there is one, and the rows of data."""
    if not records:
        raise InputError("the table is empty")
    if len(records) > 1 and TOTALS.fullmatch(records[-1].cells[0].strip()):
        records = records[:-1]
    if has_header is False:
        return None, records
    opening = records[:OPENING_LINES]
    at = _naming(opening, label) if label else None
    if at is None:
        at = _first_full(opening)
        if has_header is None and _looks_like_data(opening[at].cells, opening[-1].cells):
            raise InputError(
                f"line {opening[at].start + 1} holds numbers where the columns' names should be; "
                "give --no-header if it is data, or else --header"
            )
    header = records[at]
    rows = [row for row in records[at + 1 :] if row.cells != header.cells]
    if not rows:
        raise InputError("the table has no rows under its header")
    return header, rows


def _naming(records: list[Record], label: str) -> int | None:
    """Return the first record that names the column `label` beside others."""
    for at, record in enumerate(records):
        names = {tidy(cell).casefold() for cell in record.cells} - {""}
        if len(names) > 1 and tidy(label).casefold() in names and not is_number(label):
            return at
    return None


def _first_full(records: list[Record]) -> int:
    """Return the first record that is about as wide as a row and more than half as full."""
    width = Counter(len(record.cells) for record in records).most_common(1)[0][0]
    # The first cell always counts, since a column of row names often has no name itself.
    filled = np.array([1 + sum(bool(c.strip()) for c in record.cells[1:]) for record in records])
    wide = np.array([len(record.cells) >= width - 1 for record in records])
    return int(np.argmax(wide & (2 * filled > np.median(filled))))


def _looks_like_data(cells: list[str], row: list[str]) -> bool:
    """Whether a header has a number above every number of `row`, and does not just count."""
    above = [tidy(cell) for cell, below in zip(cells, row, strict=False) if is_number(below)]
    counts = len(above) > 2 and above == [str(number) for number in range(len(above))]
    return bool(above) and not counts and all(is_number(cell) for cell in above if cell)


def _names(header: Record | None, rows: list[Record]) -> list[str]:
    if header:
        return list(map(tidy, header.cells))
    return [str(number + 1) for number in range(len(rows[0].cells))]


def _square(rows: list[Record], names: list[str], label: str | None) -> None:
    """Give each row a cell a name. Only empty, unnamed or label cells at its end may differ."""
    width = needed = len(names)
    while needed and names[needed - 1].casefold() in ("", tidy(label or "").casefold()):
        needed -= 1
    for start, _, cells in rows:
        if len(cells) != width:
            if len(cells) < needed or any(map(str.strip, cells[width:])):
                raise InputError(
                    f"line {start + 1} has {len(cells)} cells, but the table has {width} columns; "
                    "mend that line, or see --delimiter and --skip-rows"
                )
            cells[:] = (cells + [""] * width)[:width]


def _column(name: str, cells: Iterable[str]) -> Column:
    typed, codes = _distinct(cells)
    values, merged = _distinct(map(tidy, typed))
    return Column(name, values, merged[codes])


def _distinct(cells: Iterable[str]) -> tuple[list[str], Integers]:
    numbers: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, cells), np.int32)
    return list(numbers), codes


def _edited(record: str, cells: Mapping[int, str], delimiter: str) -> str:
    """Return a record's text with some cells replaced, and the others just as they were typed."""
    body = record.rstrip("\r\n")
    if '"' in body:
        mark = re.escape(delimiter)
        typed = re.findall(rf'( *"(?:[^"]|"")*"|[^{mark}]*){mark}', body + delimiter)
    else:
        typed = body.split(delimiter)
    typed += [""] * (max(cells) + 1 - len(typed))
    for position, cell in cells.items():
        plain = not any(special in cell for special in (delimiter, '"', "\r", "\n"))
        typed[position] = cell if plain else '"' + cell.replace('"', '""') + '"'
    return delimiter.join(typed) + record[len(body) :]
