"""A table of named columns, which can be written back with only the filled cells changed."""

import gzip
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import median, mode
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Integers
from hncseg.errors import InputError
from hncseg.io.delimited import Field, Record, Rows, fill_columns, read_content
from hncseg.io.numbers import is_number
from hncseg.io.spreadsheet import as_text
from hncseg.io.words import tidy, unescaped
from hncseg.options import TableFormat

MAX_BYTES = 2**30


class Column(NamedTuple):
    """A column's distinct `values`, trimmed, and the one that each row holds."""

    name: str
    values: list[str]
    codes: Integers


@dataclass(frozen=True, eq=False)
class Table:
    """The `columns` of a file's `rows`. `spans` has each row's first and last line."""

    name: str
    rows: Rows
    header: Record | None
    spans: Integers
    columns: list[Column]

    def find(self, name: str) -> int | None:
        """Return the position of the column `name`, in any case if none is spelled just so."""
        for spelled in (str, str.casefold):
            wanted = spelled(unescaped(tidy(name)))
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
        line = self.spans[np.argmax(column.codes == code), 0]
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
                    edits[self.header[:2]][position] = name
            for row, cell in cells.items():
                edits[tuple(spans[row])][position] = cell
        lines = list(self.rows.after(0).lines())
        for (first, last), cells in edits.items():
            edited = _edited("".join(lines[first - 1 : last]), cells, self.rows.delimiter)
            lines[first - 1 : last] = [edited] + [""] * (last - first)
        try:
            return "".join(lines).encode(self.rows.encoding, "surrogateescape")
        except UnicodeError as error:
            raise InputError(f"{self.name}: the labels do not fit its encoding: {error}") from error


def read_table(
    source: Path | bytes, name: str, form: TableFormat, label: str | None = None
) -> Table:
    """Read a table, passing over titles, blank rows, repeated headers and a last row of totals.

    The column `label` marks the header, and a row may lack it if it comes last.
    """
    try:
        rows = Rows.of(read_content(source, MAX_BYTES), form.encoding)
        rows = rows.after(form.skip_rows).delimited(form.delimiter)
        if not (opening := rows.opening()):
            raise InputError("the table is empty")
        header = None if form.header is False else _header(opening, form.header, label)
        if header:
            rows = rows.after(*header[1:])
        titles = header[2] if header else map(str, range(1, len(opening[0][2]) + 1))
        names = [unescaped(tidy(title)) for title in titles]
        spans, typed = array("q"), [_numbering() for _ in names]
        fields = [Field("text", numbers.__getitem__, "i") for numbers in typed]
        codes = [array(field.typecode) for field in fields]
        fill_columns(codes, fields, _squared(rows.before_totals(), names, label, spans))
        if not spans:
            raise InputError("the table has no rows under its header")
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    columns = list(map(_column, names, typed, codes, strict=True))
    return Table(name, rows, header, np.reshape(spans, (-1, 2)), columns)


def compressed_as_named(path: Path, content: bytes) -> bytes:
    """Gzip `content` if the name of `path` says so."""
    return gzip.compress(content, 6, mtime=0) if path.suffix.lower() == ".gz" else content


def listed(words: Sequence[str], most: int = 8) -> str:
    """Quote the first few `words` for a message."""
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(f"{word!r:.40}" for word in words[:most]) + rest


def _header(opening: list[Record], is_given: bool | None, label: str | None) -> Record:
    """Return the first row that names `label` beside others, or else the first full row."""
    if label and not is_number(label):
        for record in opening:
            names = {tidy(cell).casefold() for cell in record[2]} - {""}
            if len(names) > 1 and tidy(label).casefold() in names:
                return record
    rows = [cells for *_, cells in opening]
    # The first cell always counts, since a column of row names often has no name itself.
    filled = [1 + sum(bool(cell.strip()) for cell in cells[1:]) for cells in rows]
    width, usual = mode(map(len, rows)), median(filled)
    at = next((k for k, n in enumerate(filled) if len(rows[k]) >= width - 1 and 2 * n > usual), 0)
    if not is_given and _looks_like_data(rows[at], rows[-1]):
        raise InputError(
            f"line {opening[at][0]} holds numbers where the columns' names should be; "
            "give --no-header if it is data, or else --header"
        )
    return opening[at]


def _looks_like_data(cells: list[str], row: list[str]) -> bool:
    """Whether a header has a number above every number of `row`, and does not just count."""
    above = [tidy(cell) for cell, below in zip(cells, row, strict=False) if is_number(below)]
    counts = len(above) > 2 and above == [str(number) for number in range(len(above))]
    return bool(above) and not counts and all(is_number(cell) for cell in above if cell)


def _squared(
    records: Iterable[Record], names: list[str], label: str | None, spans: array[int]
) -> Iterator[list[str]]:
    """Give each row a cell a name, and add its lines to `spans`.

    Only empty, unnamed or label cells at a row's end may be extra or absent.
    """
    width = needed = len(names)
    while needed and names[needed - 1].casefold() in ("", tidy(label or "").casefold()):
        needed -= 1
    for first, last, cells in records:
        if len(cells) != width:
            if len(cells) < needed or any(map(str.strip, cells[width:])):
                raise InputError(
                    f"line {first} has {len(cells)} cells, but the table has {width} columns; "
                    "mend that line, or see --delimiter and --skip-rows"
                )
            cells = (cells + [""] * width)[:width]
        spans.extend((first, last))
        yield cells


def _numbering() -> dict[str, int]:
    return defaultdict(count().__next__)


def _column(name: str, typed: Iterable[str], codes: array[int]) -> Column:
    values = _numbering()
    merged = np.array([values[tidy(cell)] for cell in typed], np.int32)
    return Column(name, list(values), merged[np.asarray(codes)])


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
        # No spreadsheet runs a plain number, or a sign alone.
        cell = cell if re.fullmatch(r"[-+]?[\d.,]*", cell) else str(as_text(cell))
        plain = not any(special in cell for special in (delimiter, '"', "\r", "\n"))
        typed[position] = cell if plain else '"' + cell.replace('"', '""') + '"'
    return delimiter.join(typed) + record[len(body) :]
