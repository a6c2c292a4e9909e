"""Nearest rows: exact on tables of ordinary size, and with bounded work a row on large ones."""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import row_norms

from hncseg.arrays import Floats, Integers
from hncseg.jit import kernel
from hncseg.learn.progress import tracked

# Searches of up to this many pairs are exact. It is a second or two of work.
EXACT_PAIRS = 500_000_000
# Up to this many columns, a k-d tree beats comparing all pairs.
TREE_COLUMNS = 6
# Larger searches look in this many cells of about this many rows: more is truer and slower.
PROBES, CELL_ROWS = 10, 400
# Only duplicates crowd a cell so, and then some stand for all; it keeps the work linear.
LARGEST_CELL = 10 * CELL_ROWS
# Cells need only be compact, so k-means gets a small sample and few rounds.
SAMPLE_PER_CELL, KMEANS_ROUNDS = 30, 4
# Queries compared at once: enough to hide Python's overhead, few enough to stay in cache.
BLOCK_ROWS = 512


class Neighbors(NamedTuple):
    """For each query, its nearest rows and their squared distances, the nearest first."""

    rows: Integers
    squared: Floats


def nearest(queries: Floats, points: Floats, k: int, *, exact: bool = False) -> Neighbors:
    """Find the `k` rows of `points`, or all if there are fewer, nearest to each query."""
    k = min(k, len(points))
    if exact or len(queries) * len(points) <= EXACT_PAIRS or len(points) <= PROBES * CELL_ROWS:
        return _search(queries, points, k)
    return _search_by_cell(queries, points, k)


def nearest_others(
    points: Floats, k: int, *, first: int | None = None, exact: bool = False
) -> Neighbors:
    """Find the `k` nearest other rows of each row, or of the `first` so many."""
    queries = points if first is None else points[:first]
    rows, squared = nearest(queries, points, k + 1, exact=exact)
    itself = rows == np.arange(len(rows))[:, None]
    itself[~itself.any(axis=1), -1] = True  # duplicates can crowd a row out of its own list
    shape = len(rows), rows.shape[1] - 1
    return Neighbors(rows[~itself].reshape(shape), squared[~itself].reshape(shape))


def _search(queries: Floats, points: Floats, k: int) -> Neighbors:
    tree = points.shape[1] <= TREE_COLUMNS
    index = NearestNeighbors(n_neighbors=k, algorithm="kd_tree" if tree else "brute")
    distances, rows = index.fit(points).kneighbors(queries)
    return Neighbors(rows, distances**2)


def _search_by_cell(queries: Floats, points: Floats, k: int) -> Neighbors:
    """Sort the rows into k-means cells, and compare each query with its nearest cells only."""
    search = _Search(queries, points, k)
    if len(points) <= PROBES * CELL_ROWS:
        search.compare(np.arange(len(queries)), np.arange(len(points)), search.points.mean(axis=0))
        return search.found

    centres = _centres(search.points)
    probes, to_centre = _search_by_cell(search.queries, centres, min(PROBES, len(centres)))
    homes = probes if queries is points else _search_by_cell(search.points, centres, 1).rows
    members = [rows[:LARGEST_CELL] for rows in _by_cell(homes[:, 0], len(centres))]
    # Home cells go first. A query then skips each cell whose border is beyond its k-th neighbour.
    for cell, asking in enumerate(_by_cell(probes[:, 0], len(centres))):
        search.compare(asking, members[cell], centres[cell])
    for cell, slots in enumerate(tracked(_by_cell(probes.ravel(), len(centres)), "Searching")):
        asking, rank = np.divmod(slots, probes.shape[1])
        asking, rank = asking[rank > 0], rank[rank > 0]
        gap = row_norms(centres - centres[cell], squared=True)[probes[asking, 0]]
        excess = to_centre[asking, rank] - to_centre[asking, 0]
        in_reach = excess**2 < 4 * gap * search.found.squared[asking, -1]
        search.compare(asking[in_reach], members[cell], centres[cell])

    found = search.found
    short = np.isinf(found.squared[:, -1])
    if short.any():
        found.rows[short], found.squared[short] = _search(queries[short], points, k)
    return found


class _Search:
    """The nearest rows `found` so far. Single precision halves the time."""

    def __init__(self, queries: Floats, points: Floats, k: int) -> None:
        self.queries, self.points = (
            rows.astype(np.float32, copy=False) for rows in (queries, points)
        )
        shape = len(queries), k
        self.found = Neighbors(np.zeros(shape, np.intp), np.full(shape, np.inf))

    def compare(self, asking: Integers, rows: Integers, origin: Floats) -> None:
        """Offer `rows` to the queries `asking`. An `origin` near both keeps rounding small."""
        candidates = self.points[rows] - origin
        norms = row_norms(candidates, squared=True)
        for start in range(0, len(asking), BLOCK_ROWS):
            block = asking[start : start + BLOCK_ROWS]
            group = self.queries[block] - origin
            own_norms = row_norms(group, squared=True)
            _keep_nearest(group @ candidates.T, own_norms, norms, block, rows, *self.found)


def _centres(points: Floats) -> Floats:
    """Place the cells' centres by a few rounds of k-means on a sample."""
    count = len(points) // CELL_ROWS
    sample = np.random.default_rng(0).choice(points, count * SAMPLE_PER_CELL, replace=False)
    means = KMeans(count, init=sample[:count], n_init=1, max_iter=KMEANS_ROUNDS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # duplicate rows
        return np.unique(means.fit(sample).cluster_centers_, axis=0)


def _by_cell(cells: Integers, count: int) -> list[Integers]:
    """Return, for each cell, the positions in `cells` that name it."""
    ends = np.cumsum(np.bincount(cells, minlength=count))
    return np.split(np.argsort(cells, kind="stable"), ends[:-1])


@kernel
def _keep_nearest(
    products: Floats,
    query_norms: Floats,
    candidate_norms: Floats,
    queries: Integers,
    rows: Integers,
    best_rows: Integers,
    best: Floats,
) -> None:
    """Insert the `rows` that are near enough into the sorted lists of the `queries`."""
    last = best.shape[1] - 1
    for i, query in enumerate(queries):
        worst = np.float32(best[query, last])
        for j in range(len(rows)):
            squared = query_norms[i] + candidate_norms[j] - np.float32(2) * products[i, j]
            if squared < worst and worst > 0:
                at, squared = last, max(squared, np.float32(0))
                while at > 0 and best[query, at - 1] > squared:
                    best[query, at] = best[query, at - 1]
                    best_rows[query, at] = best_rows[query, at - 1]
                    at -= 1
                best[query, at], best_rows[query, at] = squared, rows[j]
                worst = np.float32(best[query, last])
