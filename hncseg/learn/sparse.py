"""Sparse computation: find the pairs of similar rows without comparing all pairs.

Rows are projected on a few approximate principal axes, each axis is cut into equal intervals, and
two rows are a pair if their blocks are the same or touch. Similarities use all the attributes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import psutil
from scipy import sparse
from scipy.spatial import KDTree

from hncseg.arrays import INDEX, Floats, Integers
from hncseg.errors import InputError
from hncseg.graph import MAX_SIZE
from hncseg.learn.progress import tracked
from hncseg.options import check_range

# A block touches 3 ** components - 1 others, so more axes soon cost more than they save.
MAX_COMPONENTS = 5
# A pair that is weighed but not stored costs only time, so this many times more are allowed.
PAIRS_PER_EDGE = 20
# The most that an edge takes, in the graph and the solver together.
BYTES_PER_EDGE = 80
# Pairs handled at once: more hides Python's overhead and takes more memory.
CHUNK_PAIRS = 2_000_000


@dataclass(frozen=True)
class SparseGrid:
    """The settings of sparse computation. Pass one as an estimator's `graph`.

    Parameters
    ----------
    resolution : int
        k, the number of intervals on each axis. With 1 or 2 the graph is complete.
    sample_rows : int
        r, the number of rows that the axes are estimated from.
    components : int
        p, the number of axes.
    max_edges : int, optional
        A grid that needs more edges is refused before any is made. By default, as many as fit in
        half of the machine's memory.

    References
    ----------
    .. [1] D. S. Hochbaum and P. Baumann, "Sparse computation for large-scale data mining",
           IEEE Transactions on Big Data 2(2), 2016.

    Examples
    --------
    >>> from hncseg import row_graph
    >>> len(row_graph([[0], [1], [8], [9]], SparseGrid(resolution=4)).weights)
    2
    """

    resolution: int
    sample_rows: int = 100
    components: int = 3
    max_edges: int | None = None

    def __post_init__(self) -> None:
        check_range("resolution", self.resolution, 1, 1_000_000)
        check_range("sample_rows", self.sample_rows, 2)
        check_range("components", self.components, 1, MAX_COMPONENTS)
        check_range("max_edges", self.max_edges, 1)


def principal_axes(
    points: Floats, components: int, sample_rows: int, random: np.random.RandomState
) -> Floats:
    """Return, as columns, the leading axes of rows sampled in proportion to their squared norm."""
    norms = np.einsum("ij,ij->i", points, points)
    chances = norms / norms.sum() if norms.any() else None
    sample = points[random.choice(len(points), sample_rows, p=chances)]
    return np.linalg.svd(sample - sample.mean(axis=0), full_matrices=False).Vh[:components].T


class Blocks:
    """The rows of a table in the blocks of a grid over their `projected` coordinates."""

    def __init__(self, projected: Floats, grid: SparseGrid) -> None:
        self.grid = grid
        span = np.ptp(projected, axis=0)
        position = (projected - projected.min(axis=0)) / np.where(span > 0, span, 1)
        intervals = np.minimum(np.floor(position * grid.resolution), grid.resolution - 1)
        occupied, self._block = np.unique(intervals, axis=0, return_inverse=True)
        a, b = KDTree(occupied).query_pairs(1, p=np.inf, output_type="ndarray").T
        half = sparse.csr_array((np.ones(len(a), bool), (a, b)), (len(occupied),) * 2)
        self._touching = half + half.T + sparse.eye_array(len(occupied), dtype=bool, format="csr")

    def count(self, rows: slice = slice(None)) -> int:
        """Return the number of pairs among `rows`, without making them."""
        partners = self._partners(rows, rows)
        return int(partners.sum() - len(partners)) // 2

    def check_size(self, stored: slice) -> None:
        """Refuse a grid with too many pairs in all, or among the rows whose pairs are `stored`."""
        memory = psutil.virtual_memory().total
        limit = min(self.grid.max_edges or memory // 2 // BYTES_PER_EDGE, MAX_SIZE)
        for pairs, most in ((self.count(), limit * PAIRS_PER_EDGE), (self.count(stored), limit)):
            if pairs > most:
                # Tables seldom fill three dimensions; pairs thin out about as the square of k.
                advised = int(np.ceil(max(self.grid.resolution, 3) * np.sqrt(2 * pairs / most)))
                raise InputError(
                    f"this graph has {pairs:,} pairs of rows, over the limit of {most:,}; try a "
                    f"grid of resolution {advised} or more, or the default nearest neighbours"
                )

    def pairs(self, first: int) -> Iterator[tuple[Integers, Integers]]:
        """Yield in chunks every pair u < v whose u is one of the `first` so many rows."""
        n_rows = len(self._block)
        ones, rows = np.ones(n_rows, bool), np.arange(n_rows)
        members = sparse.csr_array((ones, (self._block, rows)))
        by_block = np.argsort(self._block[:first], kind="stable")  # partners stay in cache
        chunk = np.cumsum(self._partners(by_block, slice(None))) // CHUNK_PAIRS
        for asking in tracked(np.split(by_block, np.flatnonzero(np.diff(chunk)) + 1), "Pairing"):
            found = self._touching[self._block[asking]] @ members
            u, v = np.repeat(asking.astype(INDEX), np.diff(found.indptr)), found.indices
            later = u < v
            yield u[later], v[later].astype(INDEX)

    def _partners(self, rows: slice | Integers, among: slice) -> Integers:
        """Count, for each of `rows`, the rows of `among` in its own and the touching blocks."""
        sizes = np.bincount(self._block[among], minlength=self._touching.shape[0])
        return (self._touching @ sizes)[self._block[rows]]
