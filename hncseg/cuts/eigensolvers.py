"""Two ways to the second eigenvector of (D − W) y = λ Q y: with a factorisation and without."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from hncseg.arrays import Floats
from hncseg.errors import ConvergenceError
from hncseg.graph import Graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Sharp weights put many eigenvalues near 0. A larger shift crowds them together once inverted,
# and the iteration stalls; a smaller one is lost in the rounding of the factors.
SHIFT = 1e-13
TOLERANCE = 1e-4
MOST_RESTARTS = 30  # of about 20 solves each; photographs need one or two
# LOBPCG's tolerance is on the residual itself, and not on its share of the eigenvalue.
RESIDUAL, MOST_ITERATIONS = 1e-6, 3000


@dataclass(frozen=True, eq=False)
class Pencil:
    """D − W, shifted and divided on both sides by the root of each node's `mass`, and q.

    A unit diagonal keeps rows of weight 1e-40 as accurate as the rest.
    """

    shifted: csr_array
    q: Floats
    mass: Floats

    @classmethod
    def of(cls, graph: Graph, q: Floats) -> Self:
        """Scale a graph's Laplacian, given node weights with the same total as the degrees."""
        from scipy import sparse

        mass = np.maximum(graph.degrees, q)
        mass[mass == 0] = mass.max()
        scale = sparse.diags_array(1 / np.sqrt(mass))
        diagonal = sparse.diags_array(graph.degrees / mass + SHIFT)
        return cls((diagonal - scale @ graph.to_scipy() @ scale).tocsr(), q, mass)

    def by_factors(self) -> Floats:
        """Return y, by shift-invert Lanczos."""
        from scipy.sparse import linalg

        q, scale = self.q, 1 / np.sqrt(self.mass)
        symmetric = {"SymmetricMode": True}
        factors = linalg.splu(self.shifted.tocsc(), "MMD_AT_PLUS_A", 0.0, options=symmetric)
        root, constant = np.sqrt(q), np.sqrt(q / q.sum())

        def solve(x: Floats) -> Floats:
            y = scale * factors.solve(scale * (root * (x - constant * (constant @ x))))
            return y - q @ y / q.sum()

        inverse = linalg.LinearOperator((len(q), len(q)), lambda x: root * solve(x), dtype=float)
        start = self._start()
        try:
            _, found = linalg.eigsh(inverse, 1, v0=start, tol=TOLERANCE, maxiter=MOST_RESTARTS)
        except linalg.ArpackError as error:
            raise ConvergenceError("the eigensolver did not converge") from error
        return solve(found[:, 0])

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

    def _start(self) -> Floats:
        return np.random.default_rng(0).standard_normal(len(self.q))
