"""The chain against brute force in fractions."""

import numpy as np
import pytest

import hncseg
from hncseg import Graph, InputError
from tests.cuts.oracles import WEIGHT_KINDS, Case

# Tenths tie but for their last bit, where no solver in floating point could tell the order.
WELL_POSED = [kind for kind in WEIGHT_KINDS if kind != "tenths"]
PATH = Graph.from_edges(4, [0, 1, 2], [1, 2, 3], [3.0, 1.0, 4.0])


@pytest.mark.parametrize("kind", WELL_POSED)
def test_levels_are_those_of_exact_arithmetic(kind):
    for seed in range(120):
        case = Case.random(seed, kind)
        chain, exact = hncseg.parametric_cut(*case.arguments), np.array(case.levels, float)
        np.testing.assert_allclose(chain.levels, exact, rtol=1e-9, atol=0, err_msg=f"{seed=}")
        assert len(chain.breakpoints) <= len(np.unique(exact[np.isfinite(exact)]))


@pytest.mark.parametrize("kind", WELL_POSED)
def test_sets_are_optimal_at_and_just_beside_each_breakpoint(kind):
    for seed in range(200, 240):
        case = Case.random(seed, kind, most_nodes=7)
        chain = hncseg.parametric_cut(*case.arguments)
        for beta in np.outer(chain.breakpoints, [1 - 1e-7, 1, 1 + 1e-7]).ravel():
            assert case.regret(chain.at(beta), beta) <= 1e-9
            assert case.regret(hncseg.minimum_cut(*case.arguments, beta=beta), beta) <= 1e-9


def test_rounding_makes_no_false_breakpoints():
    for seed in range(200):
        case = Case.random(seed, "tenths", plain=True)
        whole = Case(case.n, case.u, case.v, np.rint(10 * case.w), case.source, case.sink)
        exact = np.array(whole.levels, float)
        points = hncseg.parametric_cut(*case.arguments).breakpoints
        clear = np.unique(exact[np.isfinite(exact) & (exact != 0)])
        np.testing.assert_allclose(points[np.abs(points) > 1e-12], clear, rtol=1e-9)


def test_one_cut_is_the_smallest_of_the_tied_sets():
    for seed in range(150):
        case = Case.random(seed, "ties")
        for beta in (-1, -0.5, 0, 0.25, 1):
            expected = [level < beta for level in case.levels]
            assert hncseg.minimum_cut(*case.arguments, beta=beta).tolist() == expected


@pytest.mark.parametrize("window", [(-0.31, 0.41), (-np.inf, 0.11), (0.11, np.inf), (0.21, 0.21)])
def test_a_window_gives_the_same_levels_inside_it(window):
    for seed in range(60):
        case = Case.random(seed, "mild")
        exact = np.array(case.levels, float)
        expected = np.where(exact < window[0], -np.inf, np.where(exact < window[1], exact, np.inf))
        found = hncseg.parametric_cut(*case.arguments, window=window).levels
        np.testing.assert_allclose(found, expected, rtol=1e-9)


def test_a_matrix_is_not_a_graph():
    with pytest.raises(InputError, match="from_scipy"):
        hncseg.parametric_cut(PATH.to_scipy())


def test_a_path_by_hand():
    chain = hncseg.parametric_cut(PATH, source=[0], sink=[3])
    assert chain.levels.tolist() == [-np.inf, -0.5, 0.6, np.inf]
    assert chain.at(0.6).tolist() == [True, True, False, False]
    assert chain.at(-np.inf).tolist() == [True, False, False, False]
    assert chain.sets.cut.tolist() == [3, 1, 4]


@pytest.mark.parametrize("n", [0, 1, 3])
def test_a_graph_without_edges(n):
    chain = hncseg.parametric_cut(Graph.from_edges(n, [], [], []))
    assert chain.levels.tolist() == [np.inf] * n
    assert not chain.breakpoints.size


def test_seeds_may_be_masks_sets_or_one_number():
    expected = hncseg.parametric_cut(PATH, [0], [3]).levels
    for source, sink in (np.arange(4) == 0, np.arange(4) == 3), ({0}, {3}), (0, 3), ([0, 0], [3]):
        assert np.array_equal(hncseg.parametric_cut(PATH, source, sink).levels, expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": [1], "sink": [2, 1]}, "node 1 is both"),
        ({"source": [4]}, "source names node 4"),
        ({"sink": [-1]}, "sink names node -1"),
        ({"node_weights": [1, 1, -1, 1]}, "negative"),
        ({"node_weights": [1, 1, 1]}, "3 node weights for 4"),
        ({"costs": [0, np.nan, 0, 0]}, "finite"),
        ({"window": (1, 0)}, "window"),
        ({"threads": 0}, "threads"),
    ],
)
def test_bad_problems_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        hncseg.parametric_cut(PATH, **arguments)
