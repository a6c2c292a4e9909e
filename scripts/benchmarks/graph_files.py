"""Time and memory of `hncseg cut` on large graph files, each run as a process of its own.

    python scripts/benchmarks/graph_files.py [--edges 10000000]

The network has 20 edges a node, at random, of which a tenth join its two halves: their NC is 0.2.
The mesh is a photo's pixel graph with 8 neighbours.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from pixel_problems import PHOTOS, grey, print_row
from scipy import sparse
from scipy.io import mmwrite

import hncseg

RUNS = (
    ("network.csv", ""),
    ("network.npz", ""),
    ("network.npz", "--source 0 --sink 1"),
    ("network.npz", "--method spectral"),
    ("mesh.mtx", ""),
    ("mesh.mtx", "--method spectral"),
)


def write_network(folder, n_edges):
    rng, n = np.random.default_rng(0), n_edges // 20 * 2
    u = rng.integers(n, size=n_edges)
    v = 2 * rng.integers(n // 2, size=n_edges) + (u % 2 ^ (rng.random(n_edges) < 0.1))
    u, v = np.divmod(rng.permutation(np.unique(np.minimum(u, v) * n + np.maximum(u, v))), n)
    weights = rng.integers(1, 100, len(u)) / 10
    sparse.save_npz(folder / "network.npz", sparse.csr_array((weights, (u, v)), (n, n)))
    with (folder / "network.csv").open("w") as file:
        file.write("source,target,weight\n")
        file.writelines(map("n{},n{},{}\n".format, u, v, weights, strict=True))


def write_mesh(folder, n_edges):
    graph = hncseg.pixel_graph(grey(PHOTOS[0], math.isqrt(n_edges // 4)))
    mmwrite(folder / "mesh.mtx", graph.to_scipy(), symmetry="symmetric", precision=6)


def measure(folder, name, options):
    """Return the record, the CPU seconds, and the peak of memory in GiB."""
    command = [sys.executable, "-m", "hncseg", "cut", name, "--json", "--quiet", "--overwrite"]
    command += options.split()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        record = json.loads(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    return record, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=int, default=10_000_000)
    n_edges = parser.parse_args().edges
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as writer:
        folder = Path(scratch)
        # Elsewhere, since a child's peak of memory starts at its parent's.
        for write in write_network, write_mesh:
            writer.submit(write, folder, n_edges).result()
        print_row("file", "options", "nodes", "edges", "NC", "CPU seconds", "peak GiB")
        for name, options in RUNS:
            record, seconds, peak = measure(folder, name, options)
            sizes = f"{record['nodes']:,}", f"{record['edges']:,}"
            print_row(name, options, *sizes, f"{record['nc']:.3g}", f"{seconds:.0f}", f"{peak:.1f}")


if __name__ == "__main__":
    main()
