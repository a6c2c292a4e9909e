"""The arcs that a file lists, and the undirected graph that they stand for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.errors import InputError
from hncseg.graph import ROUNDING, Graph
from hncseg.io.graphs.names import Name


@dataclass(frozen=True, eq=False)
class Arcs:
    """Arc k runs from ``names[u[k]]`` to ``names[v[k]]``, and ``place(k)`` says where it stands.

    Attributes
    ----------
    directed
        The arcs that the format gives a direction, so that each needs an opposite one. Any other
        arc is an undirected edge, which may be listed from both its ends.
    sources, sinks
        The seeds that the file names.
    """

    names: Sequence[Name]
    u: Integers
    v: Integers
    weights: Floats
    place: Callable[[int], str]
    directed: Mask | bool = False
    sources: Sequence[int] = ()
    sinks: Sequence[int] = ()
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        for ends in self.u, self.v:
            if (k := first_of((ends < 0) | (ends >= len(self.names)))) is not None:
                raise InputError(f"{self.place(k)}: nodes are numbered 1 to {len(self.names)}")
        check_weights(self.weights, self.place)

    def graph(self, undirected: bool = False) -> tuple[Graph, list[str]]:
        """Return the graph, with a note on each way in which it differs from the list.

        If `undirected`, every arc is an edge of its own, and opposite ones add up.
        """
        n_nodes, u, v = len(self.names), self.u, self.v
        keys = np.minimum(u, v).astype(np.int64) * n_nodes + np.maximum(u, v)
        keys, pair = np.unique(keys, return_inverse=True)
        low, high = np.divmod(keys, max(n_nodes, 1))
        # Of each pair of nodes: column 0 is for its arcs to the higher one, and 1 for those back.
        way = 2 * pair + ((u > v) & (not undirected))
        counts = np.bincount(way, minlength=2 * len(keys)).reshape(-1, 2)
        sums = np.bincount(way, self.weights, 2 * len(keys)).reshape(-1, 2)
        two_way = counts.all(axis=1)
        weights = sums.max(axis=1)
        if not undirected:
            unequal = (sums.min(axis=1) < (1 - ROUNDING) * weights) & (low != high)
            if (k := first_of(unequal[pair] & (two_way[pair] | self.directed))) is not None:
                raise InputError(self._unequal(k, *sums.flat[[way[k], way[k] ^ 1]]))
        kept = (weights > 0) & (low != high)
        if not kept.any():
            raise InputError("it has no edge that joins two nodes with a weight above 0")
        notes = [
            *self.notes,
            *self._note("Loops are left out, since no cut crosses them", u == v),
            *self._note("Edges that are listed again add up", (counts.flat[way] > 1) & (u != v)),
        ]
        if not (np.any(self.directed) or two_way[kept].all()):
            text = "Edges that are listed from both ends count once, like the others"
            notes += self._note(text, two_way[pair])
        return Graph.from_edges(n_nodes, low[kept], high[kept], weights[kept]), notes

    def _unequal(self, k: int, there: float, back: float) -> str:
        start, end = self.names[self.u[k]], self.names[self.v[k]]
        return (
            f"{self.place(k)}: the weight is {there:.9g} from {start!r:.40} to {end!r:.40} but "
            f"{back:.9g} back, and cuts are of undirected graphs; --undirected adds the two"
        )

    def _note(self, text: str, concerned: Mask) -> list[str]:
        k = first_of(concerned)
        return [] if k is None else [f"{text}: see {self.place(k)}."]


def check_weights(weights: Floats, place: Callable[[int], str]) -> None:
    """Refuse the first weight that the solver cannot take."""
    if (k := first_of(~np.isfinite(weights) | (weights < 0))) is not None:
        fault = "negative" if weights[k] < 0 else "not finite"
        raise InputError(f"{place(k)}: the weight {weights[k]:g} is {fault}")


def first_of(mask: Mask) -> int | None:
    """Return the position of the first true value, if there is one."""
    return int(mask.argmax()) if mask.any() else None
