"""A parametric cut in progress, which can be refined for any range of β."""

from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.flow.layouts import BANDED_NODES, name_of
from hncseg.flow.network import SOURCE, build_network
from hncseg.flow.numbering import local_numbers
from hncseg.flow.pieces import CEILING, FLOOR, START, STOP, Piece, refine
from hncseg.jit import variant

# A graph with fewer arcs is solved before anyone could press Ctrl-C, so it needs no thread.
BRIEF_ARCS = 500_000
# A piece with more nodes is a task of its own. Smaller ones would cost more to hand over.
TASK_NODES = 4_000
# Levels this close, as a share of their size, differ by the rounding of the node weights alone.
SAME_LEVEL = 1e-12


class Solver:
    """Minimises cut(S) + Σ over S of (cost − β·weight), with `side` marking the seeds.

    With nodes of weight 0, a window without an end needs the nodes whose level is infinite to
    be seeds already.
    """

    def __init__(
        self,
        edges: tuple[Integers, Integers, Floats],
        side: Integers,
        weight: Floats,
        cost: Floats,
        threads: int = 1,
        banded_from: int = BANDED_NODES,
    ) -> None:
        u, v, capacity = edges
        self._numbers = numbers = local_numbers(u, v, len(side))
        if numbers is not None:
            u, v = numbers.take(u), numbers.take(v)
            side, weight, cost = (_placed(values, numbers) for values in (side, weight, cost))
        self._net = build_network(u, v, capacity, side, weight, cost, banded_from)
        self._side, self._threads = side, threads
        self._brief = len(self._net.amount) < BRIEF_ARCS
        n_free = len(self._net.order)
        whole = np.array([Piece(0, n_free, -np.inf, np.inf, beta=0.0, peak=0.0)])
        self._pieces = whole if n_free else whole[:0]

    def cut_at(self, beta: float) -> Mask:
        """Return the smallest optimal set at one β."""
        self._refine(beta, beta)
        return self._by_node(self._pieces[:, FLOOR] < beta, self._side == SOURCE)

    def levels(self, low: float = -np.inf, high: float = np.inf) -> Floats:
        """Return each node's level; −inf if it is below `low`, and +inf from `high` on.

        This is the solver's last use: the levels take the place of its excess.
        """
        if high < np.inf and not self._net.weight.all():
            self._refine(high, high)  # or a node that is tied up to there would join its piece
        self._refine(low, high)
        floors = self._pieces[:, FLOOR]
        levels = np.where(floors < low, -np.inf, np.where(floors < high, floors, np.inf))
        of_seeds = np.copysign(np.inf, self._side, out=self._net.excess)
        return self._by_node(_merge_close(levels), of_seeds)

    def _refine(self, low: float, high: float) -> None:
        kernel, interrupted = variant(refine, name_of(self._net.layout)), np.zeros(1, bool)
        # The same arithmetic is done in any order of tasks, so the result is the same.
        largest = TASK_NODES if self._threads > 1 and not self._brief else len(self._side)

        def split(pieces: Floats) -> Floats:
            return kernel(self._net, pieces, float(low), float(high), largest, interrupted)

        if self._brief:
            self._pieces = split(self._pieces)
            return
        split(self._pieces[:0])  # any compiling happens here, where Ctrl-C can stop it
        finished = []
        # Kernels run in other threads even if there is only one, so that this one hears Ctrl-C.
        with ThreadPoolExecutor(self._threads) as pool:
            try:
                running = {pool.submit(split, self._pieces)}
                while running:
                    ended, running = wait(running, return_when=FIRST_COMPLETED)
                    parts = np.concatenate([task.result() for task in ended])
                    floor, ceiling = parts[:, FLOOR], parts[:, CEILING]
                    unsettled = (floor < ceiling) & (ceiling > low) & (floor < high)
                    finished.append(parts[~unsettled])
                    by_size = sorted(parts[unsettled], key=lambda row: row[START] - row[STOP])
                    running |= {pool.submit(split, row[None]) for row in by_size}
            finally:
                interrupted[0] = True
        self._pieces = np.concatenate(finished)

    def _by_node(self, by_piece: Array, result: Array) -> Array:
        """Write each piece's value at its nodes, over `result`."""
        in_order = np.argsort(self._pieces[:, START])
        sizes = (self._pieces[:, STOP] - self._pieces[:, START]).astype(int)
        result[self._net.order] = np.repeat(by_piece[in_order], sizes[in_order])
        return result if self._numbers is None else result.take(self._numbers)


def _placed(values: Array, numbers: Integers) -> Array:
    placed = np.empty_like(values)
    placed[numbers] = values
    return placed


def _merge_close(levels: Floats) -> Floats:
    distinct, rank = np.unique(levels, return_inverse=True)
    starts_anew = np.ones(len(distinct), bool)
    starts_anew[1:] = np.diff(distinct) >= SAME_LEVEL * abs(distinct[1:])
    return distinct[starts_anew][np.cumsum(starts_anew) - 1][rank] + 0.0  # adding 0 clears −0
