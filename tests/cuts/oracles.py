"""Small random problems, and their answers by brute force in exact fractions."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy import ndimage

import hncseg

WEIGHT_KINDS = {
    "ties": lambda rng, size: rng.integers(0, 4, size).astype(float),
    "tenths": lambda rng, size: rng.integers(0, 5, size) / 10,
    "mild": lambda rng, size: rng.random(size),
    "sharp": lambda rng, size: 10.0 ** rng.uniform(-40, 0, size),
    "tiny": lambda rng, size: rng.random(size) * 1e-30,
    "huge": lambda rng, size: rng.random(size) * 1e12,
}


@dataclass
class Case:
    n: int
    u: np.ndarray
    v: np.ndarray
    w: np.ndarray
    source: list
    sink: list
    q: np.ndarray | None = None
    c: np.ndarray | None = None

    @classmethod
    def random(cls, seed, kind, *, seeded=False, plain=False, most_nodes=9):
        """A graph that may be disconnected; `plain` leaves out node weights and costs."""
        rng, draw = np.random.default_rng(seed), WEIGHT_KINDS[kind]
        n = int(rng.integers(2, most_nodes + 1))
        u, v = np.nonzero(np.triu(rng.random((n, n)) < rng.uniform(0.2, 0.8), 1))
        nodes = rng.permutation(n).tolist()
        n_source, n_sink = rng.integers(seeded, min(2, n // 2) + 1, 2)
        case = cls(n, u, v, draw(rng, len(u)), nodes[:n_source], nodes[n - n_sink :])
        if not plain and rng.random() < 0.6:
            case.q = draw(rng, n) * (rng.random(n) < rng.choice([0.5, 1]))
        if not plain and rng.random() < 0.5:
            case.c = draw(rng, n) * rng.integers(-1, 2, n)
        return case

    @cached_property
    def graph(self):
        return hncseg.Graph.from_edges(self.n, self.u, self.v, self.w)

    @property
    def arguments(self):
        return self.graph, self.source, self.sink, self.q, self.c

    def cut(self, inside, weights=None):
        edges = zip(self.u, self.v, self.w if weights is None else weights, strict=True)
        return sum(Fraction(w) for i, j, w in edges if inside[i] != inside[j])

    def inner(self, inside, weights=None):
        edges = zip(self.u, self.v, self.w if weights is None else weights, strict=True)
        return sum(Fraction(w) for i, j, w in edges if inside[i] and inside[j])

    def volume(self, inside):
        if self.q is None:
            return 2 * self.inner(inside) + self.cut(inside)
        return sum(map(Fraction, self.q[inside]))

    def line(self, inside):
        """The objective of a set is intercept − β·slope."""
        cost = 0 if self.c is None else sum(map(Fraction, self.c[inside]))
        return Fraction(self.cut(inside) + cost), Fraction(self.volume(inside))

    @cached_property
    def sets(self):
        """Every set that obeys the seeds, the smaller first."""
        masks = (np.arange(2**self.n)[:, None] >> np.arange(self.n)) % 2 == 1
        masks = masks[masks[:, self.source].all(axis=1) & ~masks[:, self.sink].any(axis=1)]
        return masks[np.argsort(masks.sum(axis=1), kind="stable")]

    @cached_property
    def lines(self):
        return [self.line(inside) for inside in self.sets]

    @cached_property
    def levels(self):
        """Walk the lower envelope of all the lines from β = −∞."""
        levels = [math.inf] * self.n
        numbered = list(enumerate(self.lines))
        best, beta = min(numbered, key=lambda item: item[1][::-1])[0], -math.inf
        while True:
            for node in np.flatnonzero(self.sets[best]):
                levels[node] = min(levels[node], beta)
            intercept, slope = self.lines[best]
            crossings = [
                ((a - intercept) / (b - slope), -b, k) for k, (a, b) in numbered if b > slope
            ]
            if not crossings:
                return levels
            beta, _, best = min(crossings)

    def regret(self, inside, beta):
        """How far a set's objective is above the least, as a share of cut + |β|·q(V)."""
        beta, (intercept, slope) = Fraction(beta), self.line(inside)
        above = intercept - beta * slope - min(a - beta * b for a, b in self.lines)
        return above and above / (self.cut(inside) + abs(beta) * self.volume(np.ones(self.n, bool)))


def picture_problem(seed, neighbors=4, alpha=100, size=(72, 80), **options):
    """A graph of noisy blobs, with a block in the centre and the border as its seeds."""
    rng = np.random.default_rng(seed)
    image = ndimage.gaussian_filter(rng.random(size), 4)
    image = np.rint(200 * (image - image.min()) / np.ptp(image) + rng.normal(0, 3, size))
    graph = hncseg.pixel_graph(
        image, similarity="exponential", alpha=alpha, neighbors=neighbors, **options
    )
    source, sink = np.zeros(size, bool), np.ones(size, bool)
    source[tuple(slice(side // 2 - 2, side // 2 + 2) for side in size)] = True
    sink[(slice(1, -1),) * len(size)] = False
    return graph, np.flatnonzero(source), np.flatnonzero(sink)
