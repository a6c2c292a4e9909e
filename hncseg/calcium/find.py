"""The cells of a movie, with their traces."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.calcium.activity import Movie, chunks, read_activity, remove_glow
from hncseg.calcium.scale import usual_diameter
from hncseg.calcium.search import Search, least_shared
from hncseg.calcium.seeds import Seeds, local_correlation
from hncseg.errors import InputError
from hncseg.options import CELL_DIAMETERS, check_range

FEWEST_FRAMES = 30  # with fewer, chance correlations are as strong as a cell's
SMALLEST_SIDE = 8  # pixels


@dataclass(frozen=True, eq=False)
class Cells:
    """The cells of a movie, the clearest first. They may overlap.

    Attributes
    ----------
    coordinates
        For each cell, the (row, column) of each of its pixels, as Neurofinder lists them.
    traces
        (cells, frames): the movie's mean over each cell, leaving out pixels that others share.
    correlation
        A picture of the activity: how well the pixels around each one correlate.
    diameter
        The usual cell's, in pixels, as given or as measured.
    seeds
        How many seeds led to a cut.
    """

    coordinates: tuple[Integers, ...]
    traces: Floats
    correlation: Floats
    diameter: float
    seeds: int

    def __len__(self) -> int:
        return len(self.coordinates)

    @cached_property
    def masks(self) -> Mask:
        """(cells, height, width): True on each cell."""
        masks = np.zeros((len(self), *self.correlation.shape), bool)
        for mask, places in zip(masks, self.coordinates, strict=True):
            mask[*places.T] = True
        return masks

    @cached_property
    def labels(self) -> Integers:
        """Cell k − 1 as label k, on 0. A shared pixel goes to the cell whose middle it is most."""
        labels = np.zeros(self.correlation.shape, np.int32)
        nearest = np.full(labels.shape, np.inf)
        for label, places in enumerate(self.coordinates, 1):
            distances = np.square(places - places.mean(axis=0)).sum(axis=1) / len(places)
            won = distances < nearest[*places.T]
            labels[*places[won].T], nearest[*places[won].T] = label, distances[won]
        return labels


def find_cells(movie: Movie, *, diameter: float | None = None) -> Cells:
    """Find the active cells in a calcium-imaging movie that has been corrected for motion.

    Parameters
    ----------
    movie
        (frames, height, width). It is read twice, a few frames at a time, so it may be a memory
        map or an HDF5 or Zarr data set of any length. NaN is a missing value.
    diameter
        The usual cell's, in pixels; cells from about half to twice as wide are found. By default
        it is measured, which works up to about 30.

    Returns
    -------
    Cells
        Each cell's pixels and trace, the clearest first.

    References
    ----------
    .. [1] Q. Spaen and others, "HNCcorr: a novel combinatorial approach for cell identification
           in calcium-imaging movies", eNeuro 6(2), 2019.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> movie = rng.normal(size=(300, 40, 40))
    >>> movie[:, 10:19, 20:29] += rng.exponential(size=(300, 1, 1))
    >>> cells = find_cells(movie)
    >>> len(cells), cells.coordinates[0].mean(axis=0).round(), cells.traces.shape
    (1, array([14., 24.]), (1, 300))
    """
    check_range("diameter", diameter, *CELL_DIAMETERS)
    movie = movie if hasattr(movie, "shape") else np.asarray(movie)
    _check(movie)
    activity = read_activity(movie)
    diameter = diameter or usual_diameter(activity)
    remove_glow(activity, diameter)
    search = Search(activity, Seeds.of(activity, diameter), diameter)
    found = search.cells()
    places = [np.column_stack(np.unravel_index(pixels, movie.shape[1:])) for pixels in found]
    traces, correlation = _traces(movie, found), local_correlation(activity, 1)
    return Cells(tuple(places), traces, correlation, diameter, search.seeds_cut)


def _check(movie: Movie) -> None:
    shape = tuple(movie.shape)
    if len(shape) != 3 or min(shape[1:]) < SMALLEST_SIDE:
        raise InputError(
            f"a movie must be (frames, height, width), at least {SMALLEST_SIDE} pixels each way, "
            f"not {shape}"
        )
    if shape[0] < FEWEST_FRAMES:
        raise InputError(f"a movie needs at least {FEWEST_FRAMES} frames, and this has {shape[0]}")
    if (dtype := np.asarray(movie[:1]).dtype).kind not in "biuf":
        raise InputError(f"a movie must be real numbers, not {dtype}")


def _traces(movie: Movie, cells: list[Integers]) -> Floats:
    n_frames, frame_size = movie.shape[0], math.prod(movie.shape[1:])
    traces = np.empty((len(cells), n_frames))
    if not cells:
        return traces
    cover = np.bincount(np.concatenate(cells))
    owned = [least_shared(pixels, cover) for pixels in cells]
    pixels, starts = np.concatenate(owned), np.cumsum([0, *map(len, owned[:-1])])
    for part in chunks(0, n_frames, frame_size):
        values = np.asarray(movie[part]).reshape(-1, frame_size).take(pixels, axis=1)
        known = np.isfinite(values)
        sums = np.add.reduceat(np.where(known, values, 0), starts, axis=1, dtype=np.float64)
        with np.errstate(invalid="ignore"):
            traces[:, part] = (sums / np.add.reduceat(known, starts, axis=1, dtype=int)).T
    return traces
