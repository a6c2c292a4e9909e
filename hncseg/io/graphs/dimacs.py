"""DIMACS files: a problem line, perhaps a source and a sink, and then `e` edges or `a` arcs."""

import re
from copy import replace

import numpy as np

from hncseg.errors import InputError
from hncseg.io.delimited import Field, Rows
from hncseg.io.graphs.arcs import Arcs
from hncseg.io.graphs.fields import NODE_NUMBER, WEIGHT, parse
from hncseg.io.graphs.limits import check_size

COMMENT = r"\s*c"
PROBLEM = re.compile(r"\s*p\s+([a-z]+)\s+(\d{1,18})\s+(\d{1,18})\s*")
TERMINAL = re.compile(r"\s*n\s+(\d{1,18})\s+([st])\s*")
KIND = Field("a or e", "ea".index, "b")  # 1 for an arc


def is_dimacs(rows: Rows) -> bool:
    """Whether the first line that is no comment states a problem."""
    text = next(filter(str.strip, rows.without(COMMENT).lines()), "")
    return bool(PROBLEM.fullmatch(text))


def read_dimacs(rows: Rows) -> Arcs:
    """Read a file for which `is_dimacs` holds. Its source and sink become seeds."""
    rows = rows.without(COMMENT)
    line, _, problem = next(iter(rows))
    n_nodes, count = map(int, problem[2:])
    check_size(n_nodes=n_nodes, n_arcs=count)
    body, sources, sinks = _terminals(rows.after(line), n_nodes)
    *_, first_arc = next(iter(body), (0, 0, [""]))
    is_weighted = len(first_arc) > 3
    kinds, u, v, *values = parse(body, [KIND, NODE_NUMBER, NODE_NUMBER] + [WEIGHT] * is_weighted)
    if len(u) != count:
        raise InputError(f"line {line} promises {count:,} edges, but {len(u):,} follow")
    weights = values[0] if values else np.ones(count)
    arcs = Arcs(range(1, n_nodes + 1), u - 1, v - 1, weights, body.place, kinds > 0, sources, sinks)
    return _with_terminal_edges(arcs) if sources or sinks else arcs


def _terminals(rows: Rows, n_nodes: int) -> tuple[Rows, list[int], list[int]]:
    """Return the lines below the node lines, and the sources and sinks that those name."""
    seeds: dict[str, list[int]] = {"s": [], "t": []}
    for line, _, cells in rows:
        if cells[0] != "n":
            break
        found = TERMINAL.fullmatch(" ".join(cells))
        if not found or not 1 <= int(found[1]) <= n_nodes:
            raise InputError(
                f"line {line}: a node's line must be n, a number from 1 to {n_nodes}, and s or t; "
                "weights go in --node-weights"
            )
        seeds[found[2]].append(int(found[1]) - 1)
        rows = rows.after(line)
    return rows, seeds["s"], seeds["t"]


def _with_terminal_edges(arcs: Arcs) -> Arcs:
    """Make an edge of each arc out of a source or into a sink, since every cut treats it as one.

    No cut counts an arc into a source or out of a sink, so those are left out.
    """
    u, v, sources, sinks = arcs.u, arcs.v, arcs.sources, arcs.sinks
    uncut = arcs.directed & (np.isin(v, sources) | np.isin(u, sinks))
    kept = np.flatnonzero(~uncut)
    inner = arcs.directed & ~(np.isin(u, sources) | np.isin(v, sinks))
    # The opposite of an arc that is kept stands for the same edge, and needs no word.
    n_nodes = len(arcs.names)
    lone = np.flatnonzero(uncut)[~np.isin((v * n_nodes + u)[uncut], (u * n_nodes + v)[kept])]
    text = "Arcs into the source or out of the sink are left out, since no cut counts them"
    return replace(
        arcs,
        u=u[kept],
        v=v[kept],
        weights=arcs.weights[kept],
        place=lambda k: arcs.place(int(kept[k])),
        directed=inner[kept],
        notes=[f"{text}: see {arcs.place(int(k))}." for k in lone[:1]],
    )
