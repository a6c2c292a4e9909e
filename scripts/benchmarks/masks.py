"""Masks: accuracy and speed beside grabCut, watershed and random walker, on one core.

    python scripts/benchmarks/masks.py accuracy --data SET...
    python scripts/benchmarks/masks.py clicks --data SET...
    python scripts/benchmarks/masks.py large --data PHOTO

photo_sets.py says what a SET holds.
"""

import argparse
import itertools
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import cv2
import numpy as np
from batch import SEGMENT, medians
from photo_sets import Tally, next_click, read_set
from PIL import Image
from skimage import color, filters, segmentation
from threadpoolctl import threadpool_limits

import hncseg
from hncseg.image.hints import BACKGROUND, OBJECT, Hints

SALIENT = ("ecssd", "weizmann", "nuclei")  # the sets whose truth is what stands out
FRAME = 0.02  # of each side: the peers' background when there are no hints
CLICK_RADIUS = 5  # the peers learn nothing from one pixel; hncseg gets just the one


def ours(image, hints):
    return hncseg.segment(image, hints.fg, hints.bg, hints.box, hints.scribbles).mask


def grabcut(image, hints):
    """Five iterations; with object strokes, only the parts that hold one are kept."""
    marks = peer_marks(hints, image.shape[:2])
    seeded = (marks == OBJECT).any()
    state = np.full(marks.shape, cv2.GC_PR_BGD if seeded else cv2.GC_PR_FGD, np.uint8)
    state[marks == OBJECT], state[marks == BACKGROUND] = cv2.GC_FGD, cv2.GC_BGD
    cv2.setRNGSeed(0)
    cv2.grabCut(image, state, None, np.zeros((1, 65)), np.zeros((1, 65)), 5, cv2.GC_INIT_WITH_MASK)
    mask = np.isin(state, (cv2.GC_FGD, cv2.GC_PR_FGD))
    if not seeded:
        return mask
    parts = cv2.connectedComponents(mask.view(np.uint8))[1]
    return np.isin(parts, parts[marks == OBJECT])


def watershed(image, hints):
    slopes = np.linalg.norm([filters.sobel(plane) for plane in color.rgb2lab(image).T], axis=0).T
    return segmentation.watershed(slopes, two_sided(hints, image.shape[:2])) == OBJECT


def random_walker(image, hints):
    marks = two_sided(hints, image.shape[:2])
    labels = segmentation.random_walker(color.rgb2lab(image), marks, mode="bf", channel_axis=-1)
    return labels == OBJECT


METHODS = {"hncseg": ours, "grabCut": grabcut, "watershed": watershed, "walker": random_walker}


def peer_marks(hints, shape):
    """Return the hints as strokes, with a frame of background if they mark none."""
    marks = hints.marks(shape)
    for label, points in ((OBJECT, hints.fg), (BACKGROUND, hints.bg)):
        for point in points:
            cv2.circle(marks, point, CLICK_RADIUS, label, cv2.FILLED)
    if hints.scribbles is None and (hints.box is None or not marks.any()):
        frame = np.ones(shape, bool)
        widths = [max(int(FRAME * size), 1) for size in shape]
        frame[tuple(slice(width, -width) for width in widths)] = False
        marks[frame & (marks == 0)] = BACKGROUND
    return marks


def two_sided(hints, shape):
    """Also mark the middle ninth of the box or picture as object, if nothing is."""
    marks = peer_marks(hints, shape)
    if not (marks == OBJECT).any():
        box = marks[hints.box_slices(shape)]
        box[tuple(slice(size // 3, -size // 3) for size in box.shape)] = OBJECT
    return marks


def tasks_of(photo):
    """Return the hints by name: the set's strokes, and a box unless the object is salient."""
    tasks = {kind: Hints(scribbles=strokes) for kind, strokes in photo.strokes.items()}
    return tasks | (
        {"no hints": Hints()} if photo.source in SALIENT else {"box": Hints(box=photo.box)}
    )


def accuracy(photos, methods):
    scores, seconds = Tally(), Tally()
    for number, photo in enumerate(photos):
        for task, hints in tasks_of(photo).items():
            if number == 0:
                ours(photo.image, hints)  # loads the compiled kernels
            for name in methods:
                start = process_time()
                mask = METHODS[name](photo.image, hints)
                seconds.add(photo, f"{task}, {name}, ms", 1000 * (process_time() - start))
                scores.add(photo, f"{task}, {name}, IoU", photo.score(mask))
    scores.show()
    seconds.show()


def clicks(photos, methods):
    """Click five times, each time deepest inside the largest error."""
    scores = Tally()
    for photo, name in itertools.product(photos, methods):
        fg, bg, mask = [], [], np.zeros_like(photo.truth)
        for count in range(1, 6):
            if photo.score(mask) < 1:
                place = next_click(mask, photo.truth, photo.ignored)
                (fg if photo.truth[place] else bg).append(place[::-1])
                mask = METHODS[name](photo.image, Hints(fg, bg))
            scores.add(photo, f"{count} clicks, {name}, IoU", photo.score(mask))
    scores.show()


def large(photo):
    """Time the whole command on the photo at several sizes, against decoding it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "photo.jpg")
        for size in ((3000, 2000), (6000, 4000), (12000, 8000)):
            Image.open(photo).resize(size, Image.Resampling.LANCZOS).save(path, quality=92)
            [(seconds, peak)] = medians([(*SEGMENT, path, "-o", folder, "--quiet")], 3)
            decoding = np.median([decoding_seconds(path) for _ in range(3)])
            print(
                f"{size[0] * size[1] / 1e6:3.0f} MP {seconds:6.2f} s {peak:6.0f} MiB "
                f"{seconds / decoding:5.1f} times decoding ({decoding:.3f} s)"
            )


def decoding_seconds(path):
    start = perf_counter()
    Image.open(path).load()
    return perf_counter() - start


TASKS = {"accuracy": accuracy, "clicks": clicks}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=(*TASKS, "large"))
    parser.add_argument("--data", type=Path, nargs="+", required=True)
    parser.add_argument("--only", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--grey", action="store_true", help="drop the pictures' colour")
    arguments = parser.parse_args()
    Image.MAX_IMAGE_PIXELS = None
    cv2.setNumThreads(1)
    threadpool_limits(1)
    for data in arguments.data:
        print(data.name)
        if arguments.task == "large":
            large(data)
            continue
        photos = list(read_set(data))
        for photo in photos if arguments.grey else ():
            photo.image = np.array(Image.fromarray(photo.image).convert("L").convert("RGB"))
        TASKS[arguments.task](photos, arguments.only)


if __name__ == "__main__":
    main()
