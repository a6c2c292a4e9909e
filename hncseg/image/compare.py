"""The spectral and the combinatorial method on one graph, under one minimum share."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.criteria import normalized_cut
from hncseg.cuts.spectral import Fiedler, fiedler
from hncseg.errors import ConvergenceError
from hncseg.flow.layouts import BANDED_NODES
from hncseg.image.hints import Hints
from hncseg.image.picture import Picture
from hncseg.image.plain import PlainTask
from hncseg.image.result import Segmentation
from hncseg.image.segment import segment, segment_picture
from hncseg.options import WORKING_SIZE, RegionsGoal, Settings

if TYPE_CHECKING:
    from hncseg.image.regions.compare import RegionComparison

T = TypeVar("T")
SMALL_SIDE = 32  # the least at which a split is found by merging first, as in a photo
NO_SPECTRAL_RESULT = "The eigensolver did not converge, so there is no spectral result."


@dataclass(frozen=True, eq=False)
class Side:
    """One method's mask of the original picture, its NC on the shared graph, and its time."""

    mask: Mask
    nc: float | None
    seconds: float
    labels: Integers | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """Both methods' results. `spectral` is the sweep's; None if the eigensolver gave up."""

    spectral: Side | None
    combinatorial: Side
    notes: tuple[str, ...]
    task: PlainTask
    hints: Hints
    eigenpair: Fiedler | None = None

    @property
    def working_shape(self) -> tuple[int, ...]:
        """The shape of the picture that the graph was built on."""
        return self.task.space.picture.shape

    @property
    def lower_bound(self) -> float | None:
        """The eigenvalue, which no set's NC is below if the node weights are the degrees."""
        by_degree = np.array_equal(self.task.hinted.node_weights, self.task.graph.degrees)
        return self.eigenpair.value if self.eigenpair and by_degree else None

    @cached_property
    def nc_sign(self) -> float | None:
        """The NC of the eigenvector's signs, which heed neither the share nor the hints."""
        return normalized_cut(self.task.graph, self.eigenpair.sign) if self.eigenpair else None

    @property
    def eigenvector(self) -> Floats | None:
        """The Fiedler vector on the working picture; NaN where there is no pixel."""
        return self.task.space.at_pixels(self.eigenpair.vector, np.nan) if self.eigenpair else None

    @cached_property
    def levels(self) -> Floats:
        """The levels of the chain between the hints, or the combinatorial split's two cores."""
        return self.task.space.at_pixels(self.task.chain().levels, np.nan)

    @cached_property
    def default(self) -> Segmentation:
        """What `segment` gives for the same hints with no options."""
        return segment_picture(self.task.space.original, self.hints, Settings())


def compare_picture(
    picture: Picture, hints: Hints, settings: Settings, *, working_size: int = WORKING_SIZE
) -> Comparison | RegionComparison:
    """Cut a picture both ways, after shrinking it to at most `working_size`² pixels."""
    if isinstance(settings.goal, RegionsGoal):
        from hncseg.image.regions.compare import compare_regions

        return compare_regions(picture, hints, settings, working_size**2)
    task = PlainTask.pose(picture, hints, settings, working_size**2)
    if task.is_flat:
        nothing = task.result(None)
        side = Side(nothing.mask, nothing.nc, 0.0)
        return Comparison(side, side, nothing.notes, task, hints)
    load_both_methods(task.graph.n_nodes >= BANDED_NODES, settings.graph.neighbors)
    # The combinatorial side goes first: it cannot see the eigenvector, and it pays for the seeds.
    found, seconds = timed(task.solved)
    result = task.result(found)
    combinatorial = Side(result.mask, result.nc, seconds)
    with suppress(ConvergenceError):
        eigenpair, solving = timed(lambda: fiedler(task.graph, task.hinted.node_weights))
        found, sweeping = timed(lambda: task.swept(eigenpair.vector))
        swept = task.result(found)
        spectral = Side(swept.mask, swept.nc, solving + sweeping)
        return Comparison(spectral, combinatorial, result.notes, task, hints, eigenpair)
    notes = (*result.notes, NO_SPECTRAL_RESULT)
    return Comparison(None, combinatorial, notes, task, hints)


@cache
def load_both_methods(banded: bool, neighbors: int | None) -> None:
    """Keep imports and compilation out of the times. A large grid has kernels of its own."""
    side = math.isqrt(BANDED_NODES) + 1 if banded else SMALL_SIDE
    noise = np.random.default_rng(0).random((side, side))
    segment(noise, criterion="nc", neighbors=neighbors)
    segment(noise[:SMALL_SIDE, :SMALL_SIDE], method="spectral")


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start
