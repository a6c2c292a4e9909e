"""Two ways to the second eigenvector of (D − W) y = λ Q y: with a factorisation and without."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from hncseg.arrays import Floats
from hncseg.cuts.dissection import Dissection
from hncseg.cuts.elimination import Factors
from hncseg.errors import ConvergenceError
from hncseg.graph import Graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Sharp weights put many eigenvalues near 0. A larger shift crowds them together once inverted,
# and the iteration stalls; a smaller one is lost in the rounding of the factors.
SHIFT = 1e-13
TOLERANCE = 1e-4
BASIS, MOST_RESTARTS = 10, 30  # photographs need one or two
SMALL = 5000  # nodes, up to which a basis twice as large costs nothing and gives more digits
BLENDS = 5
# LOBPCG's tolerance is on the residual itself, and not on its share of the eigenvalue.
RESIDUAL, MOST_ITERATIONS = 1e-6, 3000


@dataclass(frozen=True, eq=False)
class Pencil:
    """A graph, q, and each node's `mass`: the larger of its degree and its q."""

    graph: Graph
    q: Floats
    mass: Floats

    @classmethod
    def of(cls, graph: Graph, q: Floats) -> Self:
        """Take node weights with the same total as the degrees."""
        mass = np.maximum(graph.degrees, q)
        mass[mass == 0] = mass.max()
        return cls(graph, q, mass)

    @cached_property
    def shifted(self) -> csr_array:
        """D − W, shifted, with a unit diagonal, which keeps rows of weight 1e-40 accurate."""
        from scipy import sparse

        scale = sparse.diags_array(1 / np.sqrt(self.mass))
        diagonal = sparse.diags_array(self.graph.degrees / self.mass + SHIFT)
        return (diagonal - scale @ self.graph.to_scipy() @ scale).tocsr()

    def by_factors(self) -> list[Floats]:
        """Return y, by shift-invert Lanczos.

        If several λ lie below the shift, any blend of their vectors will do, and some are returned.
        """
        from scipy.sparse import linalg

        q, inverted = self.q, self._inverse()
        root, constant = np.sqrt(q), np.sqrt(q / q.sum())

        def solve(x: Floats) -> Floats:
            y = inverted(root * (x - constant * (constant @ x)))
            return y - q @ y / q.sum()

        inverse = linalg.LinearOperator((len(q), len(q)), lambda x: root * solve(x), dtype=float)

        found = []
        with suppress(linalg.ArpackError):
            size = min(BASIS * (1 + (len(q) <= SMALL)), len(q))
            settings = {"ncv": size, "tol": TOLERANCE, "maxiter": MOST_RESTARTS}
            found = [solve(linalg.eigsh(inverse, 1, v0=self._start(), **settings)[1][:, 0])]
        if found and not self.is_below_shift(found[0]):
            return found
        for seed in range(BLENDS):
            y = self._start(seed)
            for _ in range(seed + 2):
                y = solve(root * y / np.linalg.norm(root * y))
            found += [y] * self.is_below_shift(y)
        if not found:
            raise ConvergenceError("the eigensolver did not converge")
        return found

    def is_below_shift(self, y: Floats) -> bool:
        """Whether a vector's λ is too near 0 to be told from the lowest."""
        energy = self.graph.weights @ (y[self.graph.u] - y[self.graph.v]) ** 2
        return bool(energy <= SHIFT * (self.q @ y**2))

    def by_iteration(self) -> Floats:
        """Return y, by LOBPCG, which only multiplies by the matrix."""
        from scipy import sparse
        from scipy.sparse import linalg

        root, weights = np.sqrt(self.mass), sparse.diags_array(self.q / self.mass)
        start, constant = self._start() * (self.q > 0), root / root.max()
        # It warns if it stops short, and the residual tells that as well.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            [value], found = linalg.lobpcg(
                self.shifted,
                start[:, None],
                weights,
                Y=constant[:, None],
                tol=RESIDUAL,
                maxiter=MOST_ITERATIONS,
                largest=False,
            )
        x = found[:, 0]
        if not np.linalg.norm(self.shifted @ x - value * (weights @ x)) <= 10 * RESIDUAL:
            raise ConvergenceError("the eigensolver did not converge")
        return x / root

    def _inverse(self) -> Callable[[Floats], Floats]:
        """Return what solves the shifted system.

        A graph that is not laid out in a plane or in space, such as a tree, has no thin levels to
        be parted at. SciPy then orders its nodes by least degree.
        """
        from scipy.sparse.linalg import splu

        weights, scale = self.graph.to_scipy(), 1 / np.sqrt(self.mass)
        dissection = Dissection.of(weights)
        if np.diff(dissection.starts).max() <= 4 * len(scale) ** (2 / 3):
            tiny = np.finfo(float).tiny
            return Factors.of(weights, np.maximum(SHIFT * self.mass, tiny), dissection).solve
        factors = splu(self.shifted.tocsc(), "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True})
        return lambda right: scale * factors.solve(scale * right)

    def _start(self, seed: int = 0) -> Floats:
        return np.random.default_rng(seed).standard_normal(len(self.q))
