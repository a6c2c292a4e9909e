"""Fit the confidence of an object's mask to its true IoU.

    python scripts/fit/confidence.py --data DATA

DATA holds ecssd, weizmann and coco. Run it after object.py, whose held-out photos it leaves out too.
"""

import argparse
from pathlib import Path

import numpy as np
from logistic import fit
from object_sources import next_click, read_set
from store import store

from hncseg.image.hints import Hints
from hncseg.image.modes.confidence import confidence_cues
from hncseg.image.modes.object import ObjectMode
from hncseg.image.picture import Picture
from hncseg.image.scene import Scene
from hncseg.image.segment import finish, pose, start
from hncseg.options import GraphOptions, ObjectGoal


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


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    photos = [p for name in ("ecssd", "weizmann", "coco") for p in read_set(data / name)]
    # A mask counts as right by its IoU, and as wrong by the rest.
    rows = [
        (0, {name: [cue, cue] for name, cue in cues.items()}, [True, False], [iou, 1 - iou])
        for photo in photos
        if not photo.held_out
        for cues, iou in rows_of(photo)
    ]
    store("confidence", fit(rows, hidden=4, penalty=0.3))


if __name__ == "__main__":
    main()
