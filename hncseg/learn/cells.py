"""Rows stored cell by cell, and the kernel that finds the nearest of them."""

from typing import Any, NamedTuple

import numpy as np

from hncseg.arrays import INDEX, Count, Floats, Integers
from hncseg.jit import kernel, step

# Columns are added to the distances this many at a time, so tables are padded to a multiple.
STRIDE = 4
# Rows measured at once. Fewer are given up sooner, and more make better use of vector code.
BLOCK = 64


class Cells(NamedTuple):
    """Cell c has the blocks from ``starts[c]`` to ``starts[c + 1]``, within `lows` and `highs`.

    A cell's `columns` are in order of falling spread, and its rows rise in the first. Only `widths`
    of them vary: the others, such as most indicators of text, add the same to all its distances.
    Each block has its `rows`, and their `values` column by column, filled up with infinity.
    """

    starts: Integers
    columns: Integers
    widths: Integers
    lows: Floats
    highs: Floats
    rows: Integers
    values: Floats

    @classmethod
    def of(cls, points: Floats, members: list[Integers]) -> Cells:
        """Store `padded` points, given the rows of each cell."""
        width = points.shape[1]
        starts = np.cumsum([0, *(_rounded_up(len(own), BLOCK) // BLOCK for own in members)])
        columns, widths = np.empty((len(members), width), INDEX), np.empty(len(members), INDEX)
        lows, highs = np.empty((2, len(members), width), np.float32)
        rows = np.zeros((starts[-1], BLOCK), INDEX)
        values = np.full((starts[-1], width, BLOCK), np.inf, np.float32)
        for cell, own in enumerate(members):
            lines = np.ascontiguousarray(points[own].T)
            # Rounded, so that the order of the rows does not choose among equal spreads.
            varies = np.ptp(lines, axis=1) > 0
            spreads = np.where(varies, lines.std(axis=1, dtype=float).round(5), -1)
            columns[cell] = np.argsort(-spreads, kind="stable")
            widths[cell] = _rounded_up(max(varies.sum(), 1), STRIDE)
            order = np.argsort(lines[columns[cell, 0]], kind="stable")
            lines = lines[columns[cell]][:, order]
            lows[cell], highs[cell] = lines.min(axis=1), lines.max(axis=1)
            blocks, slots = np.divmod(np.arange(len(own)) + starts[cell] * BLOCK, BLOCK)
            rows[blocks, slots], values[blocks, :, slots] = own[order], lines.T
        return cls(starts, columns, widths, lows, highs, rows, values)


def padded(points: Floats) -> Floats:
    """Return the points in single precision, with columns of zeros up to a whole stride."""
    wide = np.zeros((len(points), _rounded_up(points.shape[1], STRIDE)), np.float32)
    wide[:, : points.shape[1]] = points
    return wide


def _rounded_up(size: Any, unit: int) -> int:
    return -(-size // unit) * unit


@kernel
def offer(
    cells: Cells, queries: Floats, asking: Integers, asked: Integers, rows: Integers, best: Floats
) -> None:
    """Offer the rows of each cell in `asked` to the sorted list of its query in `asking`."""
    distances, point = np.empty(BLOCK, np.float32), np.empty(queries.shape[1], np.float32)
    for at, query in enumerate(asking):
        _visit(cells, asked[at], queries[query], point, distances, rows[query], best[query])


@step
def _visit(
    cells: Cells,
    cell: int,
    query: Floats,
    point: Floats,
    distances: Floats,
    best_rows: Integers,
    best: Floats,
) -> None:
    """Offer a cell's blocks, outwards from the query's own place, while they are in reach."""
    worst, width = best[-1], cells.widths[cell]
    to_box = shared = np.float32(0)  # both leave out the first column
    point[0] = query[cells.columns[cell, 0]]
    for at in range(1, len(point)):
        point[at] = value = query[cells.columns[cell, at]]
        gap = value - min(max(value, cells.lows[cell, at]), cells.highs[cell, at])
        to_box += gap * gap
        if to_box >= worst:
            return
        if at >= width:
            shared += gap * gap
    start, stop, values = cells.starts[cell], cells.starts[cell + 1], cells.values
    right = start
    while right + 1 < stop and values[right + 1, 0, 0] < point[0]:
        right += 1
    left = right - 1
    while right < stop or left >= start:
        to_right = max(values[right, 0, 0] - point[0], 0.0) if right < stop else np.inf
        to_left = point[0] - values[left, 0, BLOCK - 1] if left >= start else np.inf
        if to_box + min(to_right, to_left) ** 2 >= best[-1]:
            return
        if to_right <= to_left:
            block, right = right, right + 1
        else:
            block, left = left, left - 1
        if _measure(values[block], point[:width], shared, best[-1], distances):
            _keep_nearest(distances, cells.rows[block], best_rows, best)


@step
def _measure(values: Floats, point: Floats, shared: Any, limit: Any, distances: Floats) -> bool:
    """Write a block's squared distances, or give up once all are over the `limit`."""
    for row in range(BLOCK):
        distances[row] = shared
    for stride in range(len(point) // STRIDE):
        at = STRIDE * stride
        xa, xb, xc, xd = point[at], point[at + 1], point[at + 2], point[at + 3]
        in_reach = np.int32(0)
        for row in range(BLOCK):
            ga, gb = values[at, row] - xa, values[at + 1, row] - xb
            gc, gd = values[at + 2, row] - xc, values[at + 3, row] - xd
            distance = distances[row] + ((ga * ga + gb * gb) + (gc * gc + gd * gd))
            distances[row] = distance
            in_reach = np.int32(in_reach + np.int32(distance < limit))
        if not in_reach:
            return False
    return True


@step
def _keep_nearest(distances: Floats, rows: Integers, best_rows: Integers, best: Floats) -> None:
    """Insert the `rows` that are near enough into a sorted list."""
    one = Count(1)
    last = Count(len(best)) - one
    worst = best[last]
    for row in range(BLOCK):
        distance = distances[row]
        if distance < worst:
            at = last
            while at and best[at - one] > distance:
                best[at], best_rows[at] = best[at - one], best_rows[at - one]
                at -= one
            best[at], best_rows[at] = distance, rows[row]
            worst = best[last]
