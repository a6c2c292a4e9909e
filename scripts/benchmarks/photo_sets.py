"""Public photos with their true objects, the fold that no fit sees, and a simulated user's clicks.

A set is a folder with images/ and truth/ (0, 255, and 128 to ignore). It may have boxes.csv, and
folders of strokes (0 none, 1 object, 2 background).
"""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from PIL import Image
from scipy import ndimage

from hncseg.io.lists import read_boxes
from hncseg.metrics.objects import iou

IGNORED = 128
FOLDS = 5  # the first is held out of every fit
BOX_MARGIN = 10


@dataclass
class Photo:
    source: str
    name: str
    held_out: bool
    image: np.ndarray
    truth: np.ndarray
    ignored: np.ndarray
    strokes: dict = field(default_factory=dict)
    given_box: tuple | None = None

    @property
    def box(self):
        """The set's own box, or else the truth's bounds with a margin."""
        (window,) = ndimage.find_objects(self.truth.view(np.uint8))
        near = [side.start - BOX_MARGIN for side in window[::-1]]
        return self.given_box or (*near, *(side.stop + BOX_MARGIN for side in window[::-1]))

    def score(self, mask):
        return iou(mask, self.truth, self.ignored)


class Tally(defaultdict):
    """Figures by name, whose means are shown for all photos and for those that no fit saw."""

    def __init__(self):
        super().__init__(list)

    def add(self, photo, name, value):
        self[name].append((value, photo.held_out))

    def show(self):
        for name, rows in self.items():
            values, held_out = np.transpose(rows)
            unseen = values[held_out > 0]
            print(
                f"  {name:44} {unseen.mean():7.3f} ± {unseen.std() / len(unseen) ** 0.5:.3f} on "
                f"{len(unseen)} held out; {values.mean():7.3f} on all {len(values)}"
            )


def read_set(folder):
    """Yield the photos of a set."""
    listed = read_boxes(folder / "boxes.csv").pictures if (folder / "boxes.csv").exists() else []
    boxes = {name: boxed.boxes[0] for name, boxed in listed}
    kinds = sorted(p for p in folder.iterdir() if p.is_dir() and p.name not in ("images", "truth"))
    for number, path in enumerate(sorted((folder / "images").iterdir())):
        truth = _read_beside(folder / "truth", path)
        ignored = (truth == IGNORED) & (len(np.unique(truth)) == 3)
        yield Photo(
            folder.name,
            path.stem,
            number % FOLDS == 0,
            np.array(Image.open(path).convert("RGB")),
            (truth > 0) & ~ignored,
            ignored,
            {kind.name: _read_beside(kind, path) for kind in kinds},
            boxes.get(path.stem),
        )


def _read_beside(folder, image):
    return np.array(Image.open(next(folder.glob(f"{image.stem}.*"))))


def depths(mask):
    """Return each place's distance from what is outside the mask, or outside the picture."""
    found = np.zeros(mask.shape)
    for window in ndimage.find_objects(mask.view(np.uint8)):
        inner = (slice(1, -1),) * mask.ndim
        found[window] = ndimage.distance_transform_edt(np.pad(mask[window], 1))[inner]
    return found


def next_click(mask, truth, ignored=np.False_):
    """Return the index of the place that is deepest inside any error."""
    depth = np.maximum(depths(truth & ~mask), depths(mask & ~truth & ~ignored))
    return tuple(map(int, np.unravel_index(depth.argmax(), mask.shape)))
