"""Accuracy and CPU time of regions, scribbled regions and instances, beside scikit-image.

python scripts/benchmarks/regions.py regions --data FOLDER    # holds bsds/{images,truth}
python scripts/benchmarks/regions.py instances --data FOLDER  # holds nuclei/{images,truth}
python scripts/benchmarks/regions.py kinds --data FOLDER      # the same, by kind and size
python scripts/benchmarks/regions.py sizes                    # simulated, up to 16 megapixels
"""

import argparse
import time
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import ndimage
from skimage import color, feature, filters, graph, morphology, segmentation

import hncseg
from hncseg.io.berkeley import read_berkeley_truth
from hncseg.io.images import read_image, read_labels
from hncseg.metrics.partitions import instance_scores, region_scores


def ours(image, **options):
    return hncseg.segment(image, **options).labels


def slic_and_cut(image):
    """The recipe of scikit-image's gallery."""
    pieces = segmentation.slic(image, n_segments=400, compactness=30)
    return graph.cut_normalized(
        pieces, graph.rag_mean_color(image, pieces, mode="similarity"), rng=0
    )


def otsu_and_watershed(image):
    """Seeds are spaced by the objects' measured radius, and the smaller class is the objects."""
    grey = ndimage.gaussian_filter(image.mean(axis=-1), 1)
    mask = grey > filters.threshold_otsu(grey)
    mask = ndimage.binary_fill_holes(~mask if mask.mean() > 0.5 else mask)
    mask = morphology.remove_small_objects(mask, max_size=15)
    clumps, count = ndimage.label(mask)
    depth = ndimage.distance_transform_edt(mask)
    radius = np.median(ndimage.maximum(depth, clumps, range(1, count + 1)))
    peaks = feature.peak_local_max(
        ndimage.gaussian_filter(depth, 1), max(round(radius), 3), exclude_border=False
    )
    seeds = np.zeros_like(clumps)
    seeds[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    return segmentation.watershed(-depth, seeds, mask=mask)


def watershed_from(image, scribbles):
    lab = np.moveaxis(color.rgb2lab(image), -1, 0)
    slope = np.linalg.norm([ndimage.gaussian_gradient_magnitude(c, 1.5) for c in lab], axis=0)
    return segmentation.watershed(slope, scribbles)


def crosses(truth):
    """Mark each region over 2% of the picture with a cross through its deepest point."""
    marks, regions = np.zeros_like(truth), np.zeros_like(truth)
    rows, columns = np.indices(truth.shape)
    large = np.flatnonzero(np.bincount(truth.ravel()) > 0.02 * truth.size)
    for label, name in enumerate(large, 1):
        depth = ndimage.distance_transform_edt(np.pad(truth == name, 1))[1:-1, 1:-1]
        y, x = np.unravel_index(depth.argmax(), depth.shape)
        cross = (abs(rows - y) <= 1) | (abs(columns - x) <= 1)
        marks[cross & (depth > min(8, depth.max() / 2))] = regions[truth == name] = label
    return marks, regions


def photos(data):
    for path in sorted((data / "bsds/images").glob("*.jpg")):
        yield read_image(path).pixels, read_berkeley_truth(data / f"bsds/truth/{path.stem}.mat")


def regions(data):
    methods = {
        "hncseg": partial(ours, regions="auto"),
        "hncseg, spectral": partial(ours, regions="auto", method="spectral"),
        "Felzenszwalb": partial(segmentation.felzenszwalb, scale=500, sigma=0.8, min_size=1500),
        "SLIC + cut_normalized": slic_and_cut,
    }

    def scores(labels, truths):
        return region_scores(labels, truths) | {"regions": len(np.unique(labels))}

    return methods, (((image,), partial(scores, truths=truths)) for image, truths in photos(data))


def scribbles(data):
    methods = {
        "hncseg": lambda image, marks: ours(image, scribbles=marks),
        "watershed": watershed_from,
    }

    def scores(labels, truth):
        found, true = labels[truth > 0], truth[truth > 0]
        ious = [
            np.sum((found == k) & (true == k)) / np.sum((found == k) | (true == k))
            for k in np.unique(true)
        ]
        return {"iou": np.mean(ious)}

    marked = ((image, *crosses(truths[0])) for image, truths in photos(data))
    cases = (
        ((image, marks), partial(scores, truth=truth))
        for image, marks, truth in marked
        if marks.max() > 2
    )
    return methods, cases


def instances(data):
    methods = {"hncseg": partial(ours, instances=True), "Otsu + watershed": otsu_and_watershed}

    def case(path):
        truth = read_labels(data / "nuclei/truth" / path.name)
        return (read_image(path).pixels,), partial(instance_scores, truth=truth)

    return methods, map(case, sorted((data / "nuclei/images").glob("*.png")))


def race(methods, cases):
    """Print each method's mean scores with their standard errors; the first call is not timed."""
    rows = defaultdict(list)
    for inputs, score in cases:
        for name, method in methods.items():
            if name not in rows:
                method(*inputs)
            labels, seconds = timed(method, *inputs)
            rows[name].append(score(labels) | {"seconds": seconds})
    for name, results in rows.items():
        columns = {key: [row[key] for row in results] for key in results[0]}
        cells = (
            f"{key} {np.mean(v):.3f} ± {np.std(v) / len(v) ** 0.5:.3f}"
            for key, v in columns.items()
        )
        print(f"{name:22} {len(results)} images  {'  '.join(cells)}")


def kinds(data):
    """Score the nuclei by kind of field, and time them tiled to several sizes."""
    methods, cases = instances(data)
    by_kind = defaultdict(list)
    for case in cases:
        (image,), _ = case
        is_stained, is_light = np.ptp(image, axis=-1).any(), np.median(image) > 100
        by_kind[
            "stained tissue" if is_stained else "brightfield" if is_light else "fluorescence"
        ].append(case)
    for kind, own in by_kind.items():
        print(kind)
        race(methods, own)
    fields = [
        image[..., :1]
        for (image,), _ in by_kind["fluorescence"][:: len(by_kind["fluorescence"]) // 5]
    ]
    for side in 1024, 2048:
        tiled = [
            np.pad(f, ((0, side), (0, side), (0, 0)), "symmetric")[:side, :side] for f in fields
        ]
        print(f"{side}²")
        race(methods, [((image,), lambda labels: {}) for image in tiled])


def sizes():
    """Time a lattice of noisy balls, 24 pixels wide, at growing sizes."""
    for options in ({"regions": "auto"}, {"instances": True}):
        for number, shape in enumerate(
            [(512,) * 2, (1024,) * 2, (4096,) * 2, (128,) * 3, (256,) * 3]
        ):
            squares = sum((axis % 32 - 16) ** 2 for axis in np.ogrid[tuple(map(slice, shape))])
            image = np.random.default_rng(0).integers(40, size=shape, dtype=np.uint8)
            image[squares < 144] += 100
            if not number:
                ours(image, **options)
            labels, seconds = timed(partial(ours, **options), image)
            print(f"{options} {shape}: {labels.max()} labels, {seconds:.2f} s")


def timed(method, *inputs):
    start = time.process_time()
    return method(*inputs), time.process_time() - start


def main():
    tasks = {"regions": regions, "scribbles": scribbles, "instances": instances}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("task", choices=[*tasks, "kinds", "sizes"])
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", metavar="METHOD", help="run just these methods")
    parser.add_argument("--first", type=int, metavar="N", help="take just the first N images")
    arguments = parser.parse_args()
    if arguments.task == "sizes":
        return sizes()
    if arguments.data is None:
        parser.error(f"{arguments.task} needs --data")
    if arguments.task == "kinds":
        return kinds(arguments.data)
    methods, cases = tasks[arguments.task](arguments.data)
    chosen = {name: methods[name] for name in arguments.only or methods}
    return race(chosen, islice(cases, arguments.first))


if __name__ == "__main__":
    main()
