"""Evidence from strokes on other pictures: each pixel's log odds for each of their classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hncseg.arrays import Floats, Integers
from hncseg.image.costs.perceptron import Perceptron, beliefs_of
from hncseg.image.features.measure import Measure, Measured, some_places
from hncseg.image.features.networks.token_map import TokenMap
from hncseg.image.grid.window import Window, sizes_of
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.picture import Picture
from hncseg.options import ModelOptions

# A roughness that varies less than this in the examples may still do so in other pictures.
LEAST_ROUGHNESS = 0.6
JUDGED = 2000  # pixels of a tile that its confidence is taken from
MOST_STROKED = 2000  # pixels of a class that a tile gives for training

type Colour = tuple[int, ...]


class Samples(NamedTuple):
    """Pixels' features, their labels, and how much each counts."""

    rows: Floats
    labels: Integers
    say: Floats

    @classmethod
    def joined(cls, *parts: Samples) -> Self:
        """Return all of the parts' samples."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Familiarity(NamedTuple):
    """The examples' features as a Gaussian, in whose units nearly all lie within 1 of the mean."""

    means: Floats
    whitening: Floats

    @classmethod
    def of(cls, rows: Floats) -> Self:
        """Fit it, with room for pictures to differ in ways that the examples do not."""
        scatter = np.cov(rows.T, bias=True)
        scatter += np.diag(0.02 * scatter.diagonal() + 1e-4)
        means, whitening = rows.mean(axis=0), np.linalg.inv(np.linalg.cholesky(scatter)).T
        reach = np.quantile(np.linalg.norm((rows - means) @ whitening, axis=1), 0.98)
        return cls(means, (whitening / max(reach, 1)).astype(np.float32))

    def __call__(self, rows: Floats) -> Floats:
        """Return 1 for each row like the examples', and towards 0 for others."""
        return np.square((rows - self.means) @ self.whitening).sum(axis=1).clip(1) ** -2


@dataclass(frozen=True, eq=False)
class Sight:
    """A picture as the examples were seen, with the tokens of a network if they had any."""

    picture: Picture
    measure: Measure
    token_map: TokenMap | None
    options: ModelOptions

    def rows(self, measured: Measured, window: Window, places: tuple[Integers, ...]) -> Floats:
        """Return the features of some pixels of a window that was `measured`."""
        rows = measured.rows(places)
        return rows if self.token_map is None else np.hstack([rows, self.tokens(window)[places]])

    def weighed(self, measured: Measured, window: Window, weights: Floats) -> Floats:
        """Return all its pixels' features times `weights`."""
        own, of_tokens = np.split(weights, [sum(map(len, measured.levels))])
        sums = measured.space.weighed(measured.levels, own, measured.window)
        return sums if self.token_map is None else sums + self.tokens(window) @ of_tokens

    def tokens(self, window: Window) -> Floats:
        """Return the tokens at a window's pixels."""
        patches, tokens = self._tokens
        return patches.resampled(tokens, WorkingGrid(window, sizes_of(window), (1.0, 1.0)))

    @cached_property
    def _tokens(self) -> tuple[WorkingGrid, Floats]:
        assert self.token_map is not None
        return self.token_map(self.picture, self.options)


class Reading(NamedTuple):
    """A window's `scores` for each class and its `shades`, both on the first axis.

    `sureness` and `familiarity` are means over its valid pixels, from 0 to 1.
    """

    scores: Floats
    shades: Floats
    sureness: float
    familiarity: float


@dataclass(frozen=True)
class Classifier:
    """All that was learnt. Two are equal if the `fingerprint` of their examples is.

    Attributes
    ----------
    step
        The usual difference between neighbours' planes.
    samples
        Some of what it was trained on, for a picture whose own strokes add to that.
    colours, names
        Those of the classes that have one.
    """

    fingerprint: str
    classes: tuple[int, ...] = field(compare=False)
    measure: Measure = field(compare=False)
    token_map: TokenMap | None = field(compare=False)
    perceptron: Perceptron = field(compare=False)
    familiarity: Familiarity = field(compare=False)
    step: float = field(compare=False)
    samples: Samples | None = field(compare=False)
    colours: Mapping[int, Colour] = field(default_factory=dict, hash=False)
    names: Mapping[int, str] = field(default_factory=dict, hash=False)

    def read(self, sight: Sight, window: Window) -> Reading:
        """Score a window of a picture."""
        measured, perceptron = self.measure(sight.picture, window), self.perceptron
        scores = perceptron.scores(sight.weighed(measured, window, perceptron.first))
        places = some_places(sight.picture, window, JUDGED)
        familiar = self.familiarity(sight.rows(measured, window, places))
        sureness = beliefs_of(scores[places]).max(axis=1)
        shades = measured.levels[0][: self.measure.axes.shape[1], *measured.window] / self.step
        means = (float(each.mean()) if len(each) else 1.0 for each in (sureness, familiar))
        return Reading(np.ascontiguousarray(np.moveaxis(scores, -1, 0)), shades, *means)


def stroke_samples(sight: Sight, measured: Measured, window: Window, strokes: Integers) -> Samples:
    """Return the valid marked pixels of a window, thinned where a class has thousands."""
    labels, valid = strokes[window], sight.picture.valid
    marked = np.flatnonzero(labels if valid is None else labels * valid[window])
    counts = np.bincount(labels.take(marked), minlength=1)
    say = np.maximum(counts / MOST_STROKED, 1)[labels.take(marked)]
    kept = np.random.default_rng(0).random(len(marked)) * say < 1
    places = np.unravel_index(marked[kept], labels.shape)
    return Samples(sight.rows(measured, window, places), labels[places], say[kept])


def trained_on(
    samples: Samples, measure: Measure, evenness: float
) -> tuple[tuple[int, ...], Perceptron]:
    """Return the classes and their classifier. At an `evenness` of 1, all count alike."""
    labels, classes = np.unique(samples.labels, return_inverse=True)
    chances = samples.say / np.bincount(classes, samples.say)[classes] ** evenness
    spreads, tones = samples.rows.std(axis=0), measure.space.tone_columns(measure.axes.shape[1])
    units = np.maximum(spreads, np.float32(LEAST_ROUGHNESS))
    units[tones] = (spreads[tones] + 0.02) * 2 / len(labels)  # more classes lie closer together
    return tuple(labels.tolist()), Perceptron.trained(samples.rows, classes, chances, units)
