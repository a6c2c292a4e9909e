"""Masks: accuracy and speed beside grabCut, watershed and random walker, on one core.

    python scripts/benchmarks/masks.py accuracy --data SET...
    python scripts/benchmarks/masks.py clicks --data SET...
    python scripts/benchmarks/masks.py large --data PHOTO

A SET has images/ and truth/ (0, 255, and 128 to ignore), and may have boxes.csv and folders of
strokes (0 none, 1 object, 2 background). Each of those is a task; without any, the task has no
hints.
"""

import argparse
import tempfile
from pathlib import Path
from time import perf_counter, process_time

import cv2
import numpy as np
from batch import SEGMENT, medians
from PIL import Image
from scipy import ndimage
from skimage import color, filters, segmentation
from threadpoolctl import threadpool_limits

import hncseg
from hncseg.image.hints import BACKGROUND, OBJECT, Hints
from hncseg.io.lists import read_boxes
from hncseg.metrics.objects import iou

IGNORED = 128
FRAME = 0.02  # of each side: the peers' background when there are no hints
GOOD_ENOUGH, MOST_CLICKS = 0.85, 20
CLICK_RADIUS = 5  # the peers learn nothing from one pixel; hncseg gets just the one


def ours(image, hints):
    return hncseg.segment(image, **vars(hints)).mask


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


def read_set(folder):
    """Yield each picture with its true mask, its ignored pixels, and its hints by task."""
    boxes = dict(read_boxes(folder / "boxes.csv")) if (folder / "boxes.csv").exists() else {}
    strokes = [p for p in folder.iterdir() if p.is_dir() and p.name not in ("images", "truth")]
    for path in sorted((folder / "images").iterdir()):
        truth = read_beside(folder / "truth", path)
        tasks = {kind.name: Hints(scribbles=read_beside(kind, path)) for kind in sorted(strokes)}
        if boxes:
            tasks["box"] = Hints(box=boxes[path.stem])
        ignored = (truth == IGNORED) & (len(np.unique(truth)) == 3)
        image = np.array(Image.open(path).convert("RGB"))
        yield image, (truth > 0) & ~ignored, ignored, tasks or {"no hints": Hints()}


def read_beside(folder, image):
    return np.array(Image.open(next(folder.glob(f"{image.stem}.*"))))


def accuracy(folder, methods, grey):
    results = {}
    for number, (image, truth, ignored, tasks) in enumerate(read_set(folder)):
        if grey:
            image = np.array(Image.fromarray(image).convert("L").convert("RGB"))
        for task, hints in tasks.items():
            if number == 0:
                ours(image, hints)  # loads the compiled kernels
            for name in methods:
                start = process_time()
                mask = METHODS[name](image, hints)
                seconds = process_time() - start
                results.setdefault((task, name), []).append((iou(mask, truth, ignored), seconds))
    for (task, name), rows in results.items():
        score, seconds = np.mean(rows, axis=0)
        print(f"{folder.name:10} {task:9} {name:10} IoU {score:.3f} {1000 * seconds:7.1f} ms")


def next_click(mask, truth, ignored):
    """Return the point deepest inside any error, and whether it belongs to the object."""
    errors = (truth & ~mask, mask & ~truth & ~ignored)
    missed, extra = (ndimage.distance_transform_edt(np.pad(e, 1))[1:-1, 1:-1] for e in errors)
    y, x = np.unravel_index(np.maximum(missed, extra).argmax(), mask.shape)
    return (int(x), int(y)), bool(truth[y, x])


def click_scores(method, image, truth, ignored):
    """Return the IoU after each click, until it is good enough or the clicks run out."""
    fg, bg, scores, mask = [], [], [], np.zeros(truth.shape, bool)
    while len(scores) < MOST_CLICKS and max(scores, default=0) < GOOD_ENOUGH:
        point, on_object = next_click(mask, truth, ignored)
        (fg if on_object else bg).append(point)
        mask = method(image, Hints(fg, bg))
        scores.append(iou(mask, truth, ignored))
    return scores


def clicks(folder, methods):
    for name in methods:
        runs = [click_scores(METHODS[name], *case[:3]) for case in read_set(folder)]
        print(
            f"{folder.name:10} {name:10} {np.mean([len(run) for run in runs]):5.2f} clicks to "
            f"{GOOD_ENOUGH}, {sum(run[-1] < GOOD_ENOUGH for run in runs)} of {len(runs)} fail; "
            f"IoU {np.mean([run[0] for run in runs]):.3f} after one"
        )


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


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=("accuracy", "clicks", "large"))
    parser.add_argument("--data", type=Path, nargs="+", required=True)
    parser.add_argument("--only", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--grey", action="store_true", help="drop the pictures' colour")
    arguments = parser.parse_args()
    Image.MAX_IMAGE_PIXELS = None
    cv2.setNumThreads(1)
    threadpool_limits(1)
    for data in arguments.data:
        if arguments.task == "accuracy":
            accuracy(data, arguments.only, arguments.grey)
        elif arguments.task == "clicks":
            clicks(data, arguments.only)
        else:
            large(data)


if __name__ == "__main__":
    main()
