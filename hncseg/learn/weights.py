"""How much each labelled row counts: scikit-learn's `sample_weight`, and copies of a row."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from hncseg.arrays import Floats, Integers
from hncseg.errors import InputError


def checked_weights(sample_weight: Any, n_rows: int) -> Floats:
    """Return a weight for each row."""
    if sample_weight is None:
        return np.ones(n_rows)
    given = np.full(n_rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(given, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight has the shape {weights.shape}, for {n_rows:,} rows")
    if weights.min() < 0 or not weights.any():
        raise InputError("sample_weight must not be negative, and some weight must be above zero")
    return weights


def originals(frame: pd.DataFrame, codes: Integers) -> Integers:
    """Return each row, or the first that it is a copy of: in tuning, copies predict each other.

    Rows of counts or categories are alike by chance, as new rows will be, and so stay. They are
    copies only where each of two measurements tells all other rows apart.
    """
    rows, measured = np.arange(len(frame)), frame.select_dtypes("floating")
    if measured.shape[1] < 2:
        return rows
    hashes = pd.util.hash_pandas_object(frame, index=False).to_numpy() + codes.astype(np.uint64)
    _, firsts, original = np.unique(hashes, return_index=True, return_inverse=True)
    if len(firsts) == len(frame):
        return rows
    distinct = measured.iloc[firsts]
    if np.sum((distinct.nunique() == len(firsts)) & (distinct % 1 > 0).any()) < 2:
        return rows
    return firsts[original]
