"""The work of `hncseg cut` on one graph file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from hncseg.arrays import Floats
from hncseg.cuts.bisection import Bisection, by_chain, by_eigenvector
from hncseg.cuts.chain import Chain
from hncseg.cuts.criteria import Criterion, normalized_cut
from hncseg.cuts.problem import Problem
from hncseg.cuts.table import breakpoint_table
from hncseg.errors import InputError
from hncseg.graph import Graph
from hncseg.io.graphs.node_weights import read_node_weights
from hncseg.io.graphs.read import NamedGraph, read_graph
from hncseg.io.spreadsheet import encode_csv
from hncseg.options import DEFAULT_B, DEFAULT_LAMBDA, PlainGoal
from hncseg.pipeline.chain_table import encode_table
from hncseg.pipeline.job import Encoded, Job, Outcome
from hncseg.pipeline.job_extras import CutExtras


def cut_file(job: Job[CutExtras]) -> Outcome:
    """Cut the job's graph in two, and encode its nodes and its breakpoints."""
    options = {name: value for name, value in job.options.items() if value is not None}
    extras = job.extras
    weighting, goal = options.pop("node_weights", None), PlainGoal(**options)
    named = read_graph(job.source, extras.form, extras.undirected)
    sources, sinks = _seeds(named, extras)
    asked = Criterion.of_goal(goal, seeded=bool(sources or sinks))
    rule, weights = asked.for_weights(named.graph, _node_weights(weighting, named, extras))
    problem = Problem.checked(named.graph, sources, sinks, weights)
    inner, inner_notes = _inner_graph(named, extras)
    if goal.method == "spectral":
        found = by_eigenvector(problem, rule)
    else:
        found = by_chain(problem, rule, goal.beta, inner)
    files = {}
    if "nodes" in job.outputs.kinds:
        files["nodes"] = _encode_nodes(named, found)
    if "breakpoints" in job.outputs.kinds and found.chain:
        files["breakpoints"] = _encode_breakpoints(found.chain, rule, inner)
    notes = [*named.notes, *inner_notes, *asked.notes_on(rule), *_notes(problem, found)]
    return Outcome(_facts(problem, rule, goal, found), files, notes)


def _seeds(named: NamedGraph, extras: CutExtras) -> tuple[list[int], list[int]]:
    sources = [*named.sources, *map(named.node, extras.sources)]
    sinks = [*named.sinks, *map(named.node, extras.sinks)]
    if both := set(sources) & set(sinks):
        raise InputError(f"the node {named.names[min(both)]!r} is both a source and a sink")
    return sources, sinks


def _node_weights(choice: Path | str | None, named: NamedGraph, extras: CutExtras) -> Floats | None:
    if isinstance(choice, Path):
        with _blaming(choice):
            return read_node_weights(choice, named, extras.form)
    if choice == "uniform":
        return np.ones(named.graph.n_nodes)
    return named.graph.degrees if choice == "degree" else None


def _inner_graph(named: NamedGraph, extras: CutExtras) -> tuple[Graph | None, list[str]]:
    """Read the second graph of ``hnc3``, with its nodes numbered as in the first."""
    if (path := extras.inner_graph) is None:
        return None, []
    with _blaming(path):
        second = read_graph(path, extras.form, extras.undirected)
        nodes, edges = np.array([named.node(str(name)) for name in second.names]), second.graph
    graph = Graph.from_edges(named.graph.n_nodes, nodes[edges.u], nodes[edges.v], edges.weights)
    return graph, [f"{path.name}: {note}" for note in second.notes]


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _encode_nodes(named: NamedGraph, found: Bisection) -> Encoded:
    sides = found.cut.mask.astype(int).tolist()
    rows = zip(named.names, found.levels.tolist(), sides, strict=True)
    return Encoded(".csv", encode_csv(("node", "level", "side"), rows))


def _encode_breakpoints(chain: Chain, rule: Criterion, inner: Graph | None) -> Encoded:
    b = DEFAULT_B if rule.b is None else rule.b
    table = breakpoint_table(chain, b, DEFAULT_LAMBDA if rule.lam is None else rule.lam, inner)
    if inner is not None:  # the chain is of two graphs' sum, so it holds no Rayleigh optimum
        table["b_min"] = table["b_max"] = np.full(len(table["beta"]), np.nan)
    return encode_table(table)


def _facts(problem: Problem, rule: Criterion, goal: PlainGoal, found: Bisection) -> dict[str, Any]:
    graph, cut = problem.graph, found.cut
    facts = {
        "criterion": rule.name,
        "method": goal.method,
        "seeding": "given" if problem.side.any() else "automatic",
        "value": cut.value,
        "optimal": cut.optimal,
        "nc": normalized_cut(graph, cut.mask),
        "cut": graph.cut(cut.mask),
        "nodes": graph.n_nodes,
        "edges": len(graph.weights),
        "source_side": int(cut.mask.sum()),
    }
    if found.chain:
        facts |= {"beta": cut.beta, "breakpoints": len(found.chain.breakpoints)}
    if found.eigenpair:
        facts |= {"eigenvalue": found.eigenpair.value, "residual": found.eigenpair.residual}
    return facts


def _notes(problem: Problem, found: Bisection) -> Iterator[str]:
    if problem.side.any() and not problem.is_seeded:
        yield "Only one side has seeds, so the other's were chosen automatically."
    if not problem.graph.cut(found.cut.mask):
        yield "No edge joins the two sides: the graph is not connected."
    elif problem.is_seeded and len(np.unique(found.cut.mask[problem.side == 0])) == 1:
        yield "The cut runs around the seeds themselves; for another, give more or --min-share."
