"""A table with the weight of each node of a graph."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hncseg.arrays import Floats
from hncseg.errors import InputError
from hncseg.io.delimited import Field, Rows, read_content
from hncseg.io.graphs.arcs import check_weights, first_of
from hncseg.io.graphs.fields import UNUSED, parse, table_rows, weight_field
from hncseg.io.graphs.limits import MAX_BYTES
from hncseg.io.graphs.read import NamedGraph
from hncseg.io.numbers import is_number
from hncseg.io.words import tidy
from hncseg.options import TableFormat

TITLES = ("node", "weight")


def read_node_weights(path: Path, named: NamedGraph, form: TableFormat) -> Floats:
    """Read a row for each node. Of `form`, only the encoding and the decimal mark apply."""
    rows = table_rows(Rows.of(read_content(path, MAX_BYTES), form.encoding), TableFormat())
    opening = {line: cells for line, _, cells in rows.opening()}
    first = next((n for n, cells in opening.items() if any(map(is_number, cells))), max(opening))
    header = opening.get(max((n for n in opening if n < first), default=0), [])
    rows, columns = rows.after(first - 1), [UNUSED] * len(opening[first])
    node, weight = _positions(header, opening[first], first)
    columns[node] = Field("a node of the graph", named.node, "q")
    sample = (cells[weight] for cells in opening.values() if weight < len(cells))
    columns[weight] = weight_field(sample, form.decimal)
    parsed = parse(rows, columns)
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
    titles = [tidy(title).casefold() for title in header[: len(cells)]]
    if set(TITLES) <= set(titles):
        return [titles.index(title) for title in TITLES]
    filled = [k for k, cell in enumerate(cells) if cell.strip()]
    if len(filled) != len(TITLES):
        raise InputError(f"line {line}: give two columns, or title the right ones node and weight")
    return filled
