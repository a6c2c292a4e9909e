"""The delimiter and the decimal mark of a table of edges or of nodes."""

import re
from collections.abc import Iterable, Sequence
from copy import replace

import numpy as np

from hncseg.errors import InputError
from hncseg.io.graphs.lines import Column, Lines
from hncseg.options import DELIMITERS, TableFormat

# Empty cells and rules; a comment, though not a name such as #tag; Excel's word on the delimiter.
NO_DATA = r'[\s,;|"-]*$|\s*[#%](?![\w,;])|sep=.$'
# Cells between spaces, though the line has a tab or a decimal comma.
SPACED = re.compile(r"\d+ +\d+\s+[\d.]+|[^\s,;|]+ +[^\s,;|]+ +\d+,\d+")
THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def table_rows(lines: Lines, form: TableFormat) -> Lines:
    """Return the lines that hold cells, with their delimiter."""
    rows = lines.without(NO_DATA).after(form.skip_rows)
    opening = rows.opening()
    if not opening:
        raise InputError("it has no rows")
    delimiter = form.delimiter or _likeliest_delimiter(list(opening.values()))
    return replace(rows, delimiter=None if delimiter == " " else delimiter)


def weight_column(sample: Iterable[str], decimal: str | None) -> Column:
    """Return a column of weights. A comma is its decimal mark if one in `sample` can only be."""
    commas = (cell.strip() for cell in sample if re.search(r"\d,\d", cell))
    decimal = decimal or ("." if all(map(THOUSANDS.fullmatch, commas)) else ",")
    convert = float if decimal == "." else _with_decimal_comma
    return Column(f"a weight like 1234{decimal}5 (see --decimal)", convert, np.float64)


def _with_decimal_comma(cell: str) -> float:
    if "." in cell:
        raise ValueError(cell)
    return float(cell.replace(",", "."))


def _likeliest_delimiter(opening: Sequence[str]) -> str:
    """Return the first delimiter that most lines have, or else a space."""
    unquoted = [re.sub(r'"[^"]*"', "_", text).strip() for text in opening]
    delimited = [text for text in unquoted if not SPACED.fullmatch(text)]
    usual = (mark for mark in DELIMITERS if 2 * sum(mark in t for t in delimited) >= len(opening))
    return next(usual, " ")
