"""The breakpoint table as a file."""

import math
from collections.abc import Mapping

from hncseg.arrays import Array
from hncseg.io.spreadsheet import encode_csv
from hncseg.pipeline.job import Encoded


def encode_table(table: Mapping[str, Array]) -> Encoded:
    """Return columns of numbers as CSV, with an empty cell for NaN."""
    rows = zip(*(column.tolist() for column in table.values()), strict=True)
    cells = ([None if math.isnan(x) else x for x in row] for row in rows)
    return Encoded(".csv", encode_csv(list(table), cells))
