"""Reading a graph's file, whose format is told by its content."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hncseg.errors import InputError
from hncseg.graph import Graph
from hncseg.io.delimited import WORKBOOK_MAGIC, Rows, read_content
from hncseg.io.graphs import limits
from hncseg.io.graphs.arcs import Arcs
from hncseg.io.graphs.dimacs import is_dimacs, read_dimacs
from hncseg.io.graphs.edge_list import read_edge_list
from hncseg.io.graphs.matrices import BANNER, read_matrix_market, read_npz
from hncseg.io.graphs.names import Name, Numbering
from hncseg.options import TableFormat


@dataclass(frozen=True, eq=False)
class NamedGraph:
    """A graph with its nodes' `names`, the seeds that its file gives, and notes on its reading."""

    graph: Graph
    names: Sequence[Name]
    sources: Sequence[int]
    sinks: Sequence[int]
    notes: Sequence[str]

    def node(self, name: str) -> int:
        """Return the position of the node that a user names."""
        node = self._numbering.find(name)
        if node is None:
            first, last = self.names[0], self.names[-1]
            raise InputError(
                f"there is no node {name!r:.60}; the first is {first!r:.40}, the last {last!r:.40}"
            )
        return node

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self.names)


def read_graph(source: Path | bytes, form: TableFormat, undirected: bool = False) -> NamedGraph:
    """Read a graph. `form` is for an edge list; if `undirected`, opposite arcs add up."""
    arcs = _read_arcs(read_content(source, limits.MAX_BYTES), form)
    graph, notes = arcs.graph(undirected)
    return NamedGraph(graph, arcs.names, arcs.sources, arcs.sinks, notes)


def _read_arcs(content: bytes, form: TableFormat) -> Arcs:
    if content.startswith(WORKBOOK_MAGIC):  # a zip archive, or an old workbook to be refused
        return read_npz(content)
    rows = Rows.of(content, form.encoding)
    first = next(filter(None, map(str.strip, rows.lines())), "")
    if first.lower().startswith(BANNER):
        return read_matrix_market(rows, first)
    return read_dimacs(rows) if is_dimacs(rows) else read_edge_list(rows, form)
