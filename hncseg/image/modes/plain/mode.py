"""The plain mode: a node for each pixel, and a criterion in place of costs."""

import math
from copy import replace
from dataclasses import dataclass

from hncseg.arrays import Floats
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.problem import Problem
from hncseg.cuts.spectral import fiedler
from hncseg.graph import Graph
from hncseg.image.features.node_weights import pixel_weights
from hncseg.image.features.similarity import plain_graph
from hncseg.image.grid.memory import require_memory
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import size_text
from hncseg.image.modes.base import Choice, Mode, Task
from hncseg.image.modes.confidence import cut_confidence
from hncseg.image.modes.plain.nodes import Nodes
from hncseg.image.modes.plain.search import Search
from hncseg.options import PlainGoal

# Larger pictures are shrunk unless `exact` is set. This many take a few seconds and 0.7 GiB.
MOST_PIXELS = 2_100_000
# The eigensolver's factors fill in, far faster in a volume: four times as many take over 15 s.
MOST_SPECTRAL_PIXELS, MOST_SPECTRAL_VOXELS = 700_000, 40_000


@dataclass(frozen=True, eq=False)
class PlainMode(Mode[PlainGoal, Nodes]):
    """The best set under the goal's criterion. `most_cells` stands in for MOST_PIXELS."""

    most_cells: int | None = None

    def grid(self) -> WorkingGrid:
        """Return the pixels themselves, unless there are too many."""
        scene, spectral = self.scene, self.goal.method == "spectral"
        if self.goal.exact:
            require_memory(scene.shape, scene.options.neighbors, factored=spectral)
            return scene.grid(math.inf)
        limit = self.most_cells or MOST_PIXELS
        factorable = MOST_SPECTRAL_PIXELS if len(scene.shape) == 2 else MOST_SPECTRAL_VOXELS
        return scene.grid(min(limit, factorable) if spectral else limit)

    def features(self, grid: WorkingGrid) -> Nodes:
        """Return the picture on the grid."""
        return Nodes.of(self.scene, grid)

    def graph(self, features: Nodes, odds: Floats | None) -> Graph:
        """Return the similarity graph."""
        return plain_graph(features.picture, self.scene.options)

    def choose(self, task: Task[Nodes]) -> Choice:
        """Take the best set of the chain, or of the eigenvector's sweep."""
        search = self.search(task)
        if search.is_flat:
            return replace(search.choice(None), confidence=1.0)
        if self.goal.method == "spectral":
            eigenpair = fiedler(task.graph, search.hinted.node_weights)
            found = search.swept(eigenpair.vector)
            choice = replace(search.choice(found), residual=eigenpair.residual)
        else:
            choice = search.choice(search.solved())
        return replace(choice, confidence=cut_confidence(choice.nc, choice.cells, self.marks))

    def search(self, task: Task[Nodes]) -> Search:
        """Add the seeds, the node weights and the criterion to the graph."""
        nodes, graph, asked, notes = task.features, task.graph, self._criterion(), []
        if self.scene.shape != self.scene.original.shape:
            notes.append("The graph leaves out the picture's frame or margin.")
        if not task.grid.are_pixels:
            notes.append(f"The graph is of the picture shrunk to {size_text(task.grid.shape)}.")
        rule, weights = asked.for_weights(graph, self._node_weights(nodes, graph))
        sources, sinks = map(nodes.from_cells, self.marks.seeds(task.grid))
        hinted = Problem.checked(graph, sources, sinks, weights)
        return Search(nodes, hinted, rule, self.goal, (*notes, *asked.notes_on(rule)))

    def _criterion(self) -> Criterion:
        # Marks that all lie on the frame seed nothing.
        hinted = self.marks.are_given and (self.marks is self.all_marks or self.marks.labels.any())
        return Criterion.of_goal(self.goal, seeded=bool(hinted))

    def _node_weights(self, nodes: Nodes, graph: Graph) -> Floats | None:
        choice = self.scene.options.node_weights
        if not isinstance(choice, str):
            weights = self.scene.node_weights(nodes.grid)
            return None if weights is None else nodes.from_cells(weights)
        if choice == "degree":
            return graph.degrees
        return nodes.from_cells(pixel_weights(nodes.picture, choice))
