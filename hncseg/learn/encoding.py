"""A user's array or data frame as points: numbers on one scale, and text as indicator columns."""

import re
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.utils.validation import validate_data

from hncseg.arrays import Array, Floats
from hncseg.errors import InputError
from hncseg.learn.wild import wild_tails

# A text column's rarer values share one indicator: more tells them apart, and widens the table.
MAX_CATEGORIES = 50
# A new row's wild value stops at this many spreads, where squares still fit single precision.
FARTHEST = 1e6
# What only the way of storing adds to a value: a whole number's decimals, or a date's midnight.
STORAGE = re.compile(r"(-?\d+)\.0*|([\d-]{10})[ T]00:00:00")
TRUTHS = {"True": "1", "False": "0"}


def as_frame(estimator: BaseEstimator, table: Any, *, reset: bool) -> pd.DataFrame:
    """Check `table` as scikit-learn does, but let a data frame keep its text columns."""
    if not isinstance(table, pd.DataFrame):
        checks = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
        return pd.DataFrame(validate_data(estimator, table, reset=reset, **checks), copy=False)
    if table.empty:
        raise InputError(f"the table is empty: its shape is {table.shape}")
    return validate_data(estimator, table, reset=reset, skip_check_array=True).infer_objects()


class Encoder:
    """Learns from one frame how to turn frames with the same columns into points.

    Numbers become z-scores, or span [0, 1] with `unit_range`. A missing number takes its column's
    mean, and an indicator records the gap. Missing text is a value like any other. Columns that
    never vary are left out. With `tame`, wild values are drawn in first.
    """

    def __init__(self, frame: pd.DataFrame, *, unit_range: bool = False, tame: bool = True) -> None:
        columns = [column for _, column in frame.items()]
        varied = [i for i, column in enumerate(columns) if _varies(column)]
        self._numeric = [i for i in varied if columns[i].dtype.kind in "biufmM"]
        self._text = [i for i in varied if i not in self._numeric]
        if self._numeric:
            self._dates = [columns[i].dtype.kind == "M" for i in self._numeric]
            numbers = self._numbers(frame)
            self._tails = [wild_tails(column) if tame else [] for column in numbers.T]
            self._draw_in(numbers)
            self._gappy = np.flatnonzero(np.isnan(numbers).any(axis=0))
            self._means = np.nanmean(numbers, axis=0)
            scaler = MinMaxScaler if unit_range else StandardScaler
            self._scaler = scaler(copy=False).fit(numbers)
        if self._text:
            self._indicators = OneHotEncoder(
                handle_unknown="ignore", max_categories=MAX_CATEGORIES, sparse_output=False
            ).fit(self._words(frame))

    def points(self, frame: pd.DataFrame) -> Floats:
        """Return a row of finite numbers for each row of `frame`."""
        blocks = []
        if self._numeric:
            numbers = self._numbers(frame)
            self._draw_in(numbers)
            gaps = np.isnan(numbers)
            np.copyto(numbers, self._means, where=gaps)
            scaled = self._scaler.transform(numbers)
            blocks += [scaled.clip(-FARTHEST, FARTHEST, out=scaled), gaps[:, self._gappy]]
        if self._text:
            blocks.append(self._indicators.transform(self._words(frame)))
        return np.hstack(blocks) if blocks else np.zeros((len(frame), 1))

    def _draw_in(self, numbers: Floats) -> None:
        for column, tails in zip(numbers.T, self._tails, strict=True):
            for tail in tails:
                tail.draw_in(column)

    def _numbers(self, frame: pd.DataFrame) -> Floats:
        numbers = np.empty((len(frame), len(self._numeric)), order="F")
        for target, position, dates in zip(numbers.T, self._numeric, self._dates, strict=True):
            column = frame.iloc[:, position]
            if dates != (column.dtype.kind == "M") and column.notna().any():
                raise InputError(
                    f"column {column.name!r} holds dates in only one of the fitted and the given "
                    "table; convert it with pandas.to_datetime"
                )
            if column.dtype.kind in "mM":
                column = column.dt.as_unit("us").astype("int64").where(column.notna())
            try:
                target[:] = column.to_numpy(float, na_value=np.nan)
            except ValueError as error:
                raise InputError(f"column {column.name!r} must hold numbers: {error}") from error
            if np.isinf(target).any():
                raise InputError(f"column {column.name!r} holds an infinite number")
        return numbers

    def _words(self, frame: pd.DataFrame) -> Array:
        return np.column_stack([_spelled(frame.iloc[:, position]) for position in self._text])


def _spelled(column: pd.Series) -> Array:
    """Return each cell as text that is the same however it is stored, as for 2, 2.0 and "2"."""
    codes, values = pd.factorize(column.astype("string"))
    stored = ((word, STORAGE.fullmatch(word)) for word in values)
    words = [found[1] or found[2] if found else TRUTHS.get(word, word) for word, found in stored]
    return np.array([*words, ""], object)[codes]  # a gap's code is −1


def _varies(column: pd.Series) -> bool:
    return len(column.unique()) > 1 and bool(column.notna().any())
