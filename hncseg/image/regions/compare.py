"""Both methods' regions of one picture, on one graph."""

from contextlib import suppress
from dataclasses import dataclass

from hncseg.errors import ConvergenceError
from hncseg.flow.layouts import BANDED_NODES
from hncseg.image.compare import NO_SPECTRAL_RESULT, Side, load_both_methods, timed
from hncseg.image.hints import Hints
from hncseg.image.picture import Picture
from hncseg.image.regions.finder import RegionTask
from hncseg.options import Settings


@dataclass(frozen=True, eq=False)
class RegionComparison:
    """As `Comparison`, but no single eigenvector rounds to the result or bounds it."""

    spectral: Side | None
    combinatorial: Side
    notes: tuple[str, ...]
    working_shape: tuple[int, ...]
    nc_sign: None = None
    lower_bound: None = None


def compare_regions(
    picture: Picture, hints: Hints, settings: Settings, most_pixels: int
) -> RegionComparison:
    """Ask the spectral method for as many regions as the combinatorial one made."""
    task = RegionTask.pose(picture, hints, settings, most_pixels)
    load_both_methods(task.graph.n_nodes >= BANDED_NODES, settings.graph.neighbors)
    ours, seconds = timed(lambda: task.solved("combinatorial", settings.goal.regions))
    result = ours.result()
    combinatorial = Side(result.mask, result.nc, seconds, result.labels)
    with suppress(ConvergenceError):
        theirs, seconds = timed(lambda: task.solved("spectral", ours.n_regions))
        swept = theirs.result()
        spectral = Side(swept.mask, swept.nc, seconds, swept.labels)
        notes = tuple(dict.fromkeys(result.notes + swept.notes))
        return RegionComparison(spectral, combinatorial, notes, task.working_shape)
    notes = (*result.notes, NO_SPECTRAL_RESULT)
    return RegionComparison(None, combinatorial, notes, task.working_shape)
