"""Fit whether two touching parts are one object, and whether a part is an object or debris.

    python scripts/fit/instances.py --data FOLDER

FOLDER holds nuclei/images and nuclei/truth. Each fold's F1 comes from models that were fitted on
the other folds; the stored weights are then fitted on all.
"""

import argparse
from pathlib import Path

import numpy as np
import simulated
from field import labelled
from logistic import FOLDS, by_fold, fit
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from scipy.stats import spearmanr
from store import store

from hncseg.image.axes import as_picture
from hncseg.image.hints import Hints
from hncseg.image.modes.instances import InstancesMode
from hncseg.image.scene import Scene
from hncseg.image.segment import finish, pose, start
from hncseg.metrics.partitions import instance_scores
from hncseg.options import GraphOptions, InstancesGoal

SIMULATED = 600
SAME, INSTANCE = {"hidden": 12, "penalty": 10}, {"hidden": 12, "penalty": 40}


class Case:
    """A picture that is posed and cut, with the true label of each cell of its foreground."""

    def __init__(self, number, image, truth, spacing=None):
        scene = Scene.of(as_picture(image, spacing), GraphOptions())
        self.number, self.truth = number, truth
        self.mode = start(InstancesMode, scene, Hints(), InstancesGoal())
        self.task = pose(self.mode)
        self.clumps = self.mode.clumps(self.task)
        centres = tuple(at.astype(int) for at in self.task.grid.centres())
        self.cells = truth[scene.area][centres].astype(np.int64)
        # F1 is a mean over pictures, so an object counts for less where there are many.
        self.weight = 1 / np.sqrt(truth.max() + 5.0)

    def matches(self, parts):
        """Return the true label that covers most of each part, and their IoU."""
        n_true = self.cells.max() + 1
        pairs, overlaps = np.unique(
            parts * n_true + self.cells[self.clumps.mask], return_counts=True
        )
        order = np.argsort(overlaps, kind="stable")
        owners, shared = np.zeros((2, parts.max() + 1), int)
        owners[pairs[order] // n_true] = pairs[order] % n_true
        shared[pairs[order] // n_true] = overlaps[order]
        unions = np.bincount(parts) + np.bincount(self.cells.ravel())[owners] - shared
        return owners, (owners > 0) * shared / unions

    def neck_rows(self):
        """Merge as the truth does, and record each decision. Slivers count for little."""
        rows, box = [], self.task.features.diameter**self.cells.ndim

        def truthfully(parts, necks):
            owners, areas = self.matches(parts)[0], np.bincount(parts)
            thin, thick = owners[necks.thin], owners[necks.thick]
            same, known = thin == thick, (thin > 0) & (thick > 0)
            shares = np.minimum(3 * np.minimum(areas[necks.thin], areas[necks.thick]) / box, 1)
            cues = {name: cue[known] for name, cue in necks.cues.items()}
            rows.append((self.number, cues, same[known], self.weight * shares[known]))
            return np.where(same, np.exp(necks.cues["neck"]), -1)

        self.clumps.split(truthfully)
        return rows

    def part_row(self, same):
        labels = self.mode.parts(self.task, same)
        ious = self.matches(labels[self.clumps.mask] - 1)[1]
        weights = np.full(len(ious), self.weight)
        # A part that nearly matches is an object with a poor outline, and no debris.
        return self.number, self.task.features.cues(labels), ious > 0.4, weights

    def scored(self, same, instance):
        result = finish(self.mode, self.task.grid, self.mode.choose_by(self.task, same, instance))
        return instance_scores(result.labels, self.truth)["f1"], result.confidence or 0


def simulated_cases():
    for seed in range(SIMULATED):
        if simulated.KINDS[seed % len(simulated.KINDS)] in ("cells", "volume", "empty"):
            yield Case(seed // len(simulated.KINDS), *simulated.field(seed))
    for seed in range(SIMULATED // 6):  # a few large objects, which often touch, among specks
        rng = np.random.default_rng(seed)
        side = int(simulated.between(rng, 80, 400))
        truth = simulated.balls(rng, (side, side), rng.integers(2, 9), side / rng.uniform(5, 12))
        specks = simulated.balls(rng, truth.shape, rng.integers(20), side / 90) * (seed % 2) > 0
        light = (truth > 0) + specks * simulated.between(rng, 0.3, 3)
        yield Case(seed, rng.normal(light, rng.choice([0, 0.01, 0.05])), truth)
    for seed in range(SIMULATED // 10):  # a pool of light too narrow for the background's fit
        rng = np.random.default_rng(seed)
        truth = simulated.balls(rng, (220, 220), rng.integers(40), rng.uniform(5, 12))
        places = np.indices(truth.shape) / 220 - rng.uniform(0.3, 0.7, (2, 1, 1))
        pool = 0.5 + np.exp(-rng.uniform(4, 12) * np.square(places).sum(axis=0))
        yield Case(seed, rng.normal((2 + rng.choice([-1, 1]) * (truth > 0)) * pool, 0.03), truth)
    for seed in range(SIMULATED // 6):  # long objects
        rng = np.random.default_rng(seed)
        truth = simulated.balls(rng, (240, 240), rng.integers(1, 5), rng.uniform(8, 35), 1.0)
        yield Case(seed, rng.normal(truth > 0, rng.choice([0, 0.01, 0.05])), truth)
    for seed in range(SIMULATED // 6):  # a scale bar with its caption
        rng = np.random.default_rng(seed)
        truth = simulated.balls(rng, (300, 300), rng.integers(4, 50), rng.uniform(5, 14))
        truth[240:] = 0
        drawn = Image.new("L", truth.shape)
        pen, x = ImageDraw.Draw(drawn), rng.integers(10, 150)
        pen.rectangle((x, 275, x + rng.integers(50, 140), 275 + rng.integers(2, 13)), 255)
        pen.text((x, 250), "50 um" * (seed % 2), 255, ImageFont.load_default(rng.integers(11, 20)))
        light = ndimage.gaussian_filter(1.0 * (truth > 0), rng.uniform(0, 1.5))
        light = np.maximum(rng.normal(light, 0.05), np.array(drawn) / 255 * rng.uniform(1, 4) - 0.2)
        yield Case(seed, light, truth)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, metavar="FOLDER", required=True)
    nuclei = [
        Case(k, *pair) for k, pair in enumerate(labelled(parser.parse_args().data / "nuclei"))
    ]
    cases = [*nuclei, *simulated_cases()]
    cases = [case for case in cases if case.clumps is not None]

    necks = [row for case in cases for row in case.neck_rows()]
    same = by_fold(necks, **SAME)
    parts = [case.part_row(same[case.number % FOLDS]) for case in cases]
    instance = by_fold(parts, **INSTANCE)
    store("same object", fit(necks, **SAME))
    store("instance", fit(parts, **INSTANCE))

    scores = [case.scored(same[k % FOLDS], instance[k % FOLDS]) for k, case in enumerate(nuclei)]
    f1, confidence = np.transpose(scores)
    print(f"F1 {f1.mean():.3f}; by fold", *(f"{f1[k::FOLDS].mean():.3f}" for k in range(FOLDS)))
    print(f"Spearman of confidence and F1 {spearmanr(confidence, f1).statistic:.2f}")


if __name__ == "__main__":
    main()
