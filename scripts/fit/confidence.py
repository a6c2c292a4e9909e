"""Fit the confidence of a mask to its true IoU.

    python scripts/fit/confidence.py --data DATA

DATA holds ecssd, weizmann and coco. Run it after object.py; the same photos are held out.
"""

import argparse
from pathlib import Path

import numpy as np
from logistic import fit
from object_sources import next_click, read_set
from store import store

from hncseg.image.hints import Hints
from hncseg.image.modes.confidence import confidence_cues, cut_cues
from hncseg.image.modes.object import ObjectMode
from hncseg.image.modes.plain.mode import PlainMode
from hncseg.image.picture import Picture
from hncseg.image.scene import Scene
from hncseg.image.segment import finish, pose, start
from hncseg.metrics.objects import iou
from hncseg.options import GraphOptions, ObjectGoal, PlainGoal


def rows_of(photo):
    """Yield the cues and IoU without hints or with a box, and after each of two clicks."""
    scene = Scene.of(Picture(photo.image), GraphOptions())

    def tried(hints):
        mode = start(ObjectMode, scene, hints, ObjectGoal())
        chain = mode.chain(task := pose(mode))
        choice = chain.choice(0)
        return confidence_cues(chain, choice.cells, mode.marks), finish(
            mode, task.grid, choice
        ).mask

    for hints in [Hints(box=photo.box)] + [Hints()] * (photo.source != "coco"):
        cues, mask = tried(hints)
        yield cues, photo.score(mask)
    fg, bg, mask = [], [], np.zeros_like(photo.truth)
    for _ in range(2):
        place = next_click(mask, photo.truth)
        (fg if photo.truth[place] else bg).append(place[::-1])
        cues, mask = tried(Hints(fg, bg))
        yield cues, photo.score(mask)


def cut_rows_of(photo):
    """Yield the same for the normalized cut of a small copy, without hints and with a box."""
    for box in [photo.box] + [None] * (photo.source != "coco"):
        image = Picture(photo.image[::2, ::2])
        hints = Hints(box=box and [corner // 2 for corner in box])
        mode = start(PlainMode, Scene.of(image, GraphOptions()), hints, PlainGoal())
        search = mode.search(task := pose(mode))
        choice = search.choice(search.solved())
        if choice.nc is not None:
            mask = finish(mode, task.grid, choice).mask
            yield cut_cues(choice.nc, choice.cells, mode.marks), iou(mask, photo.truth[::2, ::2])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    photos = [p for name in ("ecssd", "weizmann", "coco") for p in read_set(data / name)]
    for name, tried in ("confidence", rows_of), ("cut confidence", cut_rows_of):
        # A mask counts as right by its IoU, and as wrong by the rest.
        rows = [
            (0, {key: [cue, cue] for key, cue in cues.items()}, [True, False], [score, 1 - score])
            for photo in photos
            if not photo.held_out
            for cues, score in tried(photo)
        ]
        store(name, fit(rows, hidden=4, penalty=0.3))


if __name__ == "__main__":
    main()
