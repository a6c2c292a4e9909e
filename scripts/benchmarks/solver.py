"""The parametric cut beside pseudoflow and PyMaxflow, and its growth, threads and memory.

python scripts/benchmarks/solver.py [chain] [cut] [easy] [best] [growth] [ramp] [memory] [first]
python scripts/benchmarks/solver.py yardstick first --yardstick FILE.py

The yardstick is another Numba solver, with the functions `contract_seeds` and `entry_levels`.
"""

import argparse
import ctypes
import importlib
import itertools
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import maxflow
import numpy as np
from pixel_problems import (
    KINDS,
    LARGE_PHOTOS,
    PHOTOS,
    geometric_mean,
    grey,
    print_row,
    problem,
    seconds,
)
from scipy import ndimage

import hncseg

LIMIT = 20.0  # seconds for one run of pseudoflow


def pseudoflow_chain(task, answer):
    """Time the C solver alone, without the package's conversions to and from Python lists."""
    hpf = importlib.import_module("pseudoflow.python.hpf")
    side = np.zeros(task.n, int)
    side[task.source], side[task.sink] = -1, 1
    free, q = side == 0, task.graph().degrees
    number, n_free = np.cumsum(free), free.sum()
    pull = np.bincount(task.u, task.w * side[task.v], task.n)
    pull += np.bincount(task.v, task.w * side[task.u], task.n)
    inner = free[task.u] & free[task.v]
    u, v, w, nodes = number[task.u[inner]], number[task.v[inner]], task.w[inner], number[free]
    # Its capacities must not be negative, so its parameter is β + 1; levels lie within ±1.
    from_source = 0, nodes, np.maximum(-pull, 0)[free], q[free]
    to_sink = nodes, n_free + 1, (np.maximum(pull, 0) + q)[free], 0
    groups = (u, v, w, 0), (v, u, w, 0), from_source, to_sink
    arcs = np.vstack([np.column_stack(np.broadcast_arrays(*group)) for group in groups])
    given = {"numNodes": n_free + 2, "numArcs": len(arcs), "source": 0, "sink": n_free + 1}
    given |= {"arcMatrix": np.ctypeslib.as_ctypes(arcs), "roundNegativeCapacity": 0}
    given["lambdaRange"] = (ctypes.c_double * 2)(0, 2)
    found = hpf._create_c_output()
    answer.send("started")
    answer.send((seconds(hpf._solve, given, found)[0], found["numBreakpoints"].value - 1))


def in_a_process(work, *arguments, start="fork"):
    """Return what `work` sends after "started", or None if that takes over the limit."""
    context = multiprocessing.get_context(start)
    ours, theirs = context.Pipe()
    process = context.Process(target=work, args=(*arguments, theirs))
    process.start()
    ours.recv()
    answer = ours.recv() if ours.poll(LIMIT) else None
    process.kill()
    process.join()
    return answer


def chain(options):
    """Edge arrays to all levels. A run of pseudoflow that is stopped counts as the limit."""
    print_row("size", "seeds", "weights", "neighbours", "ms", "pseudoflow", "times", "breakpoints")
    for side in options.sides:
        gains = []
        for kind in KINDS:
            rows = []
            for photo in PHOTOS[: 4 if side < 300 else 1]:
                task = problem(grey(photo, side), *kind)
                ours, found = seconds(task.chain, repeat=2)
                peer, count = in_a_process(pseudoflow_chain, task) or (LIMIT, np.nan)
                rows.append((ours, peer, len(found.breakpoints), count))
            (ours, peer), (count, peer_count) = (
                geometric_mean(np.array(rows)[:, :2], 0),
                np.sum(rows, 0)[2:],
            )
            gains.append(peer / ours)
            counts = f"{count:.0f} / {'stopped' if np.isnan(peer_count) else int(peer_count)}"
            print_row(side, *kind, f"{1e3 * ours:.1f}", f"{1e3 * peer:.0f}", gains[-1], counts)
        print(f"At {side}², {geometric_mean(gains):.1f} times as fast as pseudoflow.")


def yardstick(options):
    """Edge arrays to all levels, beside the yardstick."""
    folder = tempfile.TemporaryDirectory()  # for its cache
    shutil.copy(options.yardstick, Path(folder.name, "peer.py"))
    sys.path.insert(0, folder.name)
    peer = importlib.import_module("peer")

    def peer_levels(task):
        q = np.bincount(task.u, task.w, task.n) + np.bincount(task.v, task.w, task.n)
        return peer.entry_levels(*peer.contract_seeds(*task[1:4], q, task.source, task.sink))

    peer_levels(problem(grey("camera", 20), *KINDS[0]))
    for side in options.sides:
        photos = PHOTOS[: 4 if side < 300 else 2]
        tasks = (problem(grey(photo, side), *kind) for photo in photos for kind in KINDS)
        best_of = partial(seconds, repeat=3 if side < 300 else 1)
        gains = [best_of(peer_levels, task)[0] / best_of(task.chain)[0] for task in tasks]
        print(f"At {side}², {geometric_mean(gains):.2f} times as fast; at least {min(gains):.2f}.")


def pymaxflow_cut(task, costs):
    network = maxflow.Graph[float](task.n, len(task.w))
    nodes = network.add_nodes(task.n)
    network.add_edges(task.u, task.v, task.w, task.w)
    network.add_grid_tedges(nodes, np.maximum(-costs, 0), np.maximum(costs, 0))
    network.maxflow()
    return ~network.get_grid_segments(nodes)


def node_costs(image, task):
    """Seeds alone, and dense costs from easy to hard."""
    seeded = np.zeros(task.n)
    seeded[task.source], seeded[task.sink] = -1e9, 1e9
    counts = [np.bincount(image.flat[seeds], minlength=256) for seeds in (task.source, task.sink)]
    inside, outside = (ndimage.gaussian_filter1d(c / c.sum(), 4) + 1e-5 for c in counts)
    return {
        "block and border, no costs": seeded,
        "a histogram model, weights 30 times": seeded
        + np.log(outside / inside)[image.ravel()].clip(-5, 5) / 60,
        "normal noise": np.random.default_rng(0).standard_normal(task.n),
        "4 times the grey level": 4 * (image.ravel() / 255 - 0.5),
    }


def our_cut(task, costs):
    held = np.abs(costs) > 1e8
    return hncseg.minimum_cut(
        task.graph(), held & (costs < 0), held & (costs > 0), costs=costs * ~held
    )


def cut(options):
    """One minimum cut, from edge arrays to a mask, at 512²."""
    times = {}
    for photo in PHOTOS[:2]:
        image = grey(photo, 512)
        for kind in KINDS[4:]:
            task = problem(image, *kind)
            for name, costs in node_costs(image, task).items():
                pair = [seconds(solve, task, costs)[0] for solve in (our_cut, pymaxflow_cut)]
                times.setdefault(name, []).append(pair)
    print_row("costs", "ms", "PyMaxflow", "times", "least")
    for name, pairs in times.items():
        (ours, peer), least = geometric_mean(pairs, 0), min(peer / ours for ours, peer in pairs)
        print_row(name, 1e3 * ours, 1e3 * peer, peer / ours, least)


def shuffled(task, costs):
    number = np.random.default_rng(0).permutation(task.n)
    return task._replace(u=number[task.u], v=number[task.v]), costs[np.argsort(number)]


def easy(options):
    """One cut at 512² whose costs are a multiple of (grey − median), on a grid and shuffled."""
    print_row("costs", "neighbours", "grid, ms", "PyMaxflow", "shuffled, ms", "PyMaxflow")
    for strength, kind in itertools.product((0.5, 4.0, 20.0), KINDS[6:]):
        times = []
        for image in (grey(photo, 512) for photo in PHOTOS[:3]):
            grid = problem(image, *kind), strength * (image.ravel() - np.median(image)) / 255
            runs = itertools.product((grid, shuffled(*grid)), (our_cut, pymaxflow_cut))
            times.append([1e3 * seconds(solve, *posed, repeat=2)[0] for posed, solve in runs])
        print_row(strength, kind[2], *geometric_mean(times, 0))


def best(options):
    """A criterion's best set by branch and bound, as a share of the time for the whole chain."""
    shares = {}
    for photo in PHOTOS[:2]:
        for kind in KINDS[4:]:
            task = problem(grey(photo, 512), *kind)
            whole, _ = seconds(task.chain)
            for name, more in {
                "hnc1": {},
                "rayleigh": {"b": 0.5},
                "nc": {},
                "hnc2": {"lam": 1e-3},
            }.items():
                part, _ = seconds(
                    hncseg.best_cut, task.graph(), name, task.source, task.sink, **more
                )
                shares.setdefault(name, []).append(part / whole)
    print_row(*(f"{name} {geometric_mean(values):.2f}" for name, values in shares.items()))


def growth(options):
    """From 512² to 1024², and from one thread to two."""
    print_row("seeds", "weights", "neighbours", "512² s", "1024² s", "growth", "two threads' gain")
    rows = []
    for kind in KINDS:
        times = []
        for photo in LARGE_PHOTOS:
            small, large = (problem(grey(photo, side), *kind) for side in (512, 1024))
            (one, first), (two, second) = (seconds(large.chain, threads=n) for n in (1, 2))
            if not np.array_equal(first.levels, second.levels):
                raise SystemExit("two threads gave other levels")
            times.append((seconds(small.chain)[0], one, two))
        small, one, two = geometric_mean(times, 0)
        rows.append((one / small, one / two))
        print_row(*kind, small, one, *rows[-1])
    print_row("all", "", "", "", "", *geometric_mean(rows, 0))


def ramp(options):
    """A smooth 16-bit ramp as the costs, under weak edges: most pixels are a breakpoint."""
    for side in 256, 512, 1024:
        y, x = np.indices((side, side)) / side
        image = np.rint(65535 * (0.7 * x + 0.3 * y**2)).astype(np.uint16)
        costs = (image + np.random.default_rng(0).random(image.shape)).ravel() / 65535
        task = problem(np.zeros((side, side)), "points", "exponential", 4)
        graph = task._replace(w=task.w * 1e-6).graph()
        time, found = seconds(hncseg.parametric_cut, graph, [], [], np.ones(task.n), costs)
        print(f"At {side}², {time:.2f} s for {len(found.breakpoints):,} breakpoints.")


def first(options):
    """The first `segment` with an empty cache, and compiling the yardstick."""
    with tempfile.TemporaryDirectory() as folder:
        photo = min((Path(__file__).parents[2] / "sample_images/photos").iterdir())
        commands = {"hncseg segment": ["-m", "hncseg", "segment", photo, "-q"]}
        if options.yardstick:
            shutil.copy(options.yardstick, Path(folder, "peer.py"))
            edges = "np.arange(3), np.arange(1, 4), np.ones(3), np.ones(4), [0], [3]"
            call = f"from peer import *; entry_levels(*contract_seeds({edges}))"
            commands["the yardstick"] = ["-c", call]
        settings = {"cwd": folder, "env": os.environ | {"NUMBA_CACHE_DIR": folder}, "check": True}
        for name, command in commands.items():
            time, _ = seconds(subprocess.run, [sys.executable, *command], **settings)
            print(f"{name}: {time:.1f} s")


def resident(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_bytes(side, answer):
    problem(grey("retina", 100), *KINDS[4]).chain()
    task = problem(grey("retina", side), *KINDS[4])
    answer.send("started")
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = resident("VmRSS")
    task.chain()
    answer.send((resident("VmHWM") - before) / side**2)


def memory(options):
    """The peak above the caller's edge arrays, with 4 neighbours. Needs Linux."""
    for side in 1024, 2048:
        print(f"At {side}², {in_a_process(peak_bytes, side, start='spawn'):.0f} bytes a pixel.")


if __name__ == "__main__":
    usual = chain, cut, easy, best, growth, ramp, memory, first
    parts = {part.__name__: part for part in (*usual, yardstick)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[part.__name__ for part in usual])
    parser.add_argument("--yardstick", type=Path)
    parser.add_argument("--sides", nargs="+", type=int, default=[160, 512], help="for chain")
    options = parser.parse_args()
    for kind in KINDS[4:6]:
        problem(grey("camera", 100), *kind).chain().best("nc")
    our_cut(*shuffled(problem(grey("camera", 300), *KINDS[6]), np.ones(300**2)))
    for name in options.parts:
        print(f"\n{parts[name].__doc__}")
        parts[name](options)
