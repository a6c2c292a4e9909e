import itertools

import numpy as np
import pytest

from hncseg import Graph, InputError, recursive_cuts
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.hierarchy import multiway_nc, splitter_for


def cliques(bridges, size=4):
    """A row of cliques, each joined to the next by one edge of the given weight."""
    edges = [(size * k + size - 1, size * (k + 1), weight) for k, weight in enumerate(bridges)]
    for k in range(len(bridges) + 1):
        edges += [
            (size * k + i, size * k + j, 1) for i, j in itertools.combinations(range(size), 2)
        ]
    return Graph.from_edges(size * (len(bridges) + 1), *zip(*edges, strict=True))


@pytest.mark.parametrize("method", ["combinatorial", "spectral"])
def test_the_weakest_bridge_goes_first(method):
    splitter = splitter_for(method, Criterion("nc"))
    hierarchy = recursive_cuts(cliques([0.1, 0.001, 0.01]), 4, splitter=splitter)
    by_count = [hierarchy.labels(k)[::4].tolist() for k in (1, 2, 3, 4)]
    assert by_count == [[0, 0, 0, 0], [0, 0, 1, 1], [0, 0, 1, 2], [0, 3, 1, 2]]


def test_a_level_of_a_deep_hierarchy_is_the_shallow_one():
    rng = np.random.default_rng(0)
    graph = Graph.from_edges(40, *rng.integers(40, size=(2, 120)), rng.random(120))
    deep = recursive_cuts(graph, 9)
    for k in range(1, 9):
        assert np.array_equal(deep.labels(k), recursive_cuts(graph, k).finest)
        assert np.array_equal(deep.first(k).finest, deep.labels(k))


def test_it_stops_at_a_value_or_at_single_nodes():
    graph = cliques([0.1, 0.001])
    assert recursive_cuts(graph, 99, max_value=0.005).n_parts == 2
    assert recursive_cuts(graph, 99).n_parts == 12


def test_node_weights_follow_their_nodes():
    path = Graph.from_edges(6, range(5), range(1, 6), [1, 0.001, 1, 1, 1])
    splitter = splitter_for("combinatorial", Criterion("q-normalized"))
    hierarchy = recursive_cuts(path, 3, splitter=splitter, node_weights=[1, 1, 1, 1, 1, 9])
    assert hierarchy.finest.tolist() == [0, 0, 1, 1, 1, 2]


def test_multiway_nc_sums_each_part():
    path = Graph.from_edges(3, [0, 1], [1, 2], [2, 3])
    assert multiway_nc(path, np.arange(3), [1, 10, 2]) == pytest.approx(2 / 1 + 5 / 10 + 3 / 2)
    assert multiway_nc(path, np.zeros(3, int), None) is None


def test_no_parts_is_refused():
    with pytest.raises(InputError, match="number of parts"):
        recursive_cuts(cliques([1]), 0)
