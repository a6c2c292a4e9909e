"""What a table's cells mean: numbers, dates, words, labels or gaps."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Array, Floats, Integers
from hncseg.errors import InputError
from hncseg.io.dates import DATE, YEAR_LAST, serial_days, shows_day_first
from hncseg.io.numbers import MARKS, has_mixed_units, is_number, parse_numbers, without_unit
from hncseg.io.tables import Column, Table
from hncseg.io.words import unescaped, word_key
from hncseg.options import TableFormat

# Among numbers, these are gaps. Among words they may be words, as NA is for Namibia.
NOT_AVAILABLE = frozenset((".", "na", "n/a", "#n/a", "nan", "<na>", "null"))
GAPS = NOT_AVAILABLE | {"", "?", "-", "–", "—", "none"}
# Words in up to this share of a column's cells or values are slips among numbers; more are text.
SLIP_SHARE = 0.2
# That share is judged on this many values.
JUDGED_VALUES = 2000
# So few values with units and words, such as 10 mg, 20 mg and placebo, serve well as categories.
FEW_LEVELS = 12


class Labels(NamedTuple):
    """The classes as they are typed, and each row's number among them, or −1 if it has none."""

    classes: list[str]
    codes: Integers


class Reading(NamedTuple):
    """The values of a column that are `filled`, and the `numbers` that they may stand for.

    `bare` has those that are no dates, by code and without their `unit`. `numbers` has all values
    under each decimal mark with which none is a word.
    """

    filled: list[int]
    bare: dict[int, str]
    unit: str
    numbers: dict[str, Floats]

    @property
    def has_dates(self) -> bool:
        """Whether some value is a written date."""
        return len(self.bare) < len(self.filled)


class Cells:
    """Reads the cells of one table, which share a decimal mark and an order of day and month."""

    def __init__(self, table: Table, form: TableFormat) -> None:
        self.table, self.form = table, form
        dated = {at: c.values for at, c in enumerate(table.columns) if _may_hold_dates(c.values)}
        shown = shows_day_first(chain.from_iterable(dated.values()))
        self.day_first = form.day_first if shown is None else shown
        self.readings = [self._read(c, at in dated) for at, c in enumerate(table.columns)]

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark that is given, or that the columns which allow only one agree on."""
        shown = {next(iter(each.numbers)) for each in self.readings if len(each.numbers) == 1}
        if not shown and self.table.rows.delimiter == ",":
            return self.form.decimal or "."
        return self.form.decimal or (shown.pop() if len(shown) == 1 else None)

    def is_numeric(self, position: int) -> bool:
        """Whether a column holds numbers or dates, perhaps with slips."""
        column = self.table.columns[position]
        filled, bare, unit, numbers = self.readings[position]
        if numbers:
            return True
        codes = filled[:JUDGED_VALUES]
        words = np.array([code in bare and not is_number(bare[code]) for code in codes])
        values = np.array([column.values[code] for code in codes], object)
        if unit and len(filled) <= FEW_LEVELS:
            return False
        if len(filled) > FEW_LEVELS and has_mixed_units(values.tolist()):
            return True
        if all(map(YEAR_LAST.fullmatch, values[words])) and not words.all():
            return True  # dates in an unknown order, beside serial numbers
        cells = np.bincount(column.codes)[codes]
        return bool(min(words.mean(), cells[words].sum() / cells.sum()) <= SLIP_SHARE)

    def numbers(self, position: int) -> Floats:
        """Return a column's numbers, with NaN for gaps, or name the cell that is in the way."""
        column, found = self.table.columns[position], self.readings[position].numbers
        if not found:
            raise InputError(self._slip(column, self.readings[position]))
        first, *others = found.values()
        differ = abs(first - others[0]) > 0 if others else np.zeros(1, bool)
        if self.mark is None and differ.any():
            where = self.table.locate(column, int(differ.argmax()))
            raise InputError(f"{where}, which can be read two ways; give --decimal . or ,")
        numbers = found.get(self.mark or "", first)
        gaps = [float(word) for word in self.form.missing if re.fullmatch(r"-?\d+", word)]
        return np.where(np.isin(numbers, gaps), np.nan, numbers)[column.codes]

    def words(self, position: int) -> Array:
        """Return a column's text, with "" for gaps."""
        column = self.table.columns[position]
        words = np.full(len(column.values), "", object)
        for code in self.readings[position].filled:
            words[code] = ascii(word_key(column.values[code]))  # pandas cannot hash stray bytes
        return words[column.codes]

    def labels(self, position: int) -> Labels:
        """Return a column's classes in order, each in its commonest spelling."""
        column = self.table.columns[position]
        unlabelled = {"", "?", *self.form.missing}
        filled = [code for code, value in enumerate(column.values) if value not in unlabelled]
        if self.readings[position].numbers:
            filled = [c for c in filled if column.values[c].casefold() not in NOT_AVAILABLE]
        key_of = unescaped if position in map(self.table.find, self.form.text) else word_key
        keys = {code: key_of(column.values[code]) for code in filled}
        spellings: dict[str, str] = {}
        for code in sorted(filled, key=np.bincount(column.codes).__getitem__, reverse=True):
            spellings.setdefault(keys[code], unescaped(column.values[code]))
        order = sorted(spellings, key=_natural)
        number = {key: at for at, key in enumerate(order)}
        codes = np.full(len(column.values), -1)
        codes[filled] = [number[keys[code]] for code in filled]
        return Labels([spellings[key] for key in order], codes[column.codes])

    def _read(self, column: Column, dated: bool) -> Reading:
        values, gaps = column.values, GAPS.union(word.casefold() for word in self.form.missing)
        filled = [code for code, value in enumerate(values) if value.casefold() not in gaps]
        days = np.full(len(values), np.nan)
        if dated:
            days[filled] = serial_days([values[code] for code in filled], self.day_first)
        codes = np.compress(np.isnan(days[filled]), filled).astype(int).tolist()
        cells, unit = without_unit([values[code] for code in codes])
        found = {}
        for mark in self.form.decimal or MARKS:
            # One value that fails spares reading the rest.
            if not cells or parse_numbers(cells[:20], mark) is not None:
                numbers = parse_numbers(cells, mark) if cells else np.empty(0)
                if numbers is not None:
                    found[mark] = days.copy()
                    found[mark][codes] = numbers
        return Reading(filled, dict(zip(codes, cells, strict=True)), unit, found)

    def _slip(self, column: Column, reading: Reading) -> str:
        """Name the first cell that keeps a column from being numbers."""
        for code, cell in reading.bare.items():
            if is_number(cell):
                continue
            where = self.table.locate(column, code)
            if self.day_first is None and YEAR_LAST.fullmatch(cell):
                return f"{where}, which can be read two ways; give --day-first or --month-first"
            if without_unit([cell])[1]:
                return f"{where}, a unit that others lack; use one unit, or --text or --ignore"
            title = ", --skip-rows for a title" if code == column.codes[0] else ""
            return (
                f"{where} among {'dates' if reading.has_dates else 'numbers'}; mend it, or give "
                f"--missing for a gap{title}, or --text or --ignore for the column"
            )
        mark = self.mark or "."
        code = next(c for c, cell in reading.bare.items() if parse_numbers([cell], mark) is None)
        return f"{self.table.locate(column, code)}, but --decimal is taken as {mark!r}"


def _may_hold_dates(values: Sequence[str]) -> bool:
    """Whether a date is among values from all over a column."""
    return any(map(DATE.fullmatch, values[:: 1 + len(values) // JUDGED_VALUES]))


def _natural(key: str) -> tuple[float, str]:
    return float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf, key
