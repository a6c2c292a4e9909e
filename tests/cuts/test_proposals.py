import numpy as np
import pytest
from scipy import sparse

import hncseg
from hncseg.cuts.criteria import Criterion
from hncseg.cuts.merging import Regions, merge_rounds
from tests.cuts.oracles import Case, picture_problem


def test_each_round_of_merging_is_the_contraction_of_the_last():
    graph, _, _ = picture_problem(0, size=(30, 30))
    last = Regions(graph, graph.degrees)
    for parent, regions in merge_rounds(last):
        member = sparse.csr_array((np.ones(len(parent)), (np.arange(len(parent)), parent)))
        expected = (member.T @ last.graph.to_scipy() @ member).toarray()
        np.fill_diagonal(expected, 0)
        np.testing.assert_allclose(regions.graph.to_scipy().toarray(), expected)
        np.testing.assert_allclose(regions.volumes, last.volumes @ member)
        assert len(regions.graph.u) == np.count_nonzero(expected) // 2
        last = regions
    assert last.graph.n_nodes == 1


@pytest.mark.parametrize("name", ["nc", "cheeger", "s-normalized"])
def test_small_graphs_are_mostly_split_at_the_optimum(name):
    hits = []
    for seed in range(80):
        case, rule = Case.random(seed, "mild", plain=True), Criterion(name)
        case.source, case.sink, graph = [], [], case.graph
        q = rule.node_weights(graph)
        least = min(rule.of_mask(graph, mask, q) for mask in case.sets)
        if least < np.inf:
            found = hncseg.best_split(graph, name, min_share=0)
            assert found.value == pytest.approx(rule.of_mask(graph, found.mask, q))
            hits.append(found.value <= least * (1 + 1e-9))
    assert np.mean(hits) > 0.9


@pytest.mark.parametrize(("alpha", "least_ratio"), [(20, 0.8), (100, 1)])
def test_pictures_are_split_better_than_by_the_sweep(alpha, least_ratio):
    ratios = []
    for seed in range(6):
        graph, _, _ = picture_problem(seed, alpha=alpha)
        found, share = hncseg.best_split(graph), graph.degrees / graph.degrees.sum()
        assert 0.05 <= share[found.mask].sum() <= 0.95
        assert hncseg.fiedler(graph).value <= found.value
        ratios.append(hncseg.spectral_cut(graph, min_share=0.05).value / found.value)
    assert min(ratios) >= least_ratio
    assert np.median(ratios) > 1


@pytest.mark.parametrize("pairs", [30, 3000])
def test_many_small_components_are_shared_out_without_a_cut(pairs):
    ends = np.arange(2 * pairs).reshape(-1, 2).T
    found = hncseg.best_split(
        hncseg.Graph.from_edges(2 * pairs, *ends, np.ones(pairs)), min_share=0.4
    )
    assert found.value == 0
    assert 0.4 <= found.mask.mean() <= 0.6


def test_none_when_no_set_has_its_share():
    pair = hncseg.Graph.from_edges(2, [0], [1], [1.0])
    assert hncseg.best_split(pair, "q-normalized", [1, 99]) is None
    assert hncseg.best_split(hncseg.Graph.from_edges(3, [], [], [])) is None
