"""The pictures, graphs and seeds that the solver's benchmarks share."""

import itertools
import time
from typing import NamedTuple

import numpy as np
from PIL import Image
from skimage import data

import hncseg

PHOTOS = ("astronaut", "camera", "cat", "coffee", "coins", "immunohistochemistry", "rocket", "cell")
LARGE_PHOTOS = ("astronaut", "hubble_deep_field", "retina")  # the last two have 1024² of detail
KINDS = list(itertools.product(("points", "block"), ("exponential", "gaussian"), (4, 8)))


class Problem(NamedTuple):
    """Edge arrays and seeds, as a caller of any solver would hold them."""

    n: int
    u: np.ndarray
    v: np.ndarray
    w: np.ndarray
    source: np.ndarray
    sink: np.ndarray

    def graph(self):
        return hncseg.Graph.from_edges(self.n, self.u, self.v, self.w)

    def chain(self, **options):
        return hncseg.parametric_cut(self.graph(), self.source, self.sink, **options)


def grey(photo, side):
    """Return a picture of scikit-image by name, or a file, as a grey square."""
    image = Image.fromarray(getattr(data, photo)()) if isinstance(photo, str) else Image.open(photo)
    return np.asarray(image.convert("L").resize((side, side)))


def problem(image, seeds, similarity, neighbors):
    """w = exp(−100|ΔI|), or Gaussian at the mean squared step; two pixels, or block and border."""
    alpha = 100 if similarity == "exponential" else None
    graph = hncseg.pixel_graph(image, similarity=similarity, alpha=alpha, neighbors=neighbors)
    side = len(image)
    source, sink = np.zeros((2, side, side), bool)
    if seeds == "points":
        source[side // 2, side // 2] = sink[side // 16, side // 16] = True
    else:
        block = slice(side // 2 - side // 16, side // 2 + side // 16)
        source[block, block] = sink[[0, -1]] = sink[:, [0, -1]] = True
    ends = graph.u.astype(int), graph.v.astype(int)
    return Problem(side**2, *ends, graph.weights, np.flatnonzero(source), np.flatnonzero(sink))


def seconds(work, *arguments, repeat=1, **options):
    """Return the shortest time of a call, and its result."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        result = work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times), result


def geometric_mean(values, axis=None):
    return np.exp(np.mean(np.log(values), axis))


def print_row(*cells):
    print(
        "|",
        " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )
