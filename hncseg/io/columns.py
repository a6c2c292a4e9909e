"""Which of a table's columns its rows are compared by, and which only name the rows."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from hncseg.errors import InputError
from hncseg.io.cells import Cells
from hncseg.io.tables import Table, listed

# Below this many rows, cells may all differ or count upwards by chance.
CHANCE_ROWS = 10
# Text with more values than this share of its cells names rows rather than kinds of row.
UNIQUE_SHARE = 0.8
# If this share of the rows to fill is unlike every labelled row, a column changed its spelling.
UNLIKE_SHARE = 0.9
ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|index|key|no|nr)\.?|row|#|unnamed: 0|)|.*[a-z]I[Dd]")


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
        numeric = (at for at in chosen if self._numeric[keys[at]])
        self._units = {keys[at]: cells.readings[at].unit for at in numeric}
        self._names = [table.columns[at].name for at in chosen]

    def frame(self, cells: Cells) -> pd.DataFrame:
        """Return the chosen columns, which are found by name."""
        positions = {key: at for at, key in enumerate(_keys(cells.table))}
        if absent := [name for name, nth in self._numeric if (name, nth) not in positions]:
            raise InputError(f"{cells.table.name}: it lacks {listed(absent)}; add or --ignore them")
        for key, unit in self._units.items():
            if unit and (other := cells.readings[positions[key]].unit) not in ("", unit):
                raise InputError(
                    f"{cells.table.name}: column {key[0]!r} is in {other}, but the labelled rows "
                    f"are in {unit}; use one unit"
                )
        columns = (
            (cells.numbers if numeric else cells.words)(positions[key])
            for key, numeric in self._numeric.items()
        )
        return pd.DataFrame(dict(enumerate(columns)), copy=False)

    def unlike(self, known: pd.DataFrame, new: pd.DataFrame) -> list[str]:
        """Name the columns in which nearly all `new` cells are nothing like the `known` ones."""
        pairs = ((known[at], new[at]) for at in range(len(self._names)))
        return [name for name, pair in zip(self._names, pairs, strict=True) if _is_unlike(*pair)]


def _is_unlike(known: pd.Series, new: pd.Series) -> bool:
    if known.dtype.kind == "f":
        low, high, new = known.min(), known.max(), new.dropna()
        strange = abs(new - new.clip(low, high)) > high - low
    else:
        strange = ~new[new != ""].isin(known.unique())
    return len(strange) >= CHANCE_ROWS and bool(strange.mean() >= UNLIKE_SHARE)


def _is_identifier(cells: Cells, position: int) -> bool:
    column, reading = cells.table.columns[position], cells.readings[position]
    filled, n_cells = reading.filled, np.bincount(column.codes)[reading.filled].sum()
    named = ID_NAME.fullmatch(column.name) is not None
    if column.name.casefold() == "id":
        return True
    if not reading.numbers:
        varied = len(filled) > UNIQUE_SHARE * n_cells and (named or n_cells >= CHANCE_ROWS)
        return bool(varied and (named or not cells.is_numeric(position)))
    numbers = next(iter(reading.numbers.values()))[filled]
    if len(numbers) < 2 or (numbers % 1).any() or reading.has_dates or reading.unit:
        return False
    if named:
        return bool(2 * len(numbers) >= n_cells)
    counts = np.ptp(numbers) == len(numbers) - 1 and len(numbers) > UNIQUE_SHARE * n_cells
    return bool(counts and n_cells >= CHANCE_ROWS)


def _identifiers(cells: Cells, positions: Sequence[int], keep: set[int]) -> list[int]:
    identifiers = [at for at in positions if at not in keep and _is_identifier(cells, at)]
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
