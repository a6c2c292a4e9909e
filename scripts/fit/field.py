"""Fit which pictures are fields, and which parts of a field are objects and not debris.

    python scripts/fit/field.py --data FOLDER

FOLDER holds images/ and truth/ in each of nuclei, grabcut, weizmann, ecssd and coco. Each figure
is of pictures that the model was not fitted on; the stored weights are then fitted on all.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import simulated
from logistic import cross_validated
from PIL import Image

from hncseg.image.axes import as_picture
from hncseg.image.costs.field import Field
from hncseg.image.features.contrast import Contrast
from hncseg.image.features.foreground import Foreground, object_cues
from hncseg.image.features.plainness import plainness
from hncseg.image.scene import Scene
from hncseg.io.images import read_image, read_labels
from hncseg.options import GraphOptions

PHOTOS = "grabcut", "weizmann", "ecssd", "coco"
SIMULATED = 1600
GOOD_IOU = 0.8  # a photo whose field mask is this good may count either way


class Case(NamedTuple):
    """A picture's measures, and its foreground's parts with their areas in and out of the truth."""

    kind: str
    number: int
    measures: dict
    cues: dict
    hits: np.ndarray
    misses: np.ndarray
    true_area: int

    def iou(self, kept):
        union = self.true_area + self.misses[kept].sum()
        return self.hits[kept].sum() / union if union else 1.0


def labelled(folder):
    truths = {path.stem: path for path in (folder / "truth").iterdir()}
    for path in sorted((folder / "images").iterdir()):
        yield read_image(path).pixels, read_labels(truths[path.stem])


def pictures(data):
    for number, (image, truth) in enumerate(labelled(data / "nuclei")):
        yield "nuclei", number, image, truth
        yield "nuclei", number, *(each[: len(each) * 2 // 3, ::-1] for each in (image, truth))
    for seed in range(SIMULATED):
        yield "simulated", seed // len(simulated.KINDS), *simulated.field(seed)
    for name in PHOTOS:
        for number, (image, truth) in enumerate(labelled(data / name)):
            yield "photos", number, image, truth
            if image.shape[-1] == 3:
                yield "grey photos", number, np.array(Image.fromarray(image).convert("L")), truth


def measured(kind, number, image, truth, spacing=None):
    scene = Scene.of(as_picture(image, spacing), GraphOptions())
    grid = scene.grid(32_000 if truth.ndim == 2 else 130_000)
    measures = plainness(scene.colours(grid).tones, scene.present(grid))
    # A photo's mask is only scored, and the coarse grid will do for that.
    found = Field(scene, grid).foreground if "photos" not in kind else coarsely(scene, grid)
    parts, true = found.parts, found.contrast.grid.down(truth[scene.area] > 0) > 0.5
    hits, misses = (np.bincount(parts.ravel(), side.ravel())[1:] for side in (true, ~true))
    cues = object_cues(found.contrast, parts) if parts.any() else {}
    return Case(kind, number, measures, cues, hits, misses, true.sum())


def coarsely(scene, grid):
    return Foreground.of(Contrast.of(scene, grid))


def fit_objects(cases):
    """Weigh a part by what it does to its picture's IoU; the root lets specks count too."""
    rows = []
    for case in cases:
        is_object, areas = case.hits > case.misses / 2, case.hits + case.misses
        # Where the truth is something within the parts, they teach nothing.
        if case.cues and "photos" not in case.kind and case.iou(is_object) > 0.5:
            weights = np.sqrt(areas / (areas + case.true_area))
            some = np.s_[:: 1 + len(areas) // 100]
            cues = {name: cue[some] for name, cue in case.cues.items()}
            rows.append((case.number, cues, is_object[some], weights[some]))
    tried = [(case.number, case.cues) for case in cases]
    odds = cross_validated("field object", rows, tried, hidden=6)
    return [case.iou(each > 0) for case, each in zip(cases, odds, strict=True)]


def fit_belief(cases, ious):
    rows = []
    for case, iou in zip(cases, ious, strict=True):
        is_field = "photos" not in case.kind
        if is_field or iou < GOOD_IOU:
            cues = {name: [measure] for name, measure in case.measures.items()}
            # A photo that is taken for a field loses more than a field that is taken for a photo.
            rows.append((case.number, cues, [is_field], [1 if is_field else 2]))
    tried = [(case.number, case.measures) for case in cases]
    return 1 / (1 + np.exp(-np.array(cross_validated("field", rows, tried, hidden=8, penalty=0.4))))


def report(cases, ious, beliefs):
    by_kind = defaultdict(list)
    for case, iou, belief in zip(cases, ious, beliefs, strict=True):
        if "photos" not in case.kind or iou < GOOD_IOU:
            by_kind[case.kind].append((iou, belief < 0.05, belief > 0.5, belief > 0.95))
    print(f"{'':12} count    IoU  <0.05   >0.5  >0.95")
    for kind, rows in by_kind.items():
        print(f"{kind:12} {len(rows):5}", *(f"{mean:6.3f}" for mean in np.mean(rows, axis=0)))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--data", type=Path, metavar="FOLDER", required=True)
    cases = [measured(*picture) for picture in pictures(parser.parse_args().data)]
    ious = fit_objects(cases)
    report(cases, ious, fit_belief(cases, ious))


if __name__ == "__main__":
    main()
