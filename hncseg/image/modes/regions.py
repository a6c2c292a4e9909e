"""The regions mode: recursive normalized cuts of superpixels, or of the plain pixel graph."""

import math
from copy import replace
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.hierarchy import Hierarchy, multiway_nc, recursive_cuts, splitter_for
from hncseg.errors import OptionError
from hncseg.graph import Graph
from hncseg.image.features.superpixels import Cues, Superpixels
from hncseg.image.grid.groups import renumbered
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.modes.base import Choice, Mode, Task
from hncseg.image.modes.plain.mode import PlainMode
from hncseg.image.result import NOTHING_TO_SPLIT, Segmentation
from hncseg.image.weights import fitted
from hncseg.options import MAX_AUTO_REGIONS, WORKING_SIZE, RegionsGoal, Settings

# Cues are measured on this many cells, by dimension. More see smaller regions, and take longer.
WORKING_CELLS = {2: 40_000, 3: 250_000}
# Fewer superpixels have steadier histograms; more leave the cuts more choice.
SUPERPIXELS_PER_REGION = 2


@dataclass(frozen=True, eq=False)
class Pieces:
    """A graph to split under a `rule`. `member` is each cell's node: a superpixel, or itself."""

    member: Integers
    graph: Graph
    node_weights: Floats | None
    rule: Criterion
    are_superpixels: bool = True
    notes: tuple[str, ...] = ()

    @property
    def side(self) -> float:
        """The grid's mean side. Normalized cuts fall as it grows."""
        return float(self.member.size ** (1 / self.member.ndim))

    def split(self, method: str, regions: int | str) -> Hierarchy:
        """Split into a number of regions or, for ``"auto"``, until no good cut is left."""
        most, limit = regions, math.inf
        if isinstance(most, str):
            most, limit = MAX_AUTO_REGIONS, fitted("regions")["auto_limit"] / self.side
        splitter, weights = splitter_for(method, self.rule), self.node_weights
        return recursive_cuts(
            self.graph, most, splitter=splitter, node_weights=weights, max_value=limit
        )

    def choice(self, hierarchy: Hierarchy) -> Choice:
        """Return the finest partition, with labels from 1."""
        names = hierarchy.finest.astype(np.int32) + 1
        nc = multiway_nc(self.graph, hierarchy.finest, self.node_weights)
        # The superpixels' own outlines go up, so that regions nest from one K to the next.
        if self.are_superpixels and hierarchy.n_parts > 1:
            return Choice(self.member, names, nc=nc, criterion=self.rule.name, notes=self.notes)
        return Choice(names[self.member], nc=nc, criterion=self.rule.name, notes=self.notes)


@dataclass(frozen=True, eq=False)
class RegionsMode(Mode[RegionsGoal, Pieces]):
    """The whole picture in regions. The plain graph, if an option asks for it, has `most_cells`."""

    most_cells: int = WORKING_SIZE**2

    def __post_init__(self) -> None:
        if self.marks.are_given:
            raise OptionError(
                "regions takes no fg, bg or box; to steer it, give hncseg segment scribbles with "
                "a label for each region"
            )

    def grid(self) -> WorkingGrid:
        """Return the grid that cues are measured on, or the plain graph's."""
        scene = self.scene
        return self._plain.grid() if self._plain else scene.grid(WORKING_CELLS[len(scene.shape)])

    def features(self, grid: WorkingGrid) -> Pieces:
        """Return the pieces that regions are made of."""
        rule = Criterion("q-normalized", min_share=self.goal.min_share or 0.0)
        if self.scene.is_flat:
            member, lone = np.zeros(grid.shape, np.int32), Graph.from_edges(1, [], [], [])
            return Pieces(member, lone, None, rule, notes=(NOTHING_TO_SPLIT,))
        if self._plain:
            return _pixels(self._plain, grid)
        wanted = 0 if isinstance(self.goal.regions, str) else self.goal.regions
        count = SUPERPIXELS_PER_REGION * max(wanted, MAX_AUTO_REGIONS)
        found = Superpixels.grown(Cues.of(self.scene, grid), count)
        member = np.zeros(grid.shape, np.int32)
        member[found.cues.present] = found.member
        return Pieces(member, found.graph(), found.areas, rule)

    def graph(self, features: Pieces, odds: Floats | None) -> Graph:
        """Return the graph between the pieces."""
        return features.graph

    def choose(self, task: Task[Pieces]) -> Choice:
        """Split the region with the lowest cut, again and again."""
        return task.features.choice(task.features.split(self.goal.method, self.goal.regions))

    def reviewed(self, result: Segmentation) -> Segmentation:
        """Count the regions, since a thin one can be voted away on the way up."""
        assert result.labels is not None
        labels, wanted, notes = renumbered(result.labels), self.goal.regions, result.notes
        if not isinstance(wanted, str) and (found := labels.max()) < wanted:
            notes += (f"Only {found} of the {wanted} regions asked for could be made.",)
        return replace(result, labels=labels, notes=notes)

    @cached_property
    def _plain(self) -> PlainMode | None:
        if not Settings(self.scene.options, self.goal).plain_graph_options():
            return None
        goal = self.goal.split_goal()
        return PlainMode(self.scene, self.marks, goal, self.all_marks, self.most_cells)


def _pixels(plain: PlainMode, grid: WorkingGrid) -> Pieces:
    nodes = plain.features(grid)
    graph = plain.graph(nodes, None)
    search = plain.search(Task(grid, nodes, None, graph))
    if not (rule := search.rule).symmetric:
        raise OptionError(
            f"regions needs a criterion that treats both sides alike, not {rule.name}"
        )
    weights = search.hinted.node_weights if rule.takes_node_weights else None
    member = nodes.on_cells(np.arange(graph.n_nodes))
    return Pieces(member, graph, weights, rule, are_superpixels=False, notes=search.notes)


@dataclass(frozen=True, eq=False)
class RegionHierarchy:
    """Nested partitions of a picture. Region k + 1 is split off one of the first k."""

    hierarchy: Hierarchy
    finest: Integers

    @property
    def n_regions(self) -> int:
        """The most regions that can be read. `finest` has the labels of them all."""
        return self.hierarchy.n_parts

    def labels(self, n_regions: int) -> Integers:
        """Return each pixel's region, from 1; a frame, and transparent and NaN pixels, get 0."""
        return np.append(0, self.hierarchy.ancestors(n_regions) + 1).astype(np.int32)[self.finest]
