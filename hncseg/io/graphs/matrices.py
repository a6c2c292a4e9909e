"""Matrices of weights: Matrix Market, whose nodes count from 1, and SciPy's .npz, from 0."""

import io
import zipfile
from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.io import mminfo

from hncseg.arrays import Floats, Integers
from hncseg.errors import InputError
from hncseg.io.delimited import Rows
from hncseg.io.graphs.arcs import Arcs
from hncseg.io.graphs.fields import NODE_NUMBER, WEIGHT, parse
from hncseg.io.graphs.limits import check_size

BANNER = "%%matrixmarket"


def read_matrix_market(rows: Rows, banner: str) -> Arcs:
    """Read a sparse or dense matrix.

    SciPy reads only the header: its `mmread` takes 1,5 for 1, and can crash on a file's last line.
    """
    rows = rows.without(r"\s*%")
    line, _, sizes = next(iter(rows), (1, 1, [""]))
    try:
        header = f"{banner}\n{' '.join(sizes)}\n".encode(errors="replace")
        height, width, count, layout, field, symmetry = mminfo(io.BytesIO(header))
    except (ValueError, OverflowError) as error:
        raise InputError(f"lines 1 to {line} are no Matrix Market header") from error
    if field == "complex" or symmetry == "skew-symmetric":
        raise InputError("line 1: a complex or skew-symmetric matrix holds no weights")
    names, body = _nodes((height, width), 1), rows.after(line)
    check_size(n_arcs=count)
    if layout == "array":  # by columns; of a symmetric matrix, the lower triangle
        stored = np.ones((width, width), bool)
        v, u = np.nonzero(stored if symmetry == "general" else np.triu(stored))
        [weights], count = parse(body, [WEIGHT]), len(u)
    else:
        u, v, *values = parse(body, [NODE_NUMBER, NODE_NUMBER] + [WEIGHT] * (field != "pattern"))
        u, v, weights = u - 1, v - 1, values[0] if values else np.ones(len(u))
    if len(weights) != count:
        raise InputError(f"line {line} promises {count:,} entries, but {len(weights):,} follow")
    return _entries(names, u, v, weights, body.place, is_general=symmetry == "general")


def read_npz(content: bytes) -> Arcs:
    """Read what `scipy.sparse.save_npz` wrote."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(n_bytes=sum(member.file_size for member in archive.infolist()))
        matrix = sparse.load_npz(io.BytesIO(content))
        if hasattr(matrix, "check_format"):  # SciPy's C code trusts the indices
            matrix.check_format(full_check=True)
    except InputError:
        raise
    except Exception as error:  # a damaged archive can raise anything
        raise InputError(
            "this archive is not a whole file of scipy.sparse.save_npz; save a workbook as CSV"
        ) from error
    names = _nodes(matrix.shape, 0)
    check_size(n_arcs=matrix.nnz)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"the weights must be real numbers, not {matrix.dtype}")
    entries = matrix.tocoo()
    u, v, weights = entries.row, entries.col, entries.data.astype(float)
    return _entries(names, u, v, weights, lambda k: f"row {u[k]}, column {v[k]}", is_general=True)


def _nodes(shape: tuple[int, ...], first: int) -> range:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"the matrix of weights must be square, not {'×'.join(map(str, shape))}")
    check_size(n_nodes=shape[0])
    return range(first, first + shape[0])


def _entries(
    names: range,
    u: Integers,
    v: Integers,
    weights: Floats,
    place: Callable[[int], str],
    *,
    is_general: bool,
) -> Arcs:
    """A general matrix must be symmetric, unless it is one triangle. A stored 0 is no entry."""
    kept = np.flatnonzero(weights)
    u, v = u[kept], v[kept]
    directed = is_general and bool((u < v).any() and (u > v).any())
    return Arcs(names, u, v, weights[kept], lambda k: place(int(kept[k])), directed)
