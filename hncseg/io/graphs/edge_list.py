"""Edge lists: a line for each edge, with its two nodes and perhaps a weight."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import replace
from itertools import count, islice, takewhile
from typing import Any

import numpy as np

from hncseg.arrays import Integers
from hncseg.errors import InputError
from hncseg.io.delimited import OPENING_ROWS, Field, Rows
from hncseg.io.graphs.arcs import Arcs, first_of
from hncseg.io.graphs.fields import UNUSED, parse, table_rows, weight_field
from hncseg.io.graphs.heading import Heading
from hncseg.io.graphs.limits import check_size
from hncseg.io.graphs.names import Name, whole_number
from hncseg.io.numbers import is_number
from hncseg.io.words import folded, tidy
from hncseg.options import TableFormat

ADVICE = "; mend it, or see --columns, --delimiter and --skip-rows"
# NetworkX ends each line with the edge's attributes, such as {'weight': 4}.
ATTRIBUTES = re.compile(rb"\{(?=['}])(?:[^\r\n]*?'weight': (?:np\.\w+\()?([^,)}]+))?[^\r\n]*\}")


def read_edge_list(rows: Rows, form: TableFormat) -> Arcs:
    """Read the arcs. Numbered nodes come in rising order, and named ones as they first appear."""
    rows = table_rows(_with_plain_weights(rows), form)
    opening = {line: cells for line, _, cells in rows.opening()}
    heading = Heading.of(opening, form)
    body = _body(rows, opening, heading)
    codes: dict[str, int] = defaultdict(count().__next__)
    columns = [UNUSED] * len(heading.cells)
    start, end, *weighted = heading.columns
    columns[start] = columns[end] = Field("a name", codes.__getitem__, "i")
    for position in weighted:
        sample = (cells[position] for cells in opening.values() if position < len(cells))
        columns[position] = weight_field(sample, form.decimal)
    parsed = parse(body, columns, ADVICE)
    check_size(n_nodes=len(codes))
    texts, u, v = list(map(tidy, codes)), parsed[start], parsed[end]
    _check_names(texts, u, v, body)
    names, node_of = _nodes(texts)
    weights = parsed[weighted[0]] if weighted else np.ones(len(u))
    notes = [*_notes_on_columns(heading, form), *_notes_on_names(names), *_notes_on_case(names)]
    arcs = Arcs(names, node_of[u], node_of[v], weights, body.place, notes=notes)
    if form.header is None and _is_in_doubt(heading, arcs, texts):
        raise InputError(
            f"line {heading.line} may be a header or an edge; give --header or --no-header"
        )
    return arcs


def _with_plain_weights(rows: Rows) -> Rows:
    *_, last = "", *islice(filter(None, map(str.strip, rows.lines())), OPENING_ROWS)
    if not (last.endswith("}") and ATTRIBUTES.search(last.encode(errors="replace"))):
        return rows
    return replace(rows, content=ATTRIBUTES.sub(lambda found: found[1] or b"1", rows.content))


def _body(rows: Rows, opening: Mapping[int, list[str]], heading: Heading) -> Rows:
    """Return the edges' rows. Without a header, only comments may stand above them."""
    if heading.is_header:
        return rows.after(heading.line, opening[heading.line])
    starts = (n for n, cells in opening.items() if n == heading.line or cells[0][:1] not in "#%")
    return rows.after(next(starts) - 1)


def _check_names(texts: Sequence[str], u: Integers, v: Integers, body: Rows) -> None:
    faulty = re.compile("[\udc80-\udcff\r\n]").search
    for code, text in enumerate(texts):
        if not text or faulty(text):
            fault = "is not UTF-8; see --encoding" if text else "is empty"
            if len(text.splitlines()) > 1:
                fault = "runs over several lines; check its quotation marks"
            row = first_of((u == code) | (v == code)) or 0
            raise InputError(f"{body.place(row)}: a node's name {fault}")


def _nodes(texts: Sequence[str]) -> tuple[Sequence[Name], Integers]:
    """Return the distinct names, and the node that each of `texts` stands for."""
    numbers = list(takewhile(lambda number: number is not None, map(whole_number, texts)))
    keys: Sequence[Any] = numbers if len(numbers) == len(texts) else texts
    names = sorted(set(keys)) if keys is numbers else list(dict.fromkeys(keys))
    if names == keys:
        return names, np.arange(len(names), dtype=np.int32)
    nodes = {name: node for node, name in enumerate(names)}
    return names, np.array([nodes[key] for key in keys], np.int32)


def _is_in_doubt(heading: Heading, arcs: Arcs, texts: Sequence[str]) -> bool:
    """Whether a header's titles are also nodes, or a first edge's words occur nowhere else."""
    if heading.is_header:
        return not heading.names_the_weight and any(title in texts for title in heading.titles[:2])
    if len(arcs.u) < 2 or any(map(is_number, heading.cells)):
        return False
    ends = [arcs.u[0], arcs.v[0]]
    return not (np.isin(arcs.u[1:], ends).any() or np.isin(arcs.v[1:], ends).any())


def _notes_on_names(names: Sequence[Name]) -> list[str]:
    """Point out a word among numbered nodes, which may be a gap such as NA."""
    words = [name for name in names if isinstance(name, str) and not name.isdecimal()]
    if not 0 < 2 * len(words) < len(names):
        return []
    return [f"Most nodes are numbers, but {words[0]!r:.40} is a node too."]


def _notes_on_case(names: Sequence[Name]) -> list[str]:
    """Point out the first two names that differ only in capitals or the like."""
    words = [name for name in names if isinstance(name, str)]
    joined = "\n".join(words)
    if folded(joined) == joined and ".\n" not in joined:
        return []
    spellings: dict[str, str] = {}
    for name in words:
        if (first := spellings.setdefault(folded(name), name)) != name:
            return [f"Names are exact, so {first!r:.40} and {name!r:.40} are different nodes."]
    return []


def _notes_on_columns(heading: Heading, form: TableFormat) -> list[str]:
    """Say how a header was read, unless its titles leave no doubt."""
    start, end, *weight = heading.titles
    is_clear = heading.names_the_ends and (heading.names_the_weight or not weight)
    if form.use or is_clear or not heading.is_header:
        return []
    weighing = f", with the weights in {weight[0]!r}" if weight else ""
    return [f"Edges join the columns {start!r} and {end!r}{weighing}; --columns chooses others."]
