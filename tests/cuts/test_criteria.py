"""Each criterion against its definition, and the exact ones against every set."""

from fractions import Fraction

import numpy as np
import pytest

import hncseg
from hncseg.cuts.criteria import Criterion
from hncseg.errors import InputError, OptionError
from tests.cuts.oracles import Case, picture_problem

KINDS = ("ties", "mild", "sharp")


def ratio(top, bottom):
    return float(top / bottom) if bottom else np.inf


def by_definition(case, name, inside, b=None, lam=None, second=None):
    cut = Fraction(case.cut(inside))
    if lam is not None:
        return float(cut - Fraction(lam) * case.inner(inside, second))
    if name == "hnc1":
        return ratio(cut, case.inner(inside))
    if name in ("s-normalized", "expander"):
        volume, rest = int(inside.sum()), int((~inside).sum())
    elif name in ("nc", "cheeger"):
        volume, rest = (2 * case.inner(side) + cut for side in (inside, ~inside))
    else:
        volume, rest = case.volume(inside), case.volume(~inside)
    if name == "rayleigh":
        return ratio((1 + Fraction(b)) ** 2 * cut, volume + Fraction(b) ** 2 * rest)
    if name in ("cheeger", "half-q", "expander"):
        return ratio(cut, min(volume, rest))
    return ratio(cut, volume) + ratio(cut, rest)


def seeded_cases(kind, *, own_weights=False, count=40):
    for seed in range(count):
        case = Case.random(seed, kind, seeded=True, plain=not own_weights, most_nodes=8)
        case.c = None
        yield case


def both_ways(case, name, **options):
    yield hncseg.parametric_cut(*case.arguments).best(name, **options)
    yield hncseg.best_cut(case.graph, name, case.source, case.sink, case.q, **options)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hnc1", {}),
        *[("hnc2", {"lam": lam}) for lam in (0, 0.3, 5)],
        *[("rayleigh", {"b": b}) for b in (0, 0.4, 1, 3, 50)],
    ],
)
def test_exact_criteria_beat_every_set(name, options, kind):
    for case in seeded_cases(kind, own_weights=name == "rayleigh"):
        least = min(by_definition(case, name, inside, **options) for inside in case.sets)
        slack = 1e-12 * case.w.sum() if "lam" in options else 0
        for found in both_ways(case, name, **options):
            value = by_definition(case, name, found.mask, **options)
            assert found.optimal
            if least < 1e6:  # above it, a set's inner weight is lost in the rounding of its cut
                assert [value, found.value] == pytest.approx([least] * 2, rel=1e-8, abs=slack)


@pytest.mark.parametrize("lam", [0, 0.5, 4])
def test_hnc3_beats_every_set(lam):
    for case in seeded_cases("mild"):
        rng = np.random.default_rng(case.n)
        second = rng.random(len(case.w)) * (rng.random(len(case.w)) < 0.7)
        kept = second > 0
        inner = hncseg.Graph.from_edges(case.n, case.v[kept], case.u[kept], second[kept])
        values = [
            by_definition(case, "hnc3", inside, lam=lam, second=second) for inside in case.sets
        ]
        for found in both_ways(case, "hnc3", lam=lam, inner=inner):
            assert found.optimal
            assert found.value == pytest.approx(min(values))
            value = by_definition(case, "hnc3", found.mask, lam=lam, second=second)
            assert value == pytest.approx(min(values))


@pytest.mark.parametrize(
    "name", ["nc", "q-normalized", "s-normalized", "cheeger", "half-q", "expander"]
)
def test_hard_criteria_give_the_chains_best_and_claim_no_more(name):
    for case in seeded_cases("mild", own_weights=True):
        chain = hncseg.parametric_cut(*case.arguments)
        values = [by_definition(case, name, chain.at(beta)) for beta in chain.sets.beta]
        found = chain.best(name)
        assert chain.values(name) == pytest.approx(values)
        assert found.value == pytest.approx(min(values))
        assert np.array_equal(chain.at(found.beta), found.mask)
        assert not found.optimal


@pytest.mark.parametrize("min_share", [0, 0.05, 0.2])
@pytest.mark.parametrize("alpha", [20, 100, 1000])
def test_branch_and_bound_finds_what_the_whole_chain_does(alpha, min_share):
    graph, source, sink = picture_problem(alpha, alpha=alpha)
    chain = hncseg.parametric_cut(graph, source, sink[:80])
    for name, b in (
        ("nc", None),
        ("cheeger", None),
        ("hnc1", None),
        ("rayleigh", 0.3),
        ("rayleigh", 4),
    ):
        options = {"b": b, "min_share": min_share}
        expected = chain.best_allowed(Criterion(name, **options))
        if expected is None:
            with pytest.raises(InputError, match="lower min-share"):
                hncseg.best_cut(graph, name, source, sink[:80], **options)
            continue
        found = hncseg.best_cut(graph, name, source, sink[:80], **options)
        assert found.value == pytest.approx(expected.value, rel=1e-8, abs=0)
        assert found.optimal == (name in ("hnc1", "rayleigh") and not min_share)
        assert min_share <= graph.degrees[found.mask].sum() / graph.degrees.sum() <= 1 - min_share


def test_a_tiny_cut_is_not_lost_beside_large_ones():
    graph = hncseg.Graph.from_edges(5, [0, 1, 2, 3], [1, 2, 3, 4], [1.0, 5.0, 1e-40, 1.0])
    found = hncseg.parametric_cut(graph, [0], [4]).best("nc")
    assert found.value == pytest.approx(1e-40 / 12 + 1e-40 / 2, rel=1e-12, abs=0)


def test_each_set_is_the_rayleigh_optimum_over_its_range_of_b():
    for case in seeded_cases("mild", count=80):
        chain = hncseg.parametric_cut(*case.arguments)
        least, greatest = chain.rayleigh_ranges()
        assert (np.nanmin(least), np.nanmax(greatest)) == (0, np.inf)
        for number in np.flatnonzero(~np.isnan(least)):
            for b in np.linspace(least[number], min(greatest[number], least[number] + 99), 3):
                best = min(by_definition(case, "rayleigh", inside, b) for inside in case.sets)
                value = by_definition(case, "rayleigh", chain.mask(number), b)
                assert value == pytest.approx(best) or value == np.inf


def test_optimal_is_claimed_only_for_the_criterions_own_whole_chain():
    graph, source, sink = picture_problem(0, size=(20, 20))
    ones = np.ones(graph.n_nodes)
    assert hncseg.parametric_cut(graph, source, sink).best("hnc1").optimal
    for change in {"node_weights": ones}, {"costs": ones}, {"window": (0, 1)}, {"sink": None}:
        chain = hncseg.parametric_cut(graph, **{"source": source, "sink": sink} | change)
        found = chain.best_allowed(Criterion("hnc1"))
        assert found is None or not found.optimal


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("ncut", {}, "criterion must be one of"),
        ("rayleigh", {}, "needs a value for b"),
        ("nc", {"b": 1}, "takes no b"),
        ("hnc2", {"lam": -1}, "at least 0"),
        ("hnc2", {"lam": 1, "min_share": 0.1}, "takes no min-share"),
        ("nc", {"min_share": 0.6}, "from 0 to 0.5"),
        ("nc", {"node_weights": [1, 2]}, "q-normalized takes any"),
        ("nc", {"inner": hncseg.Graph.from_edges(2, [], [], [])}, "no second graph"),
    ],
)
def test_options_that_do_not_fit_are_named(name, options, message):
    with pytest.raises(OptionError, match=message):
        hncseg.best_cut(hncseg.Graph.from_edges(2, [0], [1], [1]), name, [0], [1], **options)
