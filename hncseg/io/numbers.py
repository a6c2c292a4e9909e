"""Numbers as people type them: with either decimal mark, grouped digits, of money and units."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from hncseg.arrays import Floats

MARKS = (".", ",")
_SIGNS = re.compile(r"^(-?)[$€£¥][^\S\n]?|[^\S\n]?[$€£¥%]$", re.MULTILINE)
_CURRENCY = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|US[$]|R[$]|₹"
_AMOUNT = r"[-+−]?[.,]?\d[\d.,'’\s]*?(?:[eE][-+]?\d+)?"
# A unit starts with a letter or the like, and has digits only as powers, as in 3 kg/m2.
_UNIT = r"(?![eE][-+]?\d)(?:[^\W\d_]|[°/‰₹\"″])(?:[^\s\d]|\d(?!\d)){0,15}(?: [^\W\d]+)?"
_QUANTITY = re.compile(rf"({_AMOUNT})\s?({_UNIT})|({_CURRENCY})\s?({_AMOUNT})")
# A column's unit is judged on this many values. More kinds than this are words, as in addresses.
JUDGED_VALUES, MOST_UNITS = 200, 4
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
    text = _SIGNS.sub(r"\1", _ACCOUNTANTS_MINUS.sub(r"-\1\2", text))
    text = _GROUPED[mark].sub(lambda digits: re.sub(r"[^-\d]", "", digits[0]), text)
    if any(other in text for other in MARKS if other != mark):
        return None
    numbers = _finite(text.replace(mark, ".").split("\n"))
    return numbers if numbers is not None and len(numbers) == len(cells) else None


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return any(parse_numbers([cell.strip()], mark) is not None for mark in MARKS)


def without_unit(cells: list[str]) -> tuple[list[str], str]:
    """Take off the unit that most cells have, as kg in 3.1 kg, and return it too."""
    judged = cells[:: 1 + len(cells) // JUDGED_VALUES]
    [(unit, count)] = Counter(_split(cell)[1] for cell in judged).most_common(1) or [("", 0)]
    if not unit or 2 * count <= len(judged):
        return cells, ""
    split = zip(cells, map(_split, cells), strict=True)
    return [amount if own == unit else cell for cell, (amount, own) in split], unit


def has_mixed_units(cells: Sequence[str]) -> bool:
    """Whether cells are measures such as 1.2 kg, 800 g and 3, and not codes such as 12A."""
    split = list(map(_split, cells))
    measures = sum(bool(re.search(r"\d[.,\s]", cell)) for cell in cells)
    few_units = len({unit for _, unit in split}) <= min(MOST_UNITS, len(cells) // MOST_UNITS)
    return few_units and 2 * measures > len(cells) and all(is_number(part) for part, _ in split)


def _split(cell: str) -> tuple[str, str]:
    """Return a cell's amount and its unit, in which only m for milli differs from its capital."""
    found = _QUANTITY.fullmatch(cell)
    if not found:
        return cell, ""
    unit = re.sub(r"(?<=\w\w)s$", "", found[2] or found[3])  # 1 year, 2 years
    return found[1] or found[4], unit if re.match("[mM][A-Z]", unit) else unit.lower()


def _finite(cells: Sequence[str]) -> Floats | None:
    with suppress(ValueError):
        numbers = np.array(cells, float)
        if np.isfinite(numbers).all() and "_" not in "".join(cells):  # Python reads 1_2 as 12
            return numbers
    return None
