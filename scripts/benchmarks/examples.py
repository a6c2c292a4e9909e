"""--examples beside scikit-image's multiscale features with a forest, on one core.

    python scripts/benchmarks/examples.py accuracy --data SET... [--trials 4]
    python scripts/benchmarks/examples.py size --data SET

A SET has images/ and truth/, with a class from 1 for every pixel. Times include learning.
"""

import argparse
import resource
from pathlib import Path
from time import process_time

import numpy as np
from marked_sets import mean_iou, read_classes, trial
from pixel_problems import print_row
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

import hncseg
from hncseg.image.axes import as_picture
from hncseg.image.costs.examples import Sight
from hncseg.image.grid.window import whole
from hncseg.options import ModelOptions


def forest(marked, images):
    def features(image):
        axis = -1 if image.ndim == 3 else None
        return multiscale_basic_features(image, sigma_min=1, sigma_max=16, channel_axis=axis)

    rows = np.concatenate([features(image)[strokes > 0] for image, strokes in marked])
    model = RandomForestClassifier(50, max_depth=10, max_samples=min(len(rows), 10_000))
    model.set_params(random_state=0)
    model.fit(rows, np.concatenate([strokes[strokes > 0] for _, strokes in marked]))
    return [model.predict(features(image).reshape(-1, rows.shape[1])) for image in images]


def ours(marked, images, model=None):
    examples = hncseg.Examples(marked)
    return [hncseg.segment(image, examples=examples, model=model).labels for image in images]


def without_the_cut(marked, images):
    learnt = hncseg.Examples(marked).classifier(ModelOptions())
    sights = (Sight(as_picture(image), learnt.measure, None, ModelOptions()) for image in images)
    scores = (learnt.read(sight, whole(sight.picture.shape)).scores for sight in sights)
    return [np.take(learnt.classes, each.argmax(axis=0)) for each in scores]


def with_a_model(marked, images):
    return ours(marked, images, "fast")


def accuracy(pictures, options):
    print_row("method", "mean IoU", "by trial", "seconds")
    for method in [with_a_model] if options.model else [forest, ours, without_the_cut]:
        scores, seconds = [], []
        for marked, scored in (trial(pictures, seed) for seed in range(options.trials)):
            images, truths = zip(*scored, strict=True)
            start = process_time()
            found = method(marked, images)
            seconds.append(process_time() - start)
            scores.append(mean_iou(found, truths))
        print_row(method.__name__, np.mean(scores), np.round(scores, 3), np.median(seconds))


def size(pictures, options):
    marked, [(image, _), *_] = trial(pictures, 0)
    examples = hncseg.Examples(marked)
    for megapixels in 1, 10, 100:
        side = int(1000 * megapixels**0.5)
        margins = [(0, side - length) for length in image.shape[:2]] + [(0, 0)] * (image.ndim - 2)
        slide, start = np.pad(image, margins, "symmetric"), process_time()
        hncseg.segment(slide, examples=examples)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{megapixels} megapixels: {process_time() - start:.1f} s, {peak:.0f} MiB")


if __name__ == "__main__":
    tasks = {"accuracy": accuracy, "size": size}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=tasks)
    parser.add_argument("--data", type=Path, nargs="+", required=True)
    parser.add_argument("--trials", type=int, default=4, help="choices of examples and strokes")
    parser.add_argument("--model", action="store_true", help="score that alone")
    options = parser.parse_args()
    threadpool_limits(1)
    for data in options.data:
        print(data.name)
        pictures = read_classes(data)
        ours(trial(pictures, 0)[0], [pictures[0][0]])  # loads the compiled kernels
        tasks[options.task](pictures, options)
