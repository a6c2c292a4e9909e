"""What an edge list's first rows say of it: its header, if any, and the columns that matter."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Self

from hncseg.errors import InputError
from hncseg.io.numbers import is_number
from hncseg.io.words import tidy
from hncseg.options import TableFormat

END_TITLES = (
    *(("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2")),
    *(("source", "destination"), ("fromnodeid", "tonodeid"), ("u", "v"), ("i", "j")),
)
WEIGHT_TITLES = ("weight", "weights", "w", "similarity", "capacity", "value")


@dataclass(frozen=True)
class Heading:
    """The first full row: its `line`, its `cells`, and whether it is a header.

    Attributes
    ----------
    columns
        The positions of an edge's two ends and, if it has one, of its weight.
    """

    line: int
    cells: Sequence[str]
    is_header: bool
    columns: Sequence[int]

    @classmethod
    def of(cls, opening: Mapping[int, Sequence[str]], form: TableFormat) -> Self:
        """Read the cells of the opening lines, which are given by number."""
        usual = mode(map(len, reversed(list(opening.values()))))
        if usual < 2:
            raise InputError(
                f"line {max(opening)} has one cell, and an edge has two nodes; see --delimiter"
            )
        rows = {n: [*map(tidy, cells)] for n, cells in opening.items() if len(cells) == usual}
        # The first cell does not count, since a column of row numbers often has no title.
        filled = {line: sum(map(bool, cells[1:])) for line, cells in rows.items()}
        line = next(n for n in rows if filled[n] >= mode(reversed(list(filled.values()))))
        cells, below = rows[line], [cells for n, cells in rows.items() if n > line]
        is_header = form.header
        if is_header is None:
            is_header = not all(map(str.isdecimal, form.use)) or _are_titles(cells, below)
        if form.use:
            columns = [_position(wanted, cells, is_header) for wanted in form.use]
        else:
            columns = _titled_columns(cells, below) if is_header else _filled([cells, *below])
        if len(columns) not in (2, 3):
            raise InputError(
                f"line {line}: which of its {len(cells)} columns are the two nodes and the "
                "weight? Give --columns, such as 1,2 or 1,2,3"
            )
        return cls(line, cells, is_header, columns)

    @property
    def titles(self) -> list[str]:
        """The cells over the chosen columns."""
        return [self.cells[position] for position in self.columns]

    @property
    def names_the_ends(self) -> bool:
        """Whether the ends have titles that are usual for them."""
        return tuple(map(_plain, self.titles[:2])) in END_TITLES

    @property
    def names_the_weight(self) -> bool:
        """Whether there is a weight, under a title that is usual for one."""
        return any(_plain(title) in WEIGHT_TITLES for title in self.titles[2:])


def _are_titles(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row has no number, and has either usual titles or words over numbers."""
    if any(is_number(cell) or _plain(cell) in ("nan", "inf") for cell in cells):
        return False
    columns = zip(cells, zip(*below, strict=True), strict=False)
    over_numbers = (title and 2 * sum(map(is_number, rest)) > len(rest) for title, rest in columns)
    return bool(_titled_ends(cells)) or any(over_numbers)


def _titled_columns(titles: Sequence[str], below: Sequence[Sequence[str]]) -> list[int]:
    """Choose by the titles where they are usual, and otherwise by order; none if in doubt."""
    titled, plain = _filled([titles]), list(map(_plain, titles))
    weights = [plain.index(title) for title in WEIGHT_TITLES if title in plain][:1]
    ends = _titled_ends(titles)
    if not ends:
        others = [k for k in titled if k not in weights]
        return others + weights if not weights or len(others) == 2 else []
    numeric = [k for k in titled if k not in ends and any(is_number(row[k]) for row in below)]
    if weights or not numeric:
        return ends + weights
    return ends + numeric if titled == sorted(ends) + numeric else []


def _filled(rows: Sequence[Sequence[str]]) -> list[int]:
    return [k for k, column in enumerate(zip(*rows, strict=True)) if any(column)]


def _titled_ends(cells: Sequence[str]) -> list[int]:
    titles = list(map(_plain, cells))
    pairs = (pair for pair in END_TITLES if set(pair) <= set(titles))
    return [titles.index(title) for title in next(pairs, ())]


def _position(wanted: str, cells: Sequence[str], is_header: bool) -> int:
    titles = [cell.casefold() for cell in cells] if is_header else []
    if wanted.isdecimal() and 1 <= int(wanted) <= len(cells):
        return int(wanted) - 1
    if titles.count(title := tidy(wanted).casefold()) != 1:
        raise InputError(f"--columns: {wanted!r} is not one column of {', '.join(cells):.200}")
    return titles.index(title)


def _plain(title: str) -> str:
    return re.sub(r"[\W_]", "", title).casefold()
