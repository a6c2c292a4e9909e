import csv
import gzip
import itertools
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

from hncseg import Graph, best_split
from hncseg.options import CRITERIA, METHODS
from tests.pictures import hncseg

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weighted(g, seed=0):
    rng = np.random.default_rng(seed)
    nx.set_edge_attributes(g, {edge: rng.uniform(0.1, 3) for edge in g.edges}, "weight")
    return g


def table(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cut(g, *options):
    """Return the record, the nodes on the source's side, and each node's level."""
    nx.write_weighted_edgelist(g, "g.txt")
    [record] = hncseg("cut", "g.txt", "--json", *options).records
    assert record["status"] == "ok", record
    rows = table("hncseg-out/g_nodes.csv")
    side = {int(row["node"]) for row in rows if row["side"] == "1"}
    return record, side, {int(row["node"]): float(row["level"]) for row in rows}


def objective(g, side, name, q=None, b=0.5, lam=0.001, inner=None):
    """The criteria as they are published, from NetworkX's measures."""
    by_count = name in ("s-normalized", "expander")
    q = q or (dict.fromkeys(g, 1) if by_count else dict(g.degree(weight="weight")))
    across = nx.cut_size(g, side, weight="weight")
    inside = (inner or g).subgraph(side).size("weight")
    volume, rest = sum(q[node] for node in side), sum(q[node] for node in set(g) - set(side))
    match name:
        case "hnc1":
            return across / inside if inside else np.inf
        case "hnc2" | "hnc3":
            return across - lam * inside
        case "rayleigh":
            return (1 + b) ** 2 * across / (volume + b**2 * rest)
        case "cheeger" | "half-q" | "expander":
            return across / min(volume, rest)
    return across / volume + across / rest


def least(g, name, **options):
    """The lowest value of any set with node 0 and without node 1."""
    free = range(2, len(g))
    sets = ({0, *more} for size in range(len(g)) for more in itertools.combinations(free, size))
    return min(objective(g, side, name, **options) for side in sets)


def lie_lowest(side, levels):
    return max(levels[node] for node in side) <= min(levels[node] for node in levels.keys() - side)


@pytest.mark.parametrize(
    "seeds", [(), ("--source", 0), ("--sink", 1), ("--source", 0, "--sink", 1)]
)
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", CRITERIA[1:])
def test_the_record_and_the_nodes_tell_of_one_cut(name, method, seeds):
    g = weighted(nx.connected_watts_strogatz_graph(30, 4, 0.2, seed=1))
    record, side, levels = cut(g, "--criterion", name, "--method", method, *seeds)
    assert record["value"] == pytest.approx(objective(g, side, name))
    assert record["nc"] == pytest.approx(nx.normalized_cut_size(g, side, weight="weight"))
    assert (record["criterion"], record["seeding"]) == (name, "given" if seeds else "automatic")
    assert lie_lowest(side, levels) and record["source_side"] == len(side)
    assert ("--source" not in seeds or 0 in side) and ("--sink" not in seeds or 1 not in side)
    assert ("residual" in record) == (method == "spectral") != ("breakpoints" in record["outputs"])
    assert len(seeds) == 4 or not record["optimal"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["hnc1", "rayleigh", "hnc2", "hnc3"])
def test_an_exact_criterion_beats_every_set(name, seed):
    g, inner = (
        weighted(nx.connected_watts_strogatz_graph(9, 4, 0.5, seed=k), k) for k in (seed, 9)
    )
    q = dict(enumerate(np.random.default_rng(seed).uniform(0, 5, 9)))
    nx.write_weighted_edgelist(inner, "inner.txt")
    Path("q.csv").write_text("".join(f"{node},{q[node]}\n" for node in reversed(q)))
    options, given = {
        "hnc1": ((), {}),
        "rayleigh": (("--b", 2, "--node-weights", "q.csv"), {"b": 2, "q": q}),
        "hnc2": (("--lambda", 0.4), {"lam": 0.4}),
        "hnc3": (("--lambda", 0.4, "--inner-graph", "inner.txt"), {"lam": 0.4, "inner": inner}),
    }[name]
    record, side, levels = cut(g, "--criterion", name, "--source", 0, "--sink", 1, *options)
    assert record["optimal"] and side == {node for node in g if levels[node] < record["beta"]}
    in_table = min(float(row[name]) for row in table(record["outputs"]["breakpoints"]))
    found = [record["value"], objective(g, side, name, **given), in_table]
    assert found == pytest.approx([least(g, name, **given)] * 3)


def test_each_breakpoint_is_a_level_and_its_row_measures_that_set():
    g = nx.karate_club_graph()
    record, _, levels = cut(g, "--source", 0, "--sink", 33)
    rows = table(record["outputs"]["breakpoints"])
    assert [float(row["beta"]) for row in rows] == sorted(set(levels.values()) - {np.inf})
    for row in rows:
        side = {node for node in g if levels[node] <= float(row["beta"])}
        assert (int(row["size"]), float(row["cut"])) == (
            len(side),
            nx.cut_size(g, side, None, "weight"),
        )


@pytest.mark.parametrize("seed", range(8))
def test_automatic_seeds_lose_nothing_against_the_best_split(seed):
    g = weighted(nx.barabasi_albert_graph(150, 2, seed), seed)
    record, side, _ = cut(g)
    assert record["value"] <= best_split(Graph.from_networkx(g)).value * (1 + 1e-9)
    assert 0.05 <= nx.volume(g, side, "weight") / nx.volume(g, g, "weight") <= 0.5


@pytest.mark.parametrize("method", METHODS)
def test_two_planted_communities_are_found(method):
    g = nx.random_partition_graph([500, 700], 0.035, 0.005, seed=0)
    assert cut(g, "--method", method)[1] == set(range(500))


def test_spectral_levels_are_the_fiedler_vector():
    g = nx.karate_club_graph()
    record, _, levels = cut(g, "--method", "spectral", "--criterion", "s-normalized")
    values, vectors = np.linalg.eigh(nx.laplacian_matrix(g).toarray())
    assert abs(np.corrcoef(list(levels.values()), vectors[:, 1])[0, 1]) == pytest.approx(1)
    assert record["eigenvalue"] == pytest.approx(values[1]) and record["residual"] < 1e-9


@pytest.mark.parametrize("method", METHODS)
def test_components_are_parted_with_a_note(method):
    g = weighted(nx.disjoint_union(nx.cycle_graph(9), nx.path_graph(3)))
    record, side, _ = cut(g, "--method", method)
    assert (side, record["nc"]) == ({9, 10, 11}, 0) and "not connected" in record["notes"][0]


def test_other_node_weights_change_the_criterion_openly():
    g = nx.karate_club_graph()
    record, side, _ = cut(g, "--node-weights", "uniform")
    assert record["criterion"] == "q-normalized" and "scored as" in record["notes"][0]
    assert record["value"] == pytest.approx(objective(g, side, "s-normalized"))


def test_a_flow_problem_at_beta_zero_gives_its_minimum_cut():
    g = weighted(nx.gnp_random_graph(20, 0.3, seed=2)).to_directed()
    for _, _, arc in [*g.in_edges(0, data=True), *g.out_edges(19, data=True)]:
        arc["weight"] += 7  # unlike their opposites, but in no cut
    arcs = [f"a {u + 1} {v + 1} {weight}\n" for u, v, weight in g.edges(data="weight")]
    Path("g.max").write_text("".join([f"p max 20 {len(arcs)}\nn 1 s\nn 20 t\n", *arcs]))
    [record] = hncseg("cut", "g.max", "--beta", 0, "--json").records
    assert record["cut"] == pytest.approx(nx.maximum_flow_value(g, 0, 19, "weight"))
    assert record["seeding"] == "given"


def test_a_pipe_in_and_out_whose_names_are_no_formulas():
    edges = gzip.compress("=1+1,zoë,5\nzoë,@b,1\n@b,-c,5\n".encode())
    run = hncseg("cut", "-", "--source", "=1+1", "--sink", "-c", "-o", "-", stdin=edges)
    rows = [(node, side) for node, _, side in csv.reader(run.stdout.decode().splitlines())]
    assert rows == [("node", "side"), ("'=1+1", "1"), ("zoë", "1"), ("'@b", "0"), ("'-c", "0")]


def test_a_batch_goes_on_past_a_bad_graph():
    Path("good.txt").write_text("1 2 5\n2 3 1\n3 4 5\n")
    Path("bad.txt").write_text("1 2 5\n2 3 -1\n")
    run = hncseg("cut", "bad.txt", "good.txt", "--jobs", 1)
    assert run.code == 1 and "Error: bad.txt: line 2: the weight -1 is negative\n" in run.stderr
    assert [row["side"] for row in table("hncseg-out/good_nodes.csv")] == ["1", "1", "0", "0"]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--source 9", 1, "there is no node '9'; the first is 1, the last 3"),
        ("--source 1 --sink 1.0", 1, "the node 1 is both"),
        ("--min-share 0.5", 1, "lower min-share"),
        ("--node-weights g.txt", 1, "g.txt: line 1: give two columns"),
        ("--method spectral --save breakpoints", 2, "spectral method lacks"),
        ("--inner-graph g.txt", 2, "hnc3"),
        ("--b 2", 2, "rayleigh"),
        ("--criterion hnc2 --node-weights uniform", 2, "no node weights"),
    ],
)
def test_a_refusal_is_one_line(options, code, message):
    Path("g.txt").write_text("1 2 5\n2 3 1\n1 3 1\n")
    run = hncseg("cut", "g.txt", *options.split())
    [line] = run.stderr.splitlines()
    assert run.code == code and message in line and not Path("hncseg-out").exists()


def test_help_loads_no_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "hncseg", "cut", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--source" in run.stdout and "numpy" not in run.stderr
