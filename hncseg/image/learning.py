"""Learning classes from strokes: once from those alone, and then from whole pictures, as cut.

Strokes run along the middle of things, so they show no edge, and they misstate how common each
class is. The cut of the examples themselves supplies both.
"""

import hashlib
from collections.abc import Sequence
from copy import replace
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.errors import InputError
from hncseg.image.costs.examples import (
    Classifier,
    Familiarity,
    Samples,
    Sight,
    stroke_samples,
    trained_on,
)
from hncseg.image.costs.perceptron import beliefs_of
from hncseg.image.features.measure import Measure, refuse_unlike, some_places
from hncseg.image.features.networks.token_map import TokenMap
from hncseg.image.grid.tiles import tiles_of
from hncseg.image.grid.window import Window, sizes_of
from hncseg.image.hints import Hints
from hncseg.image.modes.examples import EVENNESS, ExamplesMode
from hncseg.image.picture import Picture
from hncseg.image.scene import Scene
from hncseg.image.segment import pose, start
from hncseg.options import MAX_CLASSES, ExamplesGoal, GraphOptions, ModelOptions, given

UNMARKED_SAMPLES = 30_000  # from all examples together
MOST_CUT = 8  # tiles of the examples
KEPT = 200  # samples of each class, and ten times as many of any


class Example(NamedTuple):
    """A picture, its strokes with a label a pixel, and its name for messages."""

    picture: Picture
    strokes: Integers
    name: str


def checked_example(picture: Picture, scribbles: Integers, name: str) -> Example:
    """Check the strokes as a picture's own are checked."""
    try:
        strokes = Hints(scribbles=scribbles).marks(picture.shape, many_labels=True)
        if strokes.max() > MAX_CLASSES:
            raise InputError(f"a label is {strokes.max()}, and classes go up to {MAX_CLASSES}")
        if picture.valid is not None and not strokes[picture.valid].any():
            raise InputError("all its strokes are on transparent or NaN pixels")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return Example(picture, strokes, name)


def learn(examples: Sequence[Example], options: ModelOptions) -> Classifier:
    """Return the classifier of the examples' classes."""
    _check_alike(examples)
    pictures = [example.picture for example in examples]
    measure = Measure.of(pictures)
    token_map = TokenMap.of(pictures, options) if options.model else None
    sights = [Sight(picture, measure, token_map, options) for picture in pictures]
    tiles = [
        (sight, strokes, tile)
        for sight, (_, strokes, _) in zip(sights, examples, strict=True)
        for tile, _ in tiles_of(strokes.shape)
        if strokes[tile].any()
    ]
    to_cut = range(0, len(tiles), -(-len(tiles) // MOST_CUT))
    stroked, unmarked, steps = [], [], []
    for number, (sight, strokes, tile) in enumerate(tiles):
        measured = measure(sight.picture, tile)
        stroked.append(stroke_samples(sight, measured, tile, strokes))
        if number in to_cut:
            places = some_places(sight.picture, tile, UNMARKED_SAMPLES // len(to_cut))
            unmarked.append((sight, tile, places, sight.rows(measured, tile, places)))
            steps.append(_mean_squared_step(measured.levels[0][: measure.axes.shape[1]]))
    marked, rows = Samples.joined(*stroked), np.concatenate([each[-1] for each in unmarked])
    classes, perceptron = trained_on(marked, measure, evenness=1)
    if len(classes) < 2:
        raise InputError(f"the examples show only class {classes[0]}; mark at least two")

    # Strokes count alike, so the classifier takes the classes for equally common until told.
    common = beliefs_of(perceptron.scores(rows @ perceptron.first)).mean(axis=0)
    bias = perceptron.second_bias + (1 - EVENNESS) * np.log(common + 1e-6)
    classifier = Classifier(
        _fingerprint(examples),
        classes,
        measure,
        token_map,
        perceptron._replace(second_bias=bias),
        Familiarity.of(np.concatenate([rows, marked.rows])),
        step=float(np.mean(steps)) ** 0.5 + 1e-3,
        samples=None,
    )
    goal = ExamplesGoal(classifier, **given(options))
    labels = np.concatenate([_cut(sight, tile, goal)[at] for sight, tile, at, _ in unmarked])
    marked = marked._replace(say=marked.say * max(len(rows), 1) / 2 / marked.say.sum())
    samples = Samples.joined(marked, Samples(rows, labels, np.ones(len(rows))))
    perceptron = trained_on(samples, measure, EVENNESS)[1]
    return replace(classifier, perceptron=perceptron, samples=_thinned(samples))


def _check_alike(examples: Sequence[Example]) -> None:
    if not examples:
        raise InputError("there are no examples")
    first = examples[0]
    for picture, _, name in examples[1:]:
        try:
            refuse_unlike(
                picture, len(first.picture.shape), first.picture.pixels.shape[-1], first.name
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from None


def _cut(sight: Sight, tile: Window, goal: ExamplesGoal) -> Integers:
    mode = start(ExamplesMode, Scene.framed(sight.picture, GraphOptions()), Hints(), goal)
    choice = mode.choose(pose(mode, replace(mode.grid(), window=tile, shape=sizes_of(tile))))
    return np.take(goal.examples.classes, choice.cells).astype(np.uint8)


def _mean_squared_step(planes: Floats) -> float:
    steps = [np.diff(planes, axis=axis) for axis in range(1, planes.ndim)]
    return (
        len(planes) * sum(float(np.vdot(s, s)) for s in steps) / (sum(s.size for s in steps) or 1)
    )


def _thinned(samples: Samples) -> Samples:
    """Keep few enough to travel with a job, and each class's say."""
    rng, parts = np.random.default_rng(0), []
    for label in np.unique(samples.labels):
        say = samples.say * (samples.labels == label)
        count = KEPT + int(10 * KEPT * say.sum() / samples.say.sum())
        kept = rng.choice(len(say), count, p=say / say.sum())
        parts.append(
            Samples(samples.rows[kept], samples.labels[kept], np.full(count, say.sum() / count))
        )
    return Samples.joined(*parts)


def _fingerprint(examples: Sequence[Example]) -> str:
    digest = hashlib.sha256()
    for picture, strokes, _ in examples:
        digest.update(repr((picture.pixels.shape, picture.pixels.dtype, picture.spacing)).encode())
        for values in picture.pixels, strokes, picture.valid:
            digest.update(b"" if values is None else np.ascontiguousarray(values).data)
    return digest.hexdigest()
