"""From a picture to its regions, by recursive normalized cuts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Floats, Integers
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.hierarchy import Hierarchy, multiway_nc, recursive_cuts, splitter_for
from hncseg.errors import OptionError
from hncseg.graph import Graph
from hncseg.image.axes import as_picture
from hncseg.image.grid.groups import renumbered
from hncseg.image.grid.lattice import Lattice
from hncseg.image.hints import Hints
from hncseg.image.object.blocks import Blocks, whole
from hncseg.image.object.colors import Colors
from hncseg.image.picture import Picture
from hncseg.image.plain import PlainTask
from hncseg.image.regions.cues import Cues
from hncseg.image.regions.outlines import at_full_size, straightened
from hncseg.image.regions.superpixels import Superpixels
from hncseg.image.result import NOTHING_TO_SPLIT, Segmentation
from hncseg.options import WORKING_SIZE, Settings

# Cues are measured on this many blocks, by dimension. More see smaller regions, and take longer.
WORKING_BLOCKS = {2: 40_000, 3: 250_000}
# Fewer superpixels have steadier statistics; more leave the cuts more choice.
SUPERPIXELS, SUPERPIXELS_PER_REGION = 100, 2
# A small picture gets fewer, so that each has this many blocks to draw its histograms from.
SMALLEST_MEAN, FEWEST_SUPERPIXELS = 150, 20
# `auto` splits while the normalized cut, times the grid's side, is below this; higher gives more.
AUTO_LIMIT = 9e-6
# It goes on up to GRACE times that, if a cut is then followed by one that is GAP times worse.
GRACE, GAP = 8, 4
MOST_AUTO_REGIONS = SUPERPIXELS // SUPERPIXELS_PER_REGION


def find_regions(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Return as many regions as the goal asks for."""
    task = RegionTask.pose(picture, hints, settings)
    return task.solved(settings.goal.method, settings.goal.regions).result()


def region_hierarchy(
    image: ArrayLike,
    max_regions: int = MOST_AUTO_REGIONS,
    *,
    spacing: Sequence[float] | None = None,
    **options: Any,
) -> RegionHierarchy:
    """Split an image into `max_regions` regions, from which any smaller number can be read.

    The image and the options are those of `segment`.

    Examples
    --------
    >>> hierarchy = region_hierarchy(np.tile(np.repeat([0, 200, 255], 20), (40, 1)))
    >>> [hierarchy.labels(k)[0, ::20].tolist() for k in (2, 3)]
    [[1, 2, 2], [1, 2, 3]]
    """
    settings = Settings.from_keywords(regions=max_regions, **options)
    task = RegionTask.pose(as_picture(image, spacing), Hints(), settings)
    return task.solved(settings.goal.method, max_regions)


@dataclass(frozen=True, eq=False)
class RegionTask:
    """A graph to split, and `paint`, which turns its nodes' parts into a label a pixel, from 1."""

    graph: Graph
    node_weights: Floats | None
    rule: Criterion
    working_shape: tuple[int, ...]
    paint: Callable[[Integers], Integers]
    is_flat: bool
    notes: tuple[str, ...] = ()

    @classmethod
    def pose(
        cls, picture: Picture, hints: Hints, settings: Settings, most_pixels: int = WORKING_SIZE**2
    ) -> Self:
        """Build the superpixels' graph, or the plain one if an option belongs to that."""
        if hints:
            raise OptionError(
                "regions takes no fg, bg or box; to steer it, give hncseg segment scribbles with "
                "a label for each region"
            )
        if settings.plain_graph_options():
            return cls._on_pixels(PlainTask.pose(picture, hints, settings, most_pixels))
        return cls._on_superpixels(picture, settings)

    def solved(self, method: str, regions: int | str | None) -> RegionHierarchy:
        """Split into `regions` or, given no number, until no good cut is left."""
        wanted = None if isinstance(regions, str) else regions
        limit = AUTO_LIMIT / math.prod(self.working_shape) ** (1 / len(self.working_shape))
        hierarchy = recursive_cuts(
            self.graph,
            1 if self.is_flat else wanted or MOST_AUTO_REGIONS,
            splitter=splitter_for(method, self.rule),
            node_weights=self.node_weights,
            max_value=math.inf if wanted else limit * GRACE * GAP,
        )
        return RegionHierarchy(self, hierarchy if wanted else _pruned(hierarchy, limit), wanted)

    @classmethod
    def _on_superpixels(cls, picture: Picture, settings: Settings) -> Self:
        options, goal, ndim = settings.graph, settings.goal, len(picture.shape)
        colors = Colors.of(picture, options.features)
        blocks = Blocks.about(WORKING_BLOCKS[ndim], whole(picture.shape), picture.spacing)
        rule = Criterion("q-normalized", min_share=goal.min_share or 0.0)
        if _is_flat(colors):
            lone, labels = Graph.from_edges(1, [], [], []), colors.valid.astype(np.int32)
            return cls(lone, None, rule, blocks.shape, lambda _: labels, is_flat=True)
        cues = Cues.of(colors, blocks)
        neighbors = options.neighbors or 2 * ndim
        grid = Lattice.build(blocks.shape, neighbors, spacing=blocks.spacing, keep=cues.valid)
        wanted = 0 if isinstance(goal.regions, str | None) else goal.regions
        count = int(np.clip(grid.n_nodes / SMALLEST_MEAN, FEWEST_SUPERPIXELS, SUPERPIXELS))
        pieces = Superpixels.grown(cues, grid, max(count, SUPERPIXELS_PER_REGION * wanted))

        # Outlines are drawn before any cut, so that regions nest exactly from one K to the next.
        member = at_full_size(straightened(pieces.member, cues, blocks), blocks, colors)

        def paint(parts: Integers) -> Integers:
            return np.append(0, parts + 1).astype(np.int32)[member]

        # The volume that a superpixel would have if its blocks were all alike.
        volumes = pieces.areas * neighbors
        return cls(pieces.graph(), volumes, rule, blocks.shape, paint, is_flat=False)

    @classmethod
    def _on_pixels(cls, plain: PlainTask) -> Self:
        space, rule = plain.space, plain.rule
        if not rule.symmetric:
            raise OptionError(
                f"regions needs a criterion that treats both sides alike, not {rule.name}"
            )
        shape = space.picture.shape
        blocks = Blocks(whole(space.original.shape), shape, (1.0,) * len(shape))
        colors = Colors.of(space.original, plain.settings.graph.features)

        def paint(parts: Integers) -> Integers:
            return at_full_size(space.at_pixels(parts + 1), blocks, colors)

        weights = plain.hinted.node_weights if rule.takes_node_weights else None
        return cls(plain.graph, weights, rule, blocks.shape, paint, plain.is_flat, plain.notes)


@dataclass(frozen=True, eq=False)
class RegionHierarchy:
    """Nested partitions of a picture. Region k + 1 is split off one of the first k."""

    task: RegionTask
    hierarchy: Hierarchy
    wanted: int | None

    @property
    def n_regions(self) -> int:
        """The most regions that can be read."""
        return self.hierarchy.n_parts

    @cached_property
    def finest(self) -> Integers:
        """The labels of all `n_regions`."""
        return self.task.paint(self.hierarchy.finest)

    def labels(self, n_regions: int) -> Integers:
        """Return each pixel's region, from 1; transparent and NaN pixels get 0."""
        return np.append(0, self.hierarchy.ancestors(n_regions) + 1).astype(np.int32)[self.finest]

    def result(self) -> Segmentation:
        """Return the finest partition."""
        task, labels = self.task, renumbered(self.finest)
        found, notes = labels.max(), task.notes
        if task.is_flat:
            notes += (NOTHING_TO_SPLIT,)
        if self.wanted and found < self.wanted:
            notes += (f"Only {found} of the {self.wanted} regions asked for could be made.",)
        nc = multiway_nc(task.graph, self.hierarchy.finest, task.node_weights)
        return Segmentation(labels > 0, task.working_shape, nc=nc, labels=labels, notes=notes)


def _pruned(hierarchy: Hierarchy, limit: float) -> Hierarchy:
    """Keep the splits below the limit and, as with an eigengap, those before a leap in value."""
    values = np.maximum.accumulate(hierarchy.values)
    unseen = limit * GRACE * GAP if hierarchy.n_parts < MOST_AUTO_REGIONS else 0.0
    before_leap = np.append(values[1:], unseen) >= GAP * values
    worthy = np.flatnonzero((values < limit) | before_leap)
    return hierarchy.first(int(worthy.max(initial=-1)) + 2)


def _is_flat(colors: Colors) -> bool:
    channels = np.moveaxis(colors.tones, -1, 0)
    where = True if colors.all_valid else colors.valid
    return all(c.min(initial=255, where=where) >= c.max(initial=0, where=where) for c in channels)
