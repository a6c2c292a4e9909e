"""Lines of text that keep their numbers, and the columns that NumPy parses from them."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from copy import replace
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.graphs.content import MAX_ARCS, check_size

OPENING_LINES = 200  # a file's layout is read from this many


class Column(NamedTuple):
    """What a column's cells must be, in words for a message, and how they become numbers."""

    expected: str
    convert: Callable[[str], Any]
    dtype: type


UNUSED = Column("anything", bool, np.bool_)
NODE_NUMBER = Column("a node's number", int, np.int64)
WEIGHT = Column("a weight", float, np.float64)


@dataclass(frozen=True)
class Lines:
    """The lines of UTF-8 `content` from line `first` on, but for those that match `skipped`.

    A `delimiter` of None is any white space.
    """

    content: bytes
    first: int = 1
    skipped: str = r"\s*$"
    delimiter: str | None = None

    @classmethod
    def of(cls, content: bytes, encoding: str | None = None) -> Self:
        """Decode a file. Stray bytes are kept, since they do no harm in a comment."""
        encoding = encoding or json.detect_encoding(content)
        try:
            content = content.decode(encoding, "surrogateescape").encode(errors="surrogateescape")
        except (UnicodeError, LookupError) as error:
            raise InputError(f"this is not {encoding} text; see --encoding") from error
        if b"\0" in content:
            raise InputError("this is no edge list, Matrix Market, DIMACS or SciPy .npz file")
        return cls(content)

    def __iter__(self) -> Iterator[tuple[int, str]]:
        text = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", "surrogateescape")
        is_skipped = re.compile(self.skipped).match
        numbered = islice(enumerate(text, 1), self.first - 1, None)
        return (line for line in numbered if not is_skipped(line[1]))

    def after(self, number: int) -> Lines:
        """Return the lines below this one."""
        return replace(self, first=number + 1)

    def without(self, pattern: str) -> Lines:
        """Return the lines whose start does not match a regular expression."""
        return replace(self, skipped=f"{self.skipped}|{pattern}")

    def opening(self) -> dict[int, str]:
        """Return the first lines by number, without their line breaks."""
        return {number: text.rstrip("\n") for number, text in islice(self, OPENING_LINES)}

    def place(self, row: int) -> str:
        """Say where a row of `parse` stands. It is searched for, as only faults need it."""
        return f"line {next(islice(self, row, None))[0]}"

    def split(self, text: str) -> list[str]:
        """Return the cells of one line."""
        return self._load([text], object).tolist()

    def parse(self, columns: Sequence[Column], advice: str = "") -> list[Array]:
        """Return an array for each column, or name the line that does not fit them."""
        count, last = 0, (0, "")

        def texts() -> Iterator[str]:
            nonlocal count, last
            for count, last in enumerate(islice(self, MAX_ARCS + 1), 1):  # noqa: B007
                yield last[1]

        if next(iter(self), None) is None:
            return [np.empty(0, column.dtype) for column in columns]
        fields = [(str(k), column.dtype) for k, column in enumerate(columns)]
        converters = {k: column.convert for k, column in enumerate(columns)}
        try:
            table = self._load(texts(), fields, converters)
        except ValueError as error:
            fault = self._open_quote(last[0]) or self._misfit(*last, columns) + advice
            raise InputError(fault) from error
        if len(table) < count:
            raise InputError(self._open_quote(last[0]) or "a name runs over several lines")
        check_size(n_arcs=count)
        return [np.ascontiguousarray(table[name]) for name, _ in fields]

    def _load(self, texts: Any, dtype: Any, converters: Any = None) -> Array:
        return np.loadtxt(texts, dtype, None, self.delimiter, converters, ndmin=1, quotechar='"')

    def _open_quote(self, last: int) -> str | None:
        """Name a line up to `last` whose quotation runs on into the next."""
        for number, text in self:
            if number <= last and text.count('"') % 2 and self.split(text)[-1].endswith("\n"):
                return f"line {number}: a quotation mark is not closed"
        return None

    def _misfit(self, number: int, text: str, columns: Sequence[Column]) -> str:
        cells = self.split(text)
        if len(cells) == len(columns):
            for cell, column in zip(cells, columns, strict=True):
                try:
                    column.dtype(column.convert(cell))
                except ValueError, OverflowError:
                    return f"line {number}: {cell!r:.60} is not {column.expected}"
        return f"line {number}: {len(columns)} cells are expected, not {text.strip()!r:.60}"
