"""How much each superpixel heeds each other one. JAX's arrays serve as well as NumPy's."""

from typing import Any, NamedTuple, Self

from hncseg.arrays import Floats

OWN_SAY = 0.05  # a superpixel hardly counts for itself, or it would confirm itself


class Affinities(NamedTuple):
    """A matrix of `kernels` for each range: anywhere in the picture, around, and close by."""

    kernels: Floats
    areas: Floats
    totals: Floats

    @classmethod
    def of(cls, descriptors: Floats, gains: Floats, areas: Floats) -> Self:
        """Compare all pairs, with a row of `gains` for each range.

        The kernel is (1 + squared distance)⁻⁴, whose long tail still ranks what is far apart.
        """
        xp: Any = areas.__array_namespace__()
        points = descriptors * gains[:, None]
        squares = (points * points).sum(axis=-1, keepdims=True)
        ones = xp.ones_like(squares)
        rows = xp.concatenate([points, squares + 1, ones], axis=-1)
        kernels = rows @ xp.concatenate([-2 * points, ones, squares], axis=-1).swapaxes(1, 2)
        kernels **= -1  # in place, since fresh memory would take longer than the arithmetic
        kernels *= kernels
        kernels *= kernels
        return cls(kernels, areas, abs(kernels @ areas - (1 - OWN_SAY) * areas) + 1e-9)

    def means(self, values: Floats) -> Floats:
        """Average each column over the alike superpixels: (ranges, superpixels, columns)."""
        xp: Any = self.areas.__array_namespace__()
        masses = [self.areas * column for column in values.T]
        sums = [self.kernels @ mass - (1 - OWN_SAY) * mass for mass in masses]
        return xp.stack(sums, axis=-1) / self.totals[..., None]
