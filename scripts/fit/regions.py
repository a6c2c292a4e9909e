"""Fit the odds of a border between superpixels, and the cut at which `--regions auto` stops.

python scripts/fit/regions.py --data FOLDER    # holds bsds/{images,truth}

Each fold is scored with a model of the others. The model of all the photos is then stored.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from store import store

import hncseg
from hncseg.image.features.superpixels import SIGNS, Cues, Superpixels
from hncseg.image.hints import Hints
from hncseg.image.modes.regions import SUPERPIXELS_PER_REGION, RegionsMode
from hncseg.image.scene import Scene
from hncseg.image.segment import pose, start
from hncseg.image.weights import fitted
from hncseg.io.berkeley import read_berkeley_truth
from hncseg.io.images import read_image
from hncseg.metrics.partitions import region_scores
from hncseg.options import MAX_AUTO_REGIONS, GraphOptions, RegionsGoal

ROUNDS = 2  # superpixels depend on the weights, so they are grown again
MOST_REGIONS = 36  # tried for each photo; the best limit seldom gives more
QUANTILES = np.linspace(0.15, 0.65, 21)  # of all the cuts, tried as the limit
SMOOTHING = 7  # neighbouring limits whose merits are averaged, against chance peaks


@dataclass
class Photo:
    """A photo and each person's regions, at full size and at the centres of the cells."""

    pixels: np.ndarray
    truths: list[np.ndarray]
    mode: RegionsMode
    cues: Cues
    cell_truths: list[np.ndarray]

    @classmethod
    def read(cls, path):
        raster = read_image(path)
        truths = read_berkeley_truth(path.parents[1] / "truth" / f"{path.stem}.mat")
        scene = Scene.of(raster.picture, GraphOptions())
        mode = start(RegionsMode, scene, Hints(), RegionsGoal("auto"))
        grid = mode.grid()
        centres = tuple(along.astype(int) for along in grid.centres())
        on_cells = [truth[scene.area][centres].ravel() for truth in truths]
        return cls(raster.pixels, truths, mode, Cues.of(scene, grid), on_cells)

    def borders(self):
        """Return each border's signs, its length, and the share of people who drew it."""
        found = Superpixels.grown(self.cues, SUPERPIXELS_PER_REGION * MAX_AUTO_REGIONS)
        graph, drawn = found.borders.graph, []
        for truth in self.cell_truths:
            overlaps = np.zeros((graph.n_nodes, truth.max() + 1))
            np.add.at(overlaps, (found.member, truth), 1.0)
            region = overlaps.argmax(axis=1)
            drawn.append(region[graph.u] != region[graph.v])
        return found.signs(), graph.weights / graph.weights.mean(), np.mean(drawn, axis=0)

    def merits(self):
        """Return the limit that each split needs, and the merit of each number of regions."""
        pieces = pose(self.mode).features
        hierarchy = pieces.split("combinatorial", MOST_REGIONS)
        counts = range(1, hierarchy.n_parts + 1)
        scores = [
            region_scores(hierarchy.labels(k)[pieces.member], self.cell_truths) for k in counts
        ]
        # VI is in bits, and varies several times as much as the other two.
        merits = [score["covering"] + score["pri"] - score["vi"] / 3 for score in scores]
        return np.maximum.accumulate(hierarchy.values) * pieces.side, merits


def fit(photos):
    """Return the model of these photos, which the package then uses for the rest of this run."""
    model = fitted("regions")
    model |= dict.fromkeys(SIGNS, 0.5)
    for _ in range(ROUNDS):
        signs, lengths, drawn = map(np.concatenate, zip(*map(Photo.borders, photos), strict=True))
        is_border = np.repeat([True, False], len(signs))
        shares = np.r_[lengths * drawn, lengths * (1 - drawn)]
        odds = LogisticRegression().fit(np.r_[signs, signs], is_border, shares)
        model |= zip(SIGNS, odds.coef_[0].round(3).tolist(), strict=True)
    curves = [photo.merits() for photo in photos]
    limits = np.quantile(np.concatenate([needed for needed, _ in curves]), QUANTILES)
    merits = sum(np.take(merits, np.searchsorted(needed, limits)) for needed, merits in curves)
    best = np.convolve(merits, np.ones(SMOOTHING), "valid").argmax() + SMOOTHING // 2
    model["auto_limit"] = float(f"{limits[best]:.3g}")
    return model


def scored(photo):
    labels = hncseg.segment(photo.pixels, regions="auto").labels
    return region_scores(labels, photo.truths) | {"regions": labels.max()}


def report(title, rows):
    print(title, *(f"{key} {np.mean([row[key] for row in rows]):.3f}" for key in rows[0]), sep="  ")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--folds", type=int, default=3, help="0 only fits and stores")
    arguments = parser.parse_args()
    photos = [Photo.read(path) for path in sorted((arguments.data / "bsds/images").glob("*.jpg"))]
    held_out = []
    for fold in range(arguments.folds):
        model = fit([photo for k, photo in enumerate(photos) if k % arguments.folds != fold])
        rows = [scored(photo) for photo in photos[fold :: arguments.folds]]
        report(f"fold {fold} {model}", rows)
        held_out += rows
    if held_out:
        report("held out", held_out)
    store("regions", model := fit(photos))
    report(f"stored {model}", [scored(photo) for photo in photos])


if __name__ == "__main__":
    main()
