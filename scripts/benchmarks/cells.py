"""Cells in calcium movies: accuracy on simulations beside two peers, speed and memory.

    python scripts/benchmarks/cells.py accuracy
    python scripts/benchmarks/cells.py hnccorr
    python scripts/benchmarks/cells.py length --data EMPTY_FOLDER    (it writes 11 GiB there, once)
    python scripts/benchmarks/cells.py halves --data MOVIE.tif
    python scripts/benchmarks/cells.py sample --data NEW.tif

The constants of hncseg were set on other seeds than these.
"""

import argparse
import json
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from copy import replace
from pathlib import Path
from time import process_time

import numpy as np
import tifffile
from batch import measure
from calcium import Scene, f1, match, simulate
from scipy import ndimage
from skimage import feature, segmentation
from threadpoolctl import threadpool_limits

import hncseg
from hncseg.calcium.activity import read_activity, remove_glow
from hncseg.calcium.seeds import local_correlation

FIRST_SEED = 5000
SCENES = {
    "discs": Scene(),
    "rings": Scene(profile="ring"),
    "Gaussian": Scene(profile="gaussian"),
    "crowded": Scene(cells=55, paired=0.5),
    "faint": Scene(spike=0.8),
    "bright, in pairs": Scene(spike=15, profile="gaussian", paired=0.6),
    "200 frames": Scene(frames=200, rate=0.02, spike=3),
    "synchronous": Scene(synchrony=0.6),
    "strong glow": Scene(neuropil=4),
    "blurred noise": Scene(noise_blur=0.7),
    "6 pixels wide": Scene((64, 64), diameter=6),
    "20 pixels wide": Scene((128, 128), cells=12, diameter=20, profile="ring"),
    "always firing": Scene(rate=0.1, decay=4),
    "10,000 frames": Scene(frames=10_000, rate=0.002),
}
THRESHOLDS = np.geomspace(0.02, 0.8, 14)


def movies(scene, count):
    start = FIRST_SEED + 100 * list(SCENES.values()).index(scene)
    return (simulate(scene, start + k) for k in range(count))


def watersheds(movie, diameter):
    """Yield the cells for each threshold of the local correlation, split by a watershed.

    The peer is told the diameter, and has hncseg's own averaging and background removal.
    """
    activity = read_activity(movie)
    remove_glow(activity, diameter)
    correlation = local_correlation(activity, 1)
    for threshold in THRESHOLDS:
        inside = ndimage.binary_opening(ndimage.binary_fill_holes(correlation > threshold))
        depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(inside), diameter / 10)
        peaks = feature.peak_local_max(depth, round(diameter / 3), exclude_border=False)
        markers = np.zeros(inside.shape, int)
        markers[*peaks.T] = range(1, len(peaks) + 1)
        labels = segmentation.watershed(-depth, markers, mask=inside)
        large = np.flatnonzero(np.bincount(labels.ravel())[1:] > diameter**2 / 4) + 1
        yield labels == large[:, None, None]


def accuracy(count):
    print(f"{'scene':18}{'F1':>6}{'lowest':>8}{'IoU':>6}{'watershed':>11}{'ms a seed':>11}")
    means = []
    for name, scene in SCENES.items():
        ours, theirs, ious, seconds, seeds = [], [], [], 0, 0
        for movie, truth in movies(scene, count):
            start = process_time()
            cells = hncseg.find_cells(movie)
            seconds, seeds = seconds + process_time() - start, seeds + cells.seeds
            ours.append(f1(cells.masks, truth))
            ious.extend(match(cells.masks, truth))
            theirs.append([f1(found, truth) for found in watersheds(movie, scene.diameter)])
        peer = np.mean(theirs, axis=0).max()  # the scene's best threshold, with hindsight
        means.append((np.mean(ours), peer))
        row = f"{name:18}{np.mean(ours):6.3f}{min(ours):8.2f}{np.mean(ious):6.2f}{peer:11.3f}"
        print(f"{row}{1000 * seconds / seeds:11.1f}", flush=True)
    print("{:18}{:6.3f}{:25.3f}".format("mean", *np.mean(means, axis=0)))


def hnccorr(count):
    """The authors' package with its defaults, whose cell size is that of these scenes."""
    from hnccorr import HNCcorr, Movie

    np.product = np.prod  # noqa: NPY003, NPY201 (the package predates NumPy 2)
    for movie, truth in movies(SCENES["discs"], count):
        start = process_time()
        ours = hncseg.find_cells(movie).masks
        middle = process_time()
        search = HNCcorr.from_config()
        search.segment(Movie("simulated", movie.reshape(-1, 10, *movie.shape[1:]).mean(axis=1)))
        seconds = process_time() - middle
        theirs = masks_of(search.segmentations_to_list(), movie.shape[1:])
        print(
            f"hncseg F1 {f1(ours, truth):.2f} in {middle - start:.2f} s; "
            f"hnccorr F1 {f1(theirs, truth):.2f} in {seconds:.1f} s, "
            f"{seconds / len(search.candidates):.2f} s a seed",
            file=sys.stderr,
        )


def masks_of(regions, shape):
    masks = np.zeros((len(regions), *shape), bool)
    for mask, region in zip(masks, regions, strict=True):
        mask[*np.transpose(region["coordinates"])] = True
    return masks


def length(folder):
    """The whole command on a 512×512 TIFF, and on the same frames ten times over."""
    scene = Scene((512, 512), frames=2000, cells=300, dendrites=40, silent=50)
    os.chdir(folder)
    # In a process of its own, since a command's peak memory counts what its parent held.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_movies, scene).result()
    for name in ("short", "long"):
        command = sys.executable, "-m", "hncseg", "cells", f"{name}.tif"
        seconds, mib = measure(*command)
        regions = json.loads(Path(f"hncseg-out/{name}_neurofinder.json").read_text())
        score = f1(masks_of(regions, scene.shape), np.load("truth.npy"))
        size = Path(f"{name}.tif").stat().st_size >> 20
        print(f"{name}, {size:,} MiB: {seconds:.1f} s, {mib:.0f} MiB of memory, F1 {score:.3f}")


def write_movies(scene):
    if Path("truth.npy").exists():
        return
    movie, truth = simulate(replace(scene, bleaching=0), FIRST_SEED)
    for name, repeats in ("short", 1), ("long", 10):
        with tifffile.TiffWriter(f"{name}.tif", bigtiff=True) as tiff:
            for number in range(repeats * len(movie)):
                tiff.write(movie[number % len(movie)], contiguous=True)
    np.save("truth.npy", truth)


def halves(path):
    """Without labels: are the cells of a real movie found again in each half of its frames?"""
    movie = tifffile.imread(path)
    whole = hncseg.find_cells(movie)
    print(f"{len(whole)} cells, {whole.diameter:.1f} pixels wide")
    for half in np.array_split(movie, 2):
        found = hncseg.find_cells(half).masks
        print(f"a half: {len(found)} cells, {len(match(found, whole.masks))} of them the same")


def sample(path):
    """Write a movie to try the command on."""
    tifffile.imwrite(path, simulate(Scene((64, 112), cells=22, profile="ring"), FIRST_SEED)[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=("accuracy", "hnccorr", "length", "halves", "sample"))
    parser.add_argument("--data", type=Path, metavar="PATH")
    parser.add_argument("--movies", type=int, default=5, metavar="N", help="for each scene")
    arguments = parser.parse_args()
    if arguments.part in ("halves", "length", "sample"):
        data = arguments.data or parser.error(f"{arguments.part} needs --data")
        {"halves": halves, "length": length, "sample": sample}[arguments.part](data)
    else:
        threadpool_limits(1)  # as the command runs
        for diameter in (10, 30):  # compiles the solver for small and for large patches
            hncseg.find_cells(simulate(Scene(), 0)[0], diameter=diameter)
        {"accuracy": accuracy, "hnccorr": hnccorr}[arguments.part](arguments.movies)


if __name__ == "__main__":
    main()
