"""The names of nodes, which are all whole numbers or all text."""

import re
from collections.abc import Sequence
from decimal import Decimal

from hncseg.io.words import tidy

type Name = int | str

# As programs write them: 7, 7.0, 7.000e+00 or 1e+05. The likes of 007 and 1E5 are text.
WHOLE = re.compile(r"-?(0|[1-9]\d{0,30})(\.\d*)?([eE]\+\d\d)?")


def whole_number(name: str) -> int | None:
    """Return the number that a name stands for, if it is a whole one."""
    if not WHOLE.fullmatch(name):
        return None
    if name.isdecimal():
        return int(name)
    number = Decimal(name)
    return int(number) if number == int(number) else None


class Numbering:
    """Finds a node by a name that was typed elsewhere than in its graph's file."""

    def __init__(self, names: Sequence[Name]) -> None:
        self._numbers = {name: number for number, name in enumerate(names)}
        self._are_numbers = isinstance(names[0], int)

    def find(self, cell: str) -> int | None:
        """Return the node's position, or None if the graph has no such node."""
        name = whole_number(tidy(cell)) if self._are_numbers else tidy(cell)
        return None if name is None else self._numbers.get(name)
