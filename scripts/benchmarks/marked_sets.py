"""Sets of pictures with a class for every pixel, and a simulated user's strokes on them."""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.morphology import skeletonize

WINDOWS, WINDOW_SIDE = 12, 60
EXAMPLES, SCORED = 2, 10


def read_classes(folder):
    """Return each picture of images/ with its labels, from 1, of truth/."""
    return [
        (np.array(Image.open(path)), np.array(Image.open(folder / "truth" / f"{path.stem}.png")))
        for path in sorted((folder / "images").iterdir())
    ]


def strokes_on(truth, rng):
    """Draw each class's skeleton, 3 pixels wide, inside some random windows."""
    strokes, windows = np.zeros(truth.shape, np.uint8), np.zeros(truth.shape, bool)
    for corner in rng.integers(np.subtract(truth.shape, WINDOW_SIDE), size=(WINDOWS, 2)):
        windows[tuple(slice(at, at + WINDOW_SIDE) for at in corner)] = True
    for label in np.unique(truth[truth > 0]):
        lines = ndimage.binary_dilation(skeletonize(truth == label), np.ones((3, 3)))
        strokes[lines & windows & (truth == label)] = label
    return strokes


def trial(pictures, seed):
    """Return examples that show every class between them, and other pictures to score."""
    rng, classes = np.random.default_rng(seed), max(truth.max() for _, truth in pictures)
    while True:
        order = [pictures[k] for k in rng.permutation(len(pictures))]
        marked = [(image, strokes_on(truth, rng)) for image, truth in order[:EXAMPLES]]
        if len(np.unique(np.concatenate([strokes.ravel() for _, strokes in marked]))) > classes:
            return marked, order[EXAMPLES : EXAMPLES + SCORED]


def mean_iou(found, truths):
    """Pool each class's IoU over the pictures, and average over the classes."""
    found, truth = (np.concatenate([each.ravel() for each in side]) for side in (found, truths))
    pairs = ((found == label, truth == label) for label in range(1, truth.max() + 1))
    return np.mean([(a & b).sum() / (a | b).sum() for a, b in pairs])
