"""Nearest rows: exact on small tables, and among a row's nearest k-means cells on large ones.

scikit-learn's search compares all pairs of a wide table, which takes many times as long.
"""

import math
import warnings
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from hncseg.arrays import INDEX, Floats, Integers
from hncseg.learn.cells import Cells, offer, padded
from hncseg.learn.threads import in_tasks

# A search looks in this many cells of at least this many rows: more is truer and slower.
PROBES, CELL_ROWS = 12, 350
# The cells before each of these ranks are searched before those after it.
RANKS_APART = (1, 4)
# Searches of up to this many pairs are exact, since making cells would take as long.
EXACT_PAIRS = 20_000_000
# Only duplicates crowd a cell to this many times its size, and then some stand for all.
CROWDED = 10
# Cells need only be compact, so k-means gets a small sample and few rounds.
SAMPLE_PER_CELL, KMEANS_ROUNDS = 20, 3


class Neighbors(NamedTuple):
    """For each query, its nearest rows and their squared distances, the nearest first."""

    rows: Integers
    squared: Floats


def nearest(queries: Floats, points: Floats, k: int, *, exact: bool = False) -> Neighbors:
    """Find the `k` rows of `points`, or all if there are fewer, nearest to each query."""
    same, points = queries is points, padded(points)
    queries = points if same else padded(queries)
    if len(queries) * len(points) <= EXACT_PAIRS or len(points) < 2 * CELL_ROWS:
        rows, squared = _among_all(queries, points, k)
    else:
        rows, squared = _by_cell(queries, points, k, exact)
    return Neighbors(rows.astype(np.intp), squared.astype(float))


def nearest_others(
    points: Floats, k: int, *, first: int | None = None, exact: bool = False
) -> Neighbors:
    """Find the `k` nearest other rows of each row, or of the `first` so many."""
    queries = points if first is None or first >= len(points) else points[:first]
    rows, squared = nearest(queries, points, k + 1, exact=exact)
    itself = rows == np.arange(len(rows))[:, None]
    itself[~itself.any(axis=1), -1] = True  # duplicates can crowd a row out of its own list
    shape = len(rows), rows.shape[1] - 1
    return Neighbors(rows[~itself].reshape(shape), squared[~itself].reshape(shape))


def _among_all(queries: Floats, points: Floats, k: int) -> Neighbors:
    cells = Cells.of(points, [np.arange(len(points))])
    return _search(cells, queries, np.zeros((len(queries), 1), INDEX), min(k, len(points)), True)


def _by_cell(queries: Floats, points: Floats, k: int, exact: bool) -> Neighbors:
    # Beyond this size, finding a row's cells would take longer than searching them.
    size = max(CELL_ROWS, math.isqrt(len(points)))
    centres = _centres(points, len(points) // size)
    probes = _among_all(queries, centres, PROBES).rows
    homes = (probes if queries is points else _among_all(points, centres, 1).rows)[:, 0]
    used, homes, counts = np.unique(homes, return_inverse=True, return_counts=True)
    if len(used) < len(centres):
        probes = _among_all(queries, centres[used], PROBES).rows
    members = np.split(np.argsort(homes, kind="stable"), np.cumsum(counts)[:-1])
    most = None if exact else max(CROWDED * size, k)
    cells = Cells.of(points, [rows[:most] for rows in members])
    return _search(cells, queries, probes, min(k, len(points)), exact)


def _search(cells: Cells, queries: Floats, probes: Integers, k: int, exact: bool) -> Neighbors:
    """Search the `probes` of each query, and the other cells too if `exact` or short of rows."""
    shape = len(queries), k
    found = Neighbors(np.zeros(shape, INDEX), np.full(shape, np.inf, np.float32))
    by_home = np.argsort(probes[:, 0], kind="stable")

    def answer(part: slice) -> None:
        asking = by_home[part]
        own = probes[asking].astype(np.intp)
        # The nearest cells go first, to put others out of reach. Then each stays in the cache.
        for ranks in np.split(own, RANKS_APART, axis=1):
            order = np.argsort(ranks, axis=None, kind="stable")
            asked = ranks.ravel()[order]
            offer(cells, queries, np.repeat(asking, ranks.shape[1])[order], asked, *found)
        unfinished = exact | np.isinf(found.squared[asking, -1])
        asking, own = asking[unfinished], own[unfinished]
        for cell in range(len(cells.widths) if len(asking) else 0):
            rest = asking[(own != cell).all(axis=1)]
            offer(cells, queries, rest, np.full(len(rest), cell), *found)

    in_tasks(answer, len(queries), "Searching")
    return found


def _centres(points: Floats, count: int) -> Floats:
    """Place the cells' centres by a few rounds of k-means on a sample."""
    sample = np.random.default_rng(0).choice(points, count * SAMPLE_PER_CELL, replace=False)
    means = KMeans(count, init=sample[:count], n_init=1, max_iter=KMEANS_ROUNDS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # duplicate rows
        return np.unique(means.fit(sample).cluster_centers_, axis=0)
