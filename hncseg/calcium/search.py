"""From seeds to cells. Each is outlined in what its neighbours' traces leave unexplained.

That is what lets cells overlap: a shared pixel shows both traces, and so joins both cells.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from hncseg.arrays import Floats, Integers, Mask
from hncseg.calcium.activity import around, energy, without
from hncseg.calcium.outline import correlation_graph, outline
from hncseg.calcium.seeds import Seeds, coherence

PATCH_REACH = 1.5  # diameters from a seed to the rim of its patch
REVISIONS = 2  # passes over all sources; the second settles pairs that were first found as one
LEAST_NOVELTY = 0.2  # of a trace's energy; lower parts cells that fire together, or splits one
LEAST_COHERENCE = 1.8  # in units of what noise reaches: faint cells against false ones
OWN_SHARE = 0.15  # of its pixels, at least, give a source's trace: purity against noise
AREAS = (0.2, 4.0)  # of a cell, in units of the usual one's
# What is left of the glow is wide and faint. A source whose pixels correlate less than this is a
# cell only up to this area.
FAINT, FAINT_AREA = 0.1, 2.0
LEAST_ROUNDNESS = 0.42  # width over length; dendrites have less
LEAST_FULLNESS = 0.8  # of a cell's ellipse; a ragged patch of noise fills less
HALO = (0.1, 0.4)  # diameters from a cell, between which its footprint should have faded
BRIGHTEST_HALO = 0.35  # of the cell's own brightness; a patch of glow fades more slowly
MOST_ON_FRAME = 2.0  # a cell's pixels on the frame's edge, over the root of its area


@dataclass(eq=False)
class Source:
    """Something that lights up as one: a cell, a dendrite or a patch of glow.

    Pixels are numbered in the whole frame; `own` are those that `trace` is the mean of.
    """

    pixels: Integers
    is_cell: bool
    own: Integers
    trace: Floats


class Search:
    """The sources found so far in a movie's activity, each under the number of its seed."""

    def __init__(self, activity: Floats, seeds: Seeds, diameter: float) -> None:
        self._activity, self._seeds, self._diameter = activity, seeds, diameter
        self._traces = activity.reshape(len(activity), -1)
        self._numbers = np.arange(activity[0].size).reshape(activity.shape[1:])
        self._cover = np.zeros(activity[0].size, int)
        self._reach = round(PATCH_REACH * diameter)
        self._area = math.pi * diameter**2 / 4
        self._sources: dict[int, Source] = {}
        self._centres = np.full(seeds.points.shape, np.inf)
        self.seeds_cut = 0

    def cells(self) -> list[Integers]:
        """Try each seed, revise each source, and return the pixels of those that are cells."""
        for number, (y, x) in enumerate(self._seeds.points.tolist()):
            seed = self._numbers[around(y, x, self._seeds.reach)].ravel()
            if self._is_new(y, x, seed):
                self.seeds_cut += 1
                self._add(number, self._source_at(y, x, seed, passes=2))
        for _ in range(REVISIONS):
            for number in sorted(self._sources, reverse=True):  # the weakest gives way first
                self._revise(number)
        return [source.pixels for _, source in sorted(self._sources.items()) if source.is_cell]

    def _revise(self, number: int) -> None:
        y, x = self._centres[number].astype(int).tolist()
        old = self._sources.pop(number)
        self._centres[number] = np.inf
        # The neighbours' traces stay clear of its pixels until it has been judged.
        new = self._source_at(y, x, old.own, passes=1) if self._is_new(y, x, old.own) else None
        self._cover[old.pixels] -= 1
        self._add(number, new)
        if new is None:
            self._retrace(y, x)

    def _add(self, number: int, source: Source | None) -> None:
        if source is not None:
            self._sources[number] = source
            self._cover[source.pixels] += 1
            y, x = np.mean(np.unravel_index(source.pixels, self._numbers.shape), axis=1).round()
            self._centres[number] = y, x
            self._retrace(y, x)

    def _retrace(self, y: int, x: int) -> None:
        for source in self._near(y, x):
            own = least_shared(source.pixels, self._cover)
            if not np.array_equal(own, source.own):
                source.own, source.trace = own, self._traces.take(own, axis=1).mean(axis=1)

    def _near(self, y: int, x: int) -> list[Source]:
        """The sources that reach into the patch around a pixel."""
        limit, centres = self._reach + self._diameter / 2, self._centres
        close = (abs(centres[:, 0] - y) < limit) & (abs(centres[:, 1] - x) < limit)
        return [self._sources[number] for number in np.flatnonzero(close).tolist()]

    def _is_new(self, y: int, x: int, seed: Integers) -> bool:
        """Tell whether a seed's pixels move together in a way that no known source explains."""
        traces = self._traces.take(seed, axis=1)
        rest = without(traces, [source.trace for source in self._near(y, x)])
        novel = energy(rest.sum(axis=1)) > LEAST_NOVELTY * energy(traces.sum(axis=1))
        return bool(novel) and coherence(rest) >= self._seeds.least

    def _source_at(self, y: int, x: int, seed: Integers, passes: int) -> Source | None:
        """Outline what lights up with a seed. A further pass starts from the outline's trace."""
        window = around(y, x, self._reach)
        numbers, frames = self._numbers[window], self._activity[:, *window]
        known = [source.trace for source in self._near(y, x)]
        patch = without(frames.reshape(len(frames), -1), known)
        graph = correlation_graph(patch, numbers.shape)
        mask = start = np.isin(numbers, seed)
        for _ in range(passes):
            mask = outline(graph, _footprint(patch, mask), start, self._diameter)
        # The more pixels there are to pick and the fewer frames, the better noise can be fitted.
        chance = self._seeds.noise * (1 + math.sqrt(mask.sum() / len(patch)))
        together = coherence(patch.compress(mask.ravel(), axis=1))
        if together < LEAST_COHERENCE * chance:
            return None
        pixels = numbers[mask]
        is_cell = (
            (len(pixels) <= FAINT_AREA * self._area or together >= FAINT * len(pixels))
            and self._has_cell_shape(pixels)
            and self._fades(_footprint(patch, mask), mask)
        )
        return Source(pixels, is_cell, pixels, self._traces.take(pixels, axis=1).mean(axis=1))

    def _has_cell_shape(self, pixels: Integers) -> bool:
        area = len(pixels)
        places = np.array(np.unravel_index(pixels, self._numbers.shape))
        # The semi-axes of the ellipse with the same moments; a pixel's own variance is 1/12.
        short, long = 2 * np.sqrt(np.linalg.eigvalsh(np.cov(places, bias=True)) + 1 / 12)
        on_frame = np.count_nonzero((places.T == 0) | (self._numbers.shape == places.T + 1))
        return bool(
            AREAS[0] <= area / self._area <= AREAS[1]
            and short / long >= LEAST_ROUNDNESS
            and area / (math.pi * short * long) >= LEAST_FULLNESS
            and on_frame <= MOST_ON_FRAME * math.sqrt(area)
        )

    def _fades(self, footprint: Floats, mask: Mask) -> bool:
        distance = ndimage.distance_transform_edt(~mask) / self._diameter
        halo = footprint[(distance > HALO[0]) & (distance <= HALO[1])]
        return bool(halo.size and halo.mean() <= BRIGHTEST_HALO)


def least_shared(pixels: Integers, cover: Integers) -> Integers:
    """Return those of a source's pixels that the fewest others cover: if it can, no other."""
    counts = cover[pixels]
    return pixels[counts <= np.sort(counts)[int(OWN_SHARE * len(counts))]]


def _footprint(patch: Floats, mask: Mask) -> Floats:
    """Regress each pixel on the mean trace of those in a mask."""
    trace = patch @ mask.ravel().astype(np.float32)
    return (trace @ patch * (mask.sum() / (energy(trace) or 1))).reshape(mask.shape)
