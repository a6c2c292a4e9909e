"""Written dates as a spreadsheet's serial numbers, so that both may share a column."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from hncseg.arrays import Floats, Mask

DAY_ZERO = pd.Timestamp("1899-12-30", tz="UTC")
_TIME = r"(?:[ T,].*)?"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# The likes of 1.2.10 are versions, so dots need a full year or two digits in each place.
YEAR_LAST = re.compile(rf"(?!\d\.\d\d?\.\d\d$)(\d\d?)([-/.])(\d\d?)\2(?:\d\d){{1,2}}{_TIME}")
# pandas would read nearly anything as a date, so it is shown only these.
DATE = re.compile(
    rf"{YEAR_LAST.pattern}|\d{{4}}[-/.]\d\d?[-/.]\d\d?{_TIME}"
    rf"|(?=.*\b{_MONTH}\b)(?:.*\b\d{{4}}\b.*|\d\d?\W\w+\W\d\d)",
    re.IGNORECASE,
)


def shows_day_first(cells: Iterable[str]) -> bool | None:
    """Tell whether days stand before months, if the dates among `cells` settle it."""
    dates = [date.groups() for date in map(YEAR_LAST.fullmatch, cells) if date]
    shown = {int(a) > 12 for a, _, b in dates if max(int(a), int(b)) > 12}
    shown = shown or {True for _, mark, _ in dates if mark == "."}
    return shown.pop() if len(shown) == 1 else None


def serial_days(cells: Sequence[str], day_first: bool | None) -> Floats:
    """Return each date's serial number. Other cells get NaN, as do dates in an unknown order."""
    dated, year_last = _matching(DATE, cells), _matching(YEAR_LAST, cells)
    days, texts = np.full(len(cells), np.nan), np.array(cells, object)
    for chosen, order in (dated & ~year_last, False), (year_last, day_first):
        if order is not None and chosen.any():
            dates = pd.to_datetime(texts[chosen], "coerce", order, utc=True, format="mixed")
            days[chosen] = (dates - DAY_ZERO) / pd.Timedelta(days=1)
    return days


def _matching(pattern: re.Pattern[str], cells: Sequence[str]) -> Mask:
    return np.array([pattern.fullmatch(cell) is not None for cell in cells], bool)
