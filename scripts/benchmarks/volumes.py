"""Volumes: accuracy on labelled MRI beside scikit-image, and the time and memory of 256³ voxels.

    python scripts/benchmarks/volumes.py accuracy --data HIPPOCAMPUS
    python scripts/benchmarks/volumes.py phantom
    python scripts/benchmarks/volumes.py size
    python scripts/benchmarks/volumes.py sample --data NEW.tif

HIPPOCAMPUS has TIFF stacks of the same names in images/ and truth/.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from time import process_time
from timeit import repeat

import numpy as np
import tifffile
from batch import SAMPLES, SEGMENT, medians
from PIL import Image
from scipy import ndimage
from skimage import segmentation

import hncseg
from hncseg.metrics.objects import iou

SKIP = 4  # voxels between the object and the strokes around it


def phantom(shape, spacing=(1, 1, 1), noise=0.25, seed=0):
    """Return a uint16 stack of a bright, lobed body under uneven light, and its mask."""
    rng = np.random.default_rng(seed)
    extent = np.multiply(shape, spacing[::-1])
    z, y, x = (np.linspace(-1, 1, size, dtype=np.float32) for size in shape)
    z, y = z[:, None, None], y[:, None]
    body = np.zeros(shape, bool)
    for centre in rng.uniform(-0.36, 0.36, (7, 3)).tolist():
        reach = (z - centre[0]) ** 2 + (y - centre[1]) ** 2 + (x - centre[2]) ** 2
        body |= reach < rng.uniform(0.25, 0.42) ** 2
    blur = 0.008 * extent.max() / np.array(spacing[::-1])
    light = (1 + ndimage.gaussian_filter(body.astype(np.float32), blur)) * (1 + 0.15 * (x + y))
    light += noise * rng.standard_normal(shape, np.float32)
    return (1000 * light.clip(0)).astype(np.uint16), body


def strokes(truth, count):
    """Draw on a few slices: the object's middle, and a loop around it at a distance."""
    marks = np.zeros(truth.shape, np.uint8)
    filled = np.flatnonzero(truth.any(axis=(1, 2)))
    for z in np.quantile(filled, (np.arange(count) + 0.5) / count).astype(int):
        depth = ndimage.distance_transform_edt(truth[z])
        marks[z][depth > 0.6 * depth.max()] = 1
        marks[z][ndimage.distance_transform_edt(~truth[z]).round() == SKIP] = 2
    return marks


def hint_sets(truth):
    """Return keywords for hncseg.segment, and the same hints as markers, by name."""
    window = [slice(max(s.start - 2, 0), s.stop + 2) for s in ndimage.find_objects(truth * 1)[0]]
    box = [s.start for s in window[::-1]] + [s.stop for s in window[::-1]]
    outside = np.full(truth.shape, 2, np.uint8)
    outside[*window] = 0
    sets = {}
    for count in (3, 6):
        marks = strokes(truth, count)
        sets[f"{count} slices"] = {"scribbles": marks}, marks
    marks = strokes(truth, 3)
    sets["3 slices, box"] = {"scribbles": marks, "box": box}, np.where(marks, marks, outside)
    click = np.unravel_index(ndimage.distance_transform_edt(truth).argmax(), truth.shape)
    outside[click] = 1
    sets["click, box"] = {"fg": [click[::-1]], "box": box}, outside
    return sets


def walker(beta):
    def run(volume, hints, marks):
        scaled = volume / volume.max()
        return segmentation.random_walker(scaled, marks, beta, mode="cg_j") == 1

    return run


def watershed(sigma):
    def run(volume, hints, marks):
        slope = ndimage.gaussian_gradient_magnitude(volume.astype(np.float32), sigma)
        return segmentation.watershed(slope, marks) == 1

    return run


def ours(**options):
    return lambda volume, hints, marks: hncseg.segment(volume, **hints, **options).mask


METHODS = {
    "hncseg": ours(),
    "hncseg --neighbors 26": ours(neighbors=26),
    "hncseg --criterion nc": ours(criterion="nc"),
    **{f"random walker, beta {beta}": walker(beta) for beta in (130, 1000, 3000)},
    **{f"watershed, sigma {sigma}": watershed(sigma) for sigma in (0.5, 1)},
}


def score(cases, methods):
    scores, seconds = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for volume, truth in cases:
        for kind, (hints, marks) in hint_sets(truth).items():
            for name in methods:
                start = process_time()
                mask = METHODS[name](volume, hints, marks)
                seconds[name].append(process_time() - start)
                scores[name][kind].append(iou(mask, truth))
    print(f"{'mean IoU':26}", *(f"{kind:>14}" for kind in scores[methods[0]]), "  median s")
    for name, by_kind in scores.items():
        means = (f"{np.mean(values):14.3f}" for values in by_kind.values())
        print(f"{name:26}", *means, f"{np.median(seconds[name]):10.3f}")


def accuracy(data, methods):
    paths = sorted((data / "images").glob("*.tif"))
    score(
        ((tifffile.imread(p), tifffile.imread(data / "truth" / p.name) > 0) for p in paths), methods
    )


def size():
    """A photo of one megapixel and a volume of 17: whole commands, then calls in Python."""
    photo = Image.open(SAMPLES / "coffee.jpg").resize((1200, 834))
    photo.save("photo.jpg", quality=92)
    volume, body = phantom((256, 256, 256))
    tifffile.imwrite("volume.tif", volume)
    for options in ((), ("--neighbors", 26), ("--criterion", "nc")):
        flat = () if "--neighbors" in options else options
        commands = (*SEGMENT, "photo.jpg", "-q", *flat), (*SEGMENT, "volume.tif", "-q", *options)
        (one, _), (seconds, mib) = medians(commands, rounds=1)
        found = iou(tifffile.imread("hncseg-out/volume_mask.tif") > 0, body)
        print(_ratio(" ".join(map(str, options)), one, seconds), f"{mib:.0f} MiB, IoU {found:.3f}")
    calls = (partial(hncseg.segment, array) for array in (np.asarray(photo), volume))
    print(_ratio("in Python", *(min(repeat(call, number=1, repeat=3)) for call in calls)))


def _ratio(name, photo, volume):
    times = f"photo {photo:.3f} s, volume {volume:.2f} s ({volume / photo:.1f} x)"
    return f"{name or 'defaults':16}{times}"


def sample(path):
    """Write a stack to try the command on, with voxels of 0.5 × 0.5 × 4 µm."""
    metadata = {"axes": "ZYX", "spacing": 4, "unit": "um"}
    stack = phantom((12, 96, 96), spacing=(1, 1, 8), noise=0.15)[0]
    tifffile.imwrite(path, stack, imagej=True, resolution=(2, 2), metadata=metadata)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=("accuracy", "phantom", "size", "sample"))
    parser.add_argument("--data", type=Path, metavar="PATH")
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="methods with this in their name"
    )
    arguments = parser.parse_args()
    methods = [name for name in METHODS if arguments.only in name]
    if arguments.part == "accuracy":
        accuracy(arguments.data or parser.error("accuracy needs --data"), methods)
    elif arguments.part == "sample":
        sample(arguments.data or parser.error("sample needs --data"))
    elif arguments.part == "phantom":
        score((phantom((40, 64, 64), seed=seed) for seed in range(3)), methods)
    else:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            size()


if __name__ == "__main__":
    main()
