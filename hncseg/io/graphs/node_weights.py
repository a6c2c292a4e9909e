"""A table with the weight of each node of a graph."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hncseg.arrays import Floats
from hncseg.errors import InputError
from hncseg.io.graphs.arcs import check_weights, first_of
from hncseg.io.graphs.content import read_content
from hncseg.io.graphs.delimited import table_rows, weight_column
from hncseg.io.graphs.lines import UNUSED, Column, Lines
from hncseg.io.graphs.names import text_of
from hncseg.io.graphs.read import NamedGraph
from hncseg.io.numbers import is_number
from hncseg.options import TableFormat

TITLES = ("node", "weight")


def read_node_weights(path: Path, named: NamedGraph, form: TableFormat) -> Floats:
    """Read a row for each node. Of `form`, only the encoding and the decimal mark apply."""
    rows = table_rows(Lines.of(read_content(path), form.encoding), TableFormat())
    opening = {line: rows.split(text) for line, text in rows.opening().items()}
    first = next((n for n, cells in opening.items() if any(map(is_number, cells))), max(opening))
    header = opening.get(max((n for n in opening if n < first), default=0), [])
    rows, columns = rows.after(first - 1), [UNUSED] * len(opening[first])
    node, weight = _positions(header, opening[first], first)
    columns[node] = Column("a node of the graph", named.node, np.int64)
    sample = (cells[weight] for cells in opening.values() if weight < len(cells))
    columns[weight] = weight_column(sample, form.decimal)
    parsed = rows.parse(columns)
    nodes, weights = parsed[node], parsed[weight]
    check_weights(weights, rows.place)
    counts = np.bincount(nodes, minlength=named.graph.n_nodes)
    if (row := first_of(counts[nodes] > 1)) is not None:
        raise InputError(f"{rows.place(row)}: the node {named.names[nodes[row]]!r} has two rows")
    if (missing := first_of(counts == 0)) is not None:
        raise InputError(f"the node {named.names[missing]!r} has no row")
    return weights[np.argsort(nodes)]


def _positions(header: Sequence[str], cells: Sequence[str], line: int) -> list[int]:
    """Return the columns with our titles, or else the only two that a row fills."""
    titles = [text_of(title).casefold() for title in header[: len(cells)]]
    if set(TITLES) <= set(titles):
        return [titles.index(title) for title in TITLES]
    filled = [k for k, cell in enumerate(cells) if cell.strip()]
    if len(filled) != len(TITLES):
        raise InputError(f"line {line}: give two columns, or title the right ones node and weight")
    return filled
