import itertools

import numpy as np
import pytest

from hncseg import Graph
from hncseg.cuts.multiway import multiway_cut, recut


def random_graph(seed, n=9):
    rng = np.random.default_rng(seed)
    u, v = np.c_[[range(n - 1), range(1, n)], rng.integers(n, size=(2, n))]
    return Graph.from_edges(n, u, v, rng.random(len(u)))


def cost(graph, labels):
    return graph.weights[labels[graph.u] != labels[graph.v]].sum()


@pytest.mark.parametrize("seed", range(10))
def test_two_labels_get_the_cheapest_cut(seed):
    graph, names = random_graph(seed), (2, 5)
    every = (np.array([*names, *rest]) for rest in itertools.product(names, repeat=7))
    found = multiway_cut(graph, np.array([*names] + [0] * 7))
    assert cost(graph, found) == pytest.approx(min(cost(graph, labels) for labels in every))


@pytest.mark.parametrize("seed", range(20))
def test_every_node_takes_the_label_of_some_seed(seed):
    seeds = np.random.default_rng(seed).permutation([3, 4, 6, 9, 0, 0, 0, 0, 0])
    found = multiway_cut(random_graph(seed), seeds)
    assert set(found) == {3, 4, 6, 9} and np.array_equal(found[seeds > 0], seeds[seeds > 0])


def test_a_border_moves_to_the_weakest_edge_within_reach():
    path = Graph.from_edges(10, range(9), range(1, 10), [0.1, 5, 5, 5, 5, 1, 5, 5, 5])
    assert recut(path, np.repeat([0, 1], 5), 2).tolist() == [0] * 6 + [1] * 4


def test_a_thin_part_survives():
    path = Graph.from_edges(9, range(8), range(1, 9), np.ones(8))
    assert recut(path, np.repeat([0, 1, 2], [4, 1, 4]), 2)[4] == 1
