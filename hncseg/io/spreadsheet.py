"""CSV files that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def encode_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Return a UTF-8 table. Pass numbers as numbers; None is an empty cell."""
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in (header, *rows))
    return text.getvalue().encode(errors="backslashreplace")


def encode_rows(rows: Sequence[Mapping[str, object]], first: Sequence[str]) -> bytes:
    """Return a table with the `first` columns if it has no rows, and else all that they have."""
    header = list({title: None for row in rows for title in row}) or first
    return encode_csv(header, ([row.get(title) for title in header] for row in rows))


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
