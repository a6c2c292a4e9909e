"""Unsupervised HNC: recursive normalized cuts of the graph of similar rows."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import reverse_cuthill_mckee
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state

from hncseg.arrays import INDEX, Floats, Integers
from hncseg.cuts.criteria import Cut
from hncseg.cuts.hierarchy import recursive_cuts
from hncseg.cuts.problem import weights_of_nodes
from hncseg.cuts.proposals import best_split
from hncseg.graph import Graph, squared_distances
from hncseg.learn.encoding import Encoder, as_frame
from hncseg.learn.gaussian import check_epsilon, gaussian_edges, usual_distance
from hncseg.learn.neighbors import nearest_others
from hncseg.learn.pairs import NEIGHBOR_GRAPHS, arc_graph, fit_pairing
from hncseg.learn.sparse import SparseGrid
from hncseg.learn.threads import sleeping_threads
from hncseg.options import check_range

# An edge of the usual length for its two ends weighs exp(−SHARPNESS). Higher follows thin
# shapes, and cuts off more specks.
SHARPNESS = 1.0
# No edge weighs less than this, so that an outlier stays with its nearest rows.
LIGHTEST = 1e-6
# Each row has this many far edges, each to the nearest of this many rows.
FAR_EDGES, FAR_DRAWS = 2, 32
# They carry this share of the weight: more joins islands better, and cuts through thin shapes.
# The share falls beyond this many rows, as the share of edges across a shape does.
FAR_SHARE, FAR_ROWS = 0.003, 10_000
# However many clusters are asked for, one may be this share of their mean volume.
SMALLEST_OF_MEAN = 0.5


class HNCClustering(ClusterMixin, BaseEstimator):
    """Clusters S of low normalized cut, the sum of C(S, S̄) / d(S), found by parametric cuts.

    The cluster that splits best is split until there are `n_clusters`. Data frames may hold text
    and gaps. Identical rows count as one, and so share a cluster.

    Parameters
    ----------
    n_clusters : int
        There are fewer only if no cluster can be split.
    min_share : float
        The least share of the volume in a cluster, up to half of the mean cluster's.
    graph, epsilon, n_neighbors, random_state
        As for `row_graph`.

    Attributes
    ----------
    labels_ : ndarray
        Each row's cluster, from 0, the largest first.
    n_clusters_ : int
        How many were found.
    cut_values_ : ndarray
        What each split added to the normalized cut. A jump suggests where to stop.

    References
    ----------
    .. [1] D. S. Hochbaum, "Polynomial time algorithms for ratio regions and a variant of
           normalized cut", IEEE TPAMI 32(5), 2010.

    Examples
    --------
    >>> HNCClustering().fit_predict([[0], [1], [2], [3], [17], [18], [19]]).tolist()
    [0, 0, 0, 0, 1, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        min_share: float = 0.01,
        graph: str | SparseGrid = "neighbors",
        epsilon: float | None = None,
        n_neighbors: int = 15,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_share = min_share
        self.graph = graph
        self.epsilon = epsilon
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    @sleeping_threads()
    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of `X`; `y` is ignored.

        Returns
        -------
        self
        """
        check_range("n_clusters", self.n_clusters, 1)
        check_range("min_share", self.min_share, 0, 0.5)
        frame = as_frame(self, X, reset=True)
        hashes = pd.util.hash_pandas_object(frame, index=False)
        node_of_row = pd.factorize(hashes)[0]
        graph = row_graph(
            frame[~hashes.duplicated().to_numpy()],
            self.graph,
            epsilon=self.epsilon,
            n_neighbors=self.n_neighbors,
            random_state=self.random_state,
        )
        graph, position = _near_in_memory(graph)
        least = min(self.min_share, SMALLEST_OF_MEAN / self.n_clusters) * graph.degrees.sum()
        splitter = partial(_split, least_volume=float(least))
        hierarchy = recursive_cuts(
            graph, self.n_clusters, splitter=splitter, node_weights=graph.degrees
        )
        self.labels_ = _largest_first(hierarchy.finest[position[node_of_row]])
        self.n_clusters_, self.cut_values_ = hierarchy.n_parts, hierarchy.values
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


@sleeping_threads()
def row_graph(
    X: Any,
    graph: str | SparseGrid = "neighbors",
    *,
    epsilon: float | None = None,
    n_neighbors: int = 15,
    random_state: Any = 0,
) -> Graph:
    """Return the graph whose nodes are the rows of an array or a data frame.

    Attributes are scaled to [0, 1]. Unless `epsilon` is given, wild values are drawn in first.

    Parameters
    ----------
    X : array-like or DataFrame of shape (n_rows, n_columns)
    graph : {"neighbors", "exact", "complete"} or SparseGrid
        The pairs that get an edge. "neighbors" is "exact" up to about 4,000 rows.
    epsilon : float, optional
        Use the published weights exp(−dist² / 2ε²). A complete graph or a grid always does, by
        default with half the usual distance between neighbours as ε. Otherwise each row's own
        neighbours set the scale of its edges, and two light, far edges a row join any islands.
    n_neighbors : int
        The number of neighbours of a row.
    random_state : int, RandomState or None
        Seeds the grid's sample and the far edges.

    Returns
    -------
    Graph
        Node i is row i, and weights are similarities.

    References
    ----------
    .. [1] D. S. Hochbaum, "Polynomial time algorithms for ratio regions and a variant of
           normalized cut", IEEE TPAMI 32(5), 2010.

    Examples
    --------
    >>> row_graph([[0], [5]], "complete", epsilon=1).weights.round(2).tolist()
    [0.61]
    """
    check_range("n_neighbors", n_neighbors, 1)
    check_epsilon(epsilon)
    frame = as_frame(BaseEstimator(), X, reset=True)
    points = Encoder(frame, unit_range=True, tame=epsilon is None).points(frame)
    random = check_random_state(random_state)
    if len(points) == 1:
        return Graph.from_edges(1, [], [], [])
    if epsilon is None and graph in NEIGHBOR_GRAPHS:
        near = _self_scaled_graph(points, n_neighbors, exact=graph == "exact")
        return _with_far_edges(near, points, random)
    pairing = fit_pairing(graph, points, n_neighbors, random)
    edges = gaussian_edges(pairing, points, len(points), epsilon or usual_distance(points) / 2)
    return Graph(len(points), *map(np.concatenate, zip(*edges, strict=True)))


def _self_scaled_graph(points: Floats, n_neighbors: int, *, exact: bool) -> Graph:
    rows, squared = nearest_others(points, n_neighbors, exact=exact)
    reach = np.sqrt(np.median(squared, axis=1)) + np.finfo(np.float32).tiny
    weights = np.exp(-SHARPNESS * squared / (reach[:, None] * reach[rows]))
    return arc_graph(rows, np.maximum(weights, LIGHTEST))


def _with_far_edges(near: Graph, points: Floats, random: np.random.RandomState) -> Graph:
    """Add light edges from each row to the nearest of a few rows drawn at random.

    Text columns break the neighbours into islands. Without these edges every union of islands
    would be a perfect cut, however unlike its rows.
    """
    n = len(points)
    order = random.permutation(n).astype(INDEX)
    shuffled = points[order]
    rows = np.tile(np.arange(n, dtype=INDEX), FAR_EDGES)
    partners, squared = rows.copy(), np.full(len(rows), np.inf)
    for _ in range(FAR_DRAWS):
        # One offset serves all the shuffled rows, which reads them in order.
        drawn = (rows + np.repeat(random.randint(1, n, FAR_EDGES), n)) % n
        to_drawn = squared_distances(shuffled, rows, drawn)
        nearer = to_drawn < squared
        partners[nearer], squared[nearer] = drawn[nearer], to_drawn[nearer]
    share = FAR_SHARE / np.sqrt(1 + n / FAR_ROWS)
    weights = np.full(len(rows), share * near.weights.sum() / len(rows))
    u, v = np.r_[near.u, order[rows]], np.r_[near.v, order[partners]]
    return Graph(n, u, v, np.r_[near.weights, weights])


def _near_in_memory(graph: Graph) -> tuple[Graph, Integers]:
    """Renumber the nodes so that heavy edges join close numbers, which speeds up large cuts."""
    heavy = graph.weights >= graph.weights.sum() / (2 * len(graph.weights) or 1)
    skeleton = Graph(graph.n_nodes, graph.u[heavy], graph.v[heavy], graph.weights[heavy])
    order = reverse_cuthill_mckee(skeleton.to_scipy(), symmetric_mode=True)
    position = np.argsort(order).astype(INDEX)
    u, v = position[graph.u], position[graph.v]
    by_end = np.argsort(u, kind="stable")
    return Graph(graph.n_nodes, u[by_end], v[by_end], graph.weights[by_end]), position


def _split(part: Graph, *, node_weights: Floats | None, least_volume: float) -> Cut | None:
    """Split a cluster, valued by the rise in the sum of all clusters' C(S, S̄) / d(S)."""
    degrees = weights_of_nodes(part, node_weights)
    if not degrees.sum() > 2 * least_volume:
        return None
    cut = best_split(part, "q-normalized", degrees, least_volume / float(degrees.sum()))
    if cut is None:
        return None
    outward = degrees - part.degrees
    leaks = [outward[side].sum() / degrees[side].sum() for side in (cut.mask, ~cut.mask)]
    return Cut(cut.mask, max(cut.value + sum(leaks) - outward.sum() / degrees.sum(), 0.0))


def _largest_first(labels: Integers) -> Integers:
    by_size = np.argsort(-np.bincount(labels), kind="stable")
    return np.argsort(by_size)[labels]
