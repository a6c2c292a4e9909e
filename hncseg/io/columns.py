"""What a table's columns mean: numbers, text, labels, or identifiers that say nothing of a row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from hncseg.arrays import Array, Floats, Integers
from hncseg.errors import InputError
from hncseg.io.numbers import MARKS, is_number, parse_numbers
from hncseg.io.tables import Column, Table, listed
from hncseg.options import TableFormat

# Among numbers, these are gaps. Among words they may be words, as NA is for Namibia.
NOT_AVAILABLE = frozenset((".", "na", "n/a", "#n/a", "nan", "<na>", "null"))
GAPS = NOT_AVAILABLE | {"", "?", "-", "–", "—", "none"}
# Words in up to this share of a column's cells or values are slips among numbers; more are text.
SLIP_SHARE = 0.2
# That share is judged on this many values.
JUDGED_VALUES = 2000
# Below this many rows, cells may all differ or count upwards by chance.
CHANCE_ROWS = 10
# Text with more values than this share of its cells names rows rather than kinds of row.
UNIQUE_SHARE = 0.8
# Words this short are codes whose capitals may matter, as in the genotypes Aa and aa.
CODE_LETTERS = 2
ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|index|key|no|nr)\.?|row|#|unnamed: 0|)|.*[a-z]I[Dd]")


class Labels(NamedTuple):
    """The classes as they are typed, and each row's number among them, or −1 if it has none."""

    classes: list[str]
    codes: Integers


class Cells:
    """Reads the cells of one table, whose numbers share a decimal mark."""

    def __init__(self, table: Table, form: TableFormat) -> None:
        self.table, self.form = table, form
        self._readings = [self._read(column) for column in table.columns]

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark that is given, or that the columns which allow only one agree on."""
        shown = {next(iter(found)) for found in self._readings if len(found) == 1}
        if not shown and self.table.delimiter == ",":
            return self.form.decimal or "."
        return self.form.decimal or (shown.pop() if len(shown) == 1 else None)

    def is_numeric(self, position: int) -> bool:
        """Whether a column holds numbers, perhaps with slips."""
        if self._readings[position]:
            return True
        column = self.table.columns[position]
        codes = self._filled(column)[:JUDGED_VALUES]
        words = np.array([not is_number(column.values[code]) for code in codes])
        cells = np.bincount(column.codes)[codes]
        return bool(min(words.mean(), cells[words].sum() / cells.sum()) <= SLIP_SHARE)

    def numbers(self, position: int) -> Floats:
        """Return a column's numbers, with NaN for gaps, or name the cell that is in the way."""
        column, found = self.table.columns[position], self._readings[position]
        if not found:
            raise InputError(self._slip(column))
        first, *others = found.values()
        differ = abs(first - others[0]) > 0 if others else np.zeros(1, bool)
        if self.mark is None and differ.any():
            where = self.table.locate(column, int(differ.argmax()))
            raise InputError(f"{where}, which can be read two ways; give --decimal . or ,")
        return found.get(self.mark or "", first)[column.codes]

    def words(self, position: int) -> Array:
        """Return a column's text, with "" for gaps."""
        column = self.table.columns[position]
        words = np.full(len(column.values), "", object)
        for code in self._filled(column):
            word = column.values[code]
            word = folded(word) if len(word) > CODE_LETTERS else word
            words[code] = ascii(word)  # pandas cannot hash stray bytes
        return words[column.codes]

    def is_identifier(self, position: int) -> bool:
        """Whether a column numbers or names the rows."""
        column, found = self.table.columns[position], self._readings[position]
        filled = self._filled(column)
        n_cells = np.bincount(column.codes)[filled].sum()
        named = ID_NAME.fullmatch(column.name) is not None
        if column.name.casefold() == "id":
            return True
        if not found:
            varied = len(filled) > UNIQUE_SHARE * n_cells and (named or n_cells >= CHANCE_ROWS)
            return bool(varied and (named or not self.is_numeric(position)))
        numbers = next(iter(found.values()))[filled]
        if len(numbers) < 2 or (numbers % 1).any():
            return False
        if named:
            return bool(2 * len(numbers) >= n_cells)
        counts = np.ptp(numbers) == len(numbers) - 1 and len(numbers) > UNIQUE_SHARE * n_cells
        return bool(counts and n_cells >= CHANCE_ROWS)

    def labels(self, position: int) -> Labels:
        """Return a column's classes in order. Whole numbers match however they are written."""
        column = self.table.columns[position]
        unlabelled = {"", "?", *self.form.missing}
        filled = [code for code, value in enumerate(column.values) if value not in unlabelled]
        if self._readings[position]:
            filled = [c for c in filled if column.values[c].casefold() not in NOT_AVAILABLE]
        keys = {code: class_key(column.values[code]) for code in filled}
        spellings: dict[str, str] = {}
        for code in sorted(filled, key=np.bincount(column.codes).__getitem__, reverse=True):
            spellings.setdefault(keys[code], column.values[code])
        order = sorted(spellings, key=_natural)
        number = {key: at for at, key in enumerate(order)}
        codes = np.full(len(column.values), -1)
        codes[filled] = [number[keys[code]] for code in filled]
        return Labels([spellings[key] for key in order], codes[column.codes])

    def _filled(self, column: Column) -> list[int]:
        gaps = GAPS.union(word.casefold() for word in self.form.missing)
        return [code for code, value in enumerate(column.values) if value.casefold() not in gaps]

    def _read(self, column: Column) -> dict[str, Floats]:
        """Return the column's values under each decimal mark with which all are numbers."""
        filled = self._filled(column)
        cells = [column.values[code] for code in filled]
        found = {}
        for mark in self.form.decimal or MARKS:
            # One value that fails spares reading the rest.
            if not cells or parse_numbers(cells[:20], mark) is not None:
                numbers = parse_numbers(cells, mark) if cells else np.empty(0)
                if numbers is not None:
                    found[mark] = np.full(len(column.values), np.nan)
                    found[mark][filled] = numbers
        return found

    def _slip(self, column: Column) -> str:
        """Name the first cell that keeps a column from being numbers."""
        filled = self._filled(column)
        for code in filled:
            if not is_number(column.values[code]):
                title = ", --skip-rows for a title" if code == column.codes[0] else ""
                return (
                    f"{self.table.locate(column, code)} among numbers; mend it, or give --missing "
                    f"for a gap{title}, or --text or --ignore for the column"
                )
        mark = self.mark or "."
        code = next(c for c in filled if parse_numbers([column.values[c]], mark) is None)
        return f"{self.table.locate(column, code)}, but --decimal is taken as {mark!r}"


class Features:
    """The columns by which a table's rows are compared, to be read from it or from one like it."""

    def __init__(self, cells: Cells, label: int | None = None) -> None:
        table, form = cells.table, cells.form
        text = set(map(table.position, form.text))
        left_out = {label, *map(table.position, form.ignore)}
        positions = map(table.position, form.use) if form.use else range(len(table.columns))
        chosen = [
            at for at in positions if at not in left_out and len(table.columns[at].values) > 1
        ]
        identifiers = [] if form.use else _identifiers(cells, chosen, keep=text)
        self.identifiers = [table.columns[at].name for at in identifiers]
        chosen = [at for at in chosen if at not in identifiers]
        if not chosen:
            raise InputError(
                f"{table.name}: there is no column to compare rows by: none varies, or all name "
                "the rows; see --delimiter and --use"
            )
        keys = _keys(table)
        self._numeric = {keys[at]: at not in text and cells.is_numeric(at) for at in chosen}

    def frame(self, cells: Cells) -> pd.DataFrame:
        """Return the chosen columns, which are found by name."""
        positions = {key: at for at, key in enumerate(_keys(cells.table))}
        if absent := [name for name, nth in self._numeric if (name, nth) not in positions]:
            raise InputError(f"{cells.table.name}: it lacks {listed(absent)}; add or --ignore them")
        columns = (
            (cells.numbers if numeric else cells.words)(positions[key])
            for key, numeric in self._numeric.items()
        )
        return pd.DataFrame(dict(enumerate(columns)), copy=False)


def folded(word: str) -> str:
    """Drop the capitals and the full stop that people add to a word at will."""
    return unicodedata.normalize("NFKC", word).casefold().rstrip(".")


def class_key(label: str) -> str:
    """Return what the spellings of one class share, such as 1 for +1 and 1.0."""
    whole = re.fullmatch(r"\+?(-?\d+)(?:[.,]0{1,2})?", label.replace("−", "-"))
    return whole[1] if whole else label


def _natural(key: str) -> tuple[float, str]:
    return float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf, key


def _identifiers(cells: Cells, positions: Sequence[int], keep: set[int]) -> list[int]:
    identifiers = [at for at in positions if at not in keep and cells.is_identifier(at)]
    if len(identifiers) == len(positions):  # then numbers that count upwards are the data
        return [at for at in identifiers if not cells.is_numeric(at)]
    return identifiers


def _keys(table: Table) -> list[tuple[str, int]]:
    """Return each column's name, and how many earlier columns have it too."""
    seen: Counter[str] = Counter()
    keys = []
    for column in table.columns:
        name = column.name.casefold()
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys
