"""The rows of a graph's file, and its columns of nodes and of weights."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.delimited import OPENING_ROWS, SPACES, Field, Rows
from hncseg.io.graphs.limits import MAX_ARCS, check_size
from hncseg.options import DELIMITERS, TableFormat

UNUSED = Field("anything", bool, "b")
NODE_NUMBER = Field("a node's number", int, "q")
WEIGHT = Field("a weight", float, "d")

# A comment, though not a name such as #tag; and Excel's word on the delimiter.
COMMENT = r"\s*[#%](?![\w,;])|sep=.\s*$"
# Cells between spaces: a line with no other delimiter, or with only a tab or a decimal comma.
SPACED = re.compile(rf"[^{''.join(DELIMITERS)}]*|\d+ +\d+\s+[\d.]+|[^\s,;|]+ +[^\s,;|]+ +\d+,\d+")
THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def table_rows(rows: Rows, form: TableFormat) -> Rows:
    """Return the rows of a table of edges or of nodes, which may also be parted by spaces."""
    rows = rows.without(COMMENT).after(form.skip_rows)
    lines = list(islice(filter(None, map(str.strip, rows.lines())), OPENING_ROWS))
    spaced = sum(bool(SPACED.fullmatch(re.sub(r'"[^"]*"', "_", line))) for line in lines)
    rows = rows.delimited(form.delimiter or (SPACES if 2 * spaced > len(lines) else None))
    if not rows.opening():
        raise InputError("it has no rows")
    return rows


def parse(rows: Rows, fields: Sequence[Field], advice: str = "") -> list[Array]:
    """Return an array for each field."""
    columns = rows.columns(fields, MAX_ARCS + 1, advice)
    check_size(n_arcs=len(columns[0]))
    return list(map(np.asarray, columns))


def weight_field(sample: Iterable[str], decimal: str | None) -> Field:
    """Return a field of weights. A comma is its decimal mark if one in `sample` can only be."""
    commas = (cell.strip() for cell in sample if re.search(r"\d,\d", cell))
    decimal = decimal or ("." if all(map(THOUSANDS.fullmatch, commas)) else ",")
    convert = float if decimal == "." else _with_decimal_comma
    return Field(f"a weight like 1234{decimal}5 (see --decimal)", convert, "d")


def _with_decimal_comma(cell: str) -> float:
    if "." in cell:
        raise ValueError(cell)
    return float(cell.replace(",", "."))
