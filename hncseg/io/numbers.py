"""Numbers as people type them: with either decimal mark, grouped digits, and signs of money."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from hncseg.arrays import Floats

MARKS = (".", ",")
_UNITS = re.compile(r"^(-?)[$€£¥][^\S\n]?|[^\S\n]?[$€£¥%]$", re.MULTILINE)
_ACCOUNTANTS_MINUS = re.compile(r"^\((.*)\)$|^(.*\d)-$", re.MULTILINE)
_GROUPED = {
    mark: re.compile(
        rf"^[-+]?[1-9]\d{{0,2}}(?:(?:[{other}'’]|[^\S\n])\d{{3}})+(?!\d)", re.MULTILINE
    )
    for mark, other in (MARKS, MARKS[::-1])
}


def parse_numbers(cells: Sequence[str], mark: str) -> Floats | None:
    """Return the cells as finite numbers with the decimal `mark`, or None if one is not."""
    if mark == "." and (plain := _finite(cells)) is not None:
        return plain
    text = "\n".join(cells).replace("−", "-")
    text = _UNITS.sub(r"\1", _ACCOUNTANTS_MINUS.sub(r"-\1\2", text))
    text = _GROUPED[mark].sub(lambda digits: re.sub(r"[^-\d]", "", digits[0]), text)
    if any(other in text for other in MARKS if other != mark):
        return None
    numbers = _finite(text.replace(mark, ".").split("\n"))
    return numbers if numbers is not None and len(numbers) == len(cells) else None


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return any(parse_numbers([cell.strip()], mark) is not None for mark in MARKS)


def _finite(cells: Sequence[str]) -> Floats | None:
    with suppress(ValueError):
        numbers = np.array(cells, float)
        if np.isfinite(numbers).all() and "_" not in "".join(cells):  # Python reads 1_2 as 12
            return numbers
    return None
