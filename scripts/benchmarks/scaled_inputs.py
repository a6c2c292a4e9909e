"""Pictures, graphs, volumes, movies and tables at any multiple of their usual size.

Nothing in hncseg was tuned on scikit-image's motorcycle, or on these simulations' seed.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
from calcium import Scene, simulate
from PIL import Image, ImageDraw
from pixel_problems import problem
from skimage import data
from sklearn.datasets import make_classification
from volumes import phantom

import hncseg

SEED = 9000
GRAIN = 2  # of 255: an enlarged photo is smoother than any from a camera
# Strokes on the motorcycle, above it and below it, in shares of the width and the height.
STROKES = [(0.3, 0.5), (0.7, 0.45)], [(0.05, 0.05), (0.95, 0.05)], [(0.05, 0.96), (0.95, 0.96)]
BOX = 0.14, 0.13, 0.94, 0.92


@dataclass(frozen=True)
class Inputs:
    """Each input is made when it is first asked for, and has `scale` times the usual elements."""

    scale: float

    def sides(self, *usual):
        return tuple(round(side * self.scale ** (1 / len(usual))) for side in usual)

    def rng(self):
        return np.random.default_rng(SEED)

    def motorcycle(self, *usual):
        pixels = np.asarray(Image.fromarray(data.stereo_motorcycle()[0]).resize(self.sides(*usual)))
        return self.rng().normal(pixels, GRAIN).clip(0, 255).astype(np.uint8)

    @cached_property
    def photo(self):
        return self.motorcycle(640, 480)

    @cached_property
    def box(self):
        return tuple(round(at) for at in np.multiply(BOX, 2 * self.sides(640, 480)))

    def drawn(self, labels):
        canvas = Image.new("L", self.sides(640, 480))
        for line, label in zip(STROKES, labels, strict=True):
            points = np.multiply(line, canvas.size).ravel().tolist()
            ImageDraw.Draw(canvas).line(points, label, canvas.width // 60)
        return np.array(canvas)

    @cached_property
    def strokes(self):
        return self.drawn((1, 2, 2))

    @cached_property
    def three_strokes(self):
        return self.drawn((1, 2, 3))

    @cached_property
    def true_nuclei(self):
        """Discs 14 to 22 pixels wide, some touching, as many to the area at every scale."""
        canvas, rng = Image.new("I", self.sides(640, 480)), self.rng()
        for label in range(1, round(200 * self.scale) + 1):
            ImageDraw.Draw(canvas).circle(rng.uniform(0, canvas.size), rng.uniform(7, 11), label)
        return np.array(canvas, np.uint16)

    @cached_property
    def nuclei(self):
        return self.rng().normal(400 + 600 * (self.true_nuclei > 0), 80).clip(0).astype(np.uint16)

    @cached_property
    def found_nuclei(self):
        return np.roll(self.true_nuclei, 2, axis=1)

    @cached_property
    def grey(self):
        return self.motorcycle(256, 256)[..., 1]

    @cached_property
    def edges(self):
        return problem(self.grey, "block", "gaussian", 8)

    @cached_property
    def graph(self):
        return self.edges.graph()

    @cached_property
    def seeded(self):
        return {"source": self.edges.source, "sink": self.edges.sink}

    @cached_property
    def costs(self):
        return 4 * (self.grey.ravel() / 255 - 0.5)

    @cached_property
    def matrix(self):
        return self.graph.to_scipy()

    @cached_property
    def levels(self):
        chain = hncseg.parametric_cut(self.graph, **self.seeded)
        return chain.levels, chain.problem

    @cached_property
    def volume(self):
        return phantom(self.sides(32, 128, 128), seed=SEED)[0]

    @cached_property
    def movie(self):
        counts = {"cells": 25, "dendrites": 3, "silent": 5}
        counts = {kind: round(count * self.scale) for kind, count in counts.items()}
        return simulate(Scene(self.sides(96, 96), **counts), SEED)[0]

    @cached_property
    def table(self):
        """Rows of 20 numbers, and two classes."""
        options = {"n_informative": 8, "n_clusters_per_class": 3, "random_state": SEED}
        return make_classification(*self.sides(2000), **options)

    @property
    def rows(self):
        return self.table[0]

    def file(self, name):
        """Save the input that the name's stem stands for, and return its path."""
        path = Path(f"{self.scale:g}", name)
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            WRITERS[path.suffix](path, getattr(self, path.stem))
        return path


def write_table(path, table):
    """Leave every third label empty."""
    X, y = table
    labels = np.where(np.arange(len(y)) % 3, np.array(["no", "yes"])[y], "")
    pd.DataFrame(X).add_prefix("x").assign(label=labels).round(4).to_csv(path, index=False)


WRITERS = {
    ".jpg": lambda path, pixels: Image.fromarray(pixels).save(path, quality=92),
    ".png": lambda path, pixels: Image.fromarray(pixels).save(path),
    ".tif": lambda path, pixels: tifffile.imwrite(path, pixels, photometric="minisblack"),
    ".csv": write_table,
}
