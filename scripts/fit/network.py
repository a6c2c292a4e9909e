"""Fit the weights with which --model reads its networks. It needs the extras `fit` and `models`.

    python scripts/fit/network.py --data DATA subject reading cells confidence

DATA holds ecssd, weizmann and coco. Each model builds on those before it, and the held-out fifth
of each set is left alone. `best` uses the weights that are fitted here for `fast`.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import torch
from logistic import fit
from object_sources import next_click, read_set, some_box, some_point, some_strokes
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from store import store

from hncseg.image.costs.network import DINO_SIDES, Network, hint_kind
from hncseg.image.costs.photo import Photo
from hncseg.image.costs.subject import patch_grid, subject_cues, token_rows
from hncseg.image.hints import Hints
from hncseg.image.modes.confidence import confidence_cues
from hncseg.image.modes.object import ObjectMode
from hncseg.image.picture import Picture
from hncseg.image.scene import Scene
from hncseg.image.segment import finish, pose, start
from hncseg.options import GraphOptions, ObjectGoal

GOAL = ObjectGoal(model="fast")
MOST_PHOTOS = 120  # of a set, for the models that need SAM


class Trial:
    """A photo with some hints, posed as the product poses it."""

    def __init__(self, photo, hints):
        self.mode = start(ObjectMode, Scene.of(Picture(photo.image), GraphOptions()), hints, GOAL)
        self.marks, self.truth = self.mode.marks, photo.truth[self.mode.scene.area]
        self.network = Network.beside(Photo.of(self.mode.scene, self.marks), self.marks, GOAL)


def some_hints(photo):
    """Yield none, a box, one click, clicks that correct the mask from colour, and strokes."""
    rng, truth = np.random.default_rng(list(photo.name.encode())), photo.truth
    if photo.source != "coco":
        yield Hints()
    rows, columns = some_box(rng, truth)
    corners = columns.start, rows.start, columns.stop, rows.stop
    yield Hints(box=corners)
    deepest = next_click(np.zeros_like(truth), truth)[::-1]
    yield Hints([deepest if rng.random() < 0.7 else some_point(rng, truth)[::-1]])
    if rng.random() < (0.1 if photo.source == "coco" else 0.6):
        inside, outside = some_strokes(rng, truth)
        yield Hints(scribbles=inside + 2 * outside)
        return
    fg, bg = [deepest], []
    for _ in range(2):
        trial = Trial(photo, Hints(fg, bg))
        square, scene = trial.network.view.grid, trial.mode.scene
        readings = trial.network.readings(trial.marks)
        odds = readings.odds() if rng.random() < 0.7 else readings.masks().odds[0]
        mask = square.resampled(odds, scene.grid(np.inf)) > 0
        place = next_click(scene.placed(mask, square.window), truth)
        if not truth[place]:  # which SAM's masks do not depend on, so take a missed part as well
            bg.append(place[::-1])
            place = next_click(scene.placed(mask, square.window) & truth, truth)
        if truth[place]:
            fg.append(place[::-1])
        yield Hints(fg, bg)


def subject_rows(photo):
    trial = Trial(photo, Hints())
    for side in DINO_SIDES if photo.source != "coco" else ():
        tokens = trial.network.view.tokens(side)
        patches = patch_grid(trial.network.view.grid, tokens)
        yield tokens, trial.network.photo.prior_on(patches), patches.down(trial.truth).ravel() > 0.5


def fit_subject(rows):
    table = np.vstack([token_rows(tokens)[:, :-1] for tokens, _, _ in rows])
    truths, sizes = np.concatenate([truth for *_, truth in rows]), [len(row[2]) for row in rows]
    model = LogisticRegression(alpha=10_000)
    photos = np.arange(len(rows)).repeat(sizes) // len(DINO_SIDES)
    # The second stage learns how far to trust the first on photos that the first has not seen.
    unseen = cross_val_predict(
        model, table, truths, groups=photos, cv=GroupKFold(5), method="decision_function"
    )
    model.fit(table, truths)
    store(
        "subject tokens", np.append(model.coef_, model.intercept_).astype(float).round(4).tolist()
    )
    cued = [
        (0, subject_cues(tokens, alone, prior), truth, np.ones(len(truth)))
        for (tokens, prior, truth), alone in zip(
            rows, np.split(unseen, np.cumsum(sizes)[:-1]), strict=True
        )
    ]
    store("subject", fit(cued, hidden=4, penalty=10))


def reading_rows(photo):
    for hints in some_hints(photo):
        trial = Trial(photo, hints)
        readings = trial.network.readings(trial.marks)
        truth = trial.network.view.grid.down(trial.truth)
        masks = readings.masks()
        held = (masks.odds > 0) & readings.allowed
        shared = (held * truth).sum(axis=(1, 2))
        yield readings.cues(masks), shared / (held.sum(axis=(1, 2)) + truth.sum() - shared)


def fit_reading(rows, hidden=16, penalty=2e-3):
    """Make each mask's share of the mixture match how near to the best one it is."""
    table = torch.tensor(np.array([np.column_stack(list(cues.values())) for cues, _ in rows]))
    wanted = torch.softmax(torch.tensor(np.array([ious for _, ious in rows])) / 0.03, 1)
    mean, spread = table.mean((0, 1)), table.std((0, 1))
    torch.manual_seed(0)
    first, last = torch.nn.Linear(len(mean), hidden).double(), torch.nn.Linear(hidden, 1).double()
    optimizer = torch.optim.Adam([*first.parameters(), *last.parameters()], 0.02)
    for _ in range(600):
        merits = last(first((table - mean) / spread).tanh())[..., 0]
        size = first.weight.square().sum() + last.weight.square().sum() / hidden
        optimizer.zero_grad()
        (torch.nn.functional.cross_entropy(merits, wanted) + penalty * size).backward()
        optimizer.step()
    inner = first.weight.T / spread[:, None]
    layers = [inner, first.bias - mean @ inner], [last.weight.T, last.bias]
    layers = [torch.vstack(layer).detach().numpy().round(3).tolist() for layer in layers]
    store("reading", {"cues": list(rows[0][0]), "layers": layers})


def cell_rows(photo):
    for hints in some_hints(photo):
        trial = Trial(photo, hints)
        network, marks, grid = trial.network, trial.marks, trial.network.grid
        cues = network.cues(marks, grid, network.photo.odds(marks, grid, None))
        truth = grid.down(trial.truth) > 0.5
        free = np.flatnonzero(~np.logical_or(*marks.seeds(grid)))
        some = np.random.default_rng(0).choice(free, 600)
        weights = np.full(len(some), len(free) / (truth.sum() + grid.count / 50))  # as IoU counts
        yield (
            hint_kind(marks, network.view.grid),
            {k: cue.take(some) for k, cue in cues.items()},
            truth.take(some),
            weights,
        )


def fit_cells(rows):
    for kind in {row[0] for row in rows}:
        model = fit([row for row in rows if row[0] == kind])
        for row, cue in zip(model["layers"][0], model["cues"], strict=False):
            if cue != "subject":  # or a background mark could grow the mask
                row[0] = max(row[0], 0)
        store(f"network, {kind}", model)


def confidence_rows(photo):
    for hints in some_hints(photo):
        mode = Trial(photo, hints).mode
        chain = mode.chain(task := pose(mode))
        choice = chain.choice(0)
        cues = confidence_cues(chain, choice.cells, mode.marks)
        score = photo.score(finish(mode, task.grid, choice).mask)
        yield 0, {key: [cue, cue] for key, cue in cues.items()}, [True, False], [score, 1 - score]


def fit_confidence(rows):
    store("network confidence", fit(rows, hidden=4, penalty=0.3))


MODELS = {
    "subject": (subject_rows, fit_subject),
    "reading": (reading_rows, fit_reading),
    "cells": (cell_rows, fit_cells),
    "confidence": (confidence_rows, fit_confidence),
}


def listed(rows_of, photo):
    torch.set_num_threads(1)
    return list(rows_of(photo))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="+", choices=MODELS)
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    sets = [
        [photo for photo in read_set(options.data / name) if not photo.held_out]
        for name in ("ecssd", "weizmann", "coco")
    ]
    for name in options.models:
        rows_of, fit_rows = MODELS[name]
        photos = [p for each in sets for p in each[: None if name == "subject" else MOST_PHOTOS]]
        with ProcessPoolExecutor() as pool:
            fit_rows([row for rows in pool.map(partial(listed, rows_of), photos) for row in rows])


if __name__ == "__main__":
    main()
